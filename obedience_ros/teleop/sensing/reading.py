"""What one message of any sensor says. Points are complex, x + iy, in the base frame at the time of measurement."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np

from obedience_ros.teleop.sensing.geometry import DEGREES, NOTHING, bearing_bins, least_by
from obedience_ros.teleop.sensing.marks import Marks

RIM = 0.03
"""The most radians by which odometry is taken to misplace a mark. So near the rim of a view, it may be out of it."""

NO_DATA = "its messages hold no data: if NaN means that nothing is in range, list it in nan_is_free"

View = Callable[[np.ndarray, Any], np.ndarray]
"""Takes points, and the metres that the robot has moved since it saw each. Gives the mask of those that are in view."""


def sees_nothing(points: np.ndarray, _moved: Any) -> np.ndarray:
    """The view of a reading that shows nothing to be gone."""
    return np.zeros(len(points), bool)


class Unusable(Exception):
    """A well-formed message that tells nothing of the surroundings. Its text says why, and what to do."""


class Reading(NamedTuple):
    points: np.ndarray
    """Returns from obstacles. Unless `marks` is given, the robot's own parts may be among them."""
    sees: View | None = None
    """Where the sensor would have shown an obstacle. None means everywhere."""
    origin: complex | None = None
    """The sensor's place, if the points are in order of bearing from it."""
    touching: np.ndarray = NOTHING
    """Points on the outline that stand for something too close to measure. They last only until the next reading."""
    plane: float = math.nan
    """The height of a level lidar above the floor, or 0 if that is unknown. NaN for any other sensor."""
    marks: Marks | None = None
    """From a sensor that tells heights or drops, the marks to add in place of the `points`."""
    clears: Callable[[Marks, np.ndarray], np.ndarray] | None = None
    """Goes with `marks`. Takes the map's marks and the mask of the sensor's own, and tells which have gone."""
    guesses: np.ndarray = NOTHING
    """Cautious places for the edges of drops that the sensor saw only from beyond. A mapped edge overrules them."""
    ground: Callable[[np.ndarray], np.ndarray] | None = None
    """The height of the ground at some points, or NaN where it was not seen. None if it rises nowhere."""
    lookout: tuple[complex, float] | None = None
    """The direction in which it shows drops (0 for all round), and how far beyond the outline, in metres."""
    sample: np.ndarray | None = None
    """Raw values that differ from one measurement to the next. By default, the points."""
    own_returns: int = 0
    """The returns from the robot and its rider that the reader has left out."""
    fault: str = ""
    """Why the sensor cannot be right. What it shows is marked, but it counts as lost."""
    warning: str = ""
    """What the sensor cannot show, though it works."""


@dataclass(frozen=True, eq=False)
class Fan:
    """A reading as seen from above: how far the sensor saw along each bearing.

    Attributes:
        origin: The sensor's place.
        returns: Its returns from obstacles, without the robot's own parts.
        sees: Its view, as in `Reading`.
        flat: Whether it is a flat lidar.
        spread: The degrees on each side of a bearing that count as that bearing.
    """

    origin: complex
    returns: np.ndarray
    sees: View | None = None
    flat: bool = True
    spread: int = 1

    def beyond(self, points: np.ndarray) -> np.ndarray:
        """Metres by which the sensor saw past each point: about 0 on a surface, under 0 behind one, NaN if unseen."""
        past = self.past(points)
        return np.where(self.sees(points, RIM), past, np.nan) if self.sees else past

    def past(self, points: np.ndarray) -> np.ndarray:
        """As `beyond`, but infinite wherever there was no return, even out of view."""
        rays = points - self.origin
        return self._ranges.take(bearing_bins(rays.real, rays.imag)) - np.abs(rays)

    @cached_property
    def _ranges(self) -> np.ndarray:
        rays = self.returns - self.origin
        nearest = least_by(bearing_bins(rays.real, rays.imag), np.abs(rays), DEGREES)
        return nearest.take(_neighbours(self.spread)).min(0)


@cache
def _neighbours(spread: int) -> np.ndarray:
    """A column for each bearing, with the bearings that lie within `spread` degrees of it."""
    return (np.arange(DEGREES) + np.arange(-spread, spread + 1)[:, None]) % DEGREES
