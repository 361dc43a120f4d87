"""Where one frame lies in another, from `/tf_static` and `/tf`. A pose is a 4 × 4 matrix.

The rotations are written out here because importing SciPy's would add 40 MB and 0.4 s to every node that needs a frame.
"""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterable
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from obedience_ros.errors import InputError

MAX_FRAMES = 10_000
HISTORY, MAX_SAMPLES = 2.0, 2000
"""The seconds, and the number of samples, that are kept of each link on `/tf`."""
STALE = 0.5
"""Seconds from its nearest sample beyond which a link on `/tf` is unknown. For one that has not moved, `HISTORY`."""


class Link(NamedTuple):
    """A frame's parent, and its pose there at one time."""

    parent: str
    translation: tuple[float, ...]
    quaternion: tuple[float, ...]
    """x, y, z and w, of unit length."""
    stamp: float

    @property
    def pose(self) -> np.ndarray:
        x, y, z, w = self.quaternion
        length, axis = math.hypot(x, y, z, w), _cross(x, y, z)
        return _pose(np.eye(3) + 2 * (w * axis + axis @ axis) / length**2, *self.translation)


class Transforms:
    """The tree of frames. A static link holds for ever, and a link on `/tf` only near the stamps of its samples."""

    def __init__(self) -> None:
        self._static: dict[str, Link] = {}
        self._moving: dict[str, list[Link]] = {}

    def add(self, transforms: Iterable[Any], static: bool = True) -> None:
        """Take in the `TransformStamped` messages of `/tf_static`, or those of `/tf` if `static` is false.

        Raises:
            InputError: For a malformed transform, once the good ones are in.
        """
        problem = None
        for transform in transforms:
            try:
                child, link = read_link(transform)
                known = self._static if static else self._moving
                if len(known) >= MAX_FRAMES and child not in known:
                    raise InputError(f"TF may have at most {MAX_FRAMES} frames")
                if static:
                    self._static[child] = link
                else:
                    _insert(self._moving.setdefault(child, []), link)
            except InputError as error:
                problem = error
        if problem:
            raise problem

    def find(self, frame: str, base: str, stamp: float | None = None) -> np.ndarray | None:
        """The pose of one frame in another, or None if no chain of links joins them at that time.

        Args:
            frame: The frame to place.
            base: The frame to place it in.
            stamp: Seconds on the clock of the transforms' stamps. If it is None, only static links are used.
        """

        def link_of(child: str) -> Link | None:
            if child in self._static or stamp is None or child not in self._moving:
                return self._static.get(child)
            return _interpolate(self._moving[child], stamp)

        above_frame, above_base = _ancestors(link_of, frame_name(frame)), _ancestors(link_of, frame_name(base))
        shared = next((name for name in above_frame if name in above_base), None)
        if shared is None:
            return None
        return np.linalg.solve(_compose(above_base, shared), _compose(above_frame, shared))


def _insert(samples: list[Link], link: Link) -> None:
    """Keep the samples in order of stamp. A new parent, or a clock that was set back, starts them afresh."""
    if samples and (link.parent != samples[-1].parent or link.stamp < samples[-1].stamp - HISTORY):
        samples.clear()
    index = bisect_left(samples, link.stamp, key=attrgetter("stamp"))
    if index < len(samples) and samples[index].stamp == link.stamp:
        del samples[index]
    samples.insert(index, link)
    if len(samples) > MAX_SAMPLES or (len(samples) > 2 and samples[1].stamp < samples[-1].stamp - HISTORY):
        del samples[0]


def _interpolate(samples: list[Link], stamp: float) -> Link | None:
    """The link at this stamp: linear between two samples, and held for a short time beyond the first or the last."""
    index = bisect_left(samples, stamp, key=attrgetter("stamp"))
    before, after = samples[max(index - 1, 0)], samples[min(index, len(samples) - 1)]
    fixed = samples[0][:3] == before[:3] == samples[-1][:3] and len(samples) > 1
    if min(abs(stamp - before.stamp), abs(stamp - after.stamp)) > (HISTORY if fixed else STALE):
        return None
    if before is after:
        return before
    share = (stamp - before.stamp) / (after.stamp - before.stamp)
    start, end = (np.array(link.translation + link.quaternion) for link in (before, after))
    end[3:] *= math.copysign(1, start[3:] @ end[3:])  # q and -q are the same rotation.
    between = (start + share * (end - start)).tolist()
    return Link(before.parent, tuple(between[:3]), tuple(between[3:]), stamp)


def _ancestors(link_of: Callable[[str], Link | None], frame: str) -> dict[str, Link | None]:
    """This frame and every frame above it, in order, each with the link to its parent."""
    found: dict[str, Link | None] = {}
    while frame not in found:
        link = found[frame] = link_of(frame)
        frame = link.parent if link else frame
    return found


def _compose(ancestors: dict[str, Link | None], top: str) -> np.ndarray:
    """The pose of the first of these frames in `top`, which is one of them."""
    pose = np.eye(4)
    for frame, link in ancestors.items():
        if frame == top or link is None:
            break
        pose = link.pose @ pose
    return pose


def frame_name(frame_id: str) -> str:
    """As tf2 reads it: ROS 1 often wrote a leading slash."""
    return frame_id.lstrip("/")


def read_stamp(message: Any) -> float:
    """The seconds in a message's header, or 0 if it has no stamp."""
    stamp = getattr(getattr(message, "header", None), "stamp", None)
    return stamp.sec + stamp.nanosec * 1e-9 if stamp else 0.0


def read_link(message: Any) -> tuple[str, Link]:
    """The child frame of a `TransformStamped`, and its link."""
    child, shift, turn = frame_name(message.child_frame_id), message.transform.translation, message.transform.rotation
    length = math.hypot(turn.x, turn.y, turn.z, turn.w)
    if not (0.9 < length < 1.1 and math.hypot(shift.x, shift.y, shift.z) < math.inf):
        raise InputError(f"the transform to frame {child!r:.60} needs a finite translation and a unit quaternion")
    quaternion = (turn.x / length, turn.y / length, turn.z / length, turn.w / length)
    return child, Link(
        frame_name(message.header.frame_id), (shift.x, shift.y, shift.z), quaternion, read_stamp(message)
    )


def pose_from_angles(x: float, y: float, z: float, roll: float, pitch: float, yaw: float) -> np.ndarray:
    """A 4 × 4 pose, as URDF writes an origin: roll, then pitch, then yaw, about fixed axes.

    Args:
        x: Metres.
        y: Metres.
        z: Metres.
        roll: Radians about x.
        pitch: Radians about y.
        yaw: Radians about z.
    """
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
