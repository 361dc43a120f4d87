"""Where walls were lately. A passer-by's shadow cuts a wall into pieces that would otherwise look like legs."""

import numpy as np

from obedience_ros.teleop.sensing.people.silhouette import LEG_RADIUS

SIDE = 512
"""The grid wraps round after so many cells, each a leg's radius wide."""
MEMORY = 5.0
"""Seconds for which a wall that is hidden is still there."""


class Walls:
    """A grid in the odometry frame, which holds the time at which each cell was last part of a wall."""

    def __init__(self) -> None:
        self._times = np.full(SIDE * SIDE, -np.inf)

    def add(self, time: float, points: np.ndarray) -> None:
        self._times[_cells(points)] = time

    def at(self, time: float, points: np.ndarray) -> np.ndarray:
        """The mask of the points that are on a wall."""
        return self._times[_cells(points)] > time - MEMORY


def _cells(points: np.ndarray) -> np.ndarray:
    ticks = np.floor(points.view(float) / LEG_RADIUS).astype(np.intp) % SIDE
    return ticks[..., ::2] * SIDE + ticks[..., 1::2]
