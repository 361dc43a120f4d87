"""What the assistant tells people: each decision, a summary, markers, and why an order ended."""

import json
import math
import time
from collections.abc import Callable
from dataclasses import asdict

from rclpy.node import Node
from std_msgs.msg import String

from obedience_ros.nodes.assistant.markers import Markers
from obedience_ros.ros.loop import every
from obedience_ros.ros.qos import LATCHED
from obedience_ros.teleop import Mode
from obedience_ros.teleop.inputs import Decision, InputCache

LONG_TIMEOUT = 2.0


class Reports:
    def __init__(self, node: Node, inputs: InputCache, operator: Callable[[], str]) -> None:
        self._logger, self._inputs, self._operator = node.get_logger(), inputs, operator
        self._decisions = node.create_publisher(String, "assistant/decisions", 10)
        self._summary = node.create_publisher(String, "assistant/summary", LATCHED)
        self._markers = Markers(node, inputs.assistant.footprint, inputs.sensors.lidars.settings.base_frame)
        self.reason = "no order has come"
        if (timeout := inputs.settings.order_timeout) > LONG_TIMEOUT:
            self._logger.warning(f"with this order_timeout, the robot drives on for {timeout:g} s after a link dies")
        self.summarise()
        every(node, 1.0, self.summarise)

    def tell(self, decision: Decision) -> None:
        """In shadow mode, `command` is what would have been sent."""
        step, self.reason = decision.step, decision.step.reason
        speed, turn, sideways = (axis if math.isfinite(axis) else 0.0 for axis in decision.order)
        content = {
            "order": (speed, turn),
            "command": step.command,
            "sideways": (sideways, step.sideways),
            "mode": step.mode.value,
            "obeyed": bool(step.obeyed),
            "reason": step.reason,
        }
        if self._decisions.get_subscription_count():
            self._decisions.publish(String(data=json.dumps(content)))
        self._markers.show(time.monotonic(), decision)
        if step.mode is Mode.BAD_ORDER:
            self._logger.warning(f"stopped: {step.reason}", throttle_duration_sec=30.0)
        if decision.dropped:
            self._logger.warning(self._why_dropped(), throttle_duration_sec=30.0)

    def summarise(self) -> None:
        """What has been learnt, and all that a display needs to know of the robot."""
        assistant = self._inputs.assistant
        limits = assistant.settings
        content = {
            **asdict(assistant.summary()),
            "operator": self._operator(),
            "footprint": assistant.footprint.outline(),
            "max_speed": limits.max_speed,
            "max_reverse": limits.reverse_speed,
            "max_turn": limits.max_turn,
            "holds_orders": bool(self._inputs.settings.order_heartbeat),
            "shadow": self._inputs.settings.shadow,
        }
        self._summary.publish(String(data=json.dumps(content)))
        self._markers.show(time.monotonic(), None)

    def _why_dropped(self) -> str:
        settings = self._inputs.settings
        if settings.order_heartbeat:
            return f"stopped: neither an order nor a beat on {settings.order_heartbeat} (order_heartbeat) came in time"
        return (
            f"stopped: no order came within order_timeout ({settings.order_timeout:g} s). "
            "For a pad that publishes only on change, set order_heartbeat"
        )
