"""Neither a start nor a resume starts motion: the input must first be neutral."""

import math
from collections import deque
from collections.abc import Iterable

DEADBAND = 0.02  # m/s or rad/s

# Silence counts as neutral after max(SILENCE, min(PERIODS × the sender's period, MAX_SILENCE)) seconds. That is 1.2 s
# for a sender at 20 Hz, and 3 s at 1 Hz. If the sender has not been repeating its order, its period is unknown: 10 s.
SILENCE = 1.2  # s
PERIODS = 3
MAX_SILENCE = 10.0  # s

DISCOVERY = 3.0  # s after a start in which hearing nothing may only mean that DDS has yet to find the sender.
MAX_STEP = 0.25  # s. Over a longer gap between updates we were not listening, which is not the same as silence.


class NeutralGate:
    """Starts shut, shuts on a stop, and opens once the stop is over and the input is neutral.

    Give every input to `admit`, stopped or not, and call `watch` from a timer, at 4 Hz or more.
    """

    def __init__(self, deadband: float = DEADBAND) -> None:
        self.deadband = deadband
        self.is_open = self.is_neutral = self._stopped = False
        self._silence = -DISCOVERY
        self._gaps = deque[float](maxlen=5)  # Before each of the latest inputs.
        self._axes: tuple[float, ...] = ()
        self._updated = self._heard = math.inf

    def hold(self, stopped: bool) -> None:
        """Say whether the robot is stopped. Saying it again changes nothing."""
        self._stopped = stopped
        self._settle()

    def shut(self) -> None:
        """Close the gate until the input is next neutral."""
        self.is_open = self.is_neutral = False
        self._silence = min(self._silence, 0.0)

    def admit(self, now: float, axes: Iterable[float]) -> bool:
        """Whether this input may move the robot. NaN is not neutral."""
        before, self._axes = self._axes, tuple(axes)
        self.is_neutral = all(abs(axis) <= self.deadband for axis in self._axes)
        # Only repeats show how a sender holds an order. Some send each change at once, and repeat slowly.
        self._gaps.append(now - self._heard if self._axes == before else math.inf)
        self._silence, self._updated, self._heard = 0.0, now, now
        self._settle()
        return self.is_open

    def watch(self, now: float) -> None:
        """Count the silence since the last input."""
        self._silence += min(max(now - self._updated, 0.0), MAX_STEP)
        self._updated = now
        self.is_neutral |= self._silence >= max(SILENCE, min(PERIODS * max(self._gaps, default=0.0), MAX_SILENCE))
        self._settle()

    def _settle(self) -> None:
        self.is_open = not self._stopped and (self.is_open or self.is_neutral)
