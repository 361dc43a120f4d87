"""The evidence by which an operator earns each kind of help."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from obedience_ros.errors import InputError
from obedience_ros.irl.checks import as_numbers
from obedience_ros.teleop.steering.tuning import (
    FORESIGHT_MEMORY,
    HAND_MEMORY,
    MAX_SURPRISE,
    MISS_GAP,
    OBEY_BELOW,
    OVERSHOOTS_ABOVE,
    SETTLED_BELOW,
    SHAKY_ABOVE,
    STEADY_BELOW,
    STEER_ABOVE,
    SWING,
)


class Tremor:
    """How often the order swings about its own average, which earns steadying."""

    def __init__(self) -> None:
        self.seconds, self.rates, self.shaky = 0.0, [0.0, 0.0, 0.0], False
        """The driving that the rates cover; each axis's rate in Hz; and whether they have earned steadying."""
        self._sides = [0.0, 0.0, 0.0]

    @property
    def hertz(self) -> float:
        return max(self.rates)

    def observe(self, seconds: float, departures: Sequence[float]) -> None:
        """Take in each axis's departure from its shortest average."""
        self.seconds = min(self.seconds + seconds, HAND_MEMORY)
        for axis, departure in enumerate(departures):
            swung = abs(departure) > SWING and departure * self._sides[axis] <= 0
            if swung:
                self._sides[axis] = departure
            self.rates[axis] += (swung / 2 - self.rates[axis] * seconds) / max(self.seconds, 1.0)
        self.shaky = self.hertz > (STEADY_BELOW if self.shaky else SHAKY_ABOVE)

    def state(self) -> dict[str, Any]:
        return {"seconds": self.seconds, "rates": list(self.rates), "shaky": self.shaky}

    def restore(self, state: Mapping[str, Any]) -> None:
        """Take up a `state()`, or raise InputError."""
        seconds, rates = as_numbers(state.get("seconds"), "seconds"), as_numbers(state.get("rates"), "rates")
        if seconds.shape or rates.shape != (3,) or min(float(seconds), *rates) < 0:
            raise InputError("the profile's tremor needs seconds and three rates, none negative")
        self.seconds, self.rates, self.shaky = float(seconds), rates.tolist(), bool(state.get("shaky"))


class Overshoot:
    """How predictably the operator takes their own orders back, as over a slow link. It earns steadying too."""

    def __init__(self) -> None:
        self.foresight, self.marked = 0.0, False
        """The log-probability by which the model beats the guess that an order stays; and whether that is enough."""

    def observe(self, lead: float) -> None:
        """Take in one round's log-probability."""
        self.foresight += (min(max(lead, -MAX_SURPRISE), MAX_SURPRISE) - self.foresight) / FORESIGHT_MEMORY
        self.marked = self.foresight > (SETTLED_BELOW if self.marked else OVERSHOOTS_ABOVE)


class NearMisses:
    """Page's cumulative sum of near misses, which earns steering for room."""

    def __init__(self) -> None:
        self.need, self.needs_help = 0.0, False
        self._counted = -math.inf

    def counts(self, time: float) -> bool:
        """Whether a near miss at this time would be a new one."""
        return not 0 <= time - self._counted < MISS_GAP

    def observe(self, time: float, missed: bool, weight: float, leak: float) -> None:
        """Count a round. Help prevents most near misses, so it is granted in full, and lasts while some remain."""
        if missed:
            self._counted = time
        self.need = min(max(self.need + weight * missed - leak, 0.0), 1.0)
        if self.needs_help:
            self.needs_help = self.need > OBEY_BELOW
        elif self.need > STEER_ABOVE:
            self.need, self.needs_help = 1.0, True
