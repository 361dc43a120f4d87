"""Simulated operators: one careful mind, and a choice of hands. They are models, and do not adapt to being helped."""

import cmath
import math
import random
from collections.abc import Callable

import numpy as np

from obedience_ros.errors import UnknownNameError
from obedience_ros.sim.hands import HANDS, Hand, HandModel, HandSettings
from obedience_ros.sim.robot import Body
from obedience_ros.sim.routes import SPACING, Route
from obedience_ros.teleop.base.kinematics import Motion, Pose, approach

HandKind = str | HandSettings | Callable[[Body, int], HandModel]
"""A name in `HANDS`, a mix of their faults, or a function that makes a model of your own from the body and a seed."""

_CRUISE = 0.9
"""The share of the limits that is used in the open."""
_NERVE = 2.0
"""The most robot sizes a second at which anyone drives among obstacles."""
_SETTLING = 0.1
_PATIENCE = 1.2
_PAUSE = 0.3


class Operator:
    """Steers for a point a little way along the route. When stuck, lets go, backs off and looks for the way again.

    It needs only the time and the robot's pose, at any rate and from any source.
    """

    def __init__(self, hand: HandKind, body: Body, route: Route, seed: int = 0) -> None:
        if isinstance(hand, str) and hand not in HANDS:
            raise UnknownNameError("operator", hand, HANDS)
        kind, limits = HANDS[hand] if isinstance(hand, str) else hand, body.limits
        self._body, self._dice = body, random.Random(seed)
        self._hand = kind(body, seed) if callable(kind) else Hand(kind, limits.max_speed, limits.max_turn, seed)
        self._patience = _PATIENCE + (0.0 if callable(kind) else kind.delay)
        self._cruise = min(_CRUISE * limits.max_speed, _NERVE * body.size)
        self._time: float | None = None
        self._meant = (0.0, 0.0)
        self._landmark, self._landmark_time = (0j, 0.0), -math.inf
        self._back_from, self._back_until, self._back_turn = -math.inf, -math.inf, 0.0
        self.follow(route)

    def follow(self, route: Route) -> None:
        """Take a new route, from its start."""
        self._route, self._index, self.arrived = route, 0, False
        limits, points = self._body.limits, route.points
        headings = np.unwrap(np.angle(np.diff(points)))
        # Slow for a bend, and for the goal, early enough to do so gently.
        bends = np.abs(np.diff(headings, prepend=headings[0], append=headings[-1])) / SPACING
        speeds = np.minimum(self._cruise, 0.7 * limits.max_turn / (bends + 1e-9))
        speeds[-1] = 0.0
        braking = limits.max_accel * SPACING * np.arange(len(points))
        self._speeds = np.sqrt(np.maximum(np.minimum.accumulate((speeds**2 + braking)[::-1])[::-1] - braking, 0))

    def order(self, time: float, pose: Pose) -> Motion:
        """The order at this time. It is zero once `arrived`."""
        seconds, self._time = 0.0 if self._time is None else max(time - self._time, 0.0), time
        position, yaw = pose.position, cmath.phase(pose.facing)
        self.arrived = self.arrived or self._has_arrived(position)
        if not self.arrived and self._is_stuck(time, position, yaw):
            self._back_off(time, position, yaw)
        if self.arrived or time < self._back_from:
            self._meant = (0.0, 0.0)
        else:
            backing = (-0.7 * self._body.limits.reverse_speed, self._back_turn)
            speed, turn = backing if time < self._back_until else self._pursue(position, yaw)
            keep = math.exp(-seconds / _SETTLING)
            self._meant = (speed + keep * (self._meant[0] - speed), turn + keep * (self._meant[1] - turn))
        return Motion(*self._hand(time, self._meant))

    def feel(self, command: Motion) -> None:
        """Notice what the robot did with the last order."""

    def _has_arrived(self, position: complex) -> bool:
        near_end = (len(self._route.points) - self._index) * SPACING < 3 * self._body.size
        return near_end and bool(abs(position - self._route.points[-1]) < 0.75 * self._body.size)

    def _pursue(self, position: complex, yaw: float) -> tuple[float, float]:
        limits, aim = self._body.limits, self._aim(position, yaw)
        bearing = cmath.phase(aim)
        pace = max(float(self._speeds[self._index]), 0.3 * self._cruise)
        turn = 2 * pace * math.sin(approach(0, bearing, math.pi / 2)) / max(abs(aim), 0.5 * self._body.size)
        ease = min(1.0, _CRUISE * limits.max_turn / (abs(turn) + 1e-9))
        return pace * ease * max(1 - (bearing / 1.1) ** 2, 0.0), turn * ease

    def _aim(self, position: complex, yaw: float) -> complex:
        """The point to steer for, in the base frame."""
        size = self._body.size
        offsets = np.abs(self._route.points[self._index :][: int(3 * size / SPACING) + 2] - position)
        self._index += int(offsets.argmin())
        if offsets.min() > size and self._route.replan:
            self.follow(self._route.replan(position))
        ahead = int((0.6 * size + 0.5 * self._speeds[self._index]) / SPACING) + 1
        return complex(self._route.points[self._index :][: ahead + 1][-1] - position) * cmath.rect(1, -yaw)

    def _is_stuck(self, time: float, position: complex, yaw: float) -> bool:
        limits, (place, heading) = self._body.limits, self._landmark
        moved = abs(position - place) / self._cruise + abs(math.remainder(yaw - heading, math.tau)) / limits.max_turn
        if moved > 0.15 or time < self._back_until or self._landmark_time == -math.inf:
            self._landmark, self._landmark_time = (position, yaw), time
        return time - self._landmark_time > self._patience

    def _back_off(self, time: float, position: complex, yaw: float) -> None:
        limits = self._body.limits
        if self._route.replan:
            self.follow(self._route.replan(position))
        seconds = self._dice.uniform(0.7, 1.4) * min(0.3 + 0.5 * self._body.size / (limits.reverse_speed + 1e-9), 3)
        self._back_from, self._back_until = time + _PAUSE, time + _PAUSE + seconds
        # Nobody repeats a failed manoeuvre exactly.
        swing = 0.5 * cmath.phase(self._aim(position, yaw)) + self._dice.uniform(-0.3, 0.3)
        self._back_turn = approach(0, swing / seconds, 0.5 * limits.max_turn)
