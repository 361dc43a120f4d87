"""What is known of the world: how the robot moves, and what is around it. None of it depends on the operator."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from numpy.typing import ArrayLike

from obedience_ros.teleop.base.footprint import Footprint
from obedience_ros.teleop.base.kinematics import STILL, Kinematics, Motion
from obedience_ros.teleop.base.odometry import Odometer
from obedience_ros.teleop.sensing.memory import ObstacleMemory, Obstacles, Sees
from obedience_ros.teleop.sensing.settings import GuardSettings

PAUSE = 1.0
"""Seconds between steps that clear short-term memory."""


class Situation(NamedTuple):
    velocity: Motion
    obstacles: Obstacles
    hold: float
    """Seconds for which a command will stand before another can brake."""
    blind: bool = False
    """Whether there is no fresh scan."""


class Perception:
    """Keeps what the guard needs to stop the robot, and all else within `horizon` metres of the base."""

    def __init__(self, settings: GuardSettings, footprint: Footprint, kinematics: Kinematics, horizon: float) -> None:
        self.settings, self.footprint = settings, footprint
        self._odometer = Odometer(kinematics, settings.scan_timeout)
        top = settings.max_speed
        stopping = top * (top / settings.max_accel / 2 + settings.reaction_time + PAUSE)
        horizon = max(footprint.reach + stopping + settings.margin, horizon) + top * settings.scan_timeout
        self._memory = ObstacleMemory(footprint, self._odometer, horizon)
        self.command = STILL
        """The last command, which the base is taken to follow where nothing measures its velocity."""
        self._time, self._sighted = -math.inf, False

    def update(
        self,
        time: float,
        velocity: Motion | None,
        pose: Sequence[float] | None,
        points: ArrayLike | None,
        scan_age: float,
        sees: Sees | None,
    ) -> None:
        """Move on to `time`. The arguments are those of `Assistant.respond`."""
        seconds, self._time = time - self._time, time
        if not 0 <= seconds < PAUSE:
            seconds, self.command = 0.0, STILL
            self._odometer.reset()
            self._memory.forget()
        self._odometer.move(time, seconds, velocity, self.command, pose)
        fresh = scan_age <= self.settings.scan_timeout
        self._sighted = points is not None and fresh and self._memory.see(time - max(scan_age, 0.0), points, sees)

    def situation(self, hold: float) -> Situation:
        """The world as of the last update, for a command that will stand for `hold` seconds."""
        return Situation(self._odometer.velocity, self._memory.obstacles(), hold, not self._sighted)
