"""Commands change smoothly."""

import math

from obedience_ros.teleop.steering.tuning import SPEED_LAG, TURN_LAG

SETTLED = 0.005


class Smoothing:
    """Two first-order filters in series, on stick positions, that begin at `start`."""

    def __init__(self, start: complex) -> None:
        self._first = self._second = start

    def follow(self, seconds: float, goal: complex) -> complex:
        """The stick position to command: exactly the `goal`, once it is that near."""
        keep = math.exp(-seconds / SPEED_LAG), math.exp(-seconds / TURN_LAG)
        self._first = _lag(self._first, goal, *keep)
        self._second = _lag(self._second, self._first, *keep)
        return goal if abs(self._second - goal) < SETTLED else self._second

    def resume_from(self, allowed: complex) -> None:
        """Go on from what was allowed, so as not to lunge at the limit again."""
        self._first, self._second = (self._first + allowed) / 2, allowed


def _lag(stick: complex, goal: complex, speed_kept: float, turn_kept: float) -> complex:
    gap = stick - goal
    return goal + complex(gap.real * speed_kept, gap.imag * turn_kept)
