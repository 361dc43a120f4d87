"""A lean, single-threaded executor.

It uses rclpy's private wait set, for two things that the stock executors cannot do: a stop is served before the orders
that wait beside it, and a callback learns when its request or message was sent, on Humble too. It also halves the
nodes' use of the processor (`benchmarks.latency --stock`).

rclpy's own executor builds a wait set, a task and a coroutine for every message, so each topic slows it down. This one
keeps its wait set and calls callbacks directly, in a fixed order: subscriptions as they were created, then services,
clients, guard conditions and timers. So a node that subscribes to its stops first hears them first.
Callbacks are plain functions. Actions are not served.
"""

import time
import traceback
from collections.abc import Callable
from typing import Any, cast

from rclpy.clock import Clock, ClockType
from rclpy.exceptions import InvalidHandle
from rclpy.impl.implementation_singleton import rclpy_implementation as _rclpy
from rclpy.node import Node
from rclpy.qos import QoSProfile
from rclpy.timer import Timer

from obedience_ros.errors import ObedienceError
from obedience_ros.ros.qos import NEWEST

TURN = 0.003  # s that one subscription may spend on its queue before the others are served.
_WaitSet: Any = _rclpy.WaitSet


class _LoopCallback:
    """A callback that `Loop` calls in a way of its own. It is callable only because rclpy requires that."""

    def __init__(self, callback: Callable[..., Any] = lambda: None) -> None:
        self.callback = callback

    def __call__(self, message: Any, response: Any = None) -> Any:
        raise TypeError("this callback must be served by a Loop")


class WithInfo(_LoopCallback):
    """Wraps a subscription's or service's callback that also takes the message's info, such as the time it was sent."""


class SelfServed(_LoopCallback):
    """Wraps a subscription's callback that takes the messages itself. It is called with no arguments while any wait."""


class Polled(_LoopCallback):
    """A subscription that never wakes the loop, for a fast topic that is seldom needed.

    Args:
        node: The one that subscribes.
        kind: The message's class.
        topic: As the node would subscribe to it.
        qos: Its depth is the number of messages that may wait for `take`.
    """

    def __init__(self, node: Node, kind: Any, topic: str, qos: QoSProfile = NEWEST) -> None:
        self._subscription: Any = node.create_subscription(kind, topic, self, qos)

    def take(self) -> Any:
        """The next message in the queue, which by default holds only the newest; None if it is empty."""
        with self._subscription.handle:
            taken = self._subscription.handle.take_message(self._subscription.msg_type, False)
        return taken and taken[0]


def every(node: Node, period: float, callback: Callable[[], Any]) -> Timer:
    """Make a timer on the steady clock, so that it keeps time even if the ROS clock is paused or jumps.

    Args:
        node: Owns the timer.
        period: Seconds between calls.
        callback: Takes no arguments.
    """
    return node.create_timer(period, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))


class Loop:
    """Serves one node. A callback that raises is logged in one line, and the node lives on."""

    def __init__(self, node: Node) -> None:
        self._node: Any = node
        self._idle_turns, self._changed = 0, True
        node.executor = cast(Any, self)

    def add_node(self, _node: Node) -> None:
        """rclpy calls this, and `remove_node`, on a node's executor."""

    remove_node = add_node

    def wake(self) -> None:
        """rclpy calls this when the node gains or loses a subscription, a timer or the like."""
        self._changed = True

    def spin_once(self, timeout: float) -> None:
        """Wait up to `timeout` seconds for work, then give everything that is ready one turn."""
        if self._changed:
            self._changed = False
            self._prepare()
        wait_set, idle = self._wait_set, True
        wait_set.clear_entities()
        for add, handle in self._handles:
            add(handle)
        wait_set.wait(int(timeout * 1e9))
        for kind, serve in self._kinds:
            for pointer in wait_set.get_ready_entities(kind):
                idle = False
                try:
                    serve(self._owners[pointer])
                except InvalidHandle:
                    pass  # An earlier callback destroyed it.
                except Exception as error:
                    self._report(error)
        self._idle_turns = self._idle_turns + 1 if idle else 0
        if self._idle_turns > 2:  # One wait that ends with no work is usual, and looking for events is slow.
            self._serve_events()

    def _prepare(self) -> None:
        node = self._node
        groups = {
            "subscription": ([one for one in node.subscriptions if type(one.callback) is not Polled], _receive),
            "service": (list(node.services), _serve_request),
            "client": (list(node.clients), _complete_call),
            "guard_condition": (list(node.guards), _wake),
            "timer": (list(node.timers), _fire_timer),
        }
        sizes = [len(groups[kind][0]) for kind in ("subscription", "guard_condition", "timer", "client", "service")]
        self._wait_set = _WaitSet(*sizes, 0, node.context.handle)
        self._kinds = [(kind, serve) for kind, (group, serve) in groups.items() if group]
        self._owners = {one.handle.pointer: one for group, _ in groups.values() for one in group}
        self._handles = [
            (getattr(self._wait_set, f"add_{kind}"), one.handle) for kind, (group, _) in groups.items() for one in group
        ]

    def _serve_events(self) -> None:
        """Take the middleware's events, such as an incompatible publisher. While one waits, Fast DDS never sleeps."""
        events = [event for one in self._node.subscriptions for event in one.event_handlers]
        if not events:
            return
        wait_set = _WaitSet(0, 0, 0, 0, 0, len(events), self._node.context.handle)
        for event in events:
            event.add_to_wait_set(wait_set)
        wait_set.wait(0)
        for event in events:
            if event.is_ready(wait_set):
                event.callback(event.take_data())

    def _report(self, error: Exception) -> None:
        line = str(error)
        if not isinstance(error, ObedienceError):
            place = traceback.extract_tb(error.__traceback__)[-1]
            line = f"{error!r:.300} at {place.filename}:{place.lineno}"
        self._node.get_logger().error(line, throttle_duration_sec=1.0)


def _receive(subscription: Any) -> None:
    callback, deadline = subscription.callback, time.monotonic() + TURN
    if type(callback) is SelfServed:
        callback.callback()
        return
    for _ in range(subscription.qos_profile.depth or 1):
        with subscription.handle:
            taken = subscription.handle.take_message(subscription.msg_type, subscription.raw)
        if taken is None:
            return
        if type(callback) is WithInfo:
            callback.callback(*taken)
        else:
            callback(taken[0])
        if time.monotonic() > deadline:
            return


def _serve_request(service: Any) -> None:
    with service.handle:
        request, header = service.handle.service_take_request(service.srv_type.Request)
    if header is None:
        return
    callback, response = service.callback, service.srv_type.Response()
    if type(callback) is WithInfo:
        response = callback.callback(request, response, {"source_timestamp": header.source_timestamp})
    else:
        response = callback(request, response)
    service.send_response(response, header)


def _complete_call(client: Any) -> None:
    with client.handle:
        header, response = client.handle.take_response(client.srv_type.Response)
    if header is not None and (future := client._pending_requests.get(header.request_id.sequence_number)) is not None:
        future.set_result(response)


def _wake(guard: Any) -> None:
    guard.callback()


def _fire_timer(timer: Any) -> None:
    with timer.handle:
        if not timer.handle.is_timer_ready():
            return  # An earlier callback cancelled or reset it.
        timer.handle.call_timer()
    timer.callback()
