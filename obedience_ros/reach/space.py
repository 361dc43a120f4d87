"""What a depth camera has shown of the space about the arm: seen points, hidden space, and space seen clear.

A place is clear if a ray went past it, and hidden if a ray ended before it. Where no ray returned, it is neither.
"""

from __future__ import annotations

import math
from collections import deque
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage

from obedience_ros.errors import InputError
from obedience_ros.irl.checks import Array
from obedience_ros.reach.gripper import Gripper
from obedience_ros.reach.objects import thinned

FRESH, MEMORY, MAX_FRAMES = 1.0, 3.0, 30
"""Seconds without a cloud after which nothing is clear; and the seconds and number of clouds that are remembered."""
MAX_POINTS = 20_000
"""A larger cloud is thinned evenly."""
MAX_RANGE = 100.0  # m
VOXEL, OWN_BORDER = 0.015, 0.015
"""Metres: the spacing of the points that are kept, and how near the gripper a point is taken for part of it."""
CELL, CELLS = 0.035, 96
"""The depth image's pixel in radians, at its centre, and its width in pixels."""
SAME_VIEW = 0.01
"""Metres that the camera may move before the depth images taken from its last place are dropped."""


class Frame:
    """One cloud, without the gripper and its load. The work is put off until help needs it.

    Args:
        time: When it was measured.
        given: Its points, one a row.
        gripper: The shape to leave out.
        tool: The tool's pose at that time.
    """

    def __init__(self, time: float, given: Array, gripper: Gripper, tool: Array) -> None:
        self.time, self.given, self._gripper, self._tool = time, given, gripper, tool
        self.depths: Array | None = None

    @cached_property
    def points(self) -> Array:
        points = self.given[np.abs(self.given).max(1) < MAX_RANGE]  # This drops NaN too.
        return points[self._gripper.distances(points, [self._tool])[0] > OWN_BORDER]

    @cached_property
    def voxels(self) -> Array:
        return self.points[thinned(self.points, VOXEL)[0]]


class SeenSpace:
    """The clouds of the last seconds. They are remembered because the gripper hides the space that it moves into."""

    def __init__(self) -> None:
        self._frames: deque[Frame] = deque(maxlen=MAX_FRAMES)
        self._viewpoint: Array | None = None
        self._basis = np.eye(3)
        self._depths: Array | None = None
        self.fresh = False
        """Whether a cloud has come lately, from a known viewpoint."""

    def see(self, time: float, points: ArrayLike, viewpoint: ArrayLike | None, gripper: Gripper, tool: Array) -> None:
        """Take a cloud. Raises InputError if it or the viewpoint has the wrong shape.

        Args:
            time: When it was taken.
            points: Rows of x, y, z in the base frame. Rows that are not finite are rays with no return.
            viewpoint: The camera's x, y, z. Without it, the points are avoided but show no space to be clear.
            gripper: What to remove from the cloud.
            tool: The pose at which to remove it.
        """
        cloud, origin = _read_points("points", points), _read_viewpoint(viewpoint)
        cloud = cloud[:: math.ceil(len(cloud) / MAX_POINTS) | 1]  # An odd step does not skip whole columns of an image.
        if self._has_moved(origin):
            self._frames.clear()
            self._viewpoint = origin
            self._basis = np.eye(3) if origin is None else _facing(tool[:3] - origin)
        if self._frames and np.array_equal(cloud, self._frames[-1].given):
            self._frames[-1].time = time
        else:
            self._frames.append(Frame(time, cloud.copy(), gripper, tool))
            self._depths = None

    def advance(self, time: float) -> None:
        """Forget what is too old by this time."""
        while self._frames and not -FRESH <= time - self._frames[0].time <= MEMORY:
            self._frames.popleft()
            self._depths = None
        self.fresh = bool(self._frames) and time - self._frames[-1].time <= FRESH and self._viewpoint is not None

    def points(self) -> Array:
        """Those of the last two clouds. Older ones count through the space that they hide."""
        return np.vstack([np.zeros((0, 3)), *(frame.voxels for frame in list(self._frames)[-2:])])

    def seen_past(self, places: Array) -> Array:
        """Metres by which the camera saw past each place: negative if it is hidden, and NaN if no ray returned."""
        if self._viewpoint is None or not self._frames:
            return np.full(len(places), np.nan)
        if self._depths is None:
            self._depths = _fill_holes(np.min([self._image(frame) for frame in self._frames], axis=0))
        pixels, ranges = self._project(places)
        return self._depths[pixels] - ranges

    def _has_moved(self, origin: Array | None) -> bool:
        if origin is None or self._viewpoint is None:
            return origin is not self._viewpoint
        return math.dist(origin, self._viewpoint) > SAME_VIEW

    def _image(self, frame: Frame) -> Array:
        """The range of the nearest return in each pixel, or infinity."""
        if frame.depths is None:
            pixels, ranges = self._project(frame.points)
            frame.depths = np.full(CELLS * CELLS, np.inf)
            order = np.argsort(-ranges)
            order = order[ranges[order] > SAME_VIEW]  # Some cameras give their own origin for a ray with no return.
            frame.depths[pixels[order]] = ranges[order]
        return frame.depths

    def _project(self, points: Array) -> tuple[Array, Array]:
        """Each point's pixel and range. The projection is stereographic, so that it holds a wide view."""
        x, y, z = self._basis @ (points - self._viewpoint).T
        ranges = np.sqrt(x * x + y * y + z * z)
        scale = 2 / CELL / (ranges + z + 1e-9)
        rows, columns = np.clip(np.array([x, y]) * scale + CELLS / 2, 0, CELLS - 1).astype(int)
        return rows * CELLS + columns, ranges


def _fill_holes(depths: Array) -> Array:
    """Give the nearest neighbour's range to gaps of up to two pixels, and NaN to the other empty pixels and the rim."""
    image = depths.reshape(CELLS, CELLS)
    nearest = ndimage.minimum_filter(image, 3)
    enclosed = ndimage.maximum_filter(nearest, 3, mode="constant", cval=np.inf) < np.inf
    return np.where(enclosed, np.where(image < np.inf, image, nearest), np.nan).ravel()


def _facing(direction: Array) -> Array:
    """Three orthonormal rows, of which the last lies along this direction."""
    rows = np.linalg.svd(direction[None])[2][::-1]
    return rows * math.copysign(1, rows[2] @ direction)


def _read_points(name: str, rows: ArrayLike) -> Array:
    try:
        points = np.asarray(rows, dtype=float)
        if points.size == 0 or points.shape[-1:] == (3,):
            return points.reshape(-1, 3)
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(f"{name} must be made of x, y, z")


def _read_viewpoint(viewpoint: ArrayLike | None) -> Array | None:
    if viewpoint is None:
        return None
    origin = _read_points("the viewpoint", viewpoint).ravel()
    if len(origin) != 3 or not np.abs(origin).max() < MAX_RANGE:
        raise InputError(f"the viewpoint must be one finite x, y, z, within {MAX_RANGE:g} m")
    return origin.copy()
