"""The tool's pose and the goals, from messages in any frame that is fixed to the base or to the tool."""

import math
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from obedience_ros.control.transforms import StaticTransforms, frame_name
from obedience_ros.errors import InputError
from obedience_ros.irl.checks import Array
from obedience_ros.reach.poses import MAX_GOALS, read_poses
from obedience_ros.settings import Settings, setting

ORIGIN = np.array([[0.0, 0, 0, 0, 0, 0, 1]])


@dataclass(frozen=True, kw_only=True)
class SceneSettings(Settings):
    base_frame: str = setting("base_link", "The arm's base, with z up; also of messages that name no frame.")
    tool_frame: str = setting("tool0", "The frame whose pose is on `tool_pose`.")
    tool_timeout: float = setting(0.3, "With a tool pose older than this, orders are obeyed.", unit="s", low=0.05)


class ArmScene:
    """Bad messages raise nothing. They clear what they replace, and `problems` holds one line for each topic."""

    def __init__(self, settings: SceneSettings) -> None:
        self.settings = settings
        self.goals: Array | None = None
        self.problems: dict[str, str] = {}
        self._transforms = StaticTransforms()
        self._tool: Array | None = None
        self._measured = -math.inf
        self._unplaced: Any = None

    def tool(self, time: float) -> Array | None:
        """Its pose in the base frame, unless that is stale."""
        return self._tool if time - self._measured <= self.settings.tool_timeout else None

    def hear_transforms(self, time: float, transforms: Iterable[Any]) -> None:
        """Take static `TransformStamped` messages."""
        with suppress(InputError):  # A frame that lacks its transform is reported where it is used.
            self._transforms.add(transforms)
        self._retry(time)

    def hear_tool(self, time: float, message: Any, age: float) -> None:
        """Take a `PoseStamped`, whose stamp is `age` seconds old."""
        self._tool, self._measured = None, time - max(age, 0.0)
        try:
            if abs(age) > self.settings.tool_timeout:
                raise InputError("its stamps differ from the clock by over tool_timeout: check use_sim_time")
            self._tool = self._place(time, _rows("tool pose", [message.pose]), message.header.frame_id)[0]
        except InputError as error:
            self.problems["tool_pose"] = str(error)
        else:
            self.problems.pop("tool_pose", None)
            self._retry(time)

    def hear_goals(self, time: float, message: Any) -> None:
        """Take a `PoseArray`, which stands until the next. One that cannot be placed yet is tried again."""
        self.goals = self._unplaced = None
        try:
            self._unplaced = _rows("goal", message.poses), message.header.frame_id
        except InputError as error:
            self.problems["goals"] = str(error)
        self._retry(time)

    def frame_pose(self, time: float, frame: str) -> Array | None:
        """The pose of an order's frame, or None for the base's. Raises InputError if it cannot be placed."""
        return None if self.is_base(frame) else self._place(time, ORIGIN, frame)[0]

    def _retry(self, time: float) -> None:
        if self._unplaced:
            try:
                self.goals, self._unplaced = self._place(time, *self._unplaced), None
            except InputError as error:
                self.problems["goals"] = str(error)
            else:
                self.problems.pop("goals", None)

    def is_base(self, frame: str) -> bool:
        """Whether a header names the base frame, as an empty one does."""
        return frame_name(frame) in ("", frame_name(self.settings.base_frame))

    def _place(self, time: float, poses: Array, frame: str) -> Array:
        if self.is_base(frame) or not len(poses):
            return poses
        base, tool = self.settings.base_frame, self.settings.tool_frame
        if (mount := self._transforms.find(frame, base)) is not None:
            return _moved(poses, mount[:3, 3], Rotation.from_matrix(mount[:3, :3]))
        if (mount := self._transforms.find(frame, tool)) is None:
            raise InputError(
                f"the frame {frame!r:.60} is fixed to neither base_frame ({base}) nor tool_frame ({tool}) by /tf_static"
            )
        if (pose := self.tool(time)) is None:
            raise InputError(f"the frame {frame!r:.60} moves with the tool, whose pose is unknown")
        on_tool = _moved(poses, mount[:3, 3], Rotation.from_matrix(mount[:3, :3]))
        return _moved(on_tool, pose[:3], Rotation.from_quat(pose[3:]))


def _rows(name: str, poses: Any) -> Array:
    parts = ((pose.position, pose.orientation) for pose in poses[: MAX_GOALS + 1])
    return read_poses(name, [(at.x, at.y, at.z, turn.x, turn.y, turn.z, turn.w) for at, turn in parts])


def _moved(poses: Array, shift: Array, turn: Rotation) -> Array:
    return np.hstack([turn.apply(poses[:, :3]) + shift, (turn * Rotation.from_quat(poses[:, 3:])).as_quat()])
