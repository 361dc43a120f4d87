"""Subscriptions that take whatever type is published, for tools that must never change what the robot hears."""

from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import Any

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy

from obedience_ros.ros.loop import Polled
from obedience_ros.ros.qos import latched

TYPES = (
    *("geometry_msgs/msg/Twist", "geometry_msgs/msg/TwistStamped", "nav_msgs/msg/Odometry"),
    *("sensor_msgs/msg/LaserScan", "sensor_msgs/msg/PointCloud2", "sensor_msgs/msg/Range", "sensor_msgs/msg/Joy"),
    *("sensor_msgs/msg/Image", "sensor_msgs/msg/CameraInfo"),
    *("std_msgs/msg/Bool", "std_msgs/msg/String", "diagnostic_msgs/msg/DiagnosticArray"),
)
QUEUE = QoSProfile(depth=30, reliability=ReliabilityPolicy.BEST_EFFORT)
"""Hears every publisher, and never makes one wait."""
LARGE = ("sensor_msgs/msg/PointCloud2", "sensor_msgs/msg/Image")
LARGE_DEPTH = 3
"""The most clouds or images that wait in a reliable queue."""
TF_MESSAGE = "tf2_msgs/msg/TFMessage"
TF_QUEUE = QoSProfile(depth=100, reliability=ReliabilityPolicy.BEST_EFFORT)


def message_class(kind: str) -> Any:
    """The class of a type such as `std_msgs/msg/Bool`."""
    module, _, name = kind.replace("/", ".").rpartition(".")
    return getattr(import_module(module), name)


def tf_topics(node: Node, name: str) -> list[str]:
    """The topic of this name in the node's namespace, and the global one if that differs."""
    return list({node.resolve_topic_name(topic): topic for topic in (name, f"/{name}")}.values())


def hear_static_transforms(node: Node, callback: Callable[[Any], None], raw: bool = False) -> None:
    """Subscribe to `/tf_static`, and to that of the node's namespace.

    Args:
        node: The one that subscribes.
        callback: Takes each `TFMessage`.
        raw: Whether to pass it as serialised bytes.
    """
    with suppress(ModuleNotFoundError):  # Every ROS installation has tf2_msgs, but the wheels do not.
        for topic in tf_topics(node, "tf_static"):
            node.create_subscription(message_class(TF_MESSAGE), topic, callback, latched(100), raw=raw)


class MovingTransforms:
    """Hears `/tf`, and that of the node's namespace, at no cost to a robot whose frames are all static.

    It subscribes at the first `take`, and never wakes the node's loop: messages wait in the middleware until taken.
    """

    def __init__(self, node: Node) -> None:
        self._node = node
        self._subscriptions: list[Polled] | None = None

    def take(self) -> list[Any]:
        """The `TFMessage`s that have come since the last call, up to the newest hundred on each topic."""
        if self._subscriptions is None:
            self._subscriptions = []
            with suppress(ModuleNotFoundError):
                kind = message_class(TF_MESSAGE)
                self._subscriptions = [Polled(self._node, kind, one, TF_QUEUE) for one in tf_topics(self._node, "tf")]
        return [message for subscription in self._subscriptions for message in iter(subscription.take, None)]


class Listener:
    """Subscribes to topics in the type and with the reliability that is published. Call `look` a few times a second.

    Args:
        node: The one that subscribes.
        callback: Takes the topic, the type's full name and the message.
        raw: Whether to pass messages as serialised bytes.
        types: The full names of the types to take.
        depth: The most messages that may wait on each topic.
    """

    def __init__(
        self,
        node: Node,
        callback: Callable[[str, str, Any], None],
        raw: bool = False,
        types: Collection[str] = TYPES,
        depth: int = QUEUE.depth,
    ) -> None:
        self._node, self._callback, self._raw, self._types = node, callback, raw, types
        self._best_effort = QoSProfile(depth=depth, reliability=ReliabilityPolicy.BEST_EFFORT)
        self._reliable = QoSProfile(depth=min(depth, LARGE_DEPTH))
        self._subscriptions: dict[str, Any] = {}
        self._forms: dict[str, tuple[str, bool]] = {}
        """The type of each subscription, and whether it is reliable."""

    def look(self, *topics: str) -> None:
        """Subscribe to those of these topics that now have a publisher of one of the `types`."""
        for topic in topics:
            publishers = [
                one for one in self._node.get_publishers_info_by_topic(topic) if one.topic_type in self._types
            ]
            offered = {(one.topic_type, _needs_reliable(one.topic_type, publishers)) for one in publishers}
            if offered and self._forms.get(topic) not in offered:
                self.subscribe(topic, *min(offered))

    def subscribe(self, topic: str, kind: str, reliable: bool = False) -> None:
        """Replace the subscription to a topic.

        Args:
            topic: As the node would subscribe to it.
            kind: The full name of its type.
            reliable: Whether to have lost messages sent again.
        """
        if topic in self._subscriptions:
            self._node.destroy_subscription(self._subscriptions[topic])
        receive, qos = partial(self._callback, topic, kind), self._reliable if reliable else self._best_effort
        self._subscriptions[topic] = self._node.create_subscription(
            message_class(kind), topic, receive, qos, raw=self._raw
        )
        self._forms[topic] = kind, reliable

    def close(self) -> None:
        """End every subscription."""
        for subscription in self._subscriptions.values():
            self._node.destroy_subscription(subscription)


def _needs_reliable(kind: str, publishers: list[Any]) -> bool:
    """Best effort loses a fragment of nearly every large message, but it alone hears a best-effort publisher."""
    offered = {one.qos_profile.reliability for one in publishers}
    return kind in LARGE and offered == {ReliabilityPolicy.RELIABLE}
