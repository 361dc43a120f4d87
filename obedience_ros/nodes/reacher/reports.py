"""What the reacher tells people: each decision, and a summary of the goals, the belief and the operator."""

import json
import math
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from rclpy.node import Node
from std_msgs.msg import String

from obedience_ros.control.orders import OrderCache
from obedience_ros.control.outcome import Outcome
from obedience_ros.reach import Mode, ReachStep
from obedience_ros.reach.inputs import SceneReacher
from obedience_ros.ros.loop import every
from obedience_ros.ros.qos import LATCHED

SUMMARY_PERIOD = 0.25  # s


class ReachReports:
    def __init__(
        self,
        node: Node,
        reacher: SceneReacher,
        inputs: OrderCache,
        operator: Callable[[], str],
        now: Callable[[], float],
    ) -> None:
        self._logger, self._inputs, self._operator, self._now = node.get_logger(), inputs, operator, now
        self._reacher = reacher
        self._decisions = node.create_publisher(String, "reacher/decisions", 10)
        self._summary = node.create_publisher(String, "reacher/summary", LATCHED)
        self._step = ReachStep(inputs.still, Mode.IDLE, True, "no order has come")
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
            order = [axis if math.isfinite(axis) else 0.0 for axis in decision.request.order]
            frame = self._reacher.frame or self._reacher.scene.settings.base_frame
            content = {"order": order, "frame": frame, **vars(self._step)}
            content["command"] = content.pop("motion")
            self._decisions.publish(String(data=json.dumps(content)))
        if decision.request.dropped or self._step.mode is Mode.BAD_ORDER:
            cause = "no order came within order_timeout" if decision.request.dropped else self.reason
            self._logger.warning(f"stopped: {cause}", throttle_duration_sec=30.0)

    def summarise(self) -> None:
        """What has been learnt, and all that a display needs."""
        reacher, inputs, step = self._reacher, self._inputs, self._step
        goals = [] if reacher.scene.goals is None else reacher.scene.goals.round(4).tolist()
        tool, current = reacher.scene.tool(self._now()), len(step.belief) == len(goals)
        content: dict[str, Any] = {
            **asdict(reacher.summary()),
            "operator": self._operator(),
            "max_speed": reacher.settings.max_speed,
            "max_turn": reacher.settings.max_turn,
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
