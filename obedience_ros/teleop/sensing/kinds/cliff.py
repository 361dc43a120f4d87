"""A cliff sensor: a `Range` that looks down, and reads farther than the floor should be where there is a drop."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from obedience_ros.errors import InputError
from obedience_ros.settings import Settings, setting
from obedience_ros.teleop.sensing.kinds import Kind, Mounting
from obedience_ros.teleop.sensing.kinds.ranger import read_range
from obedience_ros.teleop.sensing.memory import distances
from obedience_ros.teleop.sensing.reading import NOTHING, Reading

STEP, SLOPE = 0.035, 0.1
"""The floor may rise or fall by so many metres at once, and by this gradient: a threshold, and a ramp of 1 in 12."""
PITCH = 0.025
"""Radians by which the robot may pitch between two readings."""
EDGE = np.exp(1j * np.radians(np.arange(-15, 16, 5)))
"""An edge is taken to run this far round the robot, either side of the spot where it was seen."""
SAME_SPOT = 0.01


class CliffSensor:
    def __init__(self, mounting: Mounting) -> None:
        self._mounting, self._down, axis = mounting, -mounting.pose[2, 0], complex(*mounting.pose[:2, 0])
        if self._down < 0.15:
            raise InputError("a cliff sensor must look down, along its frame's x axis, by at least 10°")
        if mounting.elevation <= 0:
            raise InputError("the cliff sensor is not above the floor: set floor_height, or correct its pose")
        spot = mounting.origin + axis * mounting.elevation / self._down
        self._edge, self._reach, self._level = spot * EDGE, abs(spot), math.inf

    def read(self, message: Any) -> Reading | None:
        mounting = self._mounting
        if (distance := read_range(message, mounting.nan_is_free)) is None:
            return None
        depth = distance * self._down - mounting.elevation
        # A ramp lowers the floor too, but not all at once.
        fallen = depth > min(STEP + SLOPE * self._reach, self._level + STEP + PITCH * self._reach)
        self._level = self._level if fallen else max(depth, 0.0)

        def sees(points: np.ndarray, _notes: np.ndarray) -> np.ndarray:
            if distance == -math.inf and message.min_range < message.max_range:
                return np.zeros(len(points), bool)
            return distances(points, self._edge) < (1e-4 if fallen else SAME_SPOT)

        return Reading(NOTHING, drops=self._edge if fallen else NOTHING, sees_floor=sees)


@dataclass(frozen=True, kw_only=True)
class CliffTopics(Settings):
    kind: ClassVar = Kind("cliff", "sensor_msgs/msg/Range", "cliff_topics", "cliff_pose", CliffSensor)
    cliff_topics: tuple[str, ...] = setting((), "A `Range` topic for each sensor that looks down at the floor.")
    cliff_pose: tuple[float, ...] | None = setting(None, "As `lidar_pose`, for each cliff topic.", low=-10, high=10)
