"""The `assistant` node: orders on cmd_vel_teleop in, commands on cmd_vel_assisted out."""

from dataclasses import asdict

from obedience_ros.control.orders import InputSettings
from obedience_ros.control.outcome import Outcome
from obedience_ros.nodes.assistant.reports import Reports
from obedience_ros.nodes.assistant.sensors import SensorInput
from obedience_ros.ros.allocator import keep_freed_memory
from obedience_ros.ros.diagnostics import Diagnostics, Health
from obedience_ros.ros.operators import OperatorSettings
from obedience_ros.ros.runtime import run
from obedience_ros.ros.shared_control import SharedControlNode, WiringSettings
from obedience_ros.ros.twists import Velocity
from obedience_ros.teleop import Assistant, AssistantSettings
from obedience_ros.teleop.base.kinematics import Motion
from obedience_ros.teleop.sensing.sensors import SensorSettings
from obedience_ros.teleop.steering.operator_model import MIGRATIONS

SETTINGS = (AssistantSettings, SensorSettings, InputSettings, WiringSettings, OperatorSettings)


class AssistantNode(SharedControlNode):
    def __init__(self) -> None:
        super().__init__("assistant", SETTINGS, AssistantSettings.preferences)
        limits, mounts, input_settings, wiring, operator = self.settings
        assistant = Assistant(**asdict(limits), **asdict(mounts))
        self.serve(assistant, input_settings, wiring, operator, mounts.base_frame, MIGRATIONS)
        self._reports = Reports(self, assistant)
        self._sensors = SensorInput(self, assistant.sensors, self._reports.heard)
        Diagnostics(self, self._health)

    def read_order(self, velocity: Velocity) -> Motion:
        return Motion(*velocity[:3])

    def on_decision(self, decision: Outcome) -> None:
        self._reports.tell(decision)

    def on_change(self, name: str) -> None:
        self._reports.note(name)

    def on_forget(self, operator: str) -> str:
        return self._reports.forget(operator)

    def _health(self) -> Health:
        has_odometry = self.controller.sensors.velocity(self.now()) is not None
        return self.summarise_health([self._sensors.problem(), self._reports.problem], odometry=has_odometry)


def main() -> int:
    keep_freed_memory()
    return run(AssistantNode)
