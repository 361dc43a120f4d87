"""The robot's side of the switch: commands out, and what shows whether they take effect."""

import math
import time
from collections import deque
from collections.abc import Sequence

from nav_msgs.msg import Odometry
from rclpy.node import Node

from obedience_ros.ros import wiring
from obedience_ros.ros.diagnostics import WARN, Health, full_name
from obedience_ros.ros.loop import Polled
from obedience_ros.ros.twists import TwistOutput
from obedience_ros.switch.rules import ZERO
from obedience_ros.switch.settings import SwitchSettings
from obedience_ros.switch.standstill import Standstill


class RobotLink:
    """Publishes on `cmd_vel`, and watches who else does and what `odom` says."""

    def __init__(self, node: Node, settings: SwitchSettings) -> None:
        self.output = TwistOutput(node, "cmd_vel", stamped=settings.stamped, frame=settings.base_frame)
        self.frame = ""  # Of the latest command. A zero goes out in it too.
        self._node, self._base_frame, self._standstill = node, settings.base_frame, Standstill()
        self._offsets = deque[float](maxlen=5)  # Our clock less the odometry's stamps.
        self._odometry = Polled(node, Odometry, "odom")

    def send(self, velocity: Sequence[float] = ZERO) -> None:
        """Publish a command."""
        self.output.publish(*velocity, frame=self.frame)
        if any(velocity):
            self._standstill.drive(time.monotonic())

    def motion(self) -> str:
        """What odometry shows, as `Status.motion` has it."""
        self._read_odometry()
        published = self._node.count_publishers(self._node.resolve_topic_name("odom")) > 0
        return self._standstill.motion(time.monotonic(), published=published)

    def rivals(self) -> list[Health]:
        """What else can drive the robot."""
        return wiring.rivals(self._node, "cmd_vel", full_name(self._node.get_namespace(), self._node.get_name()))

    def problems(self) -> list[Health]:
        """Why commands, or zeros, may not take effect."""
        self._read_odometry()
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
        elif self.frame not in ("", self._base_frame):
            found.append(Health(WARN, f"commands are in the frame {self.frame!r:.40}, but a Twist cannot say so"))
        return found

    def _read_odometry(self) -> None:
        if (odometry := self._odometry.take()) is None:
            return
        pose, twist, stamp = odometry.pose.pose, odometry.twist.twist, odometry.header.stamp
        at, facing = pose.position, pose.orientation
        speed, turn = (math.hypot(part.x, part.y, part.z) for part in (twist.linear, twist.angular))
        self._standstill.hear(
            time.monotonic(), (at.x, at.y, at.z), (facing.x, facing.y, facing.z, facing.w), speed, turn
        )
        if self.output.stamped and (stamp.sec or stamp.nanosec):
            self._offsets.append((self._node.get_clock().now().nanoseconds - stamp.nanosec) * 1e-9 - stamp.sec)
