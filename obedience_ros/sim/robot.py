"""A differential-drive robot of any outline."""

import cmath
import math
from dataclasses import replace

import numpy as np

from obedience_ros.sim.world import NearbyWalls, Order, Pose, World
from obedience_ros.teleop import Footprint
from obedience_ros.teleop.base.kinematics import Kinematics, Motion
from obedience_ros.teleop.base.kinematics import Pose as BasePose
from obedience_ros.teleop.base.settings import BodySettings

_LONGEST_STEP = 0.05


class Body:
    """A robot's limits and its sizes, from which worlds, routes and operators take their scale."""

    def __init__(self, limits: BodySettings) -> None:
        footprint = Footprint(limits)
        self.limits, self.reach, self.kinematics = (
            limits,
            footprint.reach,
            Kinematics(replace(limits, max_reverse=limits.max_speed)),
        )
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


class Robot:
    """Like many real bases, it holds its last `command` for ever. A contact halts it, and it is free to drive away."""

    def __init__(self, world: World, body: Body, pose: Pose) -> None:
        self.body, self.pose = body, pose
        self.command: Order = (0.0, 0.0)
        self.velocity: Order = (0.0, 0.0)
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
        steps = math.ceil(seconds / min(_LONGEST_STEP, 0.5 * self.body.width / fastest) - 1e-9)
        for _ in range(steps):
            self._step(seconds / steps)

    def _step(self, seconds: float) -> None:
        base, (x, y, yaw) = self.body.kinematics, self.pose
        velocity = base.accelerate(Motion(*self.velocity), base.limit(Motion(*self.command)), seconds)
        self.velocity = speed, turn = velocity[:2]
        if not (speed or turn):
            return
        position = BasePose(complex(x, y), cmath.rect(1, yaw)).after(velocity, seconds).position
        yaw = math.remainder(yaw + turn * seconds, math.tau)
        if self.body.touches(self._walls.seen_from(position, yaw)):
            if self._since_contact > 0.2 * self.body.size:
                self.contacts.append(complex(x, y))
            self.velocity, self._since_contact = (0.0, 0.0), 0.0
        else:
            self.pose = (position.real, position.imag, yaw)
            self._since_contact += (abs(speed) + abs(turn) * self.body.reach) * seconds
