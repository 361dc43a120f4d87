"""The `reacher` node: six-axis orders on cmd_vel_teleop in, commands on cmd_vel_assisted out, in the same frame."""

from dataclasses import asdict, dataclass
from typing import Any

from geometry_msgs.msg import PoseArray, PoseStamped

from obedience_ros.control.orders import InputSettings
from obedience_ros.control.outcome import Outcome
from obedience_ros.nodes.reacher.reports import ReachReports
from obedience_ros.reach import ReacherSettings
from obedience_ros.reach.inputs import SceneReacher
from obedience_ros.reach.operator_model import ArmOperatorModel
from obedience_ros.reach.scene import ArmScene, SceneSettings
from obedience_ros.ros.diagnostics import ERROR, WARN, Diagnostics, Health, worst
from obedience_ros.ros.listening import hear_static_transforms
from obedience_ros.ros.operators import OperatorSettings, keep_profiles
from obedience_ros.ros.parameters import declare
from obedience_ros.ros.qos import LATCHED, NEWEST
from obedience_ros.ros.runtime import run
from obedience_ros.ros.shared_control import SharedControlNode, WiringSettings
from obedience_ros.ros.twists import Velocity
from obedience_ros.settings import setting


@dataclass(frozen=True, kw_only=True)
class ArmWiringSettings(WiringSettings):
    stamp_commands: bool = setting(True, "If false, send `Twist`, and refuse orders outside `base_frame`.")


SETTINGS = (ReacherSettings, SceneSettings, InputSettings, ArmWiringSettings, OperatorSettings)


class ReacherNode(SharedControlNode):
    def __init__(self) -> None:
        super().__init__("reacher", ReacherSettings.preferences)
        limits, frames, input_settings, wiring, operator = declare(self, *SETTINGS, live=self.live)
        scene, now = ArmScene(frames), self.now
        reacher = self._reacher = SceneReacher(scene, **asdict(limits))
        self.control(reacher, input_settings, self._block_reason)
        profiles = keep_profiles(self, operator, ArmOperatorModel, self.use)
        self._reports = ReachReports(self, reacher, self.inputs, lambda: profiles.operator, now)
        self.serve(profiles, wiring, frames.base_frame)
        self.create_subscription(PoseStamped, "tool_pose", self._on_tool, NEWEST)
        for qos in NEWEST, LATCHED:  # A detector streams its goals, and a fixed list is latched.
            self.create_subscription(PoseArray, "goals", lambda goals: scene.hear_goals(now(), goals), qos)
        hear_static_transforms(self, lambda tf: scene.hear_transforms(now(), tf.transforms))
        Diagnostics(self, self._health)

    def read_order(self, velocity: Velocity) -> tuple[float, ...]:
        self._reacher.frame = self.orders.frame
        return velocity.axes

    def send(self, output: Any) -> None:
        self.output.publish(*Velocity.from_axes(output), frame=self._reacher.frame)

    def on_decision(self, decision: Outcome) -> None:
        self._reports.tell(decision)

    def on_change(self, name: str) -> None:
        self._reports.summarise()

    def _block_reason(self, order: tuple[float, ...]) -> str:
        return self.resumption.block_reason(order) or self._lost_frame()

    def _lost_frame(self) -> str:
        if self.output.stamped or self._reacher.scene.is_base(self._reacher.frame):
            return ""
        return f"a Twist cannot carry the frame {self._reacher.frame!r:.60}: set stamp_commands"

    def _on_tool(self, pose: PoseStamped) -> None:
        stamp = pose.header.stamp.sec + pose.header.stamp.nanosec * 1e-9
        self._reacher.scene.hear_tool(
            self.now(), pose, self.get_clock().now().nanoseconds * 1e-9 - stamp if stamp else 0
        )
        self.keep_up()

    def _health(self) -> Health:
        problem, lost = self._reacher.problem, self._lost_frame()
        if not problem and self._reacher.scene.tool(self.now()) is None:
            problem = "tool_pose: no fresh pose is arriving"
        findings = [
            Health(WARN, f"only obeying. {problem}") if problem else None,
            Health(ERROR, lost) if lost else None,
        ]
        return worst([*findings, *self.findings()], self._reports.reason, {"operator": self.profiles.operator})


def main() -> int:
    return run(ReacherNode)
