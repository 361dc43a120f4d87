"""A robot of any outline, on any kind of base, and what it runs into."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Literal, NamedTuple

import numpy as np

from obedience_ros.sim.rays import LEVEL
from obedience_ros.sim.walkers import ANTICIPATION, RADIUS, Companion, Lane, Walker
from obedience_ros.sim.world import NearbyWalls, Shape, World, edges, nearest_on
from obedience_ros.teleop import BodySettings, Footprint
from obedience_ros.teleop.base.bases import kinematics_for
from obedience_ros.teleop.base.kinematics import STILL, Pose

_MAX_STEP = 0.05
_OVERHANG = 0.1
"""The share of its width by which a body may overhang a drop before a wheel goes over."""
_WHEELS = 0.7
"""How far out the wheels are, as a share of the outline."""
_DIP, _SPRINGS = math.radians(1), 0.15
"""Radians by which the robot dips for each m/s² of braking, and the seconds that its springs take to follow."""
_PASSING = 1.5
"""Metres beyond the body's reach within which an operator takes a walker to be the cause of a halt."""


class Body:
    """A robot's limits and its sizes, from which worlds, routes and operators take their scale."""

    def __init__(self, limits: BodySettings) -> None:
        footprint = Footprint(limits)
        self.limits, self.reach = limits, footprint.reach
        self.kinematics = kinematics_for(replace(limits, max_reverse=limits.max_speed))
        self.corners = np.array(footprint.outline()).view(complex)[:, 0]
        self.width = 2 * float(np.abs(self.corners.imag).max())
        self.size = max(self.width, 1.5 * self.reach, limits.min_turn_radius)
        self.floor_height = limits.floor_height or 0.0
        self.height = min(limits.height - self.floor_height, 1.8 * self.size)
        """Over the floor. A small robot is not taken to be as tall as the cautious default."""
        self.sides = edges([self.corners])
        self._edges = np.roll(self.corners, -1) - self.corners

    @cached_property
    def upper(self) -> "Body":
        """The part that is above `upper_height`; the whole, if that is not set."""
        limits = self.limits
        return (
            Body(replace(limits.upper_body, upper_footprint=None, upper_height=None))
            if limits.upper_footprint
            else self
        )

    @property
    def legs(self) -> list[Shape]:
        """A rider's thighs and feet, in the base frame. There is a rider if there is an `upper_footprint` to sit in."""
        lap, toes = self.upper.corners.real.max(), self.corners.real.max() - 0.02
        knees = (self.limits.upper_height or 0.0) - self.floor_height - 0.03
        spans = ((lap + 0.75 * (toes - lap), knees), (toes, 0.3 * knees)) if toes > lap else ()
        return [
            Shape(complex((lap + end) / 2, side * self.width / 6), end - lap, self.width / 4, kind="table", top=top)
            for end, top in spans
            for side in (-1, 1)
        ]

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


class Contact(NamedTuple):
    """What the robot met, where its base was, and when."""

    kind: Literal["obstacle", "person", "drop"]
    position: complex
    time: float


class SimulatedRobot:
    """Like many real bases, it holds its last `command` for ever, and takes it up `command_delay` seconds late.

    A contact or a fall halts it, and it is free to drive away.

    Args:
        world: Where it drives.
        body: Its outline and limits.
        pose: Where it starts.
        command_delay: Seconds from a command to the wheels.
        lanes: The walkers and bystanders, who move as its time passes.
        companion: Whether someone walks along with it. They are the last of `walkers`.
    """

    def __init__(
        self,
        world: World,
        body: Body,
        pose: Pose,
        command_delay: float = 0.0,
        lanes: Sequence[Lane] = (),
        companion: bool = False,
    ) -> None:
        self.body, self.pose, self.time = body, pose, 0.0
        self.command = self.velocity = STILL
        self.walkers = [Walker(lane) for lane in lanes]
        self._passers_by = [walker for walker in self.walkers if walker.pace]
        if companion:
            self.walkers.append(Companion(world.grid, body.corners, pose, body.limits.max_speed))
        self.contacts: list[Contact] = []
        """Pushing on counts once, until the robot has moved away."""
        knees = (body.limits.upper_height or math.inf) - body.floor_height
        low, high = (
            edges(one.corners for one in world.all("table") if (one.bottom > knees) == is_high)
            for is_high in (False, True)
        )
        self._solid = NearbyWalls(np.concatenate([world.walls, low]), body.reach)
        self._overhangs = NearbyWalls(high, body.reach)
        """The table tops that only the upper body can hit."""
        inset = 2 * _OVERHANG * body.width
        pits = (replace(pit, length=pit.length - inset, width=pit.width - inset) for pit in world.all("drop"))
        self._pits = NearbyWalls(edges(pit.corners for pit in pits), 10)
        self._ramps = world.all("ramp")
        self._delay, self._sent = command_delay, deque([(-math.inf, STILL)])
        """Each command, with the time at which it reaches the wheels. The first is the one in force."""
        self._since_contact = math.inf
        """The metres that it has moved since its last contact."""
        self.dip = 0.0
        """The radians by which braking has pitched it forwards."""

    @property
    def touching(self) -> bool:
        """Whether its last move ended in a contact."""
        return self._since_contact == 0

    @property
    def gives_way(self) -> bool:
        """Whether a halt now would look, to its operator, like waiting for a passer-by."""
        near = self.body.reach + _PASSING
        return not self.touching and any(abs(one.position - self.pose.position) < near for one in self._passers_by)

    @property
    def floor(self) -> tuple[float, complex]:
        """The plane that its wheels stand on: the height under the base, and the gradient in the base frame."""
        if not self._ramps:
            return LEVEL
        corners, side = _WHEELS * self.body.corners.real, _WHEELS * self.body.width / 2
        front, back = float(corners.max()), float(corners.min())
        wheels = self.pose.place(np.array([front, back, 1j * side, -1j * side])).tolist()
        ahead, behind, left, right = (max(ramp.top_at(wheel) for ramp in self._ramps) for wheel in wheels)
        pitch = (ahead - behind) / (front - back)
        return behind - pitch * back, complex(pitch, (left - right) / (2 * side))

    def advance(self, seconds: float) -> None:
        """Move on, in steps so short that nothing is jumped."""
        limits, end = self.body.limits, self.time + seconds
        longest = min(_MAX_STEP, 0.5 * self.body.width / (limits.max_speed + limits.max_turn * self.body.reach))
        if self.command != self._sent[-1][1]:
            self._sent.append((self.time + self._delay, self.command))
        while end - self.time > 1e-9:
            while len(self._sent) > 1 and self._sent[1][0] <= self.time + 1e-9:
                self._sent.popleft()
            span = min(end, self._sent[1][0] if len(self._sent) > 1 else end) - self.time
            self._step(span / math.ceil(span / longest - 1e-9))

    def _step(self, seconds: float) -> None:
        base, command, before = self.body.kinematics, self._sent[0][1], self.velocity
        self.time += seconds
        for walker in self.walkers:
            walker.advance(seconds, partial(self._gap, self.pose), self.pose.after(before, ANTICIPATION))
        command = command if base.limits.holonomic else command._replace(sideways=0.0)
        self.velocity = base.accelerate(before, base.limit(command), seconds)
        self.dip += min(seconds / _SPRINGS, 1) * (_DIP * (before.speed - self.velocity.speed) / seconds - self.dip)
        if not (any(self.velocity) or any(before)):
            return
        pose = self.pose.after(before.midway_to(self.velocity), seconds)
        if kind := self._obstacle(pose):
            if self._since_contact > 0.2 * self.body.size:
                self.contacts.append(Contact(kind, self.pose.position, self.time))
            self.velocity, self._since_contact = STILL, 0.0
        else:
            self.pose = pose
            self._since_contact += self.velocity.pace(self.body.reach) * seconds

    def _obstacle(self, pose: Pose) -> Literal["obstacle", "person", "drop"] | None:
        """What a move to this pose would run into."""
        if self.body.touches(self._solid.seen_from(pose)) or self.body.upper.touches(self._overhangs.seen_from(pose)):
            return "obstacle"
        if self.body.touches(self._pits.seen_from(pose)):
            return "drop"
        for walker in self.walkers:
            if (gap := self._gap(pose, walker.position)) < RADIUS and gap < self._gap(self.pose, walker.position):
                return "person"
        return None

    def _gap(self, pose: Pose, position: complex) -> float:
        """From the outline to a position outside it; only a lower bound where a walker could not touch."""
        local = Pose(position).seen_from(pose).position
        if (bound := abs(local) - self.body.reach) > 2 * RADIUS:
            return bound
        return float(np.abs(nearest_on(self.body.sides, local) - local).min())
