"""Where the robot has been lately, in a frame of our own that never jumps.

Odometry is checked against itself and against the commands. A part that fails is replaced by the commands, so that
wrong odometry is no worse than none.
"""

import cmath
import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

from obedience_ros.teleop.base.kinematics import STILL, Kinematics, Motion, Pose

IMPOSSIBLE = 100.0
"""No odometry that works reports this speed."""
JUMP = 0.08
"""Metres and radians by which a change of pose may differ from both the twist and the commands."""
AVERAGING, DISTRUST = 0.25, 2.0
"""Seconds over which pose and twist are compared, and for which the one that was wrong is not used."""
LEAST = 0.02
"""The share of the top speeds under which a base may not move at all."""
LAG = 0.1
"""Seconds by which odometry may trail the wheels."""
SHORTFALL = 0.8
"""The share of a command under which the motion that odometry shows is worth checking against the scene."""
REPORT_AFTER, REPORT_FOR = 1.0, 10.0
"""Seconds of contradiction that are more than a slow start, and of rest after which it is no longer reported."""


@dataclass
class _AxisCheck:
    """Whether odometry shows, on one axis, at least a quarter of the motion that the commands should cause."""

    accel: float
    least: float
    lag: float
    overruled: bool = False
    seconds: float = 0.0
    missed: float = 0.0
    resting: float = 0.0

    def choose(self, seconds: float, expected: float, rate: float, moved: float) -> tuple[float, float, float]:
        """The rate to expect from now on, the rate to believe, and the displacement to believe.

        Args:
            seconds: Since the last call.
            expected: The rate that the commands should cause.
            rate: The rate that odometry shows.
            moved: The displacement that odometry shows.
        """
        if abs(expected) <= self.least:
            self.resting += seconds
            self.overruled, self.missed = self.overruled and self.resting < 2 * self.lag, 0.0
            self.seconds *= self.resting < REPORT_FOR
        elif rate / expected >= 0.25:
            self.overruled, self.seconds, self.missed, self.resting = False, 0.0, 0.0, 0.0
        else:
            self.seconds, self.resting = self.seconds + seconds, 0.0
            self.missed += expected * seconds - moved
            if not (self.overruled or abs(expected) > self.accel * self.lag or self.seconds > 2 * self.lag):
                return expected, rate, moved
            self.overruled, moved, self.missed = True, moved + self.missed, 0.0
            return expected, expected, moved
        if self.overruled:
            return expected, expected, expected * seconds
        return (rate if abs(rate) > abs(expected) or abs(expected) > self.least else expected), rate, moved


class Odometer:
    """Estimates the robot's pose and velocity, and keeps its recent poses.

    Args:
        kinematics: How the base follows a command.
        memory: The seconds for which poses are kept.
        lag: The delay from a command to the wheels, in seconds.
    """

    def __init__(self, kinematics: Kinematics, memory: float, lag: float) -> None:
        self._kinematics, self._memory, self._lag = kinematics, memory, lag + LAG
        self.pose, self.travelled = Pose(), 0.0
        self.scale: tuple[float, ...] = (1.0, 1.0)
        """The factors on odometry's travel and turn that make it agree with the scene."""
        self.reset()

    def reset(self) -> None:
        """Take the robot to be at rest, where it is."""
        top = self._kinematics.limits
        self.velocity = self._expected = STILL
        self.measured = False
        """Whether the last move was by odometry."""
        self.stalled, self._agreed = False, self.pose
        """True while other sensors show that the robot stands still, whatever its commands."""
        self._reported: Pose | None = None
        self._trail: deque[tuple[float, Pose]] = deque()
        self._time = self._pose_failed = self._twist_failed = -math.inf
        self._recent = [0j, 0j, 0j]
        travel, turn = (top.max_accel, LEAST * top.max_speed), (top.max_turn_accel, LEAST * top.max_turn)
        sideways = travel if top.holonomic else (top.max_accel, math.inf)
        self._axes = [_AxisCheck(*limits, self._lag) for limits in (travel, turn, sideways)]
        self.overruled = False
        """Whether the commands are believed against the odometry."""
        self.lagging = False
        """Whether odometry shows well under the commanded speed, or in a spin the commanded turn."""

    @property
    def problem(self) -> str:
        """Why the odometry is distrusted; empty if it is not."""
        if max(axis.seconds for axis in self._axes) > REPORT_AFTER:
            return "it does not show the commanded motion, so the commands are used: check its signs, and the motors"
        if max(self.scale) > 1:
            return f"the scene moves {max(self.scale):.1f} times as far as it shows: check the wheels' radius and track"
        if self._time < self._twist_failed + DISTRUST:
            return "its twist does not match its pose, so the twist is ignored"
        if self._time < self._pose_failed + DISTRUST:
            return "its pose jumps or does not match its twist, so the pose is ignored"
        return ""

    def move(
        self, time: float, seconds: float, velocity: Motion | None, command: Motion, pose: Sequence[float] | None
    ) -> None:
        """Move on in time, by the odometry's pose, or else by its velocity, or else by the command.

        Args:
            time: Now, on a steady clock.
            seconds: Since the last call.
            velocity: As measured, or None.
            command: What the base was last sent.
            pose: The odometry's x, y and yaw, or None.
        """
        self._time, expected = time, self._kinematics.accelerate(self._expected, command, seconds)
        if velocity is not None and not math.hypot(*velocity) < IMPOSSIBLE:
            velocity = None
        moved = self._by_pose(seconds, pose, velocity, expected)
        if time < self._twist_failed + DISTRUST:
            velocity = None
        if max(self.scale) > 1:
            velocity, moved = (one and self._rescaled(one) for one in (velocity, moved))
        self.measured = bool(velocity or moved)
        moved = moved or (velocity or expected).scaled(seconds)
        self.overruled = False
        if velocity is None:
            velocity = expected
        elif self.stalled:
            expected, self.stalled = velocity, self._kinematics.alike(velocity, STILL)
        else:
            chosen = map(_AxisCheck.choose, self._axes, (seconds,) * 3, expected, velocity, moved)
            expected, velocity, moved = map(Motion, *chosen)
            self.overruled = self._axes[0].overruled or self._axes[1].overruled or self._axes[2].overruled
            self.measured = not self.overruled
        self.pose, self.velocity, self._expected = self.pose.after(moved, 1.0), velocity, expected
        self.lagging = abs(velocity[axis := int(not command.speed)]) < SHORTFALL * abs(command[axis])
        self.travelled += math.hypot(moved.speed, moved.sideways)
        self._agreed = self._agreed if self.overruled else self.pose
        self._trail.append((time, self.pose))
        while self._trail[0][0] < time - self._memory:
            self._trail.popleft()

    def stall(self, stalled: bool) -> None:
        """Say whether the robot is known to stand still. If so, take back the motion that the commands implied."""
        if stalled and not self.stalled:
            self.pose, self._trail = self._agreed, deque([(self._time, self._agreed)])
            self._axes, self.overruled = [_AxisCheck(axis.accel, axis.least, axis.lag) for axis in self._axes], False
        self.stalled = stalled

    def pose_at(self, time: float) -> Pose:
        """The pose at a time that is at most a little before the last `move`."""
        later, after = self._trail[-1]
        for then, pose in reversed(self._trail):
            if then <= time + 1e-9:
                share = (time - then) / (later - then) if later > then else 0.0
                return pose.after(_between(pose, after), share) if share > 1e-6 else pose
            later, after = then, pose
        return after.after(self.velocity, time - later)

    def _rescaled(self, motion: Motion) -> Motion:
        travel, turn = self.scale
        return Motion(motion.speed * travel, motion.turn * turn, motion.sideways * travel)

    def _by_pose(
        self, seconds: float, pose: Sequence[float] | None, twist: Motion | None, expected: Motion
    ) -> Motion | None:
        """The displacement that the pose shows, unless it is distrusted."""
        before, self._reported = self._reported, None
        if pose is not None and all(map(math.isfinite, pose)):
            self._reported = Pose(complex(pose[0], pose[1]), cmath.rect(1, pose[2]))
        if not (before and self._reported):
            return None
        moved, twist_or_expected = _between(before, self._reported), twist or expected
        surprise = min(math.dist(moved, rate.scaled(seconds)) for rate in (twist_or_expected, expected))
        if surprise > JUMP + seconds * math.hypot(*expected) / 2:
            self._pose_failed = self._time
        elif twist:
            steps, kept = (moved, twist.scaled(seconds), expected.scaled(seconds)), math.exp(-seconds / AVERAGING)
            self._recent = [old * kept + complex(*step[:2]) for old, step in zip(self._recent, steps, strict=True)]
            by_pose, by_twist, ordered = self._recent
            if abs(by_pose - by_twist) > 0.01 + 0.6 * max(abs(by_pose), abs(by_twist)) + LAG * abs(ordered):
                # The one that shows less of the commanded motion, or else less motion, is wrong.
                if ((by_pose - by_twist) * (ordered + 1e-3 * (by_pose + by_twist)).conjugate()).real > 0:
                    self._twist_failed = self._time
                else:
                    self._pose_failed = self._time
        return None if self._time < self._pose_failed + DISTRUST else moved


def _between(start: Pose, end: Pose) -> Motion:
    """The motion that leads from one pose to the other in a second."""
    position, facing = end.seen_from(start)
    turn = cmath.phase(facing)
    travel = position * cmath.rect(1, -turn / 2)
    return Motion(travel.real, turn, travel.imag)
