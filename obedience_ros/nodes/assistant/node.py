"""The `assistant` node: orders on cmd_vel_teleop in, commands on cmd_vel_assisted out."""

from dataclasses import asdict

from obedience_ros.control.orders import InputSettings
from obedience_ros.control.outcome import Outcome
from obedience_ros.nodes.assistant.reports import Reports
from obedience_ros.nodes.assistant.sensors import SensorInput
from obedience_ros.ros.allocator import keep_freed_memory
from obedience_ros.ros.diagnostics import Diagnostics, Health, worst
from obedience_ros.ros.operators import OperatorSettings, keep_profiles
from obedience_ros.ros.parameters import declare
from obedience_ros.ros.runtime import run
from obedience_ros.ros.shared_control import SharedControlNode, WiringSettings
from obedience_ros.ros.twists import Velocity
from obedience_ros.teleop import Assistant, AssistantSettings
from obedience_ros.teleop.base.kinematics import Motion
from obedience_ros.teleop.sensing.sensors import SensorSettings
from obedience_ros.teleop.steering.operator_model import MIGRATIONS, OperatorModel

SETTINGS = (AssistantSettings, SensorSettings, InputSettings, WiringSettings, OperatorSettings)


class AssistantNode(SharedControlNode):
    def __init__(self) -> None:
        super().__init__("assistant", AssistantSettings.preferences)
        limits, mounts, input_settings, wiring, operator = declare(self, *SETTINGS, live=self.live)
        assistant = Assistant(**asdict(limits), **asdict(mounts))
        self.control(assistant, input_settings, self.resumption.block_reason)
        profiles = keep_profiles(
            self, operator, OperatorModel, self.use, MIGRATIONS, lambda name: self._reports.forget(name)
        )
        self._senses = assistant.sensors
        self._reports = Reports(self, assistant, self.inputs, lambda: profiles.operator)
        self.serve(profiles, wiring, mounts.base_frame)
        self._sensors = SensorInput(self, assistant.sensors, self.now, self.keep_up, self._reports.heard)
        Diagnostics(self, self._health)

    def read_order(self, velocity: Velocity) -> Motion:
        return Motion(*velocity[:3])

    def on_decision(self, decision: Outcome) -> None:
        self._reports.tell(decision)

    def on_change(self, name: str) -> None:
        self._reports.note(name)

    def _health(self) -> Health:
        values = {"operator": self.profiles.operator, "odometry": self._senses.velocity(self.now()) is not None}
        return worst([self._sensors.problem(), *self.findings(), self._reports.problem], self._reports.reason, values)


def main() -> int:
    keep_freed_memory()
    return run(AssistantNode)
