"""All that is known of the world: the robot's motion, the map, and the people on it."""

import itertools
import math
from collections import deque
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from obedience_ros.teleop.base.footprint import Footprint
from obedience_ros.teleop.base.kinematics import STILL, Kinematics, Motion
from obedience_ros.teleop.base.odometry import Odometer
from obedience_ros.teleop.sensing.geometry import least
from obedience_ros.teleop.sensing.map import Map
from obedience_ros.teleop.sensing.marks import DROP, REMEMBERED
from obedience_ros.teleop.sensing.own_body import NOISE
from obedience_ros.teleop.sensing.people.person import Person
from obedience_ros.teleop.sensing.people.tracker import Tracker
from obedience_ros.teleop.sensing.reading import Reading
from obedience_ros.teleop.sensing.scene_check import SceneCheck
from obedience_ros.teleop.sensing.settings import GuardSettings
from obedience_ros.teleop.sensing.situation import Lookout, Situation
from obedience_ros.teleop.sensing.source import Source

PAUSE = 1.0
"""Seconds between steps after which the robot is taken to have stopped."""
LEAST_HORIZON = 3.0
"""The least metres from the base within which the map remembers."""


@dataclass(frozen=True, eq=False)
class Surroundings:
    """Complex points in the base frame. The obstacles include the overhangs."""

    obstacles: np.ndarray
    drops: np.ndarray
    people: tuple[Person, ...]


class Perception:
    """Keeps what the guard needs to stop the robot, and all else that is near.

    Args:
        settings: The robot's size and limits.
        footprint: Its outline.
        kinematics: How it moves.
        horizon: Metres from the base within which steering wants to know of obstacles.
    """

    def __init__(self, settings: GuardSettings, footprint: Footprint, kinematics: Kinematics, horizon: float) -> None:
        self.settings, self.footprint, self.kinematics = settings, footprint, kinematics
        self.upper = Footprint(settings.upper_body) if settings.upper_footprint else footprint
        self.odometer = Odometer(kinematics, settings.scan_timeout, settings.reaction_time)
        top = settings.max_speed
        stopping = top * (top / settings.max_accel / 2 + settings.reaction_time + PAUSE)
        self.horizon = max(footprint.reach + stopping + settings.margin, horizon) + top * settings.scan_timeout
        self._urgent = stopping - top * PAUSE / 2 + settings.margin + settings.max_turn * footprint.reach / 2
        self.sources: dict[Hashable, Source] = {}
        self.command = STILL
        """The last command, which the base is taken to follow where nothing measures its velocity."""
        self.time, self._numbers = -math.inf, itertools.count()
        self._sent: deque[tuple[float, Motion]] = deque()
        """When each of the commands that may not have reached the wheels was sent."""
        self._gains = Motion(settings.speed_gain, settings.turn_gain, settings.speed_gain)
        self._fastest: Motion | None = None
        """With no odometry, the most that the velocity can be."""
        self._lookouts: dict[Hashable, Lookout] = {}
        self.forget()

    def forget(self) -> None:
        """For a robot that was carried elsewhere. What its sensors know of its own body stays."""
        self.odometer.reset()
        self.map = Map(self.footprint, self.upper, max(self.horizon, LEAST_HORIZON))
        self._scene = SceneCheck(self.odometer)
        self._tracker = Tracker(self.map)
        for source in self.sources.values():
            source.forget()

    def follow(self, command: Motion) -> None:
        """Take note of what the base was sent."""
        self.command = command

    def move(self, time: float, velocity: Motion | None, pose: Sequence[float] | None) -> None:
        """Move on to a time, with what odometry there is.

        Args:
            time: Seconds on a steady clock.
            velocity: As measured, or None.
            pose: The odometry's x, y and yaw, or None.
        """
        seconds, self.time = time - self.time, time
        if seconds < 0:
            self.sources.clear()
            self.forget()
        if not 0 <= seconds < PAUSE:
            coasting = self.odometer.velocity
            self.odometer.pose = self.odometer.pose.after(coasting, self.kinematics.braking_time(coasting) / 2)
            self.odometer.reset()
            self._sent.clear()
            seconds, self.command, self._fastest = 0.0, STILL, None
        if not self._sent or self._sent[-1][1] != self.command:
            self._sent.append((time - seconds, self.command))
        while len(self._sent) > 1 and self._sent[1][0] <= time - self.settings.reaction_time:
            self._sent.popleft()
        if velocity is None and pose is None:
            # `max_accel` is only the least that the base can do, so it may speed up faster than it is taken to.
            command, fastest = self._sent[0][1].times(self._gains), self._fastest or self.odometer.velocity
            self._fastest = self.kinematics.accelerate(fastest, command, seconds).faster(command)
        else:
            command, self._fastest = self.command, None
        self.odometer.move(time, seconds, velocity, command, pose)

    def add(self, sensor: Hashable, time: float, reading: Reading) -> None:
        """Take in a reading.

        Args:
            sensor: Any key for the sensor.
            time: When it was measured, which is no later than the last `move`.
            reading: What it showed.
        """
        if sensor not in self.sources:
            self.sources[sensor] = Source(next(self._numbers), self.footprint, self.horizon, self._urgent)
        source = self.sources[sensor]
        if reading.lookout:
            delay = min(self.time - source.time, self.settings.scan_timeout)
            self._lookouts[sensor] = Lookout(*reading.lookout, delay)
        source.add(time, self.odometer.pose_at(time), reading, self.map, self.sources.values())
        if source.fan and not source.frozen:
            self._scene.see(source.number, time, source.pose, source.fan)
            self._tracker.see(source)

    def remove(self, sensor: Hashable) -> None:
        """Forget a sensor, and what it saw."""
        self._lookouts.pop(sensor, None)
        if source := self.sources.pop(sensor, None):
            self.map.discard(self.map.marks.sensor == source.number)

    def push_through(self) -> None:
        """Drop the remembered obstacles that touch the outline once some are well inside it, for one who insists.

        Either they have given way, or the wheels are slipping, and odometry would carry them through the robot.
        """
        marks, points = self.map.marks, self.map.points(self.odometer.pose)
        gaps = np.where(marks.layer, self.upper.gap(points), self.footprint.gap(points))
        gaps[(marks.state != REMEMBERED) | (marks.layer == DROP)] = math.inf
        if least(gaps) < -NOISE:
            self.map.discard(gaps < self.settings.margin + NOISE)

    def situation(self, hold: float, blind: bool = False) -> Situation:
        """The world as of the last move, for a command that will stand for `hold` seconds."""
        pose, lookouts = self.odometer.pose, tuple(self._lookouts.values())
        obstacles, overhangs, drops = self.map.layers(pose)
        people = self._tracker.people(self.time, pose)
        velocity, peak, gains = self.odometer.velocity, self._peak(), self._fastest and self._gains
        views = [source.fan.sees for source in self.sources.values() if source.fan]
        return Situation(
            velocity, obstacles, overhangs, drops, hold, blind, people, self.time, peak, pose, lookouts, gains, views
        )

    def gap(self) -> float:
        """Metres from the outline to the nearest obstacle; infinite if there is none."""
        obstacles, overhangs, _ = self.map.layers(self.odometer.pose)
        return max(min(least(obstacles.gaps), least(overhangs.gaps)), 0.0)

    def surroundings(self) -> Surroundings:
        now = self.situation(0.0)
        return Surroundings(np.append(now.obstacles.points, now.overhangs.points), now.drops.points, tuple(now.people))

    def _peak(self) -> Motion | None:
        """The velocity, with what the commands on their way may add. Overruled odometry has followed them already."""
        if self._fastest:
            return reduce(Motion.faster, (command.times(self._gains) for _, command in self._sent), self._fastest)
        if not self.odometer.measured:
            return None
        peak = reached = self.odometer.velocity
        since = self.time - self.settings.reaction_time
        for (sent, command), (replaced, _) in itertools.pairwise([*self._sent, (self.time, STILL)]):
            reached = self.kinematics.accelerate(reached, command, replaced - max(sent, since))
            peak = peak.faster(reached)
        return peak
