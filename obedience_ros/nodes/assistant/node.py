"""The `assistant` node: orders on cmd_vel_teleop in, commands on cmd_vel_assisted out."""

import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from typing import Any

from rclpy.node import Node
from sensor_msgs.msg import Joy
from std_msgs.msg import Bool

from obedience_ros.nodes.assistant.reports import Reports
from obedience_ros.nodes.assistant.sensors import NEWEST, SensorInput
from obedience_ros.ros.clock import onward_clock
from obedience_ros.ros.diagnostics import WARN, Diagnostics, Health, worst
from obedience_ros.ros.heartbeats import Heartbeat
from obedience_ros.ros.loop import every
from obedience_ros.ros.operators import OperatorSettings, keep_profiles, profile_health
from obedience_ros.ros.parameters import declare
from obedience_ros.ros.resumption import NOT_NEUTRAL, STOPPED, Resumption
from obedience_ros.ros.runtime import run
from obedience_ros.ros.twists import TwistInput, TwistOutput, Velocity
from obedience_ros.settings import Settings, setting
from obedience_ros.teleop import Assistant, AssistantSettings
from obedience_ros.teleop.base.kinematics import STILL, Motion
from obedience_ros.teleop.inputs import TICK, Decision, InputCache, InputSettings
from obedience_ros.teleop.sensing.lidars import LidarSettings
from obedience_ros.teleop.sensing.sensors import Sensors
from obedience_ros.teleop.steering.operator_model import OperatorModel

FROZEN = 0.25
"""Seconds over one decision that mean the process was suspended, and that the command is out of date."""


@dataclass(frozen=True, kw_only=True)
class WiringSettings(Settings):
    insist_button: int = setting(-1, "The button on `joy` that insists while held; -1 for none.", low=-1, high=255)
    stamp_commands: bool = setting(False, "Send `TwistStamped` on `cmd_vel_assisted`, for a mux that needs it.")


SETTINGS = (AssistantSettings, LidarSettings, InputSettings, WiringSettings, OperatorSettings)


class AssistantNode(Node):
    def __init__(self) -> None:
        super().__init__("assistant")
        live: dict[str, Any] = {"shadow": self._set_shadow, "operator": self._set_operator}
        limits, mounts, input_settings, wiring, operator = declare(self, *SETTINGS, live=live)
        assistant = Assistant(**asdict(limits))
        self._profiles = keep_profiles(self, operator, OperatorModel, assistant.use)
        sensors = Sensors(mounts, assistant.perception)
        self._resumption = Resumption(self, self._on_stop)
        self._inputs = InputCache(assistant, sensors, input_settings, self._resumption.block_reason)
        self._now, self._decided = onward_clock(self), 0.0
        self._output = TwistOutput(self, "cmd_vel_assisted", stamped=wiring.stamp_commands, frame=mounts.base_frame)
        self._reports = Reports(self, self._inputs, lambda: self._profiles.operator)
        self._timer = every(self, TICK, self._tick)
        self._listen(input_settings, wiring.insist_button)
        Diagnostics(self, self._health)

    def _listen(self, input_settings: InputSettings, button: int) -> None:
        """In the order in which they are served: an order comes before the slower work on a scan."""
        inputs, now, beat = self._inputs, self._now, input_settings.order_heartbeat
        self.create_subscription(Bool, "insist", lambda held: inputs.insist(now(), held.data), NEWEST)
        if button >= 0:
            self.create_subscription(
                Joy, "joy", lambda joy: inputs.insist(now(), any(joy.buttons[button : button + 1]), "joy"), NEWEST
            )
        self._heartbeat = Heartbeat(self, beat, lambda: inputs.heartbeat(now())) if beat else None
        patience = min(input_settings.order_timeout, 1.0)
        self._orders = TwistInput(self, "cmd_vel_teleop", self._on_order, max_age=patience, reliable=bool(beat))
        self._sensors = SensorInput(self, inputs.sensors, now, self._on_measurement)

    def on_shutdown(self) -> None:
        self._output.publish()
        self._profiles.flush()

    def _on_order(self, velocity: Velocity) -> None:
        self._act(self._inputs.order, Motion(*velocity[:3]), self._orders.age)

    def _on_measurement(self) -> None:
        if self._now() - self._decided > TICK:  # A simulator may run faster than the timer.
            self._act(self._inputs.tick)

    def _tick(self) -> None:
        self._resumption.watch()
        self._act(self._inputs.tick)

    def _act(self, decide: Callable[..., Decision | None], *order: Any) -> None:
        began, now = time.monotonic(), self._now()
        if decision := decide(now, *order):
            self._output.publish(*decision.output if time.monotonic() - began < FROZEN else STILL)
            self._timer.reset()
            self._decided = now
            self._inputs.reflect()
            self._reports.tell(decision)

    def _on_stop(self) -> None:
        self._inputs.veto(STOPPED)
        self._tick()

    def _set_shadow(self, shadow: bool) -> None:
        self._inputs.settings = replace(self._inputs.settings, shadow=shadow)
        self._reports.summarise()

    def _set_operator(self, name: str) -> None:
        self._profiles.switch(name)
        self._reports.summarise()

    def _health(self) -> Health:
        now, inputs = self._now(), self._inputs
        findings = [
            self._sensors.problem(),
            self._orders.problem,
            self._output.problem,
            self._heartbeat.problem if self._heartbeat else None,
            profile_health(self._profiles),
            Health(WARN, NOT_NEUTRAL) if inputs.blocked == NOT_NEUTRAL else None,
            Health(WARN, "shadow mode: orders are passed on unguarded") if inputs.settings.shadow else None,
        ]
        values = {"operator": self._profiles.operator, "odometry": inputs.sensors.velocity(now) is not None}
        return worst(findings, self._reports.reason, values)


def main() -> int:
    return run(AssistantNode)
