"""Ray casting with exact geometry, so that a pole is as thin to a sensor as it really is."""

from collections.abc import Sequence

import numpy as np

from obedience_ros.sim.walkers import Walker, layers
from obedience_ros.sim.world import NearbyWalls, Shape, World
from obedience_ros.teleop.base.kinematics import Pose

LEVEL = (0.0, 0j)
"""The floor under a base: its height at the origin, and its gradient in the base frame."""
_TINY = 1e-9


class Rays:
    """A sensor's rays. They pass through the robot's own body.

    On a ramp they are sheared and not turned, which errs by 0.3% at a slope of 1 in 12.

    Args:
        world: What they may hit.
        mount: Its 4 × 4 pose in the base frame, with z from the floor.
        directions: Unit vectors in the sensor's frame, as rows of x, y, z.
        range_max: The farthest hit, in metres.
    """

    def __init__(self, world: World, mount: np.ndarray, directions: np.ndarray, range_max: float) -> None:
        x, y, z = mount[:3, :3] @ directions.T
        self._order = np.argsort(np.arctan2(y, x), kind="stable")
        self._flat, self._rise = (x + 1j * y)[self._order], z[self._order]
        self._bearings = np.angle(self._flat)
        self._origin, self._height, self._range_max = Pose(complex(*mount[:2, 3])), float(mount[2, 3]), range_max
        self._walls = NearbyWalls(world.walls, range_max)
        self._drops, self._raised = world.all("drop"), world.all("table", "ramp")

    def cast(self, pose: Pose, floor: tuple[float, complex] = LEVEL, walkers: Sequence[Walker] = ()) -> np.ndarray:
        """The metres to the first surface along each ray, or infinity.

        Args:
            pose: The base's pose in the world.
            floor: The height of the floor under the base, and its gradient in the base frame.
            walkers: The people in the world.
        """
        eye, (level, gradient) = pose.then(self._origin), floor
        height = self._height + level + (self._origin.position * gradient.conjugate()).real
        rise = self._rise + (self._flat * gradient.conjugate()).real if gradient else self._rise
        to_floor = height / np.maximum(-rise, _TINY)
        for drop in self._within_range(self._drops, eye):
            enter, leave = self._through(drop, eye, height, rise)
            to_floor = np.where((enter <= leave) & (enter <= to_floor + 1e-6) & (leave > to_floor), leave, to_floor)
        ranges = np.minimum(to_floor, self._to_walls(self._walls.seen_from(eye)))
        for shape in self._within_range(self._raised, eye):
            enter, leave = self._through(shape, eye, height, rise)
            ranges = np.where((enter <= leave) & (enter > 0), np.minimum(enter, ranges), ranges)
        for walls, bottom, top in layers(walkers) if walkers else ():
            distances = self._to_walls((walls - eye.position) / eye.facing)
            heights = height + rise * distances
            ranges = np.where((heights >= bottom) & (heights <= top), np.minimum(distances, ranges), ranges)
        in_order = np.empty_like(ranges)
        in_order[self._order] = np.where(ranges <= self._range_max, ranges, np.inf)
        return in_order

    def _within_range(self, shapes: list[Shape], eye: Pose) -> list[Shape]:
        return [one for one in shapes if abs(one.centre - eye.position) < self._range_max + one.length + one.width]

    def _to_walls(self, walls: np.ndarray) -> np.ndarray:
        """Each wall is tried only against the rays that it spans."""
        start, end = walls[(walls[:, 0].conj() * walls[:, 1]).imag < 0].T
        first, stop = np.searchsorted(self._bearings, np.angle([end, start]))
        # A wall right behind the sensor spans both ends of the bearings, and so is listed twice.
        behind = np.flatnonzero((end.imag >= 0) & (start.imag < 0))
        listed = np.concatenate([np.arange(len(start)), behind])
        first, stop = np.concatenate([first, 0 * behind]), np.concatenate([stop, stop[behind]])
        stop[behind] = len(self._flat)
        counts = np.maximum(stop - first, 0)

        rays = np.arange(counts.sum()) + np.repeat(first - counts.cumsum() + counts, counts)
        normals = ((end - start) / (start.conj() * end).imag)[np.repeat(listed, counts)]
        nearness = np.full(len(self._flat), _TINY)
        np.maximum.at(nearness, rays, (self._flat[rays].conj() * normals).imag)
        return 1 / nearness

    def _through(self, box: Shape, eye: Pose, height: float, rise: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where each ray enters and leaves a box, by the slab method. A ray that misses leaves before it enters."""
        start, facing = eye.seen_from(box.pose)
        flat = self._flat * facing
        # Heights are taken from the sloping top. A ramp's underside then slopes too, but lies under the floor.
        steps = np.stack([flat.real, flat.imag, rise - box.slope * flat.real])
        steps[steps == 0] = _TINY
        starts = np.array([start.real, start.imag, height - box.slope * start.real])
        low = np.array([-box.length / 2, -box.width / 2, box.bottom - abs(box.slope) * box.length])
        high = np.array([box.length / 2, box.width / 2, box.top])
        one, other = (low - starts)[:, None] / steps, (high - starts)[:, None] / steps
        return np.minimum(one, other).max(axis=0), np.maximum(one, other).min(axis=0)
