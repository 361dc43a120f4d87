"""Small operations on points in the plane. A point is a complex number, x + iy, in metres."""

import math

import numpy as np
from numpy.typing import ArrayLike

NOTHING = np.empty(0, complex)
DEGREES = 360
DIRECTIONS = np.exp(1j * np.radians(np.arange(DEGREES) - 179.5))
"""The unit vector at the middle of each bin of `bearing_bins`."""


def bearing_bins(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The bearing of each vector in whole degrees, from 0 (straight behind) through 180 (ahead) to 359."""
    return ((np.arctan2(y, x) + math.pi) * (359.999 / math.tau)).astype(np.intp)


def least(values: np.ndarray) -> float:
    """The minimum, or infinity if there is none. On short arrays it takes a third of the time of `min`."""
    return values.item(values.argmin()) if values.size else math.inf


def least_by(groups: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    """The minimum of each group's values, or infinity for an empty group.

    Args:
        groups: The group of each value, from 0 to `count` - 1.
        values: The values.
        count: The number of groups.
    """
    minima = np.full(count, np.inf, values.dtype)
    np.minimum.at(minima, groups, values)
    return minima


def distances(points: np.ndarray, others: np.ndarray) -> np.ndarray:
    """From each point to the nearest of the others."""
    return np.abs(points[:, None] - others).min(1, initial=np.inf)


def at_most(count: int, points: np.ndarray) -> np.ndarray:
    """Evenly chosen points, to bound the cost of `distances`."""
    return points[:: len(points) // count + 1]


def as_rows(points: ArrayLike) -> np.ndarray:
    """Complex points as real numbers, with x and y along a new last axis."""
    return np.array(points, complex, order="C")[..., None].view(float)
