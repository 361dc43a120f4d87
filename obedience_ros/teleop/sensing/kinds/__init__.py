"""The kinds of sensor. Each module has a reader, which turns a message into a `Reading`, and its settings."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from obedience_ros.teleop.base.footprint import Footprint
from obedience_ros.teleop.sensing.reading import Reading


@dataclass(frozen=True, eq=False)
class Mounting:
    """Where a sensor sits, and on what robot. Lengths are in metres."""

    pose: np.ndarray
    """The 4 × 4 pose of the messages' frame in the base frame."""
    footprint: Footprint
    floor: float | None = None
    """The floor's z, if it is known."""
    top: float = np.inf
    """The z above which nothing is an obstacle."""
    horizon: float = 0.0
    """The distance from the base beyond which no obstacle matters."""
    nan_is_free: bool = False

    @property
    def origin(self) -> complex:
        return complex(*self.pose[:2, 3])

    @property
    def elevation(self) -> float:
        """The sensor's height above the floor."""
        return float(self.pose[2, 3]) - (self.floor or 0.0)


class Reader(Protocol):
    def read(self, message: Any) -> Reading | None:
        """What the message shows, or None if it says nothing. Raises InputError if it is malformed."""


class Kind(NamedTuple):
    name: str
    message: str
    """The ROS type."""
    topics: str
    """The name of the setting that lists its topics."""
    poses: str
    """The name of the setting that places them without TF."""
    reader: Callable[[Mounting], Reader]
