"""A `PointCloud2`, from a depth camera or a 3-D lidar."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from obedience_ros.errors import InputError
from obedience_ros.settings import Settings, setting
from obedience_ros.teleop.sensing.kinds import Kind, Mounting
from obedience_ros.teleop.sensing.kinds.terrain import BEARINGS, Terrain, bearing_bins
from obedience_ros.teleop.sensing.reading import NOTHING, Reading

MAX_POINTS = 20_000_000
ENOUGH = 30_000
"""A cloud of more points is sampled."""
STRIDES = (2, 3, 5, 7, 11, 13, 17, 19)
FLOATS = {7: "f4", 8: "f8"}
"""By `PointField.datatype`."""
DENSE = 2500
"""The returns that it takes to fill every bin of direction in a camera's view."""
ELEVATIONS = 40
DEPTH_NOISE, TALL = 0.1, 0.1
SAMPLES = np.array([[0.0], [0.5], [1.0]])
"""Where between its lowest and highest point an obstacle is looked for again."""


def sample(cloud: Any) -> np.ndarray:
    """Rows x, y and z of the points that are used.

    Of a large cloud, these are every n-th. Since n divides neither side, every row and every column has its share, and
    neither a thin pole nor a table's edge is missed.
    """
    width, height, step = cloud.width, cloud.height, cloud.point_step
    fields, data = {field.name: field for field in cloud.fields}, np.frombuffer(cloud.data, np.uint8)
    if (count := width * height) > MAX_POINTS:
        raise InputError(f"a cloud may have at most {MAX_POINTS} points, not {count}")
    if not count:
        return np.empty((3, 0), np.float32)
    if not all(name in fields and fields[name].datatype in FLOATS for name in "xyz"):
        raise InputError("a cloud needs the fields x, y and z, as FLOAT32 or FLOAT64")
    row = max(cloud.row_step, width * step)
    types = [
        (fields[name].offset, np.dtype("<>"[cloud.is_bigendian] + FLOATS[fields[name].datatype])) for name in "xyz"
    ]
    if len(data) < row * (height - 1) + width * step or max(start + kind.itemsize for start, kind in types) > step:
        raise InputError(f"{len(data)} bytes do not hold a cloud of {width} × {height} points with these fields")
    strides = (stride for stride in STRIDES if stride >= min(count / ENOUGH * 1.25, 13) and count % stride)
    stride = next(strides, 1) if count > ENOUGH else 1
    axes = (np.ndarray((height, width), kind, data, start, (row, step)) for start, kind in types)
    return np.array([axis.reshape(-1)[::stride] for axis in axes], np.float32)


class CloudReader:
    def __init__(self, mounting: Mounting) -> None:
        self._mounting, self._terrain = mounting, Terrain(mounting)
        self._rotation = mounting.pose[:3, :3].astype(np.float32)

    def read(self, cloud: Any) -> Reading | None:
        mounting = self._mounting
        with np.errstate(all="ignore"):
            points = sample(cloud)
            squares = np.einsum("ij,ij->j", points, points)
            returned = (squares > 1e-6) & (squares < 1e6)
        if not returned.any():
            return Reading(NOTHING, _sees_nothing, sees_floor=_sees_nothing) if mounting.nan_is_free else None
        if not returned.all():
            points, squares = points.compress(returned, 1), squares[returned]
        (x, y, z), lengths = self._rotation @ points, np.sqrt(squares)
        bearings, ranges = bearing_bins(x, y), np.sqrt(x * x + y * y)
        survey = self._terrain.survey(bearings, ranges, z + np.float32(mounting.elevation))
        # The range that was seen in each direction, for telling what has gone.
        scale = math.ceil(math.sqrt(DENSE / max(len(returned), DENSE / 16)))
        depths = np.zeros((BEARINGS // (2 * scale), ELEVATIONS // scale + 3), np.float32)
        depths[bearings // (2 * scale), _rows(z / lengths, scale)] = lengths

        def sees(points: np.ndarray, heights: np.ndarray) -> np.ndarray:
            """Those that a ray reached or passed, amid others: at the rim of the view, rays may have passed beside."""
            flat = points - mounting.origin
            rise = heights.real + SAMPLES * (heights.imag - heights.real) - mounting.elevation
            length = np.hypot(np.abs(flat), rise) + 1e-9
            column, row = bearing_bins(flat.real, flat.imag) // (2 * scale), _rows(rise / length, scale)
            here, above, below = (depths[column, row + shift] for shift in (0, 1, -1))
            beside = np.minimum(depths[column - 1, row], depths[(column + 1) % len(depths), row])
            amid = np.minimum(np.minimum(here, beside), np.minimum(above, below)) > 0
            return (amid & (np.maximum(here, above) > length - DEPTH_NOISE)).any(0)

        return survey._replace(sees=sees, upright=_upright)


def _rows(sines: np.ndarray, scale: int) -> np.ndarray:
    return (sines * (ELEVATIONS // scale / 2) + (ELEVATIONS // scale / 2 + 1.001)).astype(np.intp)


def _upright(heights: np.ndarray) -> np.ndarray:
    return heights.imag - heights.real > TALL


def _sees_nothing(points: np.ndarray, _heights: np.ndarray) -> np.ndarray:
    return np.zeros(len(points), bool)


@dataclass(frozen=True, kw_only=True)
class CloudTopics(Settings):
    kind: ClassVar = Kind("cloud", "sensor_msgs/msg/PointCloud2", "cloud_topics", "cloud_pose", CloudReader)
    cloud_topics: tuple[str, ...] = setting((), "A `PointCloud2` topic for each depth camera or 3-D lidar.")
    cloud_pose: tuple[float, ...] | None = setting(None, "As `lidar_pose`, for each cloud topic.", low=-10, high=10)
