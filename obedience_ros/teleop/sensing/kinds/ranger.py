"""A sonar or infrared sensor that looks outwards. Its `Range` says how far something is, but not where in its cone."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from obedience_ros.errors import InputError
from obedience_ros.settings import Settings, setting
from obedience_ros.teleop.sensing.geometry import NOTHING
from obedience_ros.teleop.sensing.kinds import Kind
from obedience_ros.teleop.sensing.mounting import Mounting
from obedience_ros.teleop.sensing.own_body import SKIN
from obedience_ros.teleop.sensing.reading import NO_DATA, Reading, Unusable, sees_nothing

ARC_SPACING = 0.03
SAME_ECHO = 0.1
"""Metres within which an earlier arc is explained by the present echo. It is also the narrowest that a cone counts."""
LEAP = 0.3
"""Metres by which an echo may be nearer than the one before. If it leaps farther, it must be repeated."""


def read_range(message: Any, nan_is_free: bool) -> float:
    """By REP 117: metres, inf if nothing is in range, -inf if something is too close. Raises `Unusable` for no data."""
    distance, nearest, farthest = float(message.range), message.min_range, message.max_range
    if not 0 <= nearest <= farthest:
        raise InputError(f"a Range needs 0 <= min_range <= max_range, not {nearest:g} and {farthest:g}")
    if math.isnan(distance) or -math.inf < distance <= 0:
        if not nan_is_free:
            raise Unusable(NO_DATA)
        return math.inf
    return math.inf if distance >= farthest else -math.inf if distance < nearest else distance


class Ranger:
    def __init__(self) -> None:
        self._last = -math.inf

    def read(self, message: Any, mounting: Mounting) -> Reading:
        origin, axis, half = mounting.origin, complex(*mounting.pose[:2, 0]), message.field_of_view / 2
        if abs(axis) < 0.5:
            raise InputError("the sensor looks up or down by over 60°: one that watches the floor is for cliff_topics")
        if not 0 <= half <= math.pi / 2:
            raise InputError(f"field_of_view must be from 0 to π radians, not {message.field_of_view:g}")
        distance, last = read_range(message, mounting.nan_is_free), self._last
        self._last = min(distance, message.max_range)
        if 0 < distance < last - LEAP:
            return Reading(NOTHING, sees_nothing)
        # A sensor that only tells whether something is within a fixed distance has the same least and greatest range.
        # An echo from farther off shows that the way is clear, even within the least range.
        nearest = message.min_range if message.min_range < message.max_range and math.isinf(distance) else 0.0
        span = min(max(distance, message.min_range), mounting.horizon + abs(origin))
        directions = axis * np.exp(1j * np.linspace(-half, half, 3 + 2 * int(half * span / ARC_SPACING)))

        def sees(points: np.ndarray, _moved: Any) -> np.ndarray:
            local = (points - origin) / axis
            ranges, aside = np.abs(local), np.abs(np.angle(local)) - half
            echoed = (np.abs(ranges - distance) < SAME_ECHO) & (aside * ranges < SAME_ECHO) & (half > 0.05)
            return echoed | ((aside < 1e-6) & (ranges >= nearest) & (ranges <= message.max_range) & (distance > 0))

        if distance == -math.inf:
            touching = origin + directions * mounting.footprint.exit(origin, directions, SKIN)
            return Reading(NOTHING, sees, touching=touching)
        return Reading(origin + distance * directions if distance <= span else NOTHING, sees)


@dataclass(frozen=True, kw_only=True)
class RangeTopics(Settings):
    kind: ClassVar = Kind("range", "sensor_msgs/msg/Range", "range_topics", "range_pose", Ranger)
    range_topics: tuple[str, ...] = setting((), "A `Range` topic for each sensor that looks outwards.")
    range_pose: tuple[float, ...] | None = setting(None, "As `lidar_pose`, for each range topic.", low=-10, high=10)
