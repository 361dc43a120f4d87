"""The latest `Odometry` message, dated by its stamp and moved on to the present."""

import cmath
import math
from typing import Any

from obedience_ros.errors import InputError
from obedience_ros.teleop.base.kinematics import STILL, Motion, Pose, read_twist
from obedience_ros.teleop.base.odometry import IMPOSSIBLE, LAG
from obedience_ros.teleop.sensing.perception import Perception
from obedience_ros.teleop.sensing.stamps import StampClock

ODOM = "odom"
LAPSE = 0.5
"""Seconds after which odometry is too old."""


class OdometryInput:
    def __init__(self, perception: Perception) -> None:
        self._perception, self.clock = perception, StampClock()
        self._measured, self._pose, self._twist = -math.inf, Pose(), STILL

    @property
    def offsets(self) -> list[float]:
        """Of its clock, which sensors may share. Odometry is taken to arrive at once."""
        return [] if self.clock.offset is None or self.clock.repeated else [self.clock.offset]

    def receive(self, time: float, message: Any, clock: float) -> None:
        """Take an `Odometry` message. Raises `InputError` if its pose or its speeds are impossible.

        Args:
            time: Its arrival, on a steady clock.
            message: Anything with the fields of the ROS message.
            clock: Its arrival on the clock that stamps should follow.
        """
        place, turn, twist = message.pose.pose.position, message.pose.pose.orientation, read_twist(message.twist)
        if not (math.hypot(*twist) < IMPOSSIBLE and math.hypot(place.x, place.y, turn.x, turn.y, turn.z, turn.w) < 1e9):
            raise InputError(f"odometry must have a finite pose, and speeds under {IMPOSSIBLE:g}")
        yaw = math.atan2(2 * (turn.w * turn.z + turn.x * turn.y), turn.w**2 + turn.x**2 - turn.y**2 - turn.z**2)
        pose, age = Pose(complex(place.x, place.y), cmath.exp(1j * yaw)), self.clock.date(time, message, clock)
        if not (self.clock.repeated and (pose, twist) == (self._pose, self._twist)):
            self._measured, self._pose, self._twist = time - age, pose, twist

    def velocity(self, time: float) -> Motion | None:
        """Once the twist is late, the base is taken to have followed its command since."""
        age, perception = time - self._measured, self._perception
        if age > LAPSE:
            return None
        if age <= LAG:
            return self._twist
        followed = perception.kinematics.accelerate(self._twist, perception.command, age)
        return Motion(*(max(pair, key=abs) for pair in zip(self._twist, followed, strict=True)))

    def pose(self, time: float) -> tuple[float, float, float] | None:
        if (velocity := self.velocity(time)) is None:
            return None
        odometer = self._perception.odometer
        if odometer.overruled or (odometer.problem and max(odometer.scale) == 1):
            velocity = odometer.velocity
        position, facing = self._pose.after(velocity, time - self._measured)
        return position.real, position.imag, cmath.phase(facing)

    def problem(self, time: float) -> str:
        """Odometry that never came is no fault, since it is optional."""
        if self.clock.count and time - self._measured > LAPSE:
            return "it has stopped, is late or repeats itself, so the commands are used"
        return self._perception.odometer.problem
