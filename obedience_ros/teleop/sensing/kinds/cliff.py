"""A cliff sensor: a `Range` that looks down, and reads farther than the floor should be where there is a drop."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from obedience_ros.errors import InputError
from obedience_ros.settings import Settings, setting
from obedience_ros.teleop.sensing.geometry import NOTHING, distances
from obedience_ros.teleop.sensing.kinds import Kind
from obedience_ros.teleop.sensing.kinds.ranger import read_range
from obedience_ros.teleop.sensing.marks import DROP, FRESH, Marks
from obedience_ros.teleop.sensing.mounting import PITCH, Mounting
from obedience_ros.teleop.sensing.reading import Reading

EDGE = np.exp(1j * np.radians(np.arange(-15, 16, 5)))
"""An edge is taken to run this far round the robot, either side of the spot where it was seen."""
SAME_SPOT, SAME_MARK = 0.01, 1e-4
"""Metres within which floor clears an earlier mark, and within which a new mark replaces one."""


class CliffSensor:
    def __init__(self) -> None:
        self._level, self._falls = math.inf, 0

    def read(self, message: Any, mounting: Mounting) -> Reading:
        down, axis, limits = -mounting.pose[2, 0], complex(*mounting.pose[:2, 0]), mounting.settings
        if down < 0.15:
            raise InputError("a cliff sensor must look down, along its frame's x axis, by at least 10°")
        if mounting.elevation <= 0:
            raise InputError("the cliff sensor is not above the floor: set floor_height, or correct its pose")
        # Many drivers send -1 when nothing is in range, which here means that the floor is missing.
        distance = math.inf if -math.inf < message.range < 0 else read_range(message, mounting.nan_is_free)
        spot, depth = mounting.origin + axis * mounting.elevation / down, distance * down - mounting.elevation
        # A ramp lowers the floor too, but not all at once.
        fallen = depth - limits.max_step > min(limits.max_slope * abs(spot), self._level + PITCH * abs(spot))
        mistaken, covered = self._falls == 1 and not fallen, distance < 0 and message.min_range < message.max_range
        self._level, self._falls = (self._level, self._falls + 1) if fallen else (max(depth, 0.0), 0)

        def clears(marks: Marks, own: np.ndarray) -> np.ndarray:
            same = own.copy()
            same[own] = distances(marks.points[own], spot * EDGE) < (SAME_MARK if fallen else SAME_SPOT)
            return (same | (own & (marks.state == FRESH) & mistaken)) & (not covered)

        lookout = spot / (abs(spot) or 1), float(mounting.footprint.gap(np.array([spot]))[0])
        return Reading(
            NOTHING, marks=Marks.of(spot * EDGE if fallen else NOTHING, DROP), clears=clears, lookout=lookout
        )


@dataclass(frozen=True, kw_only=True)
class CliffTopics(Settings):
    kind: ClassVar = Kind("cliff", "sensor_msgs/msg/Range", "cliff_topics", "cliff_pose", CliffSensor)
    cliff_topics: tuple[str, ...] = setting((), "A `Range` topic for each sensor that looks down at the floor.")
    cliff_pose: tuple[float, ...] | None = setting(None, "As `lidar_pose`, for each cliff topic.", low=-10, high=10)
