"""What one message of any sensor says. Points are complex, x + iy, in the base frame at the time of measurement."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

NOTHING = np.empty(0, complex)
RIM = 0.03
"""Radians by which odometry may have misplaced a point, once the robot has moved."""


def bearing_error(points: np.ndarray, as_seen: np.ndarray) -> np.ndarray:
    """A point that is only this far within the rim of a view may really be out of it."""
    return np.minimum(np.abs(points - as_seen), RIM)


class Reading(NamedTuple):
    points: np.ndarray
    """Obstacles, with the robot's own parts among them."""
    sees: Callable[[np.ndarray, np.ndarray], np.ndarray] | None = None
    """Which of the sensor's earlier points, given with their `notes`, it would have shown again. None means all."""
    notes: np.ndarray | None = None
    """A complex number to keep with each point, for `sees`. By default it is the point itself, as it was seen."""
    drops: np.ndarray = NOTHING
    """Where the floor ends."""
    sees_floor: Callable[[np.ndarray, np.ndarray], np.ndarray] | None = None
    """As `sees`, for its earlier drops, given with their `doubts`."""
    upright: Callable[[np.ndarray], np.ndarray] | None = None
    """Which `notes` are of something tall, and not of a table top. None if the sensor cannot tell heights."""
    touching: np.ndarray = NOTHING
    """Points on the outline that stand for something too close to measure. They last only until the next reading."""
    origin: complex | None = None
    """The sensor's place, if the points are in order of bearing from it. Such readings are despeckled and tracked."""
    limits: np.ndarray = NOTHING
    """Rays from the sensor, a degree apart, to where its view ends: what enters it from beyond has not moved."""
    doubts: np.ndarray | None = None
    """From each drop whose edge is out of view, the way to where the floor is known to be missing. Zero for others."""
