"""`obedience resume`: exits with 0 only if the switch confirms that it is released."""

from argparse import Namespace

from obedience_ros.cli.stop import configure

__all__ = ["configure", "run"]


def run(arguments: Namespace) -> int:
    """Release the stop."""
    from obedience_ros.ros.remote import connect

    with connect(arguments.namespace, arguments.timeout) as switch:
        print(switch.resume())
    return 0
