"""`obedience resume`: exits with 0 only if the switch confirms that it is released."""

import time
from argparse import Namespace

from obedience_ros.cli.stop import configure

__all__ = ["configure", "run"]


def run(arguments: Namespace) -> None:
    """Release the stop, unless another comes while the switch is being found."""
    asked = time.monotonic()
    from obedience_ros.ros.remote import RemoteSwitch, hidden_node

    with hidden_node(arguments.namespace) as node:
        RemoteSwitch(node, arguments.timeout).resume(asked)
    print("released")
