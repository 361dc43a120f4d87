"""A flat lidar with exact geometry, so that a pole is as thin to it as it really is."""

import math
from dataclasses import dataclass

import numpy as np

from obedience_ros.settings import Settings, setting
from obedience_ros.sim.world import NearbyWalls, World
from obedience_ros.teleop.base.kinematics import Pose


@dataclass(frozen=True, kw_only=True)
class ScanSettings(Settings):
    beams: int = setting(720, "Beams in a scan.", low=2, high=10_000)
    field_of_view: float = setting(360.0, "Width of a scan, centred straight ahead.", unit="°", low=10, high=360)
    range_max: float = setting(8.0, "The farthest return.", unit="m", low=0.1, high=100)
    range_noise: float = setting(0.003, "Standard deviation of a range.", unit="m", low=0, high=0.5)


class SimulatedLidar:
    """It sits at the base frame's origin and sees through the robot's own body."""

    def __init__(self, world: World, settings: ScanSettings, seed: int = 0) -> None:
        self.settings = settings
        self.increment = math.radians(settings.field_of_view) / settings.beams
        self.angles = self.increment * (np.arange(settings.beams) - (settings.beams - 1) / 2)
        self._directions = np.exp(1j * self.angles)
        self._walls = NearbyWalls(world, settings.range_max)
        self._random = np.random.default_rng(seed)

    def ranges(self, pose: Pose) -> np.ndarray:
        """One range a beam, infinite where nothing returns. Each wall is tried only against the beams that it spans."""
        start, end = self._walls.seen_from(pose).T
        facing = (start.conj() * end).imag < 0
        start, end = start[facing], end[facing]
        first = np.ceil((np.angle(end) - self.angles[0]) / self.increment).astype(int)
        stop = np.ceil((np.angle(start) - self.angles[0]) / self.increment).astype(int)
        # A wall right behind the robot spans both ends of the scan, and so is listed twice.
        behind = np.flatnonzero((end.imag >= 0) & (start.imag < 0))
        walls = np.concatenate([np.arange(len(start)), behind])
        first, stop = np.concatenate([first, 0 * behind]), np.concatenate([stop, stop[behind]])
        stop[behind] = len(self.angles)
        first = np.maximum(first, 0)
        counts = np.maximum(np.minimum(stop, len(self.angles)) - first, 0)

        beams = np.arange(counts.sum()) + np.repeat(first - counts.cumsum() + counts, counts)
        normals = ((end - start) / (start.conj() * end).imag)[np.repeat(walls, counts)]
        nearness = np.full(len(self.angles), 1e-9)
        np.maximum.at(nearness, beams, (self._directions[beams].conj() * normals).imag)
        ranges = 1 / nearness + self._random.normal(0, self.settings.range_noise, len(nearness))
        return np.where(ranges <= self.settings.range_max, ranges, np.inf)

    def points(self, pose: Pose) -> np.ndarray:
        """The returns, as rows of x, y in the base frame."""
        ranges = self.ranges(pose)
        hit = np.isfinite(ranges)
        return (ranges[hit] * self._directions[hit]).view(float).reshape(-1, 2)
