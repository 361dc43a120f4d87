"""A `PointCloud2`, from a depth camera or a 3-D lidar, or fused from several."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from obedience_ros.errors import InputError
from obedience_ros.settings import Settings, setting
from obedience_ros.teleop.sensing.depth.scanner import Scanner
from obedience_ros.teleop.sensing.kinds import Kind
from obedience_ros.teleop.sensing.mounting import Mounting
from obedience_ros.teleop.sensing.reading import Reading

MAX_POINTS = 20_000_000
ENOUGH = 14_000
"""About so many points of a frame are used."""
FLOATS = {7: "f4", 8: "f8"}
"""By `PointField.datatype`."""


def grid_stride(count: int) -> int:
    """Every so-many-th row and column of an image of `count` pixels is used."""
    if count > MAX_POINTS:
        raise InputError(f"a frame may have at most {MAX_POINTS} points, not {count}")
    return max(round(math.sqrt(count / ENOUGH)), 1)


def sample(cloud: Any) -> np.ndarray:
    """The points that are used, with the shape (3, rows, columns). Sampling them again changes nothing."""
    width, height, step = cloud.width, cloud.height, cloud.point_step
    fields, data = {field.name: field for field in cloud.fields}, np.frombuffer(cloud.data, np.uint8)
    stride = grid_stride(count := width * height)
    if not count:
        return np.empty((3, 1, 0), np.float32)
    if not all(name in fields and fields[name].datatype in FLOATS for name in "xyz"):
        raise InputError("a cloud needs the fields x, y and z, as FLOAT32 or FLOAT64")
    # Some drivers give the size of all the data as `row_step`, and some give 0.
    row = cloud.row_step if width * step < cloud.row_step <= len(data) / height else width * step
    types = [
        (fields[name].offset, np.dtype("<>"[cloud.is_bigendian] + FLOATS[fields[name].datatype])) for name in "xyz"
    ]
    if len(data) < row * height or max(start + kind.itemsize for start, kind in types) > step:
        raise InputError(f"{len(data)} bytes do not hold a cloud of {width} × {height} points with these fields")
    axes = [np.ndarray((height, width), kind, data, start, (row, step)) for start, kind in types]
    with np.errstate(over="ignore"):
        if min(width, height) > stride**2:
            return np.array([axis[stride // 2 :: stride, stride // 2 :: stride] for axis in axes], np.float32)
        # The points may still come row by row, or ring by ring. An odd stride that does not divide them meets each.
        stride = next(one for one in range(count // (2 * ENOUGH) + 1, MAX_POINTS) if math.gcd(one, 2 * count) == 1)
        return np.array([axis.reshape(1, -1)[:, ::stride] for axis in axes], np.float32)


class CloudReader:
    def __init__(self) -> None:
        self._scanner = Scanner()

    def read(self, cloud: Any, mounting: Mounting) -> Reading:
        return self._scanner.read(sample(cloud), mounting)


@dataclass(frozen=True, kw_only=True)
class CloudTopics(Settings):
    kind: ClassVar = Kind("cloud", "sensor_msgs/msg/PointCloud2", "cloud_topics", "cloud_pose", CloudReader)
    cloud_topics: tuple[str, ...] = setting((), "A `PointCloud2` topic for each depth camera or 3-D lidar.")
    cloud_pose: tuple[float, ...] | None = setting(None, "As `lidar_pose`, for each cloud topic.", low=-10, high=10)
