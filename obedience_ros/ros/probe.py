"""A node for scripts: it speaks, listens and waits for conditions, while a thread of its own spins it."""

import time
from collections.abc import Callable
from contextlib import suppress
from threading import Event, Thread
from typing import Any, TypeVar

import rclpy
from rclpy.exceptions import InvalidHandle
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import QoSProfile
from rclpy.signals import SignalHandlerOptions
from std_srvs.srv import Trigger

from obedience_ros.errors import ObedienceError

T = TypeVar("T")
PATIENCE = 60.0
_ASK_AGAIN = 4.0  # s, by when Fast DDS has announced this node again.


class Stream:
    """A message that is sent over and over. Set `message` to change it, or to None for silence."""

    def __init__(self, publisher: Any, message: Any) -> None:
        self.publisher, self.message = publisher, message

    def send(self) -> None:
        if (message := self.message) is not None:
            self.publisher.publish(message() if callable(message) else message)


class Probe:
    """A node with its own context and thread. Use it in a `with` block.

    Args:
        check: Called while the probe waits. It may raise to cut the wait short, as when a process has died.
        namespace: The node's.
    """

    def __init__(self, check: Callable[[], None] = lambda: None, *, namespace: str = "") -> None:
        self._check, self._done = check, Event()
        self._publishers: dict[tuple[type, str], Any] = {}
        self._clients: dict[tuple[type, str], Any] = {}
        self.context = rclpy.Context()
        rclpy.init(args=[], context=self.context, signal_handler_options=SignalHandlerOptions.NO)
        self.node = rclpy.create_node(
            "probe", context=self.context, namespace=namespace, enable_rosout=False, start_parameter_services=False
        )
        self._executor = SingleThreadedExecutor(context=self.context)
        self._executor.add_node(self.node)
        self._thread = Thread(target=self._spin, daemon=True)

    def __enter__(self) -> "Probe":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._executor.wake()
        self._thread.join()
        self._executor.shutdown()
        self.node.destroy_node()
        self.context.try_shutdown()

    def _spin(self) -> None:
        while not self._done.is_set():
            with suppress(InvalidHandle):  # Another thread has just destroyed a subscription or the like.
                self._executor.spin_once(timeout_sec=0.1)

    def wait(self, condition: Callable[[], T | None], what: str = "a condition", timeout: float = PATIENCE) -> T:
        """Return the first true value of a condition, or raise `TimeoutError`.

        Args:
            condition: Called about every 10 ms, and more often at first.
            what: What is awaited, for the error: "waited 60 s for ...".
            timeout: In seconds.
        """
        start = time.monotonic()
        while not (value := condition()):
            self._check()
            if not self._thread.is_alive():
                raise ObedienceError(f"the probe stopped spinning while it waited for {what}")
            if (waited := time.monotonic() - start) > timeout:
                raise TimeoutError(f"waited {timeout:g} s for {what}")
            time.sleep(min(0.001 + waited / 10, 0.01))
        return value

    def listen(
        self, kind: type, topic: str, qos: QoSProfile | int = 1000, *, read: Callable[[Any], Any] = lambda heard: heard
    ) -> list[Any]:
        """Subscribe, and return a list that grows with each message.

        Args:
            kind: The message's class.
            topic: As this node would name it.
            qos: A profile, or a queue's depth.
            read: Turns a message into the item to keep.
        """
        heard: list[Any] = []
        self.node.create_subscription(kind, topic, lambda message: heard.append(read(message)), qos)
        return heard

    def publisher(self, kind: type, topic: str, qos: QoSProfile | int = 1000, *, listeners: int = 1) -> Any:
        """Make a publisher, and return it once it has subscribers.

        Args:
            kind: The message's class.
            topic: As this node would name it.
            qos: A profile, or a queue's depth.
            listeners: The number of subscribers to wait for.
        """
        publisher: Any = self.node.create_publisher(kind, topic, qos)
        self.wait(lambda: publisher.get_subscription_count() >= listeners, f"a subscriber to {topic}")
        return publisher

    def publish(self, topic: str, message: Any) -> None:
        """Send one message, once somebody listens."""
        key = (type(message), topic)
        if key not in self._publishers:
            self._publishers[key] = self.publisher(*key)
        self._publishers[key].publish(message)

    def stream(self, topic: str, message: Any, rate: float = 20.0, qos: QoSProfile | int = 10) -> Stream:
        """Keep sending a message until the probe ends.

        Args:
            topic: As this node would name it.
            message: A message, or a function that returns one.
            rate: In Hz.
            qos: A profile, or a queue's depth.
        """
        kind = type(message() if callable(message) else message)
        stream = Stream(self.publisher(kind, topic, qos, listeners=0), message)
        self.node.create_timer(1 / rate, stream.send)
        return stream

    def client(self, service: str, kind: Any = Trigger) -> Any:
        """A client, once its service is there."""
        if (kind, service) not in self._clients:
            self._clients[kind, service] = self.node.create_client(kind, service)
        client = self._clients[kind, service]
        self.wait(client.service_is_ready, f"the service {service}")
        return client

    def call(self, service: str, request: Any = None, kind: Any = Trigger) -> Any:
        """Wait for a service, call it, and return its response. The call may be repeated, so that must be harmless.

        Args:
            service: As this node would name it.
            request: By default, an empty one.
            kind: The service's class.
        """
        client, calls, due = self.client(service, kind), list[Any](), 0.0

        def answered() -> Any:
            nonlocal due
            if time.monotonic() > due:  # DDS drops the answer if a busy server has yet to find this client.
                calls.append(client.call_async(request or kind.Request()))
                due = time.monotonic() + _ASK_AGAIN
            return next((call for call in calls if call.done()), None)

        return self.wait(answered, f"an answer from {service}").result()
