"""A frame's returns as rays from the sensor, and how far it saw in each direction."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from obedience_ros.teleop.sensing.geometry import DEGREES, bearing_bins, least_by
from obedience_ros.teleop.sensing.mounting import Mounting

ROWS = 114
"""The bins of elevation from straight down to straight up. Near the level, each is a degree high."""
BORDER = 2
"""The bins about the robot's own parts that are not believed: there, pixels fly between a knee and the floor."""
_TINY = np.float32(1e-6)


class Returns(NamedTuple):
    """A table with a row for each return. Lengths are in metres, and on the base's axes."""

    x: np.ndarray
    y: np.ndarray
    """From the sensor to the return."""
    heights: np.ndarray
    """Above the plane of the wheels."""
    ranges: np.ndarray
    """The horizontal distance from the sensor."""
    lengths: np.ndarray
    """The whole distance from the sensor."""
    errors: np.ndarray
    """The standard deviation of that distance, as a share of it."""
    bearings: np.ndarray
    """As `bearing_bins` gives them."""

    @classmethod
    def of(cls, points: np.ndarray, errors: np.ndarray, mounting: Mounting) -> "Returns":
        """Make the table.

        Args:
            points: Shape (3, n), from the sensor, on the base's axes.
            errors: As in the table.
            mounting: Where the sensor is.
        """
        x, y, z = points
        heights, squares = z + np.float32(mounting.elevation), x * x + y * y
        lengths = np.sqrt(squares + (heights - np.float32(mounting.eye)) ** 2) + _TINY
        return cls(x, y, heights, np.sqrt(squares), lengths, errors, bearing_bins(x, y))

    def where(self, mask: np.ndarray) -> "Returns":
        rows = mask.nonzero()[0]
        return Returns(*(column.take(rows) for column in self))


class RangeImage:
    """The least distance that the sensor surely saw in each bin of bearing and elevation.

    Args:
        rays: The returns.
        own: The indices of those that came from the robot or its rider.
        eye: The sensor's height above the floor.
        scale: The degrees of bearing, and of elevation, in a bin.

    Attributes:
        believed: The mask of the rays that pass clear of the robot's own parts.
    """

    def __init__(self, rays: Returns, own: np.ndarray, eye: float, scale: tuple[int, int]) -> None:
        self.eye, self.scale, self._rows = eye, scale, ROWS // scale[1] + 2 * BORDER + 1
        bins = self._bins(rays.bearings, rays.heights - np.float32(eye), rays.lengths)
        depths = least_by(bins, rays.lengths * (1 - 2 * rays.errors), -(-DEGREES // scale[0]) * self._rows)
        self._depths, self._bearings = depths, rays.bearings
        if len(own):
            around = np.arange(-BORDER, BORDER + 1)
            depths.put(np.unique(bins.take(own))[:, None] + (around * self._rows + around[:, None]).ravel(), 0, "wrap")
        self.believed = depths.take(bins) > 0

    @cached_property
    def columns(self) -> np.ndarray:
        """The mask of the bins of bearing that have any return."""
        return np.bincount(self._bearings // self.scale[0], minlength=DEGREES) > 0

    def beyond(self, bearings: np.ndarray, ranges: np.ndarray, heights: np.ndarray) -> np.ndarray:
        """Metres by which the sensor saw past some places, or NaN where it had no return.

        Args:
            bearings: Their `bearing_bins` from the sensor.
            ranges: Their horizontal distances from it.
            heights: Their heights above the plane of the wheels. It may have more rows than the other two.
        """
        lengths = np.sqrt(ranges * ranges + (heights - self.eye) ** 2) + _TINY
        bins = self._bins(bearings, heights - self.eye, lengths)
        # A ray that passes a place shows it empty only if the rays on both sides do too.
        depths = self._depths.take([bins - self._rows, bins, bins + self._rows], mode="wrap")
        return np.where((depths.min(0) > 0) & (depths.max(0) < np.inf), depths.min(0) - lengths, np.nan)

    def _bins(self, bearings: np.ndarray, rises: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        half = ROWS // self.scale[1] / 2
        return bearings // self.scale[0] * self._rows + (rises / lengths * half + (half + BORDER)).astype(np.intp)
