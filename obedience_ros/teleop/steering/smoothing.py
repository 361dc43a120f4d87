"""Helped commands change smoothly."""

import math

from obedience_ros.teleop.base.kinematics import Motion
from obedience_ros.teleop.steering.tuning import LAG

SETTLED = 0.005
"""A command this near its goal on every axis, as a share of the limit, is that goal."""


class Smoothing:
    """Two first-order filters in series, so that the acceleration is continuous too. They begin at `start`."""

    def __init__(self, start: Motion) -> None:
        self._first = self._second = start

    def follow(self, seconds: float, goal: Motion) -> Motion:
        """The command, so many seconds after the last one."""
        kept = math.exp(-seconds / LAG)
        self._first = _lag(self._first, goal, kept)
        self._second = _lag(self._second, self._first, kept)
        return goal if math.dist(self._second, goal) < SETTLED else self._second


def _lag(now: Motion, goal: Motion, kept: float) -> Motion:
    return Motion(
        goal.speed + kept * (now.speed - goal.speed),
        goal.turn + kept * (now.turn - goal.turn),
        goal.sideways + kept * (now.sideways - goal.sideways),
    )
