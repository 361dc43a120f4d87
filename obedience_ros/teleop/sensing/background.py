"""What a sensor saw lately, to tell what has moved. Returns are complex rays from the sensor, in order of bearing.

A return has moved if it lies where the sensor saw through half a second ago. Nothing that stands still does, so walls
and table legs are never taken for people.
"""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from obedience_ros.teleop.base.kinematics import Pose

AGE, PERIOD, KEPT = 0.45, 0.28, 10
"""The least age in seconds of the view that is compared, the seconds between views, and how many are kept."""
BINS, SPREAD = 360, 2
"""A view holds the nearest return within so many degrees of each bearing."""
CHANGE = 0.12
"""Metres of range that are more than noise."""
LEAST_RANGE = 3.5
"""Metres within which a sensor is taken to have seen all, though it has had no return from so far."""
CLUSTER_GAP, WIDEST = 0.13, 0.9
"""Metres that part two clusters, and the length beyond which one is a wall."""
SLIPPED, FEW = 0.05, 10
"""If this share of the walls' returns seem to have moved, and more than a few, it is the odometry that is wrong."""

_NEIGHBOURS = (np.arange(BINS) + np.arange(-SPREAD, SPREAD + 1)[:, None]) % BINS


class _Snapshot(NamedTuple):
    time: float
    sensor: Pose
    ranges: np.ndarray

    def nearer(self, sensor: Pose, rays: np.ndarray) -> np.ndarray:
        earlier = sensor.seen_from(self.sensor).place(rays)
        return self.ranges.take(_bins(earlier), mode="wrap") - np.abs(earlier)


class Background:
    def __init__(self) -> None:
        self._views: deque[_Snapshot] = deque(maxlen=KEPT)
        self._range = LEAST_RANGE

    def add(self, time: float, sensor: Pose, *parts: np.ndarray) -> None:
        if not self._views or time - self._views[-1].time >= PERIOD:
            rays = np.concatenate(parts)
            ranges = np.abs(rays)
            self._range = ranges.max(initial=self._range)
            nearest = np.full(BINS, self._range)  # What comes into range has not moved.
            np.minimum.at(nearest, _bins(rays) % BINS, ranges)
            self._views.append(_Snapshot(time, sensor, nearest.take(_NEIGHBOURS).min(0)))

    def nearer(self, time: float, sensor: Pose, rays: np.ndarray) -> np.ndarray:
        """The metres by which each return lies in front of what was seen `AGE` ago."""
        if not self._views:
            return np.zeros(len(rays))
        view = next((one for one in reversed(self._views) if time - one.time >= AGE), self._views[0])
        return view.nearer(sensor, rays)

    def fixed(self, sensor: Pose, rays: np.ndarray) -> np.ndarray:
        """Which returns were there in the oldest view."""
        return np.abs(self._views[0].nearer(sensor, rays)) < CHANGE if self._views else np.ones(len(rays), bool)

    def aligned(self, time: float, sensor: Pose, rays: np.ndarray) -> bool:
        """Whether the walls, if there are any, stand still."""
        first, last, short = _runs(rays)
        walls = rays[np.repeat(~short, last - first + 1)]
        return bool((self.nearer(time, sensor, walls) > CHANGE).sum() <= max(SLIPPED * len(walls), FEW))


def clusters(rays: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The middle of each short run of neighbouring returns, and whether it is a single return."""
    first, last, short = _runs(rays)
    return rays.take((first + last)[short] >> 1), (first == last)[short]


def _runs(rays: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The first and last index of each cluster, and whether it is shorter than a wall."""
    edges = np.empty(len(rays) + 1, bool)
    edges[0] = edges[-1] = True
    np.greater(np.abs(rays[1:] - rays[:-1]), CLUSTER_GAP, out=edges[1:-1])
    bounds = edges.nonzero()[0]
    first, last = bounds[:-1], bounds[1:] - 1
    return first, last, np.abs(rays.take(first) - rays.take(last)) < WIDEST


def _bins(rays: np.ndarray) -> np.ndarray:
    return (np.arctan2(rays.imag, rays.real) * (BINS / math.tau) + BINS).astype(np.intp)
