"""Where a sensor sits, and on what robot. Lengths are in metres."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from obedience_ros.teleop.base.footprint import Footprint
from obedience_ros.teleop.base.odometry import Odometer
from obedience_ros.teleop.sensing.geometry import DIRECTIONS
from obedience_ros.teleop.sensing.settings import GuardSettings

PITCH = 0.035
"""Radians by which a robot may be off the slope of its ground, as it brakes or shakes."""
OVERHANG = 0.3
"""How far the outline is taken to reach beyond the wheels."""
LOW_BASE = 0.3
"""The height above the floor under which a base frame is no place for a camera."""


@dataclass(eq=False)
class Mounting:
    pose: np.ndarray
    """The 4 × 4 pose of the messages' frame in the base frame."""
    settings: GuardSettings
    footprint: Footprint
    upper: Footprint
    """The outline of what is above `upper_height`."""
    odometer: Odometer
    floor: float | None = None
    """The floor's z in the base frame, if it is known."""
    horizon: float = 0.0
    """The distance from the base beyond which no obstacle matters."""
    nan_is_free: bool = False
    camera_info: Any = None
    """A depth camera's latest `CameraInfo`."""

    @cached_property
    def origin(self) -> complex:
        return complex(*self.pose[:2, 3])

    @cached_property
    def elevation(self) -> float:
        """The sensor's height above the floor."""
        return float(self.pose[2, 3]) - (self.floor or 0.0)

    @cached_property
    def fused(self) -> bool:
        """Whether a cloud is given about the base itself, as one that is fused from several sensors is."""
        return self.elevation <= 0 or (self.elevation < LOW_BASE and not self.pose[:3, 3].any())

    @property
    def eye(self) -> float:
        """The height from which a cloud's rays are taken to come. A fused cloud is viewed from a metre up."""
        return 1.0 if self.fused else self.elevation

    @property
    def top(self) -> float:
        """The height of the robot and its rider above the floor."""
        return self.settings.height - (self.floor or 0.0)

    @property
    def upper_height(self) -> float:
        """The height above the floor from which only the upper outline counts."""
        return (self.settings.upper_height or math.inf) - (self.floor or 0.0)

    @property
    def slope(self) -> float:
        """The steepest that drivable ground may seem from the robot."""
        return self.settings.max_slope + PITCH

    @cached_property
    def exits(self) -> np.ndarray:
        """The distance from the sensor to the outline, in each of `DIRECTIONS`."""
        return self.footprint.exit(self.origin, DIRECTIONS, 0.0)

    @cached_property
    def wheels(self) -> np.ndarray:
        """The distance from the sensor within which the wheels hold the ground level, for every second degree."""
        return np.maximum(self.exits[::2] - OVERHANG, 0)
