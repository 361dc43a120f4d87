"""Velocities in and out, as `Twist` or `TwistStamped`.

Fast DDS lets a process use only one type on a topic, so each end watches the graph and changes type when it must.
"""

import math
import os
import time
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from geometry_msgs.msg import Twist, TwistStamped
from rclpy.node import Node

from obedience_ros.ros import wiring
from obedience_ros.ros.diagnostics import WARN, Health
from obedience_ros.ros.loop import WithInfo, every
from obedience_ros.ros.qos import NEWEST
from obedience_ros.switch.backlog import Backlog, StampCheck

TYPES = {False: "geometry_msgs/msg/Twist", True: "geometry_msgs/msg/TwistStamped"}
LOOK = 0.2  # s between looks at the graph.
QUIET = 1.0  # s of silence after which an input changes to the other type, if both types have publishers.


class Velocity(NamedTuple):
    """A twist's six numbers, in m/s and rad/s, with those of a ground robot first."""

    speed: float = 0.0
    turn: float = 0.0
    sideways: float = 0.0
    climb: float = 0.0
    roll: float = 0.0
    pitch: float = 0.0

    @classmethod
    def from_axes(cls, axes: Iterable[float]) -> "Velocity":
        """From linear x, y, z and then angular x, y, z."""
        speed, sideways, climb, roll, pitch, turn = axes
        return cls(speed, turn, sideways, climb, roll, pitch)

    @property
    def axes(self) -> tuple[float, ...]:
        """Linear x, y, z and then angular x, y, z."""
        return self.speed, self.sideways, self.climb, self.roll, self.pitch, self.turn


UNUSABLE = Velocity(*[math.nan] * 6)


def lag(info: Any) -> float:
    """Seconds since the middleware sent a message, by the sender's clock; zero if it does not say."""
    sent = info["source_timestamp"]
    return (time.time_ns() - sent) * 1e-9 if sent else 0.0


class TwistInput:
    """Calls `callback` with the newest `Velocity` on a topic of either type.

    Args:
        node: The one that subscribes.
        topic: As the node would subscribe to it.
        callback: Takes each `Velocity`. A message that was held up arrives as NaN, so that it stops the robot.
        max_age: The seconds for which a message may be held up, by DDS or, as its header stamp shows, by a bridge.
        reliable: Have lost messages sent again, at the price of not hearing best-effort publishers.
        on_stale: Called before `callback` for a message that a bridge held up.
    """

    def __init__(
        self,
        node: Node,
        topic: str,
        callback: Callable[[Velocity], Any],
        *,
        max_age: float = 0.25,
        reliable: bool = False,
        on_stale: Callable[[], Any] = lambda: None,
    ) -> None:
        self.topic = node.resolve_topic_name(topic)
        self.age = 0.0  # s for which the latest message was held up.
        self.frame = ""  # Of the latest message.
        self._node, self._name, self._callback, self._on_stale = node, topic, callback, on_stale
        self._backlog, self._stamps, self._stale = Backlog(max_age), StampCheck(max_age), False
        self._qos = 1 if reliable else NEWEST
        self._subscribe(stamped=self._types() == {TYPES[True]})
        every(node, LOOK, self._look)

    @property
    def problem(self) -> Health | None:
        """Why commands may not be getting through."""
        if faults := wiring.source_faults(self._node, self._name, TYPES.values(), "driving", required=False):
            return faults[0]
        if len(self._types()) > 1:
            return Health(WARN, f"{self.topic} carries both Twist and TwistStamped; one is heard at a time")
        return Health(WARN, f"dropping commands on {self.topic}, since their stamps are old") if self._stale else None

    def _subscribe(self, stamped: bool) -> None:
        self._stamped, self._heard, self._stale, self.frame = stamped, time.monotonic(), False, ""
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
        if self._stamped:
            self.frame, stamp, message = message.header.frame_id, message.header.stamp, message.twist
            ros_time = self._node.get_clock().now().nanoseconds * 1e-9
            self._stale = self._stamps.is_stale(self._heard, stamp.sec + stamp.nanosec * 1e-9, ros_time)
        if self._stale:
            self._on_stale()
            self._callback(UNUSABLE)
        else:
            linear, angular = message.linear, message.angular
            self._callback(Velocity(linear.x, angular.z, linear.y, linear.z, angular.x, angular.y))

    def _types(self) -> set[str]:
        return {publisher.topic_type for publisher in self._node.get_publishers_info_by_topic(self._name)}

    def _look(self) -> None:
        types, quiet = self._types(), time.monotonic() - self._heard > QUIET
        # A killed publisher stays in the graph for a while, so being there is not enough to keep the turn.
        if TYPES[not self._stamped] in types and (quiet or TYPES[self._stamped] not in types):
            self._node.destroy_subscription(self._subscription)
            self._subscribe(not self._stamped)


class TwistOutput:
    """Publishes velocities in the type that the subscribers listen for, unless `stamped` pins it.

    `on_listener` is called when a subscriber arrives, since it has missed all that was sent before.

    Args:
        node: The one that publishes.
        topic: As the node would publish on it.
        stamped: Whether to send `TwistStamped`.
        frame: The header's, where `publish` is given none.
    """

    def __init__(self, node: Node, topic: str, *, stamped: bool | None = None, frame: str = "base_link") -> None:
        self.on_listener: Callable[[], Any] = lambda: None
        self.topic, self.listeners = node.resolve_topic_name(topic), 0
        self._node, self._name, self._pinned, self._frame = node, topic, stamped is not None, frame
        self._known: set[bytes] = set()
        self._message = TwistStamped()
        # Distributions are named in alphabetical order, and `cmd_vel` is stamped from Kilted on.
        self._advertise(os.environ.get("ROS_DISTRO", "") >= "kilted" if stamped is None else stamped)
        every(node, LOOK, self.look)

    @property
    def problem(self) -> Health | None:
        """Who cannot hear the type that is sent."""
        return next(iter(wiring.type_mismatches(self._node, self._name, TYPES[self.stamped])), None)

    def publish(self, *velocity: float, frame: str = "") -> None:
        """Send the first fields of a `Velocity`, stamped now, in `frame` or the default one; with none, a zero."""
        message = self._message
        linear, angular = message.twist.linear, message.twist.angular
        linear.x, angular.z, linear.y, linear.z, angular.x, angular.y = Velocity(*map(float, velocity))
        if self.stamped:
            message.header.frame_id, stamp = frame or self._frame, message.header.stamp
            stamp.sec, stamp.nanosec = self._node.get_clock().now().seconds_nanoseconds()
        self._publisher.publish(message if self.stamped else message.twist)

    def look(self) -> None:
        """Follow the subscribers. A timer does it every `LOOK` seconds."""
        listeners = wiring.listeners(self._node, self._name)
        types = {one.topic_type for one in listeners}
        if not self._pinned and TYPES[self.stamped] not in types and TYPES[not self.stamped] in types:
            self.publish(frame=self._message.header.frame_id)
            self._node.destroy_publisher(self._publisher)
            self._advertise(not self.stamped)
        hearing = {bytes(one.endpoint_gid) for one in listeners if one.topic_type == TYPES[self.stamped]}
        if hearing - self._known:
            self.on_listener()
        self._known, self.listeners = hearing, len(hearing)

    def _advertise(self, stamped: bool) -> None:
        self.stamped = stamped
        self._publisher = self._node.create_publisher(TwistStamped if stamped else Twist, self._name, 1)
