"""What is around the robot now: the last scan moved on by odometry, and what has just left the lidar's view."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from obedience_ros.errors import InputError
from obedience_ros.teleop.base.footprint import Footprint
from obedience_ros.teleop.base.kinematics import Pose
from obedience_ros.teleop.base.odometry import Odometer

Sees = Callable[[np.ndarray], np.ndarray]
"""Which of some complex points of the base frame lie in a lidar's view."""

MEMORY = 10.0
"""Seconds for which an unseen point is believed. After that odometry has drifted, or the thing has walked off."""
SAME_TIME = 1e-5
NARROWEST, ALL_ROUND = math.radians(55), math.radians(350)


class Obstacles(NamedTuple):
    """Complex points in the base frame, and the gap to each."""

    points: np.ndarray
    gaps: np.ndarray


class ObstacleMemory:
    """Keeps what lies within `horizon` metres of the base."""

    def __init__(self, footprint: Footprint, odometer: Odometer, horizon: float) -> None:
        self._footprint, self._odometer, self._horizon = footprint, odometer, horizon
        self._bearings = (-NARROWEST / 2, NARROWEST / 2)
        self.forget()

    def forget(self) -> None:
        self._scan: ArrayLike | None = None
        self._scan_pose, self._scan_time = Pose(), -math.inf
        self._obstacles = Obstacles(np.empty(0, complex), np.empty(0))
        self._unseen_for = np.empty(0)

    def see(self, time: float, scan: ArrayLike, sees: Sees | None) -> bool:
        """Take in a scan, unless it holds no data. Returns from inside the footprint are the robot's own."""
        if scan is self._scan and abs(time - self._scan_time) < SAME_TIME:
            return True
        points = _as_points(scan)
        near = points[np.abs(points) < self._horizon]
        if len(points) and not len(near) and np.isnan(points).all():
            return False
        pose, unseen_for = self._odometer.pose_at(time), np.zeros(len(near))
        if sees := sees or self._guess_view(points):
            kept, ages = self._out_of_view(pose, max(time - self._scan_time, 0), sees)
            near, unseen_for = np.concatenate((near, kept)), np.concatenate((unseen_for, ages))
        gaps = self._footprint.gap(near)
        if gaps.min(initial=1) <= 0:
            near, gaps, unseen_for = near[gaps > 0], gaps[gaps > 0], unseen_for[gaps > 0]
        self._obstacles, self._unseen_for = Obstacles(near, gaps), unseen_for
        self._scan, self._scan_pose, self._scan_time = scan, pose, time
        return True

    def obstacles(self) -> Obstacles:
        if self._scan_pose == self._odometer.pose:
            return self._obstacles
        points = self._scan_pose.seen_from(self._odometer.pose).place(self._obstacles.points)
        return Obstacles(points, self._footprint.gap(points))

    def _out_of_view(self, pose: Pose, seconds: float, sees: Sees) -> tuple[np.ndarray, np.ndarray]:
        """The earlier points that a scan from `pose` could not show, at most one to a small cell, and their ages."""
        points = self._scan_pose.seen_from(pose).place(self._obstacles.points)
        ages = self._unseen_for + seconds
        kept = ~sees(points) & (ages < MEMORY) & (np.abs(points) < self._horizon)
        points, ages = points[kept], ages[kept]
        if len(points) > 100:
            _, first = np.unique((pose.place(points) * (20 / self._footprint.reach)).round(), return_index=True)
            points, ages = points[first], ages[first]
        return points, ages

    def _guess_view(self, points: np.ndarray) -> Sees | None:
        """With no word on the field of view, it is the span of bearings that have ever given a return."""
        right, left = self._bearings
        if left - right > ALL_ROUND:
            return None
        bearings = np.angle(points[np.isfinite(points)])
        right, left = self._bearings = bearings.min(initial=right), bearings.max(initial=left)
        return lambda points: np.abs(np.angle(points) - (left + right) / 2) <= (left - right) / 2 + 1e-9


def _as_points(scan: ArrayLike) -> np.ndarray:
    try:
        rows = np.ascontiguousarray(scan, float)
    except (TypeError, ValueError) as error:
        raise InputError(f"points must be rows of x, y: {error}") from None
    if rows.size and rows.shape[1:] != (2,):
        raise InputError(f"points must be rows of x, y, not an array of shape {rows.shape}")
    return rows.reshape(-1).view(complex)
