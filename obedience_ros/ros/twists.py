"""Velocities in and out, as `Twist` or `TwistStamped`.

Fast DDS lets a process use only one type on a topic, so each end watches the graph and changes type when it must.
"""

import math
import os
import time
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

from geometry_msgs.msg import Twist, TwistStamped
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy

from obedience_ros.ros.diagnostics import ERROR, WARN, Health, full_name
from obedience_ros.ros.loop import WithInfo, every
from obedience_ros.switch.backlog import Backlog

TYPES = {False: "geometry_msgs/msg/Twist", True: "geometry_msgs/msg/TwistStamped"}
LOOK = 0.2  # s between looks at the graph.
QUIET = 1.0  # s of silence from publishers of one type before those of the other get a turn.


class Velocity(NamedTuple):
    """A twist's six numbers, with those of a ground robot first."""

    speed: float = 0.0
    turn: float = 0.0
    sideways: float = 0.0
    climb: float = 0.0
    roll: float = 0.0
    pitch: float = 0.0


UNUSABLE = Velocity(*[math.nan] * 6)


def lag(info: Any) -> float:
    """Seconds since the middleware sent a message, by the sender's clock; zero if it does not say."""
    sent = info["source_timestamp"]
    return (time.time_ns() - sent) * 1e-9 if sent else 0.0


class TwistInput:
    """Calls `callback` with the newest `Velocity` on a topic of either type. Header stamps are ignored.

    A message held up for over `max_age` seconds arrives as NaN, so that it stops the robot like any unusable one.
    A `reliable` input has lost messages sent again, but does not hear best-effort publishers.
    """

    def __init__(
        self,
        node: Node,
        topic: str,
        callback: Callable[[Velocity], Any],
        *,
        max_age: float = 0.25,
        reliable: bool = False,
    ) -> None:
        self.problem: Health | None = None
        self.topic = node.resolve_topic_name(topic)
        self.age = 0.0  # s for which the latest message was held up.
        self._node, self._name, self._callback, self._backlog = node, topic, callback, Backlog(max_age)
        reliability = ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
        self._qos = QoSProfile(depth=1, reliability=reliability)
        self._subscribe(stamped=False)
        self._look()
        every(node, LOOK, self._look)

    def _subscribe(self, stamped: bool) -> None:
        self._stamped, self._heard = stamped, time.monotonic()
        self._subscription = self._node.create_subscription(
            TwistStamped if stamped else Twist, self._name, WithInfo(self._receive), self._qos
        )

    def _receive(self, message: Any, info: Any) -> None:
        self._heard = time.monotonic()
        if self._backlog.is_late(self._heard, behind := lag(info)):
            self._callback(UNUSABLE)
            line = f"ignoring old commands on {self.topic}: the link or this computer stalled, or their clocks differ"
            self._node.get_logger().warning(line, throttle_duration_sec=30.0)
            return
        self.age = self._backlog.delay(behind)
        twist = message.twist if self._stamped else message
        linear, angular = twist.linear, twist.angular
        self._callback(Velocity(linear.x, angular.z, linear.y, linear.z, angular.x, angular.y))

    def _look(self) -> None:
        types = {publisher.topic_type for publisher in self._node.get_publishers_info_by_topic(self.topic)}
        ours, other = TYPES[self._stamped] in types, TYPES[not self._stamped] in types
        # A killed publisher stays in the graph for a while, so being there is not enough to keep the turn.
        if other and (not ours or time.monotonic() - self._heard > QUIET):
            self._node.destroy_subscription(self._subscription)
            self._subscribe(not self._stamped)
        if foreign := types - set(TYPES.values()):
            self.problem = Health(ERROR, f"{self.topic} carries {min(foreign)}, not Twist or TwistStamped")
        elif ours and other:
            self.problem = Health(WARN, f"{self.topic} carries both Twist and TwistStamped; one is heard at a time")
        else:
            self.problem = None


class TwistOutput:
    """Publishes velocities in the type that `stamped` pins or, if it is None, that the subscribers listen for.

    `on_listener` is called when a subscriber arrives, since it has missed all that was sent before.
    """

    def __init__(self, node: Node, topic: str, *, stamped: bool | None = None, frame: str = "base_link") -> None:
        self.on_listener: Callable[[], Any] = lambda: None
        self.problem: Health | None = None
        self.topic = node.resolve_topic_name(topic)
        self.listeners = 0
        self._node, self._name, self._pinned = node, topic, stamped is not None
        self._known: set[bytes] = set()
        self._message = TwistStamped()
        self._message.header.frame_id = frame
        self._advertise(_stamped_by_convention() if stamped is None else stamped)
        every(node, LOOK, self._look)

    def publish(self, *velocity: float) -> None:
        """Send the first fields of a `Velocity`, stamped now; with no arguments, a zero."""
        message = self._message
        linear, angular = message.twist.linear, message.twist.angular
        linear.x, angular.z, linear.y, linear.z, angular.x, angular.y = Velocity(*map(float, velocity))
        if self.stamped:
            stamp = message.header.stamp
            stamp.sec, stamp.nanosec = self._node.get_clock().now().seconds_nanoseconds()
        self._publisher.publish(message if self.stamped else message.twist)

    def rivals(self) -> list[Health]:
        """Other publishers on the topic, whose commands reach the robot without passing through this node."""
        publishers = self._node.get_publishers_info_by_topic(self.topic)
        names = Counter(full_name(one.node_namespace, one.node_name) for one in publishers)
        own = full_name(self._node.get_namespace(), self._node.get_name())
        found = [
            Health(ERROR, f"{name} also publishes on {self.topic}, and so bypasses {own}: remap its output")
            for name in sorted(names.keys() - {own})
        ]
        if names[own] > 1:
            found.append(Health(ERROR, f"a second {own} also publishes on {self.topic}: end one of them"))
        return found

    def _advertise(self, stamped: bool) -> None:
        self.stamped = stamped
        self._publisher = self._node.create_publisher(TwistStamped if stamped else Twist, self._name, 1)

    def _look(self) -> None:
        everyone = self._node.get_subscriptions_info_by_topic(self.topic)
        # Tools such as `ros2 topic echo` are hidden nodes that copy our type, so they must not outvote a robot.
        voters = [one for one in everyone if not one.node_name.startswith("_")] or everyone
        types = {one.topic_type for one in voters}
        if not self._pinned and TYPES[self.stamped] not in types and TYPES[not self.stamped] in types:
            self.publish()
            self._node.destroy_publisher(self._publisher)
            self._advertise(not self.stamped)
        hearing = {bytes(one.endpoint_gid) for one in everyone if one.topic_type == TYPES[self.stamped]}
        if hearing - self._known:
            self.on_listener()
        self._known, self.listeners = hearing, len(hearing)
        deaf = [one for one in voters if one.topic_type != TYPES[self.stamped]]
        self.problem = self._mismatch(deaf[0]) if deaf else None

    def _mismatch(self, listener: Any) -> Health:
        return Health(
            ERROR,
            f"{full_name(listener.node_namespace, listener.node_name)} listens on {self.topic} for "
            f"{listener.topic_type}, but {TYPES[self.stamped]} is sent: "
            f"if it is the robot, set the parameter stamped to {str(not self.stamped).lower()}",
        )


def _stamped_by_convention() -> bool:
    """Distributions are named in alphabetical order, and `cmd_vel` is stamped from Kilted on."""
    return os.environ.get("ROS_DISTRO", "") >= "kilted"
