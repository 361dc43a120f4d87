"""The time by which a node measures ages and motion."""

import time
from collections.abc import Callable

from rclpy.node import Node

STALL = 0.2
"""Seconds for which simulated time may stand still before real time takes over."""


def ros_time(node: Node) -> float:
    """The seconds on the clock that stamps messages."""
    return node.get_clock().now().nanoseconds / 1e9


def onward_clock(node: Node) -> Callable[[], float]:
    """A function that gives seconds which never go back.

    With `use_sim_time` they follow `/clock`. If that stands still for over `STALL` seconds, they go on in real time, so
    that timeouts still expire.
    """
    return _Onward(node).now if node.get_parameter("use_sim_time").value else time.monotonic


class _Onward:
    def __init__(self, node: Node) -> None:
        self._clock = node.get_clock()
        self._simulated, self._changed = 0, time.monotonic()
        self._seconds = 0.0

    def now(self) -> float:
        simulated, real = self._clock.now().nanoseconds, time.monotonic()
        stalled = max(real - self._changed - STALL, 0.0)
        if simulated == self._simulated:
            return self._seconds + stalled
        self._seconds += max((simulated - self._simulated) * 1e-9, stalled)
        self._simulated, self._changed = simulated, real
        return self._seconds
