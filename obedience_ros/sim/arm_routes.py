"""The way that a simulated operator means to take: lift, back out, cross, line up, and advance."""

import numpy as np

from obedience_ros.irl.checks import Array
from obedience_ros.reach.lineup import Lineup
from obedience_ros.reach.poses import rotation, twists_to
from obedience_ros.sim.arm_tasks import DROP, ArmTask

TOLERANCE = np.repeat([0.01, 0.07], 3)
"""How near the operator wants to be, in metres and radians on each axis."""
STANDOFF = 0.16
"""Metres back along the approach at which they line up."""
ROUGHLY = 2.5
"""Tolerances within which a leg of the route, other than the last, is done."""


class ArmRoute:
    """To a task's grasp, or with the object to its place. The operator keeps what help gains them on other axes."""

    def __init__(self, task: ArmTask, carrying: bool) -> None:
        self._wanted = task.place if carrying else task.grasp
        self._approach = rotation(self._wanted)[:, 2]
        # Each is an axis, the value to reach on it, and the side from which to reach it.
        self._escapes = [(2, task.safe_height, 1)]
        if carrying and task.backs_out:
            self._escapes = [(2, task.grasp[2] + 2 * DROP, 1), (0, task.grasp[0] - STANDOFF, -1)]

    def error(self, tool: Array) -> Array:
        """The twist that the operator wants to make next, having seen the tool here."""
        lineup = Lineup(twists_to(self._wanted[None], tool)[:, 0], self._approach)
        if lineup.on_approach:  # However it got there, there is nothing left to get clear of.
            self._escapes.clear()
        while self._escapes:
            axis, value, side = self._escapes[0]
            if (value - tool[axis]) * side > TOLERANCE[axis]:
                return np.eye(6)[axis] * (value - tool[axis])
            del self._escapes[0]
        way = lineup.way_to(STANDOFF)
        misses = np.abs(way) / TOLERANCE
        if np.delete(misses, 2).max() > ROUGHLY * 2:
            return way * (1, 1, 0, 1, 1, 1)
        return way if misses.max() > ROUGHLY / 2 and lineup.depth > 0.05 else lineup.way
