"""A heartbeat is any message, of any type, that has not been held up on its way."""

import time
from collections.abc import Callable
from typing import Any

from rclpy.node import Node

from obedience_ros.ros import wiring
from obedience_ros.ros.diagnostics import ERROR, Health
from obedience_ros.ros.listening import message_class
from obedience_ros.ros.loop import WithInfo, every
from obedience_ros.ros.parameters import resolve
from obedience_ros.ros.qos import NEWEST
from obedience_ros.ros.twists import LOOK, lag
from obedience_ros.switch.backlog import Backlog


class Heartbeat:
    """Listens for heartbeats on a topic, whose type it finds in the graph.

    Args:
        node: The one that subscribes.
        topic: As the node would subscribe to it.
        callback: Called for each beat.
        max_age: Seconds for which a beat may be held up on its way, and still count.
    """

    def __init__(self, node: Node, topic: str, callback: Callable[[], Any], *, max_age: float = 0.25) -> None:
        self._fault: Health | None = None
        self.topic = resolve(node, topic)
        self._node, self._name, self._callback, self._backlog = node, topic, callback, Backlog(max_age)
        self._type = ""
        self._subscription: Any = None
        every(node, LOOK / 2, self._look)

    @property
    def problem(self) -> Health | None:
        """Why no beat can be heard."""
        return next(iter(wiring.source_faults(self._node, self._name, (), "the heartbeat")), self._fault)

    def _receive(self, _: bytes, info: Any) -> None:
        if not self._backlog.is_late(time.monotonic(), lag(info)):
            self._callback()

    def _look(self) -> None:
        types = {publisher.topic_type for publisher in self._node.get_publishers_info_by_topic(self._name)}
        if not types or self._type in types:
            return
        self._type = min(types)
        self._node.destroy_subscription(self._subscription)
        try:
            self._subscription = self._node.create_subscription(
                message_class(self._type), self._name, WithInfo(self._receive), NEWEST, raw=True
            )
            self._fault = None
        except (ImportError, AttributeError, ValueError, RuntimeError):
            self._fault = Health(ERROR, f"cannot listen to the heartbeat {self.topic}, of type {self._type}")
