"""What one sensor has seen. A point stays until that sensor looks at its place again, or the robot leaves it behind."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from obedience_ros.teleop.base.footprint import Footprint
from obedience_ros.teleop.base.kinematics import Pose
from obedience_ros.teleop.sensing.reading import NOTHING, Reading

Sees = Callable[[np.ndarray], np.ndarray]
"""Which of some complex points of the base frame lie in a lidar's view."""

CELL = 0.015
"""Metres within which two remembered points are one."""
BESIDE = 0.025
"""Metres from a ray within which a remembered edge lies across it."""


class Obstacles(NamedTuple):
    """Complex points in the base frame, and the gap to each."""

    points: np.ndarray
    gaps: np.ndarray


NO_OBSTACLES = Obstacles(NOTHING, np.empty(0))


class PointMemory:
    """Keeps points within `horizon` metres of the base, in the base frame as it was at `pose`, the newest first."""

    def __init__(self, footprint: Footprint, horizon: float) -> None:
        self._footprint, self._horizon = footprint, horizon
        self.pose, self.points, self.notes = Pose(), NOTHING, NOTHING
        self.fresh = self._thinned = 0
        self._gaps: np.ndarray | None = None

    def seen_from(self, pose: Pose) -> np.ndarray:
        return self.points if pose == self.pose else self.pose.seen_from(pose).place(self.points)

    def obstacles(self, pose: Pose) -> Obstacles:
        if not len(self.points):
            return NO_OBSTACLES
        points = self.seen_from(pose)
        return Obstacles(points, self._footprint.gap(points) if self._gaps is None or pose != self.pose else self._gaps)

    def renew(
        self,
        pose: Pose,
        points: np.ndarray,
        notes: np.ndarray | None,
        sees: Callable[[np.ndarray, np.ndarray], np.ndarray] | None,
        gaps: np.ndarray | None = None,
    ) -> None:
        """Take these points in place of the ones that `sees`. Their `gaps` may be given, to save time."""
        notes, self.fresh = points if notes is None else notes, len(points)
        if sees and len(self.points):
            earlier = self.seen_from(pose)
            kept = (~sees(earlier, self.notes) & (np.abs(earlier) < self._horizon)).nonzero()[0]
            if len(kept) > 2 * self._thinned + 100:
                kept = kept[np.unique((pose.place(earlier[kept]) / CELL).round(), return_index=True)[1]]
                self._thinned = len(kept)
            elif len(kept) < self._thinned:
                self._thinned = len(kept)
            if len(kept):
                points, gaps = np.concatenate((points, earlier[kept])), None
                notes = np.concatenate((notes, self.notes[kept]))
        self.pose, self.points, self.notes, self._gaps = pose, points, notes, gaps

    def discard(self, gone: np.ndarray) -> None:
        """Forget the points that this mask picks."""
        self.fresh -= int(gone[: self.fresh].sum())
        self.points, self.notes, self._gaps = self.points[~gone], self.notes[~gone], None


class DropMemory(PointMemory):
    """Each point's note is its `Reading.doubts`."""

    def add(self, pose: Pose, reading: Reading) -> None:
        """An edge that has passed out of view is where it was seen, and not where the reading guesses it to be."""
        drops, doubts = reading.drops, np.zeros_like(reading.drops) if reading.doubts is None else reading.doubts
        if len(guessed := doubts.nonzero()[0]):
            edges, starts, ways = self.seen_from(pose), drops[guessed, None], doubts[guessed, None]
            edges = edges[(self.notes == 0) & (np.abs(edges) < (np.abs(starts) + np.abs(ways)).max())]
            shares = (edges - starts) / ways
            met = (np.abs(shares.imag * ways) < BESIDE) & (np.abs(shares.real) < 1)
            share = np.where(met, shares.real, 1).min(1, initial=1).clip(0) * met.any(1)
            drops = drops.copy()
            drops[guessed] += share * doubts[guessed]
        self.renew(pose, drops, doubts, reading.sees_floor)


def least(values: np.ndarray) -> float:
    """The minimum, or infinity if there is none. On short arrays it takes a third of the time of `min`."""
    return values.item(values.argmin()) if values.size else math.inf


def distances(points: np.ndarray, others: np.ndarray) -> np.ndarray:
    """From each point to the nearest of the others."""
    return np.abs(points[:, None] - others).min(1, initial=np.inf)


def at_most(count: int, points: np.ndarray) -> np.ndarray:
    """Evenly chosen, to bound the cost of `distances`."""
    return points[:: len(points) // count + 1]
