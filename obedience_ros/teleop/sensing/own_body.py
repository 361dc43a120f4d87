"""The robot's own parts in a sensor's view: what has always been there, and not whatever comes near."""

import numpy as np

from obedience_ros.teleop.base.footprint import Footprint, Grid
from obedience_ros.teleop.base.kinematics import Pose
from obedience_ros.teleop.sensing.geometry import NOTHING, at_most, distances

SKIN = 0.005
"""Metres beyond the outline within which a return counts as inside."""
NOISE = 0.03
"""Metres by which a return from an own part may stray."""
PADDING = 0.2
"""The most by which a footprint is taken to exceed the body. A return from deeper inside is always the robot's."""
RIDE = 1.0
"""Metres for which a new part, such as a bag or a rider's foot, must ride along to count as the robot's own."""
ABSENCE = 300
"""Readings after which a part that has gone is no longer the robot's own."""


class OwnBody:
    """Learns from the first reading, and then only from what rides along."""

    def __init__(self, footprint: Footprint) -> None:
        self._reach = footprint.reach
        self._grid = Grid(NOISE, 2 * int(footprint.reach / NOISE) + 10)
        self._around = (self._grid.side * np.arange(-1, 2)[:, None] + np.arange(-1, 2)).ravel()
        self._last_seen = np.full(self._grid.side**2, -ABSENCE)
        self._newcomers, self._since, self._checked = NOTHING, Pose(), 0

    def find(self, number: int, pose: Pose, points: np.ndarray, gaps: np.ndarray) -> np.ndarray:
        """The mask of the points that are the robot's own.

        Args:
            number: The reading's number, counted from 1.
            pose: Where the robot was.
            points: The reading's returns with gaps under `NOISE`.
            gaps: Those gaps, in metres.
        """
        cells, inside = self._grid.locate(points), gaps <= SKIN
        if number == 1:
            self._learn(number, points[inside])
        known = self._last_seen[cells] > number - ABSENCE
        if known.any():
            around = (cells[known, None] + self._around).ravel()
            self._last_seen[around[self._last_seen[around] > number - ABSENCE]] = number
        own = known | (gaps < -PADDING)
        self._follow(number, pose, points[inside & ~own])
        return own

    def _follow(self, number: int, pose: Pose, newcomers: np.ndarray) -> None:
        if len(self._newcomers):
            stayed = distances(self._newcomers, newcomers) < 2 * NOISE
            self._newcomers = self._newcomers[stayed & (number == self._checked + 1)]
        self._checked, moved = number, pose.seen_from(self._since)
        if not len(self._newcomers):
            self._newcomers, self._since = at_most(200, newcomers), pose
        elif abs(moved.position) + self._reach * abs(moved.facing - 1) > RIDE:
            self._learn(number, self._newcomers)

    def _learn(self, number: int, parts: np.ndarray) -> None:
        self._last_seen[self._grid.locate(parts)[:, None] + self._around] = number
