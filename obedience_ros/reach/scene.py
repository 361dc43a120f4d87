"""The tool, the goals, the places and the camera's points, brought from their messages' frames into the base's."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from obedience_ros.control.transforms import STALE, Transforms, frame_name, pose_from_angles
from obedience_ros.errors import InputError, SettingError
from obedience_ros.irl.checks import Array
from obedience_ros.reach.poses import read_poses, rotation
from obedience_ros.reach.space import FRESH
from obedience_ros.settings import Settings, setting

ORIGIN = np.array([[0.0, 0, 0, 0, 0, 0, 1]])
MAX_POSES = 2000
"""The tool's poses that are kept. Even at 1 kHz, they go back to the stamp of the oldest usable cloud."""
WORLD_FRAMES = ("world", "map", "odom")
"""No camera sits at the origin of these frames, or of the base's."""


@dataclass(frozen=True, kw_only=True)
class SceneSettings(Settings):
    base_frame: str = setting("base_link", "The arm's base, with z up; also of messages that name no frame.")
    tool_frame: str = setting("tool0", "The frame whose pose is on `tool_pose`, or else is taken from TF.")
    tool_timeout: float = setting(0.3, "With a tool pose older than this, orders are obeyed.", unit="s", low=0.05)
    camera_frame: str | None = setting(None, "Where the camera is, if `points` are not in the camera's own frame.")
    camera_pose: tuple[float, ...] | None = setting(
        None, "x, y, z, roll, pitch and yaw of a fixed camera's frame, in place of TF.", low=-10, high=10
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.camera_pose is not None and len(self.camera_pose) != 6:
            raise SettingError(f"camera_pose must be x, y, z, roll, pitch and yaw, not {self.camera_pose}")


class UnknownFrameError(InputError):
    """TF does not join a frame to the arm."""


class Cloud(NamedTuple):
    """The arguments of `SeenSpace.see`, but for the gripper."""

    time: float
    points: Array
    viewpoint: Array | None
    tool: Array


class ArmScene:
    """Bad messages raise nothing. They clear what they replace, and `problems` holds one error for each topic.

    Times are seconds on a steady clock. An `age` is the seconds since a message's stamp.

    Args:
        settings: The frames.
        read_tf: Gives the transforms that have come on `/tf` since it was last called, and the time on their clock.
            It is called only when a frame is not fixed to the base or to a tool whose pose is published.
    """

    def __init__(self, settings: SceneSettings, read_tf: Callable[[], tuple[Iterable[Any], float]]) -> None:
        self.settings, self._read_tf = settings, read_tf
        self.poses: dict[str, Array] = {}
        """The lists on `goals` and `places`."""
        self.holding: bool | None = None
        self.problems: dict[str, InputError] = {}
        self._transforms, self._published = Transforms(), -math.inf
        self._tools: deque[tuple[float, Array]] = deque(maxlen=MAX_POSES)
        self._unplaced: dict[str, tuple[Array, str, float]] = {}

    def tool(self, time: float) -> Array | None:
        """Its last pose by this time, in the base frame, unless that is stale."""
        measured, pose = next((one for one in reversed(self._tools) if one[0] <= time), (-math.inf, None))
        return pose if time - measured <= self.settings.tool_timeout else None

    def update(self, time: float) -> None:
        """Take the tool's pose from TF if nothing is publishing it, and place the lists that had to wait."""
        if time - self._published > self.settings.tool_timeout:
            # TF holds a link for STALE seconds, so asking ahead leaves tool_timeout of that.
            ahead = max(STALE - self.settings.tool_timeout, 0.0)
            if (mount := self._find_moving(self.settings.tool_frame, -ahead)) is not None:
                self._tools.append((time, _placed(ORIGIN, mount)[0]))
                self.problems.pop("tool_pose", None)
        for topic, (poses, frame, taken) in list(self._unplaced.items()):
            with self.reporting(topic, on_error=partial(self.poses.pop, topic, None)):
                self.poses[topic] = _placed(poses, self._find(frame, time, min(time - taken, FRESH)))
                del self._unplaced[topic]

    def hear_transforms(self, transforms: Iterable[Any], static: bool = True) -> None:
        """Take `TransformStamped` messages."""
        with suppress(InputError):  # A frame that lacks its transform is reported where it is used.
            self._transforms.add(transforms, static)

    def hear_tool(self, time: float, message: Any, age: float) -> None:
        """Take a message of `tool_pose`.

        Args:
            time: Its arrival.
            message: A `PoseStamped`.
            age: The seconds since its stamp.
        """
        at, turn = message.pose.position, message.pose.orientation
        with self.reporting("tool_pose", on_error=self._tools.clear):
            if abs(age) > self.settings.tool_timeout:
                raise InputError("its stamps differ from the clock by over tool_timeout: check use_sim_time")
            pose = read_poses("tool pose", [at.x, at.y, at.z, turn.x, turn.y, turn.z, turn.w])
            pose = _placed(pose, self._find(message.header.frame_id, time, age))[0]
            self._tools.append((time - max(age, 0.0), pose))
            self._published = time

    def hear_poses(self, topic: str, taken: float, rows: Array, frame: str) -> None:
        """Take a list, which stands until the next. It is placed at the next `update`.

        Args:
            topic: "goals" or "places".
            taken: The time of its stamp.
            rows: Its poses.
            frame: Its frame.
        """
        self._unplaced.pop(topic, None)
        with self.reporting(topic, on_error=partial(self.poses.pop, topic, None)):
            poses = read_poses(topic[:-1], rows)
            self._unplaced[topic] = poses, frame if len(poses) else "", taken

    def place_cloud(self, time: float, points: Array, frame: str, age: float) -> Cloud:
        """A cloud in the base frame, with where the camera and the tool were. Raises InputError if it cannot be used.

        Args:
            time: Its arrival.
            points: Rows of x, y, z. Rows of zeros are rays with no return.
            frame: Its frame.
            age: Of its stamp.
        """
        settings, taken = self.settings, time - max(age, 0.0)
        if abs(age) > FRESH:
            raise InputError(f"its stamps differ from the clock by over {FRESH:g} s: check use_sim_time")
        if (tool := self.tool(taken)) is None:
            raise InputError("the tool's pose at its stamp is unknown")
        in_world = self.is_base(frame) or frame_name(frame) in WORLD_FRAMES
        camera = pose_from_angles(*settings.camera_pose) if settings.camera_pose else None
        mount = self._find(frame, time, age) if in_world or camera is None else camera
        if settings.camera_frame:
            camera = self._find(settings.camera_frame, time, age)
        elif not in_world:
            camera = mount
        points = points[points.any(1) & np.isfinite(points).all(1)] @ mount[:3, :3].T + mount[:3, 3]
        return Cloud(taken, points, None if camera is None else camera[:3, 3], tool)

    def frame_pose(self, time: float, frame: str) -> Array | None:
        """The pose of an order's frame, or None for the base's. Raises InputError if it cannot be placed."""
        return None if self.is_base(frame) else _placed(ORIGIN, self._find(frame, time, 0.0))[0]

    def is_base(self, frame: str) -> bool:
        """Whether a header names the base frame, as an empty one does."""
        return frame_name(frame) in ("", frame_name(self.settings.base_frame))

    @contextmanager
    def reporting(self, topic: str, on_error: Callable[[], object] = lambda: None) -> Iterator[None]:
        """Keep an InputError as this topic's problem. If there is none, the problem is over."""
        try:
            yield
        except InputError as error:
            self.problems[topic] = error
            on_error()
        else:
            self.problems.pop(topic, None)

    def _find(self, frame: str, time: float, age: float) -> Array:
        """The 4 × 4 pose that a frame had in the base frame, `age` seconds before `time`."""
        base, tool = self.settings.base_frame, self.settings.tool_frame
        if self.is_base(frame):
            return _BASE
        if (mount := self._transforms.find(frame, base)) is not None:
            return mount
        if (on_tool := self._transforms.find(frame, tool)) is not None:
            # A list that waited for the first pose is placed by that one.
            if (pose := self.tool(time - max(age, 0.0))) is None and (pose := self.tool(time)) is None:
                raise InputError(f"the frame {frame!r:.60} moves with the tool, whose pose is unknown")
            return np.block([[rotation(pose), pose[:3, None]], [_BASE[3]]]) @ on_tool
        if (mount := self._find_moving(frame, age)) is None:
            raise UnknownFrameError(
                f"TF joins the frame {frame!r:.60} to neither base_frame ({base}) nor tool_frame ({tool})"
            )
        return mount

    def _find_moving(self, frame: str, age: float) -> Array | None:
        transforms, now = self._read_tf()
        self.hear_transforms(transforms, static=False)
        return self._transforms.find(frame, self.settings.base_frame, now - age)


_BASE = np.eye(4)


def _placed(poses: Array, mount: Array) -> Array:
    if mount is _BASE:
        return poses
    turn = Rotation.from_matrix(mount[:3, :3])
    return np.hstack([turn.apply(poses[:, :3]) + mount[:3, 3], (turn * Rotation.from_quat(poses[:, 3:])).as_quat()])
