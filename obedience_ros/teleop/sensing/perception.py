"""All that is known of the world: the robot's motion, and what each of its sensors has seen."""

import itertools
import math
from collections import deque
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from obedience_ros.teleop.base.footprint import Footprint
from obedience_ros.teleop.base.kinematics import STILL, Kinematics, Motion
from obedience_ros.teleop.base.odometry import Odometer
from obedience_ros.teleop.sensing.crosschecks import Handover, StallCheck, forget_explained_echo
from obedience_ros.teleop.sensing.memory import NO_OBSTACLES, Obstacles, least
from obedience_ros.teleop.sensing.reading import Reading
from obedience_ros.teleop.sensing.settings import GuardSettings
from obedience_ros.teleop.sensing.source import Source
from obedience_ros.teleop.sensing.tracking import Person

PAUSE = 1.0
"""Seconds between steps after which the robot is taken to have stopped."""


class Situation(NamedTuple):
    velocity: Motion
    obstacles: Obstacles
    hold: float
    """Seconds for which a command will stand before another can brake."""
    blind: bool = False
    """Whether some sensor has no fresh reading."""
    drops: Obstacles = NO_OBSTACLES
    people: Sequence[Person] = ()
    time: float = 0.0
    peak: Motion | None = None
    """The velocity, with what the commands that are still on their way will add to it."""

    def static(self) -> "Situation":
        """As if everyone stood still: their legs remain, as obstacles."""
        return self._replace(people=()) if self.people else self


@dataclass(frozen=True, eq=False)
class Surroundings:
    """Complex points in the base frame."""

    obstacles: np.ndarray
    drops: np.ndarray
    people: tuple[Person, ...]


class Perception:
    """Keeps what the guard needs to stop the robot, and all else within `horizon` metres of the base."""

    def __init__(self, settings: GuardSettings, footprint: Footprint, kinematics: Kinematics, horizon: float) -> None:
        self.settings, self.footprint, self.kinematics = settings, footprint, kinematics
        self.odometer = Odometer(kinematics, settings.scan_timeout, settings.reaction_time)
        top = settings.max_speed
        stopping = top * (top / settings.max_accel / 2 + settings.reaction_time + PAUSE)
        self.horizon = max(footprint.reach + stopping + settings.margin, horizon) + top * settings.scan_timeout
        self._urgent = stopping - top * PAUSE / 2 + settings.margin + settings.max_turn * footprint.reach / 2
        self.sources: dict[Hashable, Source] = {}
        self.command = STILL
        """The last command, which the base is taken to follow where nothing measures its velocity."""
        self.time, self._ids = -math.inf, itertools.count(1)
        self._stall, self._handover = StallCheck(self.odometer), Handover()
        self._sent: deque[tuple[float, Motion]] = deque()
        """When each of the commands that may not have reached the wheels was sent."""
        self._obstacles: Obstacles | None = None

    def follow(self, command: Motion) -> None:
        """Take note of what the base was sent."""
        self.command = command

    def move(self, time: float, velocity: Motion | None, pose: Sequence[float] | None) -> None:
        """Move on to `time`, with what odometry there is."""
        seconds, self.time, before = time - self.time, time, self.odometer.pose
        if seconds < 0:
            self.sources.clear()
        if not 0 <= seconds < PAUSE:
            coasting = self.odometer.velocity
            self.odometer.pose = before.after(coasting, self.kinematics.braking_time(coasting) / 2)
            self.odometer.reset()
            self._sent.clear()
            seconds, self.command = 0.0, STILL
        if not self._sent or self._sent[-1][1] != self.command:
            self._sent.append((time - seconds, self.command))
        while len(self._sent) > 1 and self._sent[1][0] <= time - self.settings.reaction_time:
            self._sent.popleft()
        self.odometer.move(time, seconds, velocity, self.command, pose)
        if self.odometer.pose != before or not self.sources:
            self._obstacles = None

    def add(self, sensor: Hashable, time: float, reading: Reading) -> None:
        """Take in a reading that this sensor measured at this time, which is no later than the last `move`."""
        if sensor not in self.sources:
            self.sources[sensor] = Source(self.footprint, self.odometer, self.horizon, self._urgent, self._ids)
        source = self.sources[sensor]
        if reading.origin is None:
            forget_explained_echo(source, self.sources.values())
        source.add(time, reading, self.sources.values())
        if reading.origin is not None and not source.frozen:
            self._stall.see(source)
            self._handover.see(source, self.sources.values())
        self._obstacles = None

    def remove(self, sensor: Hashable) -> None:
        """Forget a sensor, and what it saw."""
        self.sources.pop(sensor, None)
        self._obstacles = None

    def forget(self) -> None:
        """For a robot that was carried elsewhere. What its sensors know of its own body stays."""
        self.odometer.reset()
        for source in self.sources.values():
            source.forget()
        self._obstacles = None

    def situation(self, hold: float, blind: bool = False) -> Situation:
        """The world as of the last move, for a command that will stand for `hold` seconds."""
        sources, pose = self.sources.values(), self.odometer.pose
        drops, people = [], []
        for source in sources:
            people += source.tracker.people(self.time, pose)
            if len(source.drops.points):
                drops.append(source.drops.obstacles(pose))
        velocity = self.odometer.velocity
        return Situation(velocity, self.obstacles(), hold, blind, _join(drops), people, self.time, self._peak())

    def obstacles(self) -> Obstacles:
        if self._obstacles is None:
            self._obstacles = _join([part for source in self.sources.values() for part in source.obstacles()])
        return self._obstacles

    def gap(self) -> float:
        """Metres from the outline to the nearest obstacle; infinite if there is none."""
        return max(least(self.obstacles().gaps), 0.0)

    def surroundings(self) -> Surroundings:
        now = self.situation(0.0)
        return Surroundings(now.obstacles.points, now.drops.points, tuple(now.people))

    def _peak(self) -> Motion | None:
        """Without odometry, the velocity has followed the commands at once, and so holds this already."""
        if not self.odometer.measured:
            return None
        peak = reached = self.odometer.velocity
        since = self.time - self.settings.reaction_time
        for (sent, command), (replaced, _) in itertools.pairwise([*self._sent, (self.time, STILL)]):
            reached = self.kinematics.accelerate(reached, command, replaced - max(sent, since))
            peak = Motion(*map(_larger, peak, reached))
        return peak


def _larger(one: float, other: float) -> float:
    return other if abs(other) > abs(one) else one


def _join(parts: list[Obstacles]) -> Obstacles:
    if len(parts) < 2:
        return parts[0] if parts else NO_OBSTACLES
    return Obstacles(*map(np.concatenate, zip(*parts, strict=True)))
