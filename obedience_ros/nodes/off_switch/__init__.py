"""The `off_switch` node."""

from obedience_ros.nodes.off_switch.node import SETTINGS, main

__all__ = ["SETTINGS", "main"]
