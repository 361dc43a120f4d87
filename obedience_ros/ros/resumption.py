"""Holds back an operator's order after a stop, until it has been neutral.

The switch applies the same rule to commands, but it cannot tell a centred stick from the zeros of a helping node.
"""

import math
import time
from collections.abc import Callable, Iterable

from rclpy.node import Node
from std_msgs.msg import Bool, String

from obedience_ros.ros.qos import LATCHED, latched
from obedience_ros.switch.gate import NeutralGate
from obedience_ros.switch.status import Status

STOPPED = "the off switch is engaged"
NOT_NEUTRAL = "the order must return to neutral before the robot moves again"
UNHEARD = 1.0
"""Seconds without the switch's repeated state, in which a stop may have come and gone."""


class Resumption:
    """Calls `on_stop` when the switch engages. It requires a neutral order at the start, and after any possible stop.

    What counts as neutral is the running switch's `deadband`.
    """

    def __init__(self, node: Node, on_stop: Callable[[], object]) -> None:
        self._gate, self._on_stop = NeutralGate(), on_stop
        self._stopped: bool | None = None
        self._expected, self._started = math.inf, math.nan
        node.create_subscription(Bool, "off_switch/engaged", self._hear, latched(10))
        node.create_subscription(String, "off_switch/status", self._hear_status, LATCHED)

    def block_reason(self, order: Iterable[float]) -> str:
        """Why this order may not move the robot; empty if it may."""
        if self._gate.admit(self.watch(), order):
            return ""
        return STOPPED if self._stopped else NOT_NEUTRAL

    @property
    def running(self) -> bool:
        """Whether the switch has said, lately and not only in a stored message, that it is not engaged."""
        return self._stopped is False and time.monotonic() <= self._expected < math.inf

    def require_neutral(self) -> None:
        """Let no order through until one is neutral."""
        self._gate.shut()

    def watch(self) -> float:
        """Call this at 4 Hz or more between orders. It returns the time."""
        now = time.monotonic()
        if now > self._expected:
            self._expected = math.inf
            self._interrupt()
        self._gate.watch(now)
        return now

    def _interrupt(self) -> None:
        self._gate.hold(True)
        self._gate.hold(bool(self._stopped))

    def _hear(self, engaged: Bool) -> None:
        now, before = self.watch(), self._stopped
        self._stopped, self._expected = engaged.data, math.inf if before is None else now + UNHEARD
        self._gate.hold(engaged.data)
        if engaged.data and not before:
            self._on_stop()

    def _hear_status(self, message: String) -> None:
        status = Status.from_json(message.data)
        self._gate.deadband = status.deadband
        if status.started != self._started:  # A new switch would take this node's zeros for a centred stick.
            self._started = status.started
            self._interrupt()
