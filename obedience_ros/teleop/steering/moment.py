"""An order and the obstacles about it, kept from the decision until it has been learnt from."""

import numpy as np

from obedience_ros.teleop.base.kinematics import Motion, Pose
from obedience_ros.teleop.sensing.people.track import WALKING
from obedience_ros.teleop.sensing.situation import Layer, Situation
from obedience_ros.teleop.steering.options import Overlap, Paths

LEGS = 0.45
"""Metres from a walker's middle within which a point is taken for their leg."""


class Moment:
    """The geometry is worked out only if it is asked for, and then once."""

    def __init__(self, seconds: float, order: Motion, situation: Situation, paths: Paths, reaction_time: float) -> None:
        self.seconds, self.order, self.situation = seconds, order, situation
        self._paths, self._reaction_time = paths, reaction_time
        self._points: np.ndarray | None = None
        self._crowding: np.ndarray | None = None

    def crowding(self) -> np.ndarray:
        if self._crowding is None:
            self._crowding = self._paths.crowding(self._hazards())
        return self._crowding

    def overlap(self, stick: complex) -> Overlap:
        return self._paths.overlap(self._hazards(), stick)

    def fixtures(self) -> Layer:
        """The obstacles, less the legs of walkers: the guard slows for those."""
        obstacles = self.situation.obstacles
        for person in self.situation.people:
            if abs(person.velocity) > WALKING:
                kept = np.abs(obstacles.points - person.position) > LEGS
                obstacles = obstacles.where(kept)
        return obstacles

    def _hazards(self) -> np.ndarray:
        """Those and the drops, as they will lie when a command takes effect."""
        if self._points is None:
            points, drops = self.fixtures().points, self.situation.drops.points
            ahead = Pose().seen_from(Pose().after(self.situation.velocity, self._reaction_time))
            self._points = ahead.place(np.concatenate((points, drops)) if len(drops) else points)
        return self._points
