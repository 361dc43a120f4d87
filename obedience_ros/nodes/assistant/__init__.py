"""The `assistant` node."""

from obedience_ros.nodes.assistant.node import SETTINGS, main

__all__ = ["SETTINGS", "main"]
