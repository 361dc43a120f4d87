"""A stereo depth camera, with the faults of a real one, as a cloud or as an image."""

import math
from array import array
from collections.abc import Sequence
from typing import Any

import numpy as np

from obedience_ros.sim.lidar import Make, RaySensor, ScanSettings
from obedience_ros.sim.rays import LEVEL, Rays
from obedience_ros.sim.walkers import Walker
from obedience_ros.sim.world import World
from obedience_ros.teleop.base.kinematics import Pose

COLUMNS, ROWS = 96, 72
_VIEW, _RANGE = math.radians(87), 5.0
_FOCAL = COLUMNS / 2 / math.tan(_VIEW / 2)
_PATCH = 4
"""Pixels across a patch of the image that shares one error."""
_SIDES = 0.8
"""The share of the image's width that is clean. Beyond it, the noise grows tenfold, and so do the holes."""
_HOLES = 0.02
_EDGE, _FLYING = 0.1, 0.05
"""Where the depth jumps by this share, this share of the pixels fly to somewhere between the two surfaces."""
_FLOAT32 = 7


class SimulatedCamera(RaySensor):
    """A pinhole camera at 10 Hz. It looks along z, as in an optical frame, or along x if z points up.

    At depth d, its noise is `range_noise` · d², in patches, on top of the faults that every sensor has.

    Args:
        world: What it looks at.
        settings: Its noise and faults.
        seed: Chooses the noise.
        mount: Its 4 × 4 pose in the base frame, with z from the floor.
    """

    period = 0.1

    def __init__(self, world: World, settings: ScanSettings, seed: int, mount: np.ndarray) -> None:
        down, right = (np.mgrid[:ROWS, :COLUMNS].reshape(2, -1) - [[(ROWS - 1) / 2], [(COLUMNS - 1) / 2]]) / _FOCAL
        ahead = np.ones_like(down)
        rays = np.stack([ahead, -right, -down] if mount[2, 2] > 0.5 else [right, down, ahead], axis=1)
        self._lengths, self._mount = np.linalg.norm(rays, axis=1), mount
        self._to_rider = np.full(len(rays), np.inf)
        self._roughness = 1 + 9 * (np.abs(right) / right.max() - _SIDES).clip(0) / (1 - _SIDES)
        super().__init__(world, settings, seed, mount, rays / self._lengths[:, None], min(_RANGE, settings.range_max))

    def seat(self, rider: World) -> None:
        """Put a rider's legs, which are shapes in the base frame, in its view."""
        to_legs, to_floor = (
            Rays(world, self._mount, self.directions, self.range_max).cast(Pose())
            for world in (rider, World(rider.grid, rider.walls))
        )
        self._to_rider = np.where(to_legs < to_floor, to_legs, np.inf)

    def ranges(self, pose: Pose, floor: tuple[float, complex] = LEVEL, walkers: Sequence[Walker] = ()) -> np.ndarray:
        random, ranges = self._random, np.minimum(super().ranges(pose, floor, walkers), self._to_rider)
        with np.errstate(invalid="ignore"):
            jumps = np.nan_to_num(np.roll(ranges, COLUMNS + 1) - ranges, posinf=0, neginf=0)
            flying = (np.abs(jumps) > _EDGE * ranges) & (random.random(len(ranges)) < _FLYING)
            ranges = ranges + flying * jumps * random.random(len(ranges))
            patches = random.normal(size=(ROWS // _PATCH, COLUMNS // _PATCH)).repeat(_PATCH, 0).repeat(_PATCH, 1)
            errors = self.settings.range_noise * self._roughness * patches.ravel() * ranges / self._lengths
            ranges = np.where(np.isfinite(ranges), ranges / np.maximum(1 - errors, 0.5), ranges)
        return np.where(random.random(len(ranges)) < _HOLES * self._roughness, np.nan, ranges)

    def obstacles(self, ranges: np.ndarray, height: float = math.inf) -> np.ndarray:
        """As for any sensor, but without the rider, the noisy sides, and the pixels that fly."""
        with np.errstate(invalid="ignore"):
            supported = np.abs(np.roll(ranges, 1) - ranges) < _EDGE * ranges
        clean = supported & (self._roughness == 1) & np.isinf(self._to_rider)
        return super().obstacles(np.where(clean, ranges, np.nan), height)

    def message(self, ranges: np.ndarray, header: Any, make: Make) -> Any:
        points = self.directions * np.where(np.isfinite(ranges), ranges, np.nan)[:, None]
        fields = [
            make("PointField", name=axis, offset=4 * n, datatype=_FLOAT32, count=1) for n, axis in enumerate("xyz")
        ]
        layout = {"height": ROWS, "width": COLUMNS, "point_step": 12, "row_step": 12 * COLUMNS, "is_bigendian": False}
        return make(
            "PointCloud2", header=header, fields=fields, data=array("B", points.astype("<f4").tobytes()), **layout
        )


class SimulatedImageCamera(SimulatedCamera):
    """The same camera, which sends 16UC1 images of millimetres."""

    def message(self, ranges: np.ndarray, header: Any, make: Make) -> Any:
        depths = np.nan_to_num(1000 * ranges / self._lengths, posinf=0).round().astype("<u2")
        layout = {"height": ROWS, "width": COLUMNS, "step": 2 * COLUMNS, "encoding": "16UC1", "is_bigendian": 0}
        return make("Image", header=header, data=array("B", depths.tobytes()), **layout)

    def info(self, header: Any, make: Make) -> Any:
        """Its `CameraInfo`."""
        matrix = [_FOCAL, 0.0, (COLUMNS - 1) / 2, 0.0, _FOCAL, (ROWS - 1) / 2, 0.0, 0.0, 1.0]
        return make("CameraInfo", header=header, height=ROWS, width=COLUMNS, k=matrix)
