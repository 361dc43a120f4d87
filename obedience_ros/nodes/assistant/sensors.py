"""Feeds `Sensors` from a node's sensor topics, its odometry and TF."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from typing import Any

from rclpy.node import Node

from obedience_ros.errors import InputError
from obedience_ros.ros.diagnostics import ERROR, WARN, Health
from obedience_ros.ros.listening import LARGE, MovingTransforms, hear_static_transforms, message_class, needs_reliable
from obedience_ros.ros.loop import Polled, every
from obedience_ros.ros.parameters import resolve
from obedience_ros.ros.qos import NEWEST
from obedience_ros.ros.services import serve_trigger
from obedience_ros.teleop.sensing.kinds.depth import CAMERA_INFO, info_topic
from obedience_ros.teleop.sensing.sensors import ODOM, TF, TF_STATIC, Sensors


class _LargeMessages:
    """A subscription to the newest cloud or image, which is reliable whenever it can be.

    Args:
        node: The one that subscribes.
        kind: The full name of the message's type.
        topic: As the node would subscribe to it.
        callback: Takes each message.
    """

    def __init__(self, node: Node, kind: str, topic: str, callback: Callable[[Any], None]) -> None:
        self._node, self._kind, self._topic, self._reliable = node, kind, resolve(node, topic), False
        self._subscribe = partial(node.create_subscription, message_class(kind), topic, callback)
        self._subscription = self._subscribe(NEWEST)
        every(node, 0.5, self._match)

    def _match(self) -> None:
        publishers = self._node.get_publishers_info_by_topic(self._topic)
        if publishers and needs_reliable(self._kind, publishers) != self._reliable:
            self._reliable = not self._reliable
            self._node.destroy_subscription(self._subscription)
            self._subscription = self._subscribe(1 if self._reliable else NEWEST)


class SensorInput:
    """Subscribes to every sensor of the assistant, to its odometry and to TF.

    Args:
        node: The assistant's.
        sensors: Receives every message.
        now: Gives the seconds on the assistant's steady clock.
        on_measurement: Called after each scan, cloud, image or range.
        on_message: Called after each `Sensors.receive` with its arguments, even if it refused the message.
    """

    def __init__(
        self,
        node: Node,
        sensors: Sensors,
        now: Callable[[], float],
        on_measurement: Callable[[], object],
        on_message: Callable[[float, str, Any, float], object] = lambda *_: None,
    ) -> None:
        self._sensors, self._now, self._clock = sensors, now, node.get_clock()
        self._on_measurement, self._on_message = on_measurement, on_message
        self._names = {topic: resolve(node, topic) for topic in sensors.topics}
        self._tf, self._infos = MovingTransforms(node), dict[str, Polled]()
        hear_static_transforms(node, partial(self._receive, TF_STATIC))
        serve_trigger(node, "assistant/forget_surroundings", self._forget)
        # Odometry comes first, since it places the measurements that arrive with it.
        for topic in sorted(sensors.topics, key=lambda topic: topic != ODOM):
            kind, receive = sensors.topics[topic], partial(self._receive, topic)
            if kind == CAMERA_INFO:
                self._infos[topic] = Polled(node, message_class(kind), topic)
            elif kind in LARGE:
                _LargeMessages(node, kind, topic, receive)
            else:
                node.create_subscription(message_class(kind), topic, receive, NEWEST)

    def problem(self) -> Health | None:
        """Names each distrusted sensor. Faulty odometry, or a sensor that cannot show drops, is only a warning."""
        problems = self._sensors.problems(self._now())
        findings = self._sensors.warnings() | problems
        message = "; ".join(f"{self._names[topic]}: {why}" for topic, why in findings.items())
        if "/tf_static" in message and not find_spec("tf2_msgs"):
            message += " (without tf2_msgs, TF is not heard)"
        return Health(ERROR if problems.keys() - {ODOM} else WARN, message) if findings else None

    def _forget(self) -> str:
        self._sensors.perception.forget()
        return "forgot every obstacle, drop and person"

    def _receive(self, topic: str, message: Any) -> None:
        if topic in self._sensors.settings.depth_topics and (info := self._infos[info_topic(topic)].take()):
            self._receive(info_topic(topic), info)
        for transforms in self._tf.take() if self._sensors.needs_tf(topic, message) else ():
            with suppress(InputError):  # If a bad transform is this sensor's, `problem` names the sensor.
                self._sensors.receive(0.0, TF, transforms)
        arrival = (self._now(), topic, message, self._clock.now().nanoseconds * 1e-9)
        try:
            self._sensors.receive(*arrival)
        except InputError:
            if topic == TF_STATIC:  # The others are named by `problem`.
                raise
        finally:
            self._on_message(*arrival)
        if topic not in (ODOM, TF_STATIC, *self._infos):
            self._on_measurement()
