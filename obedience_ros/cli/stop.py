"""`obedience stop`: exits with 0 only if the switch confirms the stop."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace


def configure(parser: ArgumentParser) -> None:
    """Say which switch. `resume` and `status` take the same options."""
    parser.add_argument("-n", "--namespace", default="/", help="the robot's ROS namespace (default: /)")
    parser.add_argument("--timeout", type=seconds, default=5.0, help="seconds to wait for the switch (default: 5)")


def seconds(text: str) -> float:
    """A time to wait."""
    if not 0 < float(text) <= 3600:
        raise ArgumentTypeError(f"must be above 0 and at most 3600, not {text}")
    return float(text)


def run(arguments: Namespace) -> int:
    """Stop the robot."""
    from obedience_ros.ros.remote import connect

    with connect(arguments.namespace, arguments.timeout) as switch:
        print(switch.stop(), flush=True)
    return 0
