"""What one sensor's view of the scene says about the odometry, and about what other sensors remember."""

import math
from collections import deque
from collections.abc import Iterable

import numpy as np

from obedience_ros.teleop.base.kinematics import Pose
from obedience_ros.teleop.base.odometry import Odometer
from obedience_ros.teleop.sensing.memory import at_most, distances
from obedience_ros.teleop.sensing.source import Source

SAME, GONE = 0.05, 0.15
"""Metres within which two returns are of one place, and beyond which they are not."""
ENOUGH_RETURNS, UNCHANGED = 20, 0.98
PERIOD, HISTORY = 0.25, 8
WITHIN = 0.6
"""Metres from the outline within which remembered points are worth checking."""


class StallCheck:
    """Odometry that ignores the commands is right after all if the scene stands still, as when the motors are off."""

    def __init__(self, odometer: Odometer) -> None:
        self._odometer = odometer
        self._reference: tuple[Source, np.ndarray, Pose] | None = None

    def see(self, source: Source) -> None:
        odometer, points = self._odometer, source.reading.points
        if not (odometer.overruled or odometer.stalled):
            self._reference = None
        elif self._reference is None:
            if len(points) >= ENOUGH_RETURNS:
                self._reference = (source, at_most(100, points), source.memory.pose)
        elif source is self._reference[0]:
            moved = source.memory.pose.seen_from(self._reference[2])
            if odometer.stalled or abs(moved.position) + abs(moved.facing - 1) > GONE:
                same = (distances(self._reference[1], points) < SAME).mean() >= UNCHANGED
                odometer.stall(bool(same))
                self._reference = self._reference if same else None


def forget_explained_echo(ranger: Source, others: Iterable[Source]) -> None:
    """An echo of something that another sensor has placed says nothing of the rest of its arc, so that is not kept."""
    memory = ranger.memory
    arc = memory.points[: memory.fresh]
    placed = (at_most(500, one.memory.seen_from(memory.pose)) for one in others if one.reading.origin is not None)
    if len(arc) and any(distances(arc, points).min() < SAME for points in placed):
        memory.discard(np.arange(len(memory.points)) < memory.fresh)


class Handover:
    """A door that a camera can no longer see is gone once a lidar that saw it too sees it go."""

    def __init__(self) -> None:
        self._time = -math.inf
        self._earlier: deque[tuple[Source, np.ndarray]] = deque(maxlen=HISTORY)

    def see(self, lidar: Source, others: Iterable[Source]) -> None:
        cameras = [(other, upright) for other in others if (upright := other.reading.upright)]
        if not cameras or lidar.reading.upright or lidar.time < self._time + PERIOD:
            return
        pose, self._time = lidar.memory.pose, lidar.time
        now, gaps = lidar.memory.obstacles(pose)
        now = at_most(500, now[gaps < 2 * WITHIN])
        before = next((points for source, points in self._earlier if source is lidar), now[:0])
        self._earlier.append((lidar, pose.place(now)))
        for camera, upright in cameras:
            points, gaps = camera.memory.obstacles(pose)
            gone = (gaps < WITHIN) & (np.arange(len(gaps)) >= camera.memory.fresh)
            gone[gone] = distances(points[gone], now) > GONE
            # At the rim of the view, only a sliver of a tall thing was seen.
            gone[gone] = distances(points[gone], at_most(500, points[upright(camera.memory.notes)])) < GONE
            gone[gone] = distances(pose.place(points[gone]), before) < SAME
            camera.memory.discard(gone)
