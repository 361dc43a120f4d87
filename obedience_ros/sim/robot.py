"""A differential-drive robot of any outline."""

import math
from dataclasses import replace

import numpy as np

from obedience_ros.sim.world import NearbyWalls, World
from obedience_ros.teleop import Footprint
from obedience_ros.teleop.base.bases import kinematics_for
from obedience_ros.teleop.base.kinematics import STILL, Pose
from obedience_ros.teleop.base.settings import BodySettings

_MAX_STEP = 0.05


class Body:
    """A robot's limits and its sizes, from which worlds, routes and operators take their scale."""

    def __init__(self, limits: BodySettings) -> None:
        footprint = Footprint(limits)
        self.limits, self.reach = limits, footprint.reach
        self.kinematics = kinematics_for(replace(limits, max_reverse=limits.max_speed))
        self.corners = np.array(footprint.outline()).view(complex)[:, 0]
        self.width = 2 * float(np.abs(self.corners.imag).max())
        self.size = max(self.width, 1.5 * self.reach)
        self._edges = np.roll(self.corners, -1) - self.corners

    def touches(self, walls: np.ndarray) -> bool:
        """Whether any of these walls, in the base frame, crosses the outline or lies within it."""
        if not len(walls):
            return False
        start, end = walls[:, :1] - self.corners, walls[:, 1:] - self.corners
        across_edge = (start.conj() * self._edges).imag * (end.conj() * self._edges).imag < 0
        along = (end - start).conj()
        across_wall = (start * along).imag * ((start - self._edges) * along).imag <= 0
        winding = np.angle((start - self._edges) * start.conj()).sum(axis=1)
        return bool((across_edge & across_wall).any() or np.abs(winding).max() > math.pi)


class SimulatedRobot:
    """Like many real bases, it holds its last `command` for ever. A contact halts it, and it is free to drive away."""

    def __init__(self, world: World, body: Body, pose: Pose) -> None:
        self.body, self.pose = body, pose
        self.command = self.velocity = STILL
        self.contacts: list[complex] = []
        """Where the base was at each contact. Pushing on counts once, until the robot has moved away."""
        self._walls = NearbyWalls(world, body.reach)
        self._since_contact = math.inf

    @property
    def touching(self) -> bool:
        """Whether its last move ended in a contact."""
        return self._since_contact == 0

    def advance(self, seconds: float) -> None:
        """Move on, in steps so short that nothing is jumped."""
        limits = self.body.limits
        fastest = limits.max_speed + limits.max_turn * self.body.reach
        steps = math.ceil(seconds / min(_MAX_STEP, 0.5 * self.body.width / fastest) - 1e-9)
        for _ in range(steps):
            self._step(seconds / steps)

    def _step(self, seconds: float) -> None:
        base = self.body.kinematics
        self.velocity = base.accelerate(self.velocity, base.limit(self.command._replace(sideways=0.0)), seconds)
        if not any(self.velocity):
            return
        pose = self.pose.after(self.velocity, seconds)
        if self.body.touches(self._walls.seen_from(pose)):
            if self._since_contact > 0.2 * self.body.size:
                self.contacts.append(self.pose.position)
            self.velocity, self._since_contact = STILL, 0.0
        else:
            self.pose = pose
            self._since_contact += self.velocity.pace(self.body.reach) * seconds
