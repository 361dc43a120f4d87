"""Run nodes as plain processes, out of every real robot's earshot, and leave none of them behind."""

import os
import random
import signal
import socket
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from obedience_ros.bringup.graph import NodeSpec
from obedience_ros.errors import ObedienceError

_DOMAINS = range(1, 102)  # Higher ones collide with Linux's ephemeral ports.
_RESERVATION_PORT = 22119  # ROS's own domain_coordinator reserves domains from here on too.
_ROUTES_OUT = (
    *("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER", "ROS_SUPER_CLIENT", "ROS2_EASY_MODE", "ROS_LOCALHOST_ONLY"),
    *("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE", "FASTDDS_ENVIRONMENT_FILE", "CYCLONEDDS_URI"),
    *("ZENOH_SESSION_CONFIG_URI", "GZ_RELAY", "ROS_LOG_DIR"),
)
# Zenoh ignores the discovery range, and would join the computer's router. Here its peers meet on loopback.
_ZENOH = (
    'mode="peer";connect/endpoints=[];listen/endpoints=["tcp/127.0.0.1:0"];scouting/multicast/enabled=true;'
    'scouting/multicast/interface="127.0.0.1";scouting/multicast/address="224.0.0.224:{port}"'
)
# A shell that ends a child's process group if we are killed, when no `finally` can run. It sees that by its input,
# which then closes without a line.
_REAPER = 'read _ || { kill -TERM "-$0"; kill -CONT "-$0"; sleep 3; kill -KILL "-$0"; } 2>/dev/null'


class Process:
    """A command in a process group of its own.

    Args:
        name: What errors call it.
        command: The program and its arguments.
        log: The file for all that it prints.
        environment: Its variables; if None, this process's.
    """

    def __init__(self, name: str, command: Sequence[str], log: Path, environment: Mapping[str, str] | None) -> None:
        self.name, self.log = name, log
        with log.open("wb") as file:
            self._child = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=file, stderr=file, env=environment, start_new_session=True
            )
        self.pid = self._child.pid
        reaper = ["/bin/sh", "-c", _REAPER, str(self.pid)]
        self._reaper = subprocess.Popen(reaper, stdin=subprocess.PIPE, start_new_session=True)
        self.dismissed = False

    @property
    def output(self) -> str:
        """All that it has printed."""
        return self.log.read_text(errors="replace")

    @property
    def exit_code(self) -> int | None:
        """None while it runs."""
        return self._child.poll()

    def ending(self) -> str:
        """How it ended, in words. Only after an error does its last line say why."""
        code, last_line = self._child.returncode, self.output.strip().rpartition("\n")[2]
        if code < 0:
            return f"was killed by {signal.Signals(-code).name}"
        return f"ended with code {code}: {last_line}" if code else "was told to quit"

    def send(self, number: int) -> None:
        """Send a signal, such as SIGSTOP to freeze it."""
        self._child.send_signal(number)

    def wait(self, timeout: float = 60.0) -> int:
        """Wait for it to end by itself, and return its exit code."""
        self.dismissed = True
        return self._child.wait(timeout)

    def stop(self, number: int = signal.SIGINT, timeout: float = 20.0) -> int:
        """Ask it to end, kill it if it will not, and return its exit code."""
        self.send(number)
        self.send(signal.SIGCONT)
        with suppress(subprocess.TimeoutExpired):
            self.wait(timeout)
        return self.kill()

    def kill(self) -> int:
        """End it and its children at once, as a crash would."""
        if self._reaper.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(self.pid, signal.SIGKILL)
            self._reaper.communicate(b"\n")
        return self.wait()


class Processes:
    """A private ROS domain on loopback with a private ROS_HOME, and the processes in it.

    Inside the `with` block, `os.environ` points there, so that this process's own nodes and children join it too.
    If it is not `private`, the processes join the caller's own domain, and so can reach a real robot.
    """

    def __init__(self, *nodes: NodeSpec, private: bool = True) -> None:
        self._first, self._private, self.started = nodes, private, list[Process]()

    def __enter__(self) -> "Processes":
        with ExitStack() as stack:
            self.home = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="obedience_")))
            if self._private:
                self.domain = stack.enter_context(_free_domain())
                stack.enter_context(_private_environment(self.domain, self.home))
            self._stack = stack.enter_context(ExitStack())
            for node in self._first:
                self.start(node)
            self._exit = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._exit.close()

    def __getitem__(self, name: str) -> Process:
        """The process of this name that was started last."""
        return {process.name: process for process in self.started}[name]

    def start(self, node: NodeSpec) -> Process:
        """Start a node."""
        return self.run(node.name, node.command())

    def run(self, name: str, command: Sequence[str], environment: Mapping[str, str] | None = None) -> Process:
        """Start any command.

        Args:
            name: What errors call it, and its key in this collection.
            command: The program and its arguments.
            environment: Its variables; if None, this process's.
        """

        def start() -> Process:
            process = Process(name, command, self.home / f"{len(self.started)}_{name}.log", environment)
            self._stack.callback(process.stop)
            self.started.append(process)
            return process

        # Ctrl-C lands only in the main thread, so it cannot come between starting a process and arranging its end.
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(start).result()

    def check(self, success: int | None = 0) -> None:
        """Raise if a process that nobody stopped, killed or waited for has ended, other than with this code."""
        for process in self.started:
            if not process.dismissed and process.exit_code not in (None, success):
                raise ObedienceError(f"{process.name} {process.ending()}")


@contextmanager
def _free_domain() -> Iterator[int]:
    """Reserve a domain that no other test has reserved, and on whose discovery ports nothing listens."""
    for domain in random.SystemRandom().sample(_DOMAINS, len(_DOMAINS)):
        with socket.socket() as reservation:
            try:
                reservation.bind(("127.0.0.1", _RESERVATION_PORT + domain))
                for offset in (0, *range(10, 74, 2)):
                    with socket.socket(type=socket.SOCK_DGRAM) as discovery:
                        discovery.bind(("127.0.0.1", 7400 + 250 * domain + offset))
            except OSError:
                continue
            if str(domain) != os.environ.get("ROS_DOMAIN_ID"):
                yield domain
                return
    raise ObedienceError("no ROS domain is free on this computer")


@contextmanager
def _private_environment(domain: int, home: Path) -> Iterator[None]:
    before = dict(os.environ)
    for name in _ROUTES_OUT:
        os.environ.pop(name, None)
    if os.environ.get("ROS_DISTRO") == "humble":  # Later releases deprecate this in favour of the discovery range.
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
    os.environ.update(ROS_DOMAIN_ID=str(domain), ROS_HOME=str(home), ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST")
    os.environ.update(
        ZENOH_CONFIG_OVERRIDE=_ZENOH.format(port=_RESERVATION_PORT + domain), ZENOH_ROUTER_CHECK_ATTEMPTS="-1"
    )
    os.environ.update(GZ_IP="127.0.0.1", GZ_PARTITION=home.name, PYTHONUNBUFFERED="1")
    try:
        yield
    finally:
        for name in os.environ.keys() - before.keys():
            del os.environ[name]
        os.environ.update(before)
