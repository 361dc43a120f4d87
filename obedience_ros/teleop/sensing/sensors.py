"""A robot's sensor messages, of rclpy or of a bag, on their way to its `Perception`."""

import cmath
import math
from typing import Any

from obedience_ros.errors import InputError
from obedience_ros.teleop.base.kinematics import STILL, Motion, Pose, read_twist
from obedience_ros.teleop.base.odometry import IMPOSSIBLE
from obedience_ros.teleop.sensing.lidars import Lidars, LidarSettings
from obedience_ros.teleop.sensing.perception import Perception

LAPSE = 0.5
"""Seconds after which odometry is too old."""


class Sensors:
    """Times are of arrival, in seconds on a steady clock."""

    def __init__(self, settings: LidarSettings, perception: Perception) -> None:
        self.lidars, self._perception = Lidars(settings, perception.footprint), perception
        self.timeout = perception.settings.scan_timeout
        self._odometry = (-math.inf, Pose(), STILL)

    def scan(self, time: float, topic: str, scan: Any) -> None:
        """Take in a `LaserScan`, and digest it now so that the next order need not wait for that."""
        self.lidars.scan(time, topic, scan, self.velocity(time) or self._perception.command)
        self.update(time)

    def update(self, time: float) -> None:
        """Bring the perception up to this time."""
        view = self.lidars.view
        seen = (view.points, time - view.time, view.sees) if view else (None, 0.0, None)
        self._perception.update(time, self.velocity(time), self.pose(time), *seen)

    def odometry(self, time: float, odometry: Any) -> None:
        """Take in an `Odometry`."""
        place, turn, velocity = odometry.pose.pose.position, odometry.pose.pose.orientation, read_twist(odometry.twist)
        if not (
            math.hypot(*velocity) < IMPOSSIBLE and math.hypot(place.x, place.y, turn.x, turn.y, turn.z, turn.w) < 1e9
        ):
            raise InputError(f"odometry must have a finite pose, and speeds under {IMPOSSIBLE:g}")
        yaw = math.atan2(2 * (turn.w * turn.z + turn.x * turn.y), turn.w**2 + turn.x**2 - turn.y**2 - turn.z**2)
        self._odometry = (time, Pose(complex(place.x, place.y), cmath.exp(1j * yaw)), velocity)

    def velocity(self, time: float) -> Motion | None:
        """By odometry, if that is fresh."""
        measured, _, velocity = self._odometry
        return velocity if time - measured <= LAPSE else None

    def pose(self, time: float) -> tuple[float, float, float] | None:
        """x, y and yaw by odometry, if that is fresh, moved on to this time."""
        measured, pose, velocity = self._odometry
        if time - measured > LAPSE:
            return None
        position, facing = pose.after(velocity, time - measured)
        return position.real, position.imag, cmath.phase(facing)
