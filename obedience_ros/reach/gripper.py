"""The room that the gripper takes up: a box, the wrist behind it, and a ball about whatever it holds."""

from itertools import product

import numpy as np

from obedience_ros.irl.checks import Array
from obedience_ros.reach.poses import rotation
from obedience_ros.reach.settings import ReacherSettings

WRIST_LENGTH, WRIST_RADIUS = 0.1, 0.04  # m
_DIRECTIONS = np.array([way for way in product((-1.0, 0, 1), repeat=3) if any(way)])


class Gripper:
    """Its shape, with a load or without."""

    def __init__(self, settings: ReacherSettings, laden: bool) -> None:
        low, high = np.array(settings.gripper_box)
        centre, half = (low + high) / 2, (high - low) / 2
        # Each part is a box with rounded edges: its centre, its half sizes, and the radius that is added to them.
        self._parts = [
            (centre, half, 0.0),
            (np.array([*centre[:2], low[2] - WRIST_LENGTH / 2]), np.array([0, 0, WRIST_LENGTH / 2]), WRIST_RADIUS),
        ]
        self._surface = centre + _DIRECTIONS * half
        if laden:
            self._parts.append((np.zeros(3), np.zeros(3), settings.object_radius))
            ball = _DIRECTIONS / np.linalg.norm(_DIRECTIONS, axis=1)[:, None] * settings.object_radius
            self._surface = np.vstack([self._surface, ball])
        self.reach = max(np.linalg.norm(np.abs(at) + size) + radius for at, size, radius in self._parts)
        """No part of it is farther than this from the tool's frame."""

    def surface(self, pose: Array) -> Array:
        """Rows of x, y, z on the box and the load, with the tool at this pose."""
        return pose[:3] + self._surface @ rotation(pose).T

    def distances(self, points: Array, poses: list[Array]) -> Array:
        """Metres from the gripper to each point, with a row for each pose of the tool. They are 0 or less inside it."""
        turns, origins = np.array([rotation(pose).T for pose in poses]), np.array(poses)[:, :3, None]
        local = turns @ points.T - turns @ origins
        beyond = [
            (np.maximum(np.abs(local - at[:, None]) - size[:, None], 0.0), radius) for at, size, radius in self._parts
        ]
        return np.min([np.sqrt((way * way).sum(1)) - radius for way, radius in beyond], axis=0)
