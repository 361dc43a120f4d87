"""Whether the base brakes as well as its settings say, judged on each stop that it makes."""

import math
from collections import deque
from dataclasses import dataclass

from obedience_ros.teleop.base.kinematics import Motion
from obedience_ros.teleop.base.settings import BodySettings

KEPT, POOR = 5, 3
"""The warning stands while this many of the last stops were poor."""
TOLERANCE, SLACK = 1.1, 0.1
"""A stop is poor if it overruns this many times the braking distance, and this many more seconds of delay."""
MIN_SPEED = 0.3
"""The share of the top speed from which a stop is judged."""
GAP = 0.5
"""Seconds without odometry after which a stop is not judged."""


class BrakingMonitor:
    """Tell it each command that is sent, and each velocity that odometry measures."""

    def __init__(self, limits: BodySettings, reaction_time: float) -> None:
        delay = reaction_time + SLACK
        self._speed = _Axis(MIN_SPEED * limits.max_speed, limits.max_accel, delay)
        self._turn = _Axis(MIN_SPEED * limits.max_turn, limits.max_turn_accel, delay)

    def command(self, command: Motion) -> None:
        self._speed.command, self._turn.command = command.speed, command.turn

    def measure(self, time: float, velocity: Motion) -> None:
        self._speed.measure(time, velocity.speed)
        self._turn.measure(time, velocity.turn)

    def warning(self) -> str:
        """What is wrong, and its fix; empty if nothing is."""
        axes = {"max_accel": self._speed, "max_turn_accel": self._turn}
        names = " and ".join(name for name, axis in axes.items() if sum(axis.poor) >= POOR)
        return names and f"the base keeps braking worse than {names} and reaction_time say: run obedience calibrate"


@dataclass
class _Stop:
    """The speed has to fall by `drop`. `overrun` integrates the speed above the command."""

    direction: float
    speed: float
    drop: float = 0.0
    overrun: float = 0.0


class _Axis:
    """Judges the stops on one axis. A stop counts only if the base was following its commands just before it.

    Args:
        min_speed: The least speed from which a stop is judged.
        braking: The deceleration that the settings promise.
        delay: The seconds that may pass before braking begins.
    """

    def __init__(self, min_speed: float, braking: float, delay: float) -> None:
        self._min_speed, self._braking, self._delay = min_speed, braking, delay
        self.command, self.poor = 0.0, deque[bool](maxlen=KEPT)
        self._time = self._followed = -math.inf
        self._stop: _Stop | None = None

    def measure(self, time: float, velocity: float) -> None:
        seconds, self._time = time - self._time, time
        if not 0 <= seconds < GAP:
            self._stop = None
        elif self._stop is None and self.command * velocity > 0.8 * velocity**2:
            self._followed = time
        elif self._stop is None and abs(velocity) > self._min_speed and time - self._followed < GAP:
            self._stop = _Stop(math.copysign(1, velocity), abs(velocity))
        if self._stop:
            self._judge(self._stop, seconds, velocity)

    def _judge(self, stop: _Stop, seconds: float, velocity: float) -> None:
        speed, told = velocity * stop.direction, max(self.command * stop.direction, 0.0)
        stop.drop = max(stop.drop, stop.speed - told)
        stop.overrun += max(speed - told, 0.0) * seconds
        limit = stop.drop * (self._delay + TOLERANCE * stop.drop / (2 * self._braking))
        if speed - told < 0.15 * stop.speed or stop.overrun > limit:
            if stop.drop > 0.6 * stop.speed:
                self.poor.append(stop.overrun > limit)
            self._stop = None
