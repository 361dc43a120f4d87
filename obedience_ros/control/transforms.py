"""Where one frame lies in another, from static transforms. A pose is a 4 × 4 matrix."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from obedience_ros.errors import InputError

MAX_FRAMES = 10_000


class Link(NamedTuple):
    """A frame's parent, and its pose there."""

    parent: str
    pose: np.ndarray


class StaticTransforms:
    def __init__(self) -> None:
        self._links: dict[str, Link] = {}

    def add(self, transforms: Iterable[Any]) -> None:
        """Take in `TransformStamped` messages. A bad one is reported once the good ones are in."""
        problem = None
        for transform in transforms:
            try:
                child, link = read_link(transform)
                if len(self._links) >= MAX_FRAMES and child not in self._links:
                    raise InputError(f"TF may have at most {MAX_FRAMES} static frames")
                self._links[child] = link
            except InputError as error:
                problem = error
        if problem:
            raise problem

    def find(self, frame: str, base: str) -> np.ndarray | None:
        return compose(self._links, frame_name(frame), frame_name(base))


def compose(links: Mapping[str, Link], frame: str, base: str) -> np.ndarray | None:
    """The pose of `frame` in `base`, given each frame's link; None if no chain of links joins them."""
    above_frame, above_base = _ancestors(links, frame), _ancestors(links, base)
    shared = next((name for name in above_frame if name in above_base), None)
    return None if shared is None else np.linalg.solve(above_base[shared], above_frame[shared])


def _ancestors(links: Mapping[str, Link], frame: str) -> dict[str, np.ndarray]:
    """The pose of `frame` in itself and in every frame above it."""
    found, pose = {}, np.eye(4)
    while frame not in found:
        found[frame] = pose
        if frame in links:
            frame, pose = links[frame].parent, links[frame].pose @ pose
    return found


def frame_name(frame_id: str) -> str:
    """As tf2 reads it: ROS 1 often wrote a leading slash."""
    return frame_id.lstrip("/")


def read_link(message: Any) -> tuple[str, Link]:
    """The child frame of a `TransformStamped`, and its link."""
    child, shift, turn = frame_name(message.child_frame_id), message.transform.translation, message.transform.rotation
    length = math.hypot(turn.x, turn.y, turn.z, turn.w)
    if not (0.9 < length < 1.1 and math.hypot(shift.x, shift.y, shift.z) < math.inf):
        raise InputError(f"the transform to frame {child!r:.60} needs a finite translation and a unit quaternion")
    axis = _cross(turn.x / length, turn.y / length, turn.z / length)
    rotation = np.eye(3) + 2 * turn.w / length * axis + 2 * axis @ axis
    return child, Link(frame_name(message.header.frame_id), _pose(rotation, shift.x, shift.y, shift.z))


def pose_from_angles(x: float, y: float, z: float, roll: float, pitch: float, yaw: float) -> np.ndarray:
    """As URDF writes an origin: roll, then pitch, then yaw, about fixed axes."""
    rotation = np.eye(3)
    for angle, axis in ((roll, _cross(1, 0, 0)), (pitch, _cross(0, 1, 0)), (yaw, _cross(0, 0, 1))):
        rotation = (np.eye(3) + math.sin(angle) * axis + (1 - math.cos(angle)) * axis @ axis) @ rotation
    return _pose(rotation, x, y, z)


def _cross(x: float, y: float, z: float) -> np.ndarray:
    return np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])


def _pose(rotation: np.ndarray, *position: float) -> np.ndarray:
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = rotation, position
    return pose
