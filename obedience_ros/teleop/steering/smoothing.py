"""Commands change smoothly."""

import math

from obedience_ros.teleop.steering.tuning import SPEED_LAG, TURN_LAG

SETTLED = 0.005


class Smoothing:
    """Two first-order filters in series, which start at the first stick position that they are given."""

    def __init__(self) -> None:
        self._state: tuple[complex, complex] | None = None

    def follow(self, seconds: float, goal: complex) -> complex:
        """The stick position to command: exactly the `goal`, once it is that near."""
        keep = math.exp(-seconds / SPEED_LAG), math.exp(-seconds / TURN_LAG)
        first, second = self._state or (goal, goal)
        first = _lag(first, goal, *keep)
        second = _lag(second, first, *keep)
        self._state = first, second
        return goal if abs(second - goal) < SETTLED else second

    def slow_to(self, speed: float) -> None:
        """Go on from the speed that the guard allowed, so as not to lunge at its limit again."""
        if self._state:
            first, second = self._state
            self._state = complex((first.real + speed) / 2, first.imag), complex(speed, second.imag)


def _lag(stick: complex, goal: complex, speed_kept: float, turn_kept: float) -> complex:
    gap = stick - goal
    return goal + complex(gap.real * speed_kept, gap.imag * turn_kept)
