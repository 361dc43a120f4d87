"""The arguments of `arm.launch.py`, and the graph that they ask for."""

from dataclasses import dataclass

from obedience_ros.bringup.arguments import Launch, given
from obedience_ros.bringup.graph import NodeSpec
from obedience_ros.settings import setting


@dataclass(frozen=True, kw_only=True)
class ArmLaunch(Launch):
    """The reacher and the switch, in front of MoveIt Servo or another Cartesian velocity controller."""

    cmd_vel_teleop_topic: str | None = setting(None, "Where the operator's orders arrive, if not on `cmd_vel_teleop`.")
    tool_pose_topic: str | None = setting(None, "The tool's `PoseStamped`, if not on `tool_pose`.")
    goals_topic: str | None = setting(None, "The goals' `PoseArray`, if not on `goals`.")
    joy_topic: str | None = setting(None, "The gamepad's `Joy`, for the stop and insist buttons, if not on `joy`.")
    base_frame: str | None = setting(None, "The arm's base, if not `base_link`.")
    tool_frame: str | None = setting(None, "The frame whose pose is on `tool_pose`, if not `tool0`.")
    shadow: bool | None = setting(None, "If true, learn and report but change no order.")

    def _graph(self) -> list[NodeSpec]:
        base = given(base_frame=self.base_frame)
        reacher = {**base, **given(tool_frame=self.tool_frame, operator=self.operator, shadow=self.shadow)}
        return [NodeSpec("reacher", reacher), NodeSpec("off_switch", base), *self._console()]
