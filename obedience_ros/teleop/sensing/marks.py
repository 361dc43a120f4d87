"""The map's entries. A mark is one place at which a sensor saw a hazard."""

from typing import Any, NamedTuple

import numpy as np

LOW, HIGH, DROP = 0, 1, 2
"""The layers: obstacles to the whole `footprint`, obstacles to the `upper_footprint` alone, and the edges of drops."""
REMEMBERED, FRESH, FLEETING = 0, 1, 2
"""A mark of a sensor's latest reading is `FRESH`, and then `REMEMBERED`. A `FLEETING` one ends at the next reading."""


class Marks(NamedTuple):
    """A table with a row for each mark."""

    points: np.ndarray
    """Complex, in a base frame."""
    layer: np.ndarray
    height: np.ndarray
    """Metres above the local ground at which a camera can look for it. NaN if only its own sensor can see it."""
    plane: np.ndarray
    """The height of a level lidar that has seen it, and so can tell when it has gone. NaN if there is none."""
    state: np.ndarray
    sensor: np.ndarray
    """The number of the sensor that made it."""
    moved: np.ndarray
    """Metres that the robot has moved since, which bound the error that odometry has added to its place."""

    @classmethod
    def of(cls, points: np.ndarray, layer: Any = LOW, height: Any = np.nan, plane: float = np.nan) -> "Marks":
        """New marks.

        Args:
            points: Their places.
            layer: One for all, or one for each.
            height: One for all, or one for each.
            plane: One for all.
        """
        columns = np.zeros((len(cls._fields) - 1, len(points)), np.float32)
        columns[0], columns[1], columns[2], columns[3] = layer, height, plane, FRESH
        return cls(points, *columns)

    def where(self, mask: np.ndarray) -> "Marks":
        rows = mask.nonzero()[0]
        return Marks(*[column.take(rows) for column in self])

    def joined(self, other: "Marks") -> "Marks":
        return Marks(*map(np.concatenate, zip(self, other, strict=True))) if len(other.points) else self
