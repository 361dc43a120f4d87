"""A sensor as a source of timed obstacles: its readings, filtered, remembered and tracked."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from obedience_ros.teleop.base.footprint import Footprint
from obedience_ros.teleop.base.kinematics import STILL, Pose
from obedience_ros.teleop.base.odometry import Odometer
from obedience_ros.teleop.sensing.memory import DropMemory, Obstacles, PointMemory, distances, least
from obedience_ros.teleop.sensing.own_body import NOISE, OwnBody
from obedience_ros.teleop.sensing.reading import NOTHING, Reading
from obedience_ros.teleop.sensing.speckle import SpeckleFilter
from obedience_ros.teleop.sensing.tracking import LEG, STRIDE, WALKING, Tracker

DROP_HORIZON = 3.0
"""The least metres from the base within which a drop is remembered."""
LIVELY = 8
"""A sensor whose readings changed so many times running has noise, so that an exact repeat is no new measurement."""
TORSO = 0.3
"""Metres from a person's middle within which nothing else can stand."""
UNMEASURED = 0.4
"""The share by which a velocity that no odometry measured may be wrong."""


class Source:
    """What one sensor knows within `horizon` metres of the base. The guard may act on gaps under `urgent`."""

    def __init__(
        self, footprint: Footprint, odometer: Odometer, horizon: float, urgent: float, ids: Iterator[int]
    ) -> None:
        self._footprint, self._odometer, self._horizon, self._ids = footprint, odometer, horizon, ids
        self._urgent, self._body, self.count, self.own_returns = urgent, OwnBody(footprint), 0, 0
        self.forget()

    def forget(self) -> None:
        """All that it has seen of the world."""
        self.memory = PointMemory(self._footprint, self._horizon)
        self.drops = DropMemory(self._footprint, max(self._horizon, DROP_HORIZON))
        self._speckle, self.tracker = SpeckleFilter(self._urgent), Tracker(self._ids)
        self.time = -math.inf
        """When the latest reading was measured."""
        self.reading, self.frozen = Reading(NOTHING), False
        self._fleeting, self._changes, self._changed_at = NOTHING, 0, Pose()

    def add(self, time: float, reading: Reading, sources: Iterable["Source"]) -> None:
        """Take in a reading of this time, which the odometer has reached. Any of `sources` may know of walkers."""
        pose = self._odometer.pose_at(time)
        self.frozen = self._is_frozen(pose, reading.points)
        if self.frozen:
            return
        self.time, self.reading, self.count = time, reading, self.count + 1
        near = (np.abs(reading.points) < self._horizon).nonzero()[0]
        points, own, self._fleeting = reading.points.take(near), near[:0], reading.touching
        gaps = self._footprint.gap(points)
        if least(gaps) < NOISE:
            close = (gaps < NOISE).nonzero()[0]
            close = close[self._body.find(self.count, pose, points[close], gaps[close], bool(reading.upright))]
            own, (near, points, gaps) = near[close], _without(close, near, points, gaps)
        self.own_returns = len(own)
        if reading.origin is not None:
            doubtful, missed = self._speckle.sift(time, pose, points, gaps, reading.origin)
            near, points, gaps = _without(doubtful, near, points, gaps)
            self._fleeting = np.concatenate((reading.touching, missed)) if len(missed) else reading.touching
        if reading.sees and len(self.memory.points):
            self._forget_people(time, sources)
        notes = None if reading.notes is None else reading.notes[near]
        self.memory.renew(pose, points, notes, reading.sees, gaps)
        if len(reading.drops) or len(self.drops.points):
            self.drops.add(pose, reading)
        if reading.origin is not None and self.tracker.due(time):
            self._track(time, pose, reading, own)

    def obstacles(self) -> list[Obstacles]:
        """As seen from where the robot is now."""
        found = [self.memory.obstacles(self._odometer.pose)]
        if len(self._fleeting):
            points = self.memory.pose.seen_from(self._odometer.pose).place(self._fleeting)
            found.append(Obstacles(points, self._footprint.gap(points)))
        return found

    def _is_frozen(self, pose: Pose, points: np.ndarray) -> bool:
        """Whether a noisy sensor repeats itself exactly, though the robot has moved."""
        last = self.reading.points
        if len(points) != len(last) or len(points) < LIVELY or points[0] != last[0] or (points != last).any():
            self._changes, self._changed_at = self._changes + 1 if len(points) >= LIVELY else 0, pose
            return False
        if self._changes < LIVELY:
            self._changes = 0
        moved = pose.seen_from(self._changed_at)
        return bool(self._changes) and abs(moved.position) + abs(moved.facing - 1) > NOISE / 3

    def _forget_people(self, time: float, sources: Iterable["Source"]) -> None:
        """They do not stay where they were last seen, and their tracks stand for them.

        One who has paused is kept unless another sensor tracks them, since this one may lose sight of them.
        """
        memory, origin = self.memory, self.reading.origin
        people = [
            one.position
            for source in sources
            for one in source.tracker.people(time, memory.pose)
            if abs(one.velocity) > WALKING or source is not self
        ]
        if not people:
            return
        apart = distances(memory.points, np.array(people))
        gone = apart < STRIDE
        if origin is None:  # One echo explains a whole arc.
            gone[: memory.fresh] = gone[: memory.fresh].any()
        else:
            gone[memory.fresh :] = False
            fixed = self.tracker.background.fixed(memory.pose.then(Pose(origin)), memory.points[gone] - origin)
            # A camera's background holds what it remembers, and so may hold the same person.
            gone[gone] = ~fixed | (apart[gone] < TORSO) if self.reading.upright else ~fixed
        trails = [place for source in sources for place in source.tracker.trails(time, memory.pose)]
        if trails and self.reading.upright:  # With no wall in range behind a chest, a camera never sees it go.
            gone |= distances(memory.points, np.array(trails)) < TORSO + LEG
        memory.discard(gone)

    def _track(self, time: float, pose: Pose, reading: Reading, own: np.ndarray) -> None:
        doubt = STILL if self._odometer.measured else self._odometer.velocity.scaled(UNMEASURED)
        (points,), background = _without(own, reading.points), self.memory.points[self.memory.fresh :]
        if reading.upright and reading.notes is not None:
            points, background = points[reading.upright(*_without(own, reading.notes))], np.append(background, points)
        if origin := reading.origin:
            pose, points, background = pose.then(Pose(origin)), points - origin, background - origin
        self.tracker.update(time, pose, points, (background, reading.limits), doubt)


def _without(indices: np.ndarray | list[int], *arrays: np.ndarray) -> tuple[np.ndarray, ...]:
    if not len(indices):
        return arrays
    kept = np.ones(len(arrays[0]), bool)
    kept[indices] = False
    return tuple(array[kept] for array in arrays)
