"""The robot's side of the switch: commands out, and what shows whether they take effect."""

import math
import time
from collections import deque
from collections.abc import Sequence
from itertools import islice

from nav_msgs.msg import Odometry
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import JointState

from obedience_ros.ros import wiring
from obedience_ros.ros.diagnostics import WARN, Health, full_name
from obedience_ros.ros.loop import Polled
from obedience_ros.ros.twists import TwistOutput
from obedience_ros.switch.rules import ZERO
from obedience_ros.switch.settings import SwitchSettings
from obedience_ros.switch.standstill import RobotRest

JOINT_QUEUE = QoSProfile(depth=32, reliability=ReliabilityPolicy.BEST_EFFORT)
"""Holds a tick's worth at 1 kHz, so that an arm's fast publisher does not push out a gripper's slow one."""


class RobotLink:
    """Publishes on `cmd_vel`, and watches who else does and what `odom` and `joint_states` say."""

    def __init__(self, node: Node, settings: SwitchSettings) -> None:
        self.output = TwistOutput(node, "cmd_vel", stamped=settings.stamped, frame=settings.base_frame)
        self.frame = ""  # Of the latest command.
        self._node, self._settings, self._rest = node, settings, RobotRest(settings.joints)
        self._offsets = deque[float](maxlen=5)  # Our clock less the odometry's stamps.
        self._odometry = Polled(node, Odometry, "odom")
        self._joints = Polled(node, JointState, "joint_states", JOINT_QUEUE)

    def send(self, velocity: Sequence[float] = ZERO) -> None:
        """Publish a command. A zero is in the base's frame, since the robot may refuse the frame of the orders."""
        moves = any(velocity)
        self.output.publish(*velocity, frame=self.frame if moves else "")
        if moves:
            self._rest.driven = time.monotonic()

    def measure(self) -> None:
        """Read the odometry and the joint states that have arrived."""
        if (odometry := self._odometry.take()) is not None:
            self._hear_odometry(odometry)
        newest = {tuple(joints.name): joints for joints in islice(iter(self._joints.take, None), JOINT_QUEUE.depth)}
        for joints in newest.values():
            self._rest.hear_joints(time.monotonic(), joints.name, joints.position, joints.velocity)

    def motion(self) -> tuple[str, str]:
        """The status's `motion` and `motion_source`."""
        self.measure()
        odometry, joints = (bool(self._node.get_publishers_info_by_topic(topic)) for topic in ("odom", "joint_states"))
        return self._rest.motion(time.monotonic(), odometry=odometry, joint_states=joints)

    def rivals(self) -> list[Health]:
        """What else can drive the robot."""
        owner = full_name(self._node.get_namespace(), self._node.get_name())
        return wiring.rivals(self._node, "cmd_vel", owner, self._settings.rival_topics)

    def problems(self) -> list[Health]:
        """Why commands, or zeros, may not take effect."""
        self.measure()
        node, output = self._node, self.output
        found = self.rivals()
        found += wiring.source_faults(node, "odom", ["nav_msgs/msg/Odometry"], "confirming a stop", required=False)
        if mismatch := output.problem:
            found.append(mismatch)
        elif not output.listeners:
            if node.get_publishers_info_by_topic("cmd_vel_assisted"):  # A supervisor alone needs no base.
                found.append(Health(WARN, f"nothing listens on {output.topic}: start the base, or remap cmd_vel"))
        elif output.stamped:
            offset = min(self._offsets, key=abs, default=None)  # The least, since any one may have been held up.
            found += wiring.clock_faults(node, bool(node.get_parameter("use_sim_time").value), offset)
        elif self.frame not in ("", self._settings.base_frame):
            found.append(Health(WARN, f"commands are in the frame {self.frame!r:.40}, but a Twist cannot say so"))
        return found

    def _hear_odometry(self, odometry: Odometry) -> None:
        pose, twist, stamp = odometry.pose.pose, odometry.twist.twist, odometry.header.stamp
        at, facing = pose.position, pose.orientation
        speed, turn = (math.hypot(part.x, part.y, part.z) for part in (twist.linear, twist.angular))
        self._rest.base.hear(
            time.monotonic(), (at.x, at.y, at.z), (facing.x, facing.y, facing.z, facing.w), speed, turn
        )
        if self.output.stamped and (stamp.sec or stamp.nanosec):
            self._offsets.append((self._node.get_clock().now().nanoseconds - stamp.nanosec) * 1e-9 - stamp.sec)
