"""Feeds `Sensors` from a node's sensor topics, its odometry and TF."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from typing import Any

from obedience_ros.errors import InputError
from obedience_ros.ros.clock import ros_time
from obedience_ros.ros.diagnostics import ERROR, WARN, Health
from obedience_ros.ros.listening import LARGE, Listener, MovingTransforms, hear_static_transforms, message_class
from obedience_ros.ros.loop import Polled, every
from obedience_ros.ros.parameters import resolve
from obedience_ros.ros.qos import NEWEST
from obedience_ros.ros.services import serve_trigger
from obedience_ros.ros.shared_control import SharedControlNode
from obedience_ros.teleop.sensing.kinds.depth import CAMERA_INFO, info_topic
from obedience_ros.teleop.sensing.sensors import ODOM, TF, TF_STATIC, Sensors

MATCH_PERIOD = 0.5
"""Seconds between looks at the reliability that each camera offers."""


class SensorInput:
    """Subscribes to every sensor of the assistant, to its odometry and to TF.

    Args:
        node: The assistant's.
        sensors: Receives every message.
        on_message: Called after each `Sensors.receive` with its arguments, even if it refused the message.
    """

    def __init__(
        self, node: SharedControlNode, sensors: Sensors, on_message: Callable[[float, str, Any, float], object]
    ) -> None:
        self._node, self._sensors, self._on_message = node, sensors, on_message
        self._names = {topic: resolve(node, topic) for topic in sensors.topics}
        self._tf, self._infos = MovingTransforms(node), dict[str, Polled]()
        hear_static_transforms(node, partial(self._receive, TF_STATIC))
        serve_trigger(node, "assistant/forget_surroundings", self._forget)
        # Odometry comes first, since it places the measurements that arrive with it.
        for topic in sorted(sensors.topics, key=lambda topic: topic != ODOM):
            kind = sensors.topics[topic]
            if kind == CAMERA_INFO:
                self._infos[topic] = Polled(node, message_class(kind), topic)
            elif kind in LARGE:
                camera = Listener(node, lambda topic, _, message: self._receive(topic, message), types=[kind], depth=1)
                camera.subscribe(topic, kind)
                every(node, MATCH_PERIOD, partial(camera.look, topic))
            else:
                node.create_subscription(message_class(kind), topic, partial(self._receive, topic), NEWEST)

    def problem(self) -> Health | None:
        """Names each distrusted sensor. Faulty odometry, or a sensor that cannot show drops, is only a warning."""
        problems = self._sensors.problems(self._node.now())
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
        arrival = (self._node.now(), topic, message, ros_time(self._node))
        try:
            self._sensors.receive(*arrival)
        except InputError:
            if topic == TF_STATIC:  # The others are named by `problem`.
                raise
        finally:
            self._on_message(*arrival)
        if topic not in (ODOM, TF_STATIC, *self._infos):
            self._node.keep_up()
