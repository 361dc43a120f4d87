"""The subscriptions behind the switch's buttons: `Bool` topics, and two buttons on a joystick."""

import time
from collections.abc import Callable
from functools import partial
from itertools import islice, product
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import Joy

from obedience_ros.ros import wiring
from obedience_ros.ros.diagnostics import ERROR, WARN, Health
from obedience_ros.ros.listening import message_class
from obedience_ros.ros.loop import SelfServed, WithInfo
from obedience_ros.ros.parameters import resolve
from obedience_ros.ros.senders import SenderReader
from obedience_ros.ros.twists import lag
from obedience_ros.switch.backlog import Backlog
from obedience_ros.switch.buttons import ResumeButton
from obedience_ros.switch.rules import Switch
from obedience_ros.switch.settings import SwitchSettings

QUEUE = 5000  # So that a short press is not pushed out by what follows it.
FLOOD = 500  # With more than this many waiting, a press could be late or lost, so the robot is stopped.
RELIABILITIES = (ReliabilityPolicy.BEST_EFFORT, ReliabilityPolicy.RELIABLE)
DURABILITIES = (DurabilityPolicy.VOLATILE, DurabilityPolicy.TRANSIENT_LOCAL)


class EStopInput:
    """A `Bool` topic on which true holds a stop."""

    momentary, type_name = False, "std_msgs/msg/Bool"

    def __init__(self, node: Node, topic: str) -> None:
        self.name = f"e-stop {resolve(node, topic)}"
        self._node, self._topic, self._type = node, topic, message_class(self.type_name)

    def listen(self, rules: Switch, on_change: Callable[[], None]) -> None:
        """Pass messages on to the rules from now on."""
        self._rules, self._on_change = rules, on_change
        self._readers: list[SenderReader] = []
        # No one subscription hears every publisher at its best. Hearing a message twice does no harm.
        for reliability, durability in product(RELIABILITIES, DURABILITIES[: 1 if self.momentary else 2]):
            qos = QoSProfile(depth=QUEUE, reliability=reliability, durability=durability)
            subscription = self._node.create_subscription(self._type, self._topic, served := SelfServed(), qos)
            self._readers.append(reader := SenderReader(subscription))
            served.callback = partial(self._receive, reader)
            for event in subscription.event_handlers:
                event.callback = lambda _: None  # It would warn of a publisher that a sibling does hear.

    def catch_up(self) -> None:
        """Pass on what has arrived since the loop last looked."""
        for reader in self._readers:
            self._receive(reader)

    def problems(self) -> list[Health]:
        """Why it may not stop the robot. Nobody need publish on the default topic."""
        required = self._topic not in SwitchSettings.e_stops
        return wiring.source_faults(self._node, self._topic, [self.type_name], self.name, required=required)

    def _is_down(self, message: Any) -> bool:
        return bool(message.data)

    def _receive(self, reader: SenderReader) -> None:
        """Take all that waits, which also measures the queue with no help from the middleware."""
        waiting = list(islice(iter(reader.take, None), FLOOD + 1))
        if len(waiting) > FLOOD:
            self._rules.stop(time.monotonic(), f"a flood on {self._node.resolve_topic_name(self._topic)}")
            self._on_change()
        if self._rules.buttons[self.name].is_held():
            self.look()  # Whether a false releases it depends on who else is there now.
        for data, sender in waiting:
            self._rules.press(time.monotonic(), self.name, sender, self._is_down(deserialize_message(data, self._type)))
            self._on_change()

    def look(self) -> None:
        """Tell the rules who publishes. Call it a few times a second."""
        publishers = self._node.get_publishers_info_by_topic(self._topic)
        ids = frozenset(bytes(one.endpoint_gid).hex() for one in publishers if one.topic_type == self.type_name)
        self._rules.see(time.monotonic(), self.name, ids)
        self._on_change()


class JoyStopInput(EStopInput):
    """A button on `joy`. One that the joystick lacks could never stop the robot, so it counts as held."""

    momentary, type_name = True, "sensor_msgs/msg/Joy"

    def __init__(self, node: Node, index: int) -> None:
        super().__init__(node, "joy")
        self.name = f"button {index} on {node.resolve_topic_name('joy')}"
        self._index, self._count = index, -1

    def problems(self) -> list[Health]:
        return super().problems() or _joy_faults("stop_button", self._index, self._count)

    def _is_down(self, message: Any) -> bool:
        self._count = len(message.buttons)
        return self._index >= self._count or bool(message.buttons[self._index])


class JoyResumeInput:
    """A button on `joy` that resumes when it is held.

    Args:
        node: The switch's.
        index: The button's number, from 0.
        resume: Called with the steady time at which a long enough press began.
    """

    def __init__(self, node: Node, index: int, resume: Callable[[float], object]) -> None:
        self._node, self._index, self._resume, self._count = node, index, resume, -1
        self._button, self._backlog = ResumeButton(), Backlog(0.25)
        qos = QoSProfile(depth=100, reliability=ReliabilityPolicy.BEST_EFFORT)
        node.create_subscription(Joy, "joy", WithInfo(self._receive), qos)

    @property
    def problem(self) -> Health | None:
        """Why it may not resume."""
        found = wiring.source_faults(self._node, "joy", [JoyStopInput.type_name], "resume_button")
        return next(iter(found or _joy_faults("resume_button", self._index, self._count)), None)

    def _receive(self, message: Any, info: Any) -> None:
        now, self._count = time.monotonic(), len(message.buttons)
        if self._backlog.is_late(now, lag(info)):
            self._button = ResumeButton()
        elif (pressed := self._button.hear(now, any(message.buttons[self._index : self._index + 1]))) is not None:
            self._resume(pressed)


def _joy_faults(setting: str, index: int, count: int) -> list[Health]:
    if count < 0:
        return [Health(WARN, f"nothing has been heard on joy, so {setting} cannot work: connect the joystick")]
    fault = Health(ERROR, f"{setting} is {index}, but the joystick has {count} buttons, numbered from 0")
    return [fault] if index >= count else []
