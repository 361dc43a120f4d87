"""Join the ROS domain without waiting seconds for a peer.

A new Fast DDS participant announces itself just before it starts to listen. A peer on the same computer answers once,
often too quickly to be heard, and then not until its next announcement, up to 3 s later. Joining anew is faster.
"""

import os
import time
from collections.abc import Callable
from typing import TypeVar

from rclpy.node import Node

N = TypeVar("N", bound=Node)
ATTEMPTS = 4
WAIT = 0.15  # s in which a peer whose answer was heard shows in the graph.


def join(make_node: Callable[[], N], finds_peer: Callable[[N], object]) -> N:
    """Make the process's only node. If it finds no peer within `WAIT`, make it anew, up to `ATTEMPTS` times."""
    for _ in range(0 if os.environ.get("ROS_DISCOVERY_SERVER") else ATTEMPTS - 1):  # A server answers every time.
        node = make_node()
        deadline = time.monotonic() + WAIT
        while time.monotonic() < deadline:
            if finds_peer(node):
                return node
            time.sleep(0.005)
        node.destroy_node()
    return make_node()
