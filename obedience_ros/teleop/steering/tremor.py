"""How a hand shakes. Nobody means to swing a stick that fast, so a tremor shows even in open space."""

from dataclasses import dataclass, field
from typing import Annotated

from obedience_ros.schema import Length, NonNegative
from obedience_ros.teleop.base.kinematics import STILL
from obedience_ros.teleop.steering.order_history import OrderHistory
from obedience_ros.teleop.steering.tuning import HAND_MEMORY, HELD_WITHIN, SHAKY_HERTZ

_EACH_AXIS = Length(len(STILL), len(STILL))


@dataclass
class Tremor:
    """Counts how often each axis of the order swings across its own brief average."""

    seconds: NonNegative = 0.0
    """The driving that the rates and the roughness cover."""
    roughness: NonNegative = 0.0
    """The mean square of the turn's departure from that average."""
    rates: Annotated[list[NonNegative], _EACH_AXIS] = field(default_factory=lambda: [0.0, 0.0, 0.0])
    """The swings there and back in a second, of the speed, the turn and the sideways speed."""
    sides: Annotated[list[float], _EACH_AXIS] = field(default_factory=lambda: [0.0, 0.0, 0.0])
    """Each axis's departure at its last swing."""

    @property
    def hertz(self) -> float | None:
        """The tremor's frequency, or None if there is no tremor."""
        return max(self.rates) if max(self.rates) > SHAKY_HERTZ else None

    def observe(self, seconds: float, history: OrderHistory) -> None:
        """Take in the latest order, which came so many seconds after the one before."""
        self.seconds = min(self.seconds + seconds, HAND_MEMORY)
        span = max(self.seconds, 1.0)
        self.roughness += ((history.order.turn - history.brief.turn) ** 2 - self.roughness) * seconds / span
        for axis, (now, brief) in enumerate(zip(history.order, history.brief, strict=True)):
            if swung := abs(now - brief) > HELD_WITHIN and (now - brief) * self.sides[axis] <= 0:
                self.sides[axis] = now - brief
            self.rates[axis] += (swung / 2 - self.rates[axis] * seconds) / span
