"""A node's life: start, spin and shut down."""

import gc
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from tempfile import TemporaryFile

import rclpy
from rclpy.exceptions import NameValidationException
from rclpy.impl.implementation_singleton import rclpy_implementation as _rclpy
from rclpy.logging import get_logging_directory
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from obedience_ros.errors import ObedienceError, SettingError, explain_missing
from obedience_ros.ros.loop import Loop

SIGNAL_PERIOD = 0.1  # s between looks at the signals.
LINGER = 0.1  # s for a last zero to leave before the middleware closes.


@contextmanager
def ros(arguments: Sequence[str] | None = None) -> Iterator[None]:
    """Start ROS without rclpy's signal handlers, which close the context before a last zero can be sent."""
    words = list(sys.argv if arguments is None else arguments)
    # A discovery server tells a plain client only of its own matches, which hides rival publishers and topics' types.
    os.environ["ROS_SUPER_CLIENT"] = "TRUE"
    if not _can_log():
        words += ["--ros-args", "--disable-external-lib-logs"]
    try:
        rclpy.init(args=words, signal_handler_options=SignalHandlerOptions.NO)
    except (RuntimeError, _rclpy.UnknownROSArgsError) as error:
        raise SettingError(f"cannot start ROS: {error}") from None
    try:
        yield
    finally:
        rclpy.try_shutdown()


def run(make_node: Callable[[], Node], arguments: Sequence[str] | None = None) -> int:
    """Serve a node until a signal comes or a callback raises `SystemExit`, and return the exit code.

    Whatever ends it, the node's `on_shutdown()` is called, if it has one, while it can still publish.
    """
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # Respect nohup.
            signal.signal(number, lambda number, _: signals.append(number))
    try:
        with ros(arguments):
            _serve(make_node(), signals)
    except ModuleNotFoundError as error:
        print(f"error: {explain_missing(error)}", file=sys.stderr)
    except (ObedienceError, OSError, NameValidationException, _rclpy.RCLError) as error:
        print("error:", *str(error).split(), file=sys.stderr)
    else:
        return 0
    return 1


def _can_log() -> bool:
    """ROS refuses to start if it cannot open a log file, but a robot with a failed disk must still be stopped."""
    try:
        folder = get_logging_directory()
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except (OSError, RuntimeError):
        return False
    return True


def _serve(node: Node, signals: list[int]) -> None:
    loop = Loop(node)
    gc.freeze()  # A full collection of everything imported would hold up a stop for tens of milliseconds.
    try:
        while not signals:
            loop.spin_once(SIGNAL_PERIOD)
    finally:
        if hasattr(node, "on_shutdown"):
            node.on_shutdown()
            time.sleep(LINGER)
        node.destroy_node()
