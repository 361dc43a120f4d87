"""A depth camera, and a sensor of one range that looks out or down."""

import math
from array import array
from typing import Any

import numpy as np

from obedience_ros.sim.lidar import Make, RaySensor, ScanSettings, fan
from obedience_ros.sim.world import World

COLUMNS, ROWS = 80, 60
_CAMERA_VIEW, _CAMERA_RANGE = math.radians(87), 5.0
_CONE, _RANGER_RANGE = 0.4, 2.0
_FLOAT32, _ULTRASOUND, _INFRARED = 7, 0, 1


class SimulatedCamera(RaySensor):
    """A pinhole camera at 10 Hz. It looks along z, as in an optical frame, or along x if z points up."""

    period = 0.1

    def __init__(self, world: World, settings: ScanSettings, seed: int, mount: np.ndarray) -> None:
        pixel = 2 * math.tan(_CAMERA_VIEW / 2) / COLUMNS
        down, right = pixel * (np.mgrid[:ROWS, :COLUMNS].reshape(2, -1) - [[(ROWS - 1) / 2], [(COLUMNS - 1) / 2]])
        ahead = np.ones_like(down)
        rays = np.stack([ahead, -right, -down] if mount[2, 2] > 0.5 else [right, down, ahead], axis=1)
        directions = rays / np.linalg.norm(rays, axis=1, keepdims=True)
        super().__init__(world, settings, seed, mount, directions, min(_CAMERA_RANGE, settings.range_max))

    def message(self, ranges: np.ndarray, header: Any, make: Make) -> Any:
        points = self.directions * np.where(np.isfinite(ranges), ranges, np.nan)[:, None]
        return make(
            "PointCloud2",
            header=header,
            height=ROWS,
            width=COLUMNS,
            fields=[
                make("PointField", name=axis, offset=4 * n, datatype=_FLOAT32, count=1) for n, axis in enumerate("xyz")
            ],
            is_bigendian=False,
            point_step=12,
            row_step=12 * COLUMNS,
            data=array("B", points.astype("<f4").tobytes()),
        )


class SimulatedRanger(RaySensor):
    """At 10 Hz, the nearest return of a sonar's flat cone or, if it points down, of one infrared ray."""

    period = 0.1

    def __init__(self, world: World, settings: ScanSettings, seed: int, mount: np.ndarray) -> None:
        self._looks_down = mount[2, 0] < -0.1
        angles = np.zeros(1) if self._looks_down else np.linspace(-_CONE / 2, _CONE / 2, 15)
        super().__init__(world, settings, seed, mount, fan(angles), _RANGER_RANGE)

    def message(self, ranges: np.ndarray, header: Any, make: Make) -> Any:
        return make(
            "Range",
            header=header,
            radiation_type=_INFRARED if self._looks_down else _ULTRASOUND,
            field_of_view=0.02 if self._looks_down else _CONE,
            min_range=0.01,
            max_range=self.range_max,
            range=float(ranges.min()),
        )
