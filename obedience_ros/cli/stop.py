"""`obedience stop`: exits with 0 once the robot is at rest, or if the switch has nothing to measure rest by."""

import time
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import suppress
from typing import Any

from obedience_ros.errors import ObedienceError
from obedience_ros.switch.local import LocalSwitch


def configure(parser: ArgumentParser) -> None:
    """Say which switch. `resume` and `status` take the same options."""
    parser.add_argument("-n", "--namespace", default="/", help="the robot's ROS namespace (default: /)")
    parser.add_argument("--timeout", type=seconds, default=5.0, help="seconds to wait for each step (default: 5)")


def seconds(text: str) -> float:
    """A time to wait."""
    if not 0 < float(text) <= 3600:
        raise ArgumentTypeError(f"must be above 0 and at most 3600, not {text}")
    return float(text)


def run(arguments: Namespace) -> None:
    """Stop the robot: through the switch's socket if it is on this computer, and over DDS if not."""
    with suppress(ConnectionRefusedError):
        return _stop(LocalSwitch(arguments.namespace, arguments.timeout), arguments.timeout)
    from obedience_ros.ros.remote import RemoteSwitch, hidden_node

    with hidden_node(arguments.namespace) as node:
        return _stop(RemoteSwitch(node, arguments.timeout), arguments.timeout)


def _stop(switch: Any, timeout: float) -> None:
    """A robot that is still braking, or ending a goal, gets until the timeout. A rival is reported at once."""
    print(switch.stop(), flush=True)
    deadline = time.monotonic() + timeout
    while (status := switch.status()).doubts() or not status.engaged:
        if status.rivals or not status.engaged or time.monotonic() > deadline:
            raise ObedienceError(status.confirmation)
    print(status.confirmation)
