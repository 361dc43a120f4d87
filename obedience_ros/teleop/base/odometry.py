"""Where the robot has been lately, in a frame of our own that never jumps."""

import cmath
import math
from collections import deque
from collections.abc import Sequence

from obedience_ros.teleop.base.kinematics import STILL, Kinematics, Motion, Pose

IMPOSSIBLE = 100.0
"""No odometry that works reports this speed."""
JUMP = 0.3
"""Metres and radians of disagreement with the velocity that mean the odometry was reset."""


class Odometer:
    def __init__(self, kinematics: Kinematics, memory: float) -> None:
        self._kinematics, self._memory = kinematics, memory
        self.reset()

    def reset(self) -> None:
        self.pose, self.velocity = Pose(), STILL
        self._reported: Pose | None = None
        self._trail: deque[tuple[float, Pose]] = deque()

    def move(
        self, time: float, seconds: float, velocity: Motion | None, command: Motion, pose: Sequence[float] | None
    ) -> None:
        """Follow the odometry's `pose`, or else its `velocity`, or else the `command` within the base's limits."""
        if velocity is None or not math.hypot(*velocity) < IMPOSSIBLE:
            velocity = self._kinematics.accelerate(self.velocity, command, seconds)
        step, reported = Pose().after(velocity, seconds), None
        if pose is not None and all(map(math.isfinite, pose)):
            reported = Pose(complex(pose[0], pose[1]), cmath.rect(1, pose[2]))
        if reported and self._reported:
            measured = reported.seen_from(self._reported)
            if abs(measured.position - step.position) + abs(measured.facing - step.facing) < JUMP:
                step = measured
        self.pose, self.velocity, self._reported = self.pose.then(step), velocity, reported
        self._trail.append((time, self.pose))
        while self._trail[0][0] < time - self._memory:
            self._trail.popleft()

    def pose_at(self, time: float) -> Pose:
        """A little before or after the last `move`."""
        then, pose = time, self.pose
        for then, pose in reversed(self._trail):  # noqa: B007
            if then <= time:
                break
        return pose if then == time else pose.after(self.velocity, time - then)
