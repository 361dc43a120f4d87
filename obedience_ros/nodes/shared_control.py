"""Moved to `ros.shared_control`."""

from obedience_ros.ros.shared_control import SharedControlNode, WiringSettings

__all__ = ["SharedControlNode", "WiringSettings"]
