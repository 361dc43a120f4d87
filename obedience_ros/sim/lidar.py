"""What every simulated range sensor shares, and a flat lidar."""

import math
from array import array
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from obedience_ros.control.transforms import pose_from_angles
from obedience_ros.settings import Settings, setting
from obedience_ros.sim.rays import LEVEL, Rays
from obedience_ros.sim.walkers import Walker
from obedience_ros.sim.world import World
from obedience_ros.teleop.base.kinematics import Pose
from obedience_ros.teleop.sensing.geometry import as_rows

Make = Callable[..., Any]
"""Makes a ROS message, or a stand-in for one, from its type's name and its fields."""
_ABOVE_THE_BASE = pose_from_angles(0, 0, 0.2, 0, 0, 0)


@dataclass(frozen=True, kw_only=True)
class ScanSettings(Settings):
    """The lidars' beams, and the faults of every sensor."""

    beams: int = setting(720, "Beams in a scan.", low=2, high=10_000)
    field_of_view: float = setting(360.0, "Width of a scan, centred straight ahead.", unit="°", low=10, high=360)
    range_max: float = setting(8.0, "The farthest return.", unit="m", low=0.1, high=100)
    range_noise: float = setting(0.003, "Standard deviation of a range.", unit="m", low=0, high=0.5)
    sensor_delay: float = setting(0.0, "From a measurement, and its stamp, to its message.", unit="s", low=0, high=5)
    dropout: float = setting(0.0, "Share of messages in which a patch of rays reads NaN.", low=0, high=1)
    false_returns: float = setting(0.0, "Mean stray returns in a scan or cloud, as from dust.", low=0, high=100)


class RaySensor:
    """A simulated sensor that measures one range along each of its rays.

    Args:
        world: What it looks at.
        settings: Its noise and faults.
        seed: Chooses the noise.
        mount: Its 4 × 4 pose in the base frame, with z from the floor.
        directions: Unit vectors in its own frame, as rows of x, y, z.
        far: Its greatest range, in metres.
    """

    period = 0.0
    """The least seconds between its measurements."""
    lowest = 0.15
    """Returns under this height are left out of `obstacles`, as the floor."""

    def __init__(
        self, world: World, settings: ScanSettings, seed: int, mount: np.ndarray, directions: np.ndarray, far: float
    ) -> None:
        self.settings, self.directions, self.range_max = settings, directions, far
        self._rays, self._random = Rays(world, mount, directions, far), np.random.default_rng(seed)
        x, y, self._rise = mount[:3, :3] @ directions.T
        self._flat, self._origin, self._height = x + 1j * y, complex(*mount[:2, 3]), mount[2, 3]

    def ranges(self, pose: Pose, floor: tuple[float, complex] = LEVEL, walkers: Sequence[Walker] = ()) -> np.ndarray:
        """The metres along each ray, with the settings' faults: infinite if nothing returns, and NaN if data is lost.

        Args:
            pose: The base's pose in the world.
            floor: The height of the floor under the base, and its gradient in the base frame.
            walkers: The people in the world.
        """
        settings, random, count = self.settings, self._random, len(self.directions)
        ranges = self._rays.cast(pose, floor, walkers) + random.normal(0, settings.range_noise, count)
        if settings.false_returns:
            stray = random.integers(count, size=random.poisson(settings.false_returns * min(count / 100, 1)))
            ranges[stray] = random.uniform(0.1, 1, len(stray)) * np.minimum(ranges[stray], self.range_max)
        if settings.dropout and random.random() < settings.dropout:
            ranges[(random.integers(count) + np.arange(count * random.uniform(0.05, 0.2))).astype(int) % count] = np.nan
        return ranges

    def obstacles(self, ranges: np.ndarray, height: float = math.inf) -> np.ndarray:
        """The returns that are off the floor and under `height`, as complex points in the base frame."""
        hit = np.flatnonzero(np.isfinite(ranges))
        heights = self._height + ranges[hit] * self._rise[hit]
        hit = hit[(heights > min(self.lowest, self._height / 2)) & (heights <= height)]
        return self._origin + ranges[hit] * self._flat[hit]

    def points(self, pose: Pose) -> np.ndarray:
        """The obstacles of a new measurement, as rows of x, y."""
        return as_rows(self.obstacles(self.ranges(pose)))

    def message(self, ranges: np.ndarray, header: Any, make: Make) -> Any:
        """The ROS message for a measurement.

        Args:
            ranges: What `ranges` returned.
            header: The message's header.
            make: Builds a message from its type's name and its fields.
        """
        raise NotImplementedError


class SimulatedLidar(RaySensor):
    """A flat lidar, whose beams are spread evenly over its field of view.

    Args:
        world: What it looks at.
        settings: Its noise and faults.
        seed: Chooses the noise.
        mount: Its 4 × 4 pose in the base frame, with z from the floor.
    """

    def __init__(
        self, world: World, settings: ScanSettings, seed: int = 0, mount: np.ndarray = _ABOVE_THE_BASE
    ) -> None:
        self.increment = math.radians(settings.field_of_view) / settings.beams
        self.angles = self.increment * (np.arange(settings.beams) - (settings.beams - 1) / 2)
        super().__init__(world, settings, seed, mount, fan(self.angles), settings.range_max)

    def message(self, ranges: np.ndarray, header: Any, make: Make) -> Any:
        return make(
            "LaserScan",
            header=header,
            angle_min=float(self.angles[0]),
            angle_max=float(self.angles[-1]),
            angle_increment=self.increment,
            time_increment=0.0,
            scan_time=0.0,
            range_min=0.01,
            range_max=self.range_max,
            ranges=array("f", ranges.astype(np.float32).tobytes()),
        )


def fan(angles: np.ndarray) -> np.ndarray:
    """Directions in a sensor's own horizontal plane."""
    return np.stack([np.cos(angles), np.sin(angles), 0 * angles], axis=1)
