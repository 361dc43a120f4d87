"""A depth `Image`, as REP 118 has it: rectified, in an optical frame, and in millimetres or metres."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from obedience_ros.errors import InputError
from obedience_ros.settings import Settings, setting
from obedience_ros.teleop.sensing.depth.scanner import Scanner
from obedience_ros.teleop.sensing.kinds import Kind
from obedience_ros.teleop.sensing.kinds.cloud import grid_stride
from obedience_ros.teleop.sensing.mounting import Mounting
from obedience_ros.teleop.sensing.reading import Reading, Unusable

ENCODINGS = {"16UC1": ("u2", 0.001), "mono16": ("u2", 0.001), "32FC1": ("f4", 1.0)}
"""The type of a pixel, and the metres in its unit."""
CAMERA_INFO = "sensor_msgs/msg/CameraInfo"


def info_topic(topic: str) -> str:
    """The `camera_info` topic in the namespace of an image's topic."""
    return "".join(topic.rpartition("/")[:2]) + "camera_info"


def sample_image(image: Any) -> np.ndarray:
    """The pixels that are used, evenly spread, in the image's own type. Sampling them again changes nothing."""
    if image.encoding not in ENCODINGS:
        raise InputError(f"a depth image must be 16UC1 or 32FC1, not {image.encoding!r:.40}")
    kind, data = (
        np.dtype("<>"[bool(image.is_bigendian)] + ENCODINGS[image.encoding][0]),
        np.frombuffer(image.data, "u1"),
    )
    shape, stride = (image.height, image.width), grid_stride(image.height * image.width)
    row = max(image.step, image.width * kind.itemsize)
    if len(data) < row * image.height:
        raise InputError(f"{len(data)} bytes do not hold a {image.encoding} image of {image.width} × {image.height}")
    rows, columns = ((_middles(size // stride) * size).astype(np.intp) for size in shape)
    return np.ndarray(shape, kind, data, 0, (row, kind.itemsize))[rows].take(columns, 1)


def image_points(image: Any, info: Any) -> np.ndarray:
    """The points that are used, with the shape (3, rows, columns). The image may be smaller than its info says."""
    focal_x, _, centre_x, _, focal_y, centre_y = map(float, (info.k if hasattr(info, "k") else info.K)[:6])
    if not (
        min(focal_x, focal_y, info.width, info.height) >= 1 and math.isfinite(focal_x + focal_y + centre_x + centre_y)
    ):
        raise InputError("its camera_info has no size or focal length: calibrate the camera")
    depths = sample_image(image).astype(np.float32) * np.float32(ENCODINGS[image.encoding][1])
    down = (_middles(len(depths))[:, None] * info.height - 0.5 - centre_y) / focal_y
    right = (_middles(depths.shape[1]) * info.width - 0.5 - centre_x) / focal_x
    with np.errstate(all="ignore"):
        depths[depths < 0] = 0
        return np.array([depths * right.astype(np.float32), depths * down.astype(np.float32), depths])


def _middles(count: int) -> np.ndarray:
    """The middles of so many equal parts of the span from 0 to 1."""
    return (np.arange(count) + 0.5) / max(count, 1)


class DepthReader:
    def __init__(self) -> None:
        self._scanner = Scanner()

    def read(self, image: Any, mounting: Mounting) -> Reading:
        if mounting.camera_info is None:
            raise Unusable("no camera_info has come in its namespace")
        return self._scanner.read(image_points(image, mounting.camera_info), mounting)


@dataclass(frozen=True, kw_only=True)
class DepthTopics(Settings):
    kind: ClassVar = Kind("depth", "sensor_msgs/msg/Image", "depth_topics", "depth_pose", DepthReader)
    depth_topics: tuple[str, ...] = setting((), "A depth `Image` topic for each camera, with `camera_info` beside it.")
    depth_pose: tuple[float, ...] | None = setting(
        None, "As `lidar_pose`, for the optical frame of each depth topic.", low=-10, high=10
    )
