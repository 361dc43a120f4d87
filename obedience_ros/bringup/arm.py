"""The arguments of `arm.launch.py`, and the graph that they ask for."""

import posixpath
from dataclasses import dataclass
from typing import Any

from obedience_ros.bringup.arguments import Launch, given
from obedience_ros.bringup.graph import NodeSpec
from obedience_ros.settings import setting
from obedience_ros.switch.settings import SwitchSettings

SERVO_INPUTS = ("delta_joint_cmds", "pose_target_cmds")
"""MoveIt Servo's inputs beside `delta_twist_cmds`, none of which passes through the switch."""


@dataclass(frozen=True, kw_only=True)
class ArmLaunch(Launch):
    """The reacher and the switch, in front of MoveIt Servo or another Cartesian velocity controller."""

    cmd_vel_teleop_topic: str | None = setting(None, "Where the operator's orders arrive, if not on `cmd_vel_teleop`.")
    tool_pose_topic: str | None = setting(None, "The tool's `PoseStamped`, if not on `tool_pose`.")
    goals_topic: str | None = setting(None, "The goals' `PoseArray`, if not on `goals`.")
    places_topic: str | None = setting(None, "The `PoseArray` of where to put things, if not on `places`.")
    points_topic: str | None = setting(None, "The depth camera's `PointCloud2`, if not on `points`.")
    holding_topic: str | None = setting(None, "The `Bool` that is true while something is held, if not on `holding`.")
    close_gripper_topic: str | None = setting(None, "Where the gripper's `Bool` goes, if not to `close_gripper`.")
    joy_modes: tuple[str, ...] | None = setting(None, "The stick's modes, such as `[x/y, z/yaw, -pitch/roll]`.")
    gripper_button: int | None = setting(None, "The button on `joy` that closes and opens the gripper.", low=0)
    joy_topic: str | None = setting(None, "The gamepad's `Joy`, for its stick and buttons, if not on `joy`.")
    joint_states_topic: str | None = setting(None, "The arm's `JointState`, if not on `joint_states`.")
    base_frame: str | None = setting(None, "The arm's base, if not `base_link`.")
    tool_frame: str | None = setting(None, "The frame between the fingertips, if not `tool0`.")
    shadow: bool | None = setting(None, "If true, learn and report but change no order.")

    def _graph(self) -> list[NodeSpec]:
        base = given(base_frame=self.base_frame)
        reacher = {**base, **given(tool_frame=self.tool_frame, operator=self.operator, shadow=self.shadow)}
        reacher |= given(joy_modes=self.joy_modes, gripper_button=self.gripper_button)
        return [NodeSpec("reacher", reacher), NodeSpec("off_switch", base | self._stop_checks()), *self._console()]

    def _stop_checks(self) -> dict[str, Any]:
        """A stop is confirmed only if every joint rests and Servo has no other source, unless a file says otherwise."""
        servo = posixpath.dirname(self.cmd_vel_topic or "") or "servo_node"
        checks = {"joints": ["*"], "rival_topics": [posixpath.join(servo, name) for name in SERVO_INPUTS]}
        chosen = self._file_values("off_switch", SwitchSettings)
        return {name: value for name, value in checks.items() if name not in chosen}
