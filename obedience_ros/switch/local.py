"""A socket that only one switch of a robot can hold, and by which its own computer stops it without DDS.

It is a datagram socket in Linux's abstract namespace, which needs no disk and is freed when its process ends.
It takes `stop` and `status`, and no resume, so it gives nobody a way round SROS 2 to start the robot.
"""

import errno
import hashlib
import os
import socket
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from queue import Queue
from threading import Thread

from obedience_ros.errors import ObedienceError
from obedience_ros.switch.status import UNCONFIRMED, Status

POLL = 0.02  # s between a client's looks at the status.
BATCH = 16  # Requests served in one call, so that a flood cannot hold up the zeros.


def claim(name: str) -> socket.socket:
    """Hold a full ROS name in this ROS domain. Raises `ObedienceError` if another switch on this computer has it."""
    server = _socket()
    try:
        server.bind(_address(name))
    except OSError as error:
        server.close()
        if error.errno != errno.EADDRINUSE:
            raise
        raise ObedienceError(f"another off switch already has {name}: end it, or use another namespace") from None
    return server


class Requests:
    """A thread receives the socket's requests and calls `wake`, so that the switch need not poll for them."""

    def __init__(self, server: socket.socket, wake: Callable[[], object]) -> None:
        self._server, self._waiting = server, Queue[tuple[bytes, bytes]](BATCH)
        Thread(target=self._receive, args=[wake], daemon=True).start()

    def serve(self, answers: Mapping[bytes, Callable[[], str]]) -> None:
        """Answer those that are waiting."""
        for _ in range(self._waiting.qsize()):
            request, client = self._waiting.get()
            if request in answers:
                answer = answers[request]().encode()
                with suppress(OSError, TypeError):  # The client has gone, or has no address.
                    self._send(answer, client)

    def _send(self, answer: bytes, client: bytes) -> None:
        """Answers that clients never read fill the buffer of the socket that sent them. A new socket has its own."""
        try:
            self._server.sendto(answer, socket.MSG_DONTWAIT, client)
        except BlockingIOError:
            with _socket() as spare:
                spare.sendto(answer, socket.MSG_DONTWAIT, client)

    def _receive(self, wake: Callable[[], object]) -> None:
        while True:
            self._waiting.put(self._server.recvfrom(16))
            with suppress(Exception):  # The switch is shutting down.
                wake()


class LocalSwitch:
    """The switch of a namespace on this computer. Raises `ConnectionRefusedError` if there is none."""

    def __init__(self, namespace: str, timeout: float) -> None:
        self._address = _address(f"/{namespace.strip('/')}/off_switch/stop".replace("//", "/"))
        self._timeout = timeout

    def stop(self) -> str:
        """Stop the robot, and return the switch's answer. A frozen switch gets the request when it wakes."""
        return self._ask(b"stop")

    def status(self) -> Status:
        """Wait `POLL` seconds, and then ask the switch for its status."""
        time.sleep(POLL)
        return Status.from_json(self._ask(b"status"))

    def _ask(self, request: bytes) -> str:
        deadline = time.monotonic() + self._timeout
        with _socket() as client, suppress(TimeoutError):
            client.settimeout(self._timeout)
            client.bind("")
            client.sendto(request, self._address)  # Not connected, since the answer may come from another socket.
            client.settimeout(max(deadline - time.monotonic(), 0.001))
            return client.recv(2**18).decode()
        raise ObedienceError(f"{UNCONFIRMED}: the off switch on this computer did not answer in {self._timeout:g} s")


def _socket() -> socket.socket:
    return socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)


def _address(name: str) -> str:
    """Hashed, since an address holds only 107 bytes."""
    domain = os.environ.get("ROS_DOMAIN_ID", "").lstrip("0")
    return f"\0obedience_ros/{hashlib.sha256(os.fsencode(domain + name)).hexdigest()}"
