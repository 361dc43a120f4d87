"""A sensor of one range that looks out or down."""

from typing import Any

import numpy as np

from obedience_ros.sim.lidar import Make, RaySensor, ScanSettings, fan
from obedience_ros.sim.world import World

_CONE, _RANGER_RANGE = 0.4, 2.0
_ULTRASOUND, _INFRARED = 0, 1


class SimulatedRanger(RaySensor):
    """At 10 Hz, the nearest return of a sonar's flat cone or, if it points down, of one infrared ray.

    Args:
        world: What it looks at.
        settings: Its noise and faults.
        seed: Chooses the noise.
        mount: Its 4 × 4 pose in the base frame, with z from the floor.
    """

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
