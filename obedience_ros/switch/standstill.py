"""Whether the robot is at rest. Both its velocity and its position must show it, since either may be wrong."""

import math
from collections import defaultdict
from collections.abc import Sequence
from fnmatch import fnmatchcase
from itertools import zip_longest

SPEED, TURN = 0.02, 0.05  # m/s and rad/s that are noise.
WINDOW = 0.25  # s for which the robot must be still.
TIMEOUT = 1.5  # s after which a measurement says nothing of the present.
MAX_JOINTS = 1000
WORST_FIRST = ("moving", "unknown", "unmeasured", "at rest")


class Standstill:
    """Whether one body, a base or a joint, is at rest. Every `now` is in seconds on a steady clock."""

    def __init__(self) -> None:
        self._position: Sequence[float] = (0.0,) * 3
        self._orientation: Sequence[float] = (0.0,) * 4
        self._moved = self._heard = -math.inf

    def hear(
        self, now: float, position: Sequence[float], orientation: Sequence[float], speed: float, turn: float
    ) -> None:
        """Take a measurement. NaN is motion.

        Args:
            now: When it was read.
            position: x, y and z, in m.
            orientation: A quaternion.
            speed: The size of the linear velocity, in m/s.
            turn: The size of the angular velocity, in rad/s.
        """
        flipped = [-part for part in orientation]  # The same rotation.
        angle = 2 * min(math.dist(orientation, self._orientation), math.dist(flipped, self._orientation))
        stayed = math.dist(position, self._position) <= SPEED * WINDOW and angle <= TURN * WINDOW
        if not (stayed and speed <= SPEED and turn <= TURN and now - self._heard <= TIMEOUT):
            self._moved, self._position, self._orientation = now, position, orientation
        self._heard = now

    def motion(self, now: float, driven: float, *, published: bool) -> str:
        """One of `WORST_FIRST`.

        Args:
            now: The present time.
            driven: When the last command to move was sent, which measurements may not show yet.
            published: Whether the body's topic has a publisher.
        """
        if now - self._heard > TIMEOUT:
            return "unknown" if published or self._heard > -math.inf else "unmeasured"
        return "at rest" if self._heard - max(self._moved, driven) >= WINDOW else "moving"


class RobotRest:
    """Judges a base by its odometry. The `joints` (names or patterns) must rest too; with no odometry, by default all.

    So a lidar's spinning joint does not count against a base that has odometry.
    """

    def __init__(self, joints: Sequence[str]) -> None:
        self.base, self._required = Standstill(), joints
        self.driven = -math.inf  # When the last command to move was sent.
        self._joints = defaultdict[str, Standstill](Standstill)

    def hear_joints(
        self, now: float, names: Sequence[str], positions: Sequence[float], velocities: Sequence[float]
    ) -> None:
        """Take a `JointState`, which may list only some of the robot's joints.

        Args:
            now: When it was read.
            names: The joints'.
            positions: In rad or m. Empty or NaN where a joint has no such sensor.
            velocities: In rad/s or m/s. Likewise.
        """
        for name, *values in zip_longest(names, positions[: len(names)], velocities[: len(names)], fillvalue=math.nan):
            if name in self._joints or len(self._joints) < MAX_JOINTS:
                joint = self._joints[str(name)]
                if not all(map(math.isnan, values)):
                    position, velocity = (0.0 if math.isnan(value) else value for value in values)
                    joint.hear(now, (position, 0.0, 0.0), (0.0, 0.0, 0.0, 1.0), 0.0, abs(velocity))

    def motion(self, now: float, *, odometry: bool, joint_states: bool) -> tuple[str, str]:
        """The worst `Standstill.motion` of all that must rest, and what it was read from.

        Args:
            now: The present time.
            odometry: Whether `odom` has a publisher.
            joint_states: Whether `joint_states` has one.
        """
        base = self.base.motion(now, self.driven, published=odometry)
        found = [] if base == "unmeasured" else [(base, "odometry")]
        for pattern in self._required or (() if found else ("*",)):
            joints = {name: joint for name, joint in self._joints.items() if fnmatchcase(name, pattern)}
            for name, joint in (joints or {pattern: Standstill()}).items():
                source = "joint_states" if name == "*" else f"joint_states ({name:.60})"
                found.append((joint.motion(now, self.driven, published=joint_states), source))
        motion, source = min(found, key=lambda one: WORST_FIRST.index(one[0]))
        return motion, source if self._required or motion != "unmeasured" else "odometry or joint_states"
