"""The buttons that hold a stop: `Bool` topics, and one on a joystick. Each calls `hold(name, is_down)`."""

import time
from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from std_msgs.msg import Bool

from obedience_ros.ros.diagnostics import ERROR, Health
from obedience_ros.ros.loop import WithInfo, every
from obedience_ros.ros.parameters import resolve
from obedience_ros.switch.backlog import QueueDepth

QUEUE = 5000  # So that a short press is not pushed out by what follows it.
FLOOD = 500  # With this many waiting, a press could be late or lost, so the robot is stopped.
RELEASE_DELAY = 1.5  # s before a false from an unknown one of several publishers is believed.
RELIABILITIES = (ReliabilityPolicy.BEST_EFFORT, ReliabilityPolicy.RELIABLE)
DURABILITIES = (DurabilityPolicy.VOLATILE, DurabilityPolicy.TRANSIENT_LOCAL)


class EStop:
    """A `Bool` topic. One publisher's false does not release another's true while that other is still there."""

    problem = None

    def __init__(self, node: Node, topic: str, hold: Callable[[str, bool], None]) -> None:
        self._node, self._hold, self._topic = node, hold, resolve(node, topic)
        self.name = f"e-stop {self._topic}"
        self._holders: set[bytes | None] = set()
        self._delay = every(node, RELEASE_DELAY, self._release)
        self._delay.cancel()
        # No one subscription hears every publisher at its best. Hearing a message twice does no harm.
        for reliability, durability in product(RELIABILITIES, DURABILITIES):
            qos = QoSProfile(depth=QUEUE, reliability=reliability, durability=durability)
            _listen(node, Bool, topic, WithInfo(partial(self._receive, QueueDepth())), qos)

    def _receive(self, queue: QueueDepth, message: Bool, info: Any) -> None:
        if queue.waiting(time.time_ns(), info["received_timestamp"]) == FLOOD:
            for held in (True, False):
                self._hold(f"a flood on {self._topic}", held)
        sender = info["publisher_gid"]["data"] if info.get("publisher_gid") else None
        if message.data:
            self._holders.add(sender)
            self._hold(self.name, True)
            self._delay.cancel()
        elif not self._holders:
            self._release()
        else:
            present = {bytes(one.endpoint_gid) for one in self._node.get_publishers_info_by_topic(self._topic)}
            if sender is None and len(present) > 1:
                # Humble and Jazzy do not say who spoke, so give the holder time to say true again.
                if self._delay.is_canceled():
                    self._delay.reset()
            elif self._holders & present <= {sender}:
                self._release()
            else:
                self._holders.discard(sender)

    def _release(self) -> None:
        self._delay.cancel()
        self._holders.clear()
        self._hold(self.name, False)


class JoyButton:
    """A button on `joy`. One that the joystick lacks could never stop the robot, so it counts as held."""

    def __init__(self, node: Node, index: int, hold: Callable[[str, bool], None]) -> None:
        from sensor_msgs.msg import Joy  # Only those who use it pay for the import.

        self.problem: Health | None = None
        self.name = f"button {index} on {node.resolve_topic_name('joy')}"
        self._index, self._hold = index, hold
        for reliability in RELIABILITIES:
            _listen(node, Joy, "joy", self._receive, QoSProfile(depth=QUEUE, reliability=reliability))

    def _receive(self, message: Any) -> None:
        count = len(message.buttons)
        self._hold(self.name, self._index >= count or bool(message.buttons[self._index]))
        problem = f"stop_button is {self._index}, but the joystick has {count} buttons, numbered from 0"
        self.problem = Health(ERROR, problem) if self._index >= count else None


def _listen(node: Node, kind: Any, topic: str, callback: Callable[[Any], None], qos: QoSProfile) -> None:
    for event in node.create_subscription(kind, topic, callback, qos).event_handlers:
        event.callback = lambda _: None  # It would warn that a publisher is not heard, when a sibling does hear it.
