"""The `reacher` node: six-axis orders on cmd_vel_teleop in, commands on cmd_vel_assisted out, in the same frame."""

from dataclasses import asdict, dataclass
from typing import Any

from obedience_ros.control.orders import InputSettings
from obedience_ros.control.outcome import Outcome
from obedience_ros.nodes.reacher.joystick import Joystick
from obedience_ros.nodes.reacher.reports import ReachReports
from obedience_ros.nodes.reacher.senses import ArmSenses
from obedience_ros.reach import ReacherSettings
from obedience_ros.reach.inputs import SceneReacher
from obedience_ros.reach.operator_model import ArmOperatorModel
from obedience_ros.reach.scene import SceneSettings, UnknownFrameError
from obedience_ros.reach.stick import StickSettings
from obedience_ros.ros.diagnostics import ERROR, WARN, Diagnostics, Health, worst
from obedience_ros.ros.loop import every
from obedience_ros.ros.operators import OperatorSettings, keep_profiles
from obedience_ros.ros.parameters import declare
from obedience_ros.ros.runtime import run
from obedience_ros.ros.shared_control import SharedControlNode, WiringSettings
from obedience_ros.ros.twists import Velocity
from obedience_ros.settings import setting

IDLE_PERIOD = 0.1
"""Seconds between looks at the scene while no order is coming."""


@dataclass(frozen=True, kw_only=True)
class ArmWiringSettings(WiringSettings):
    stamp_commands: bool = setting(True, "If false, send `Twist`, and refuse orders outside `base_frame`.")


SETTINGS = (ReacherSettings, SceneSettings, StickSettings, InputSettings, ArmWiringSettings, OperatorSettings)


class ReacherNode(SharedControlNode):
    def __init__(self) -> None:
        super().__init__("reacher", ReacherSettings.preferences)
        limits, frames, stick, input_settings, wiring, operator = declare(self, *SETTINGS, live=self.live)
        senses = ArmSenses(self, frames)
        reacher = self._reacher = SceneReacher(senses.scene, **asdict(limits))
        self.control(reacher, input_settings, self._block_reason)
        profiles = keep_profiles(self, operator, ArmOperatorModel, self.use)
        self.serve(profiles, wiring, frames.base_frame)
        joystick = Joystick(self, reacher, stick, self._on_stick)
        senses.listen(reacher)
        self._reports = ReachReports(self, reacher, lambda: joystick.mode)
        self._idle = every(self, IDLE_PERIOD, lambda: reacher.look(self.now(), reacher.still))
        Diagnostics(self, self._health)

    def read_order(self, velocity: Velocity) -> tuple[float, ...]:
        self._reacher.frame = self.orders.frame
        return velocity.axes

    def send(self, output: Any) -> None:
        self.output.publish(*Velocity.from_axes(output), frame=self._reacher.frame)

    def on_decision(self, decision: Outcome) -> None:
        request = decision.request
        self._reacher.look(request.time, request.order if decision.teaches else self._reacher.still)
        self._idle.reset()
        self._reports.tell(decision)

    def on_change(self, name: str) -> None:
        self._reports.summarise()

    def _block_reason(self, order: tuple[float, ...]) -> str:
        return self.resumption.block_reason(order) or self._lost_frame()

    def _lost_frame(self) -> str:
        if self.output.stamped or self._reacher.scene.is_base(self._reacher.frame):
            return ""
        return f"a Twist cannot carry the frame {self._reacher.frame!r:.60}: set stamp_commands"

    def _on_stick(self, order: tuple[float, ...], age: float) -> None:
        self._reacher.frame = ""
        self._act(self.inputs.order(self.now(), order, age))

    def _health(self) -> Health:
        scene, problem, lost = self._reacher.scene, self._reacher.problem, self._lost_frame()
        if isinstance(unknown := scene.problems.get("cmd_vel_teleop"), UnknownFrameError):
            lost = f"the arm cannot follow orders: {unknown}. Set the sender's frame, such as teleop_twist_joy's frame"
        if "joy" in scene.problems:
            lost = f"joy gives no orders: {scene.problems['joy']}"
        if not problem and scene.tool(self.now()) is None:
            problem = f"tool_pose: no fresh pose is arriving, and TF does not place {scene.settings.tool_frame}"
        effect = "helping without the camera" if list(scene.problems) == ["points"] else "only obeying"
        findings = [
            Health(WARN, f"{effect}. {problem}") if problem else None,
            Health(ERROR, lost) if lost else None,
        ]
        return worst([*findings, *self.findings()], self._reports.reason, {"operator": self.profiles.operator})


def main() -> int:
    return run(ReacherNode)
