"""The switch cannot tell a centred stick from the assistant's own zeros, so the raw order must pass its gate too."""

import math
import time
from collections.abc import Callable, Iterable

from rclpy.node import Node
from std_msgs.msg import Bool

from obedience_ros.ros.qos import latched
from obedience_ros.storage import state_folder
from obedience_ros.switch.gate import NeutralGate

STOPPED = "the off switch is engaged"
NOT_NEUTRAL = "the order must return to neutral before the robot moves again"
UNHEARD = 1.0
"""Seconds without the switch's repeated state, in which a stop may have come and gone."""


class Resumption:
    """Calls `on_stop` when the switch engages. Wherever a stop could have been missed, it asks for neutral too."""

    def __init__(self, node: Node, on_stop: Callable[[], object]) -> None:
        self._gate, self._on_stop = NeutralGate(is_open=_is_first_start(node)), on_stop
        self._stopped: bool | None = None
        self._expected = math.inf
        node.create_subscription(Bool, "off_switch/engaged", self._hear, latched(10))

    def block_reason(self, order: Iterable[float]) -> str:
        """Why this order may not move the robot; empty if it may."""
        if self._gate.admit(self.watch(), order):
            return ""
        return STOPPED if self._stopped else NOT_NEUTRAL

    def watch(self) -> float:
        """Call this at 4 Hz or more between orders. It returns the time."""
        now = time.monotonic()
        if now > self._expected:
            self._expected = math.inf
            self._gate.hold(True)
            self._gate.hold(bool(self._stopped))
        self._gate.watch(now)
        return now

    def _hear(self, engaged: Bool) -> None:
        now, before = self.watch(), self._stopped
        self._stopped, self._expected = engaged.data, math.inf if before is None else now + UNHEARD
        self._gate.hold(engaged.data)
        if engaged.data and not before:
            self._on_stop()


def _is_first_start(node: Node) -> bool:
    mark = state_folder(node.get_namespace()) / f"{node.get_name()}.started"
    try:
        mark.parent.mkdir(parents=True, exist_ok=True)
        mark.touch(exist_ok=False)
    except OSError:
        return False
    return True
