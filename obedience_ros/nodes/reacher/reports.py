"""What the reacher tells people: each decision, and a summary of the goals, the belief and the operator."""

import json
import math
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from rclpy.node import Node
from std_msgs.msg import String

from obedience_ros.reach import ReachMode, ReachStep
from obedience_ros.reach.inputs import ArmInputCache
from obedience_ros.ros.loop import every
from obedience_ros.ros.qos import LATCHED
from obedience_ros.teleop.inputs import Outcome

SUMMARY_PERIOD = 0.25  # s


class ReachReports:
    def __init__(
        self, node: Node, inputs: ArmInputCache, operator: Callable[[], str], now: Callable[[], float]
    ) -> None:
        self._logger, self._inputs, self._operator, self._now = node.get_logger(), inputs, operator, now
        self._decisions = node.create_publisher(String, "reacher/decisions", 10)
        self._summary = node.create_publisher(String, "reacher/summary", LATCHED)
        self._step = ReachStep(inputs.still, ReachMode.IDLE, True, "no order has come")
        self.summarise()
        every(node, SUMMARY_PERIOD, self.summarise)

    @property
    def reason(self) -> str:
        """For the last decision."""
        return self._step.reason

    def tell(self, decision: Outcome) -> None:
        """In shadow mode, `command` is what would have been sent."""
        self._step = decision.step
        if self._decisions.get_subscription_count():
            order = [axis if math.isfinite(axis) else 0.0 for axis in decision.order]
            frame = self._inputs.frame or self._inputs.scene.settings.base_frame
            self._decisions.publish(String(data=json.dumps({"order": order, "frame": frame, **vars(self._step)})))
        if decision.dropped or self._step.mode is ReachMode.BAD_ORDER:
            cause = "no order came within order_timeout" if decision.dropped else self.reason
            self._logger.warning(f"stopped: {cause}", throttle_duration_sec=30.0)

    def summarise(self) -> None:
        """What has been learnt, and all that a display needs."""
        inputs, step = self._inputs, self._step
        goals = [] if inputs.scene.goals is None else inputs.scene.goals.round(4).tolist()
        tool, current = inputs.scene.tool(self._now()), len(step.belief) == len(goals)
        content: dict[str, Any] = {
            **asdict(inputs.assistant.summary()),
            "operator": self._operator(),
            "max_speed": inputs.assistant.settings.max_speed,
            "max_turn": inputs.assistant.settings.max_turn,
            "holds_orders": bool(inputs.settings.order_heartbeat),
            "shadow": inputs.settings.shadow,
            "mode": step.mode,
            "reason": step.reason,
            "tool": None if tool is None else tool.round(4).tolist(),
            "goals": goals,
            "belief": [round(chance, 4) for chance in step.belief] if current else [0.0] * len(goals),
            "unlisted": step.unlisted if current else 1.0,
        }
        self._summary.publish(String(data=json.dumps(content)))
