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
from obedience_ros.reach.scene import ArmScene, SceneSettings, UnknownFrameError
from obedience_ros.reach.stick import StickSettings
from obedience_ros.ros.clock import ros_time
from obedience_ros.ros.diagnostics import ERROR, WARN, Diagnostics, Health
from obedience_ros.ros.listening import MovingTransforms
from obedience_ros.ros.loop import every
from obedience_ros.ros.operators import OperatorSettings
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
        super().__init__("reacher", SETTINGS, ReacherSettings.preferences)
        limits, frames, stick, input_settings, wiring, operator = self.settings
        self._tf = MovingTransforms(self)
        reacher = self._reacher = SceneReacher(ArmScene(frames, self._read_tf), **asdict(limits))
        self.serve(reacher, input_settings, wiring, operator, frames.base_frame)
        self._reports = ReachReports(self, reacher, Joystick(self, reacher, stick))
        self._senses = ArmSenses(self, reacher)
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

    def block_reason(self, order: tuple[float, ...]) -> str:
        return self.resumption.block_reason(order) or self._lost_frame()

    def _lost_frame(self) -> str:
        if self.output.stamped or self._reacher.scene.is_base(self._reacher.frame):
            return ""
        return f"a Twist cannot carry the frame {self._reacher.frame!r:.60}: set stamp_commands"

    def _read_tf(self) -> tuple[list[Any], float]:
        return [transform for message in self._tf.take() for transform in message.transforms], ros_time(self)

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
        return self.summarise_health(findings)


def main() -> int:
    return run(ReacherNode)
