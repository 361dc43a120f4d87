"""False returns, as from sun or dust. A lone return counts once it has been seen twice in one place."""

import math
from itertools import compress

import numpy as np

from obedience_ros.teleop.base.kinematics import Pose
from obedience_ros.teleop.sensing.geometry import NOTHING, distances

NEAR = 0.06
"""Metres within which two returns are of one thing."""
MAX_LONE = 40
"""A reading with more lone returns than this is of a sensor too coarse to judge."""
NEXT_BEAM = math.tan(math.radians(2.5))
RECURRENCE_TIME = 0.6
"""Seconds within which a lone return must recur, and for which it then stays: a thin pole slips between beams."""
FULL_CHECK_TIME = 5.0
"""Seconds after a false return for which distant returns are judged too."""


class SpeckleFilter:
    """Judges returns within `urgent` metres of the outline and, once it has met a false one, all of them."""

    def __init__(self, urgent: float) -> None:
        self._urgent, self._last_false_return = urgent, -math.inf
        self._last: tuple[Pose, np.ndarray] | None = None
        self._lone: list[tuple[float, complex, bool]] = []
        """When and where each lone return was last seen, in the odometer's frame, and whether it counts."""

    def sift(
        self, time: float, pose: Pose, points: np.ndarray, gaps: np.ndarray, origin: complex
    ) -> tuple[list[int], np.ndarray]:
        """Return the indices of the doubtful points, and the places of thin things that this reading missed.

        Args:
            time: When the reading was measured.
            pose: Where the robot then was.
            points: Its complex returns, in beam order.
            gaps: The metres from the outline to each.
            origin: The sensor's place.
        """
        last, self._last = self._last, (pose, points)
        lone = _lone(points, None if time < self._last_false_return + FULL_CHECK_TIME else gaps < self._urgent, origin)
        if not (lone or self._lone):
            return [], NOTHING
        if last is None or len(lone) > MAX_LONE:
            self._lone = []
            return [], NOTHING
        earlier = [one for one in self._lone if time - one[0] < RECURRENCE_TIME]
        if any(time - seen >= RECURRENCE_TIME and not counts for seen, _, counts in self._lone):
            self._last_false_return = time
        step, doubtful, self._lone = pose.seen_from(last[0]), [], []
        if lone:
            here = points[lone]
            repeated = (distances(step.place(here), last[1]) < NEAR).tolist()
            # Odometry may be wrong by as much as the robot moved.
            shift, swing = NEAR + abs(step.position), abs(step.facing - 1)
            for index, point, counts in zip(lone, here.tolist(), repeated, strict=True):
                place, slack = pose.position + pose.facing * point, shift + swing * abs(point)
                others = [one for one in earlier if abs(one[1] - place) > slack]
                counts, earlier = counts or len(others) < len(earlier), others
                self._lone.append((time, place, counts))
                if not counts:
                    doubtful.append(index)
        if not earlier:
            return doubtful, NOTHING
        places = Pose().seen_from(pose).place(np.array([place for _, place, _ in earlier]))
        missed = distances(places, points) > NEAR  # The others turned out to be part of something larger.
        self._lone += compress(earlier, missed.tolist())
        return doubtful, places[missed & [counts for _, _, counts in earlier]]


def _lone(points: np.ndarray, among: np.ndarray | None, origin: complex) -> list[int]:
    """Those with no return close by, and no nearer one on the next beam, as there is along a wall or past an edge."""
    apart = np.abs(points[1:] - points[:-1]) > NEAR
    alone = np.ones(len(points), bool) if among is None else among
    alone[1:] &= apart
    alone[:-1] &= apart
    indices = alone.nonzero()[0]
    if not len(indices):
        return []
    rays = points.take(indices + _SIDES, mode="wrap") - origin
    ratios = rays[1:] * rays[0].conj()
    shadowed = (np.abs(ratios.imag) < NEXT_BEAM * ratios.real) & (ratios.real < np.abs(rays[0]) ** 2 * 0.999)
    return indices[~(shadowed[0] | shadowed[1])].tolist()


_SIDES = np.array([[0], [-1], [1]])
