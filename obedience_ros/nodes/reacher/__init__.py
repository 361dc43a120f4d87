"""The `reacher` node."""

from obedience_ros.nodes.reacher.node import SETTINGS, main

__all__ = ["SETTINGS", "main"]
