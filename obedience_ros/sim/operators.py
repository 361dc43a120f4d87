"""Simulated operators. All of them plan carefully, and differ in their hands. They are models, not people."""

import cmath
import math
import random
from collections.abc import Callable

import numpy as np

from obedience_ros.errors import UnknownNameError
from obedience_ros.sim.hands import HANDS, Hand, HandModel, HandSettings
from obedience_ros.sim.robot import Body
from obedience_ros.sim.routes import SPACING, Route
from obedience_ros.teleop.base.kinematics import STILL, TOLERANCE, Motion, Pose, approach

HandKind = str | HandSettings | Callable[[Body, int], HandModel]
"""A name in `HANDS`, a mix of their faults, or a function that makes a model of your own from the body and a seed."""

ARRIVAL = 0.75
"""Robot sizes from the end of the route within which an operator has arrived."""
_CRUISE = 0.9
"""The share of the limits that is used in the open."""
_MAX_SIZES_PER_SECOND = 2.0
"""The most robot sizes a second at which anyone drives among obstacles."""
_SETTLING = 0.1
"""The time constant, in seconds, with which the order that is meant follows the plan."""
_STUCK_TIME = 1.2
"""Seconds without progress after which an operator backs off."""
_WAIT_FOR_PEOPLE = 6.0
"""Seconds for which an operator waits for a passer-by, before they take themselves to be stuck."""
_PAUSE = 0.3
"""Seconds for which they let go before they back off."""
_RELIANCE_TIME = 4.0
"""Seconds of being steered in which reliance grows. Getting stuck ends it."""


class Operator:
    """Steers for a point a little way along the route. When stuck, lets go, backs off and looks for the way again.

    While the robot gives way to someone, the operator holds the order and waits.
    It needs only the time and the robot's pose, at any rate and from any source.

    Args:
        hand: A name in `HANDS`, a `HandSettings`, or a function that makes a model of a hand.
        body: The robot that they drive.
        route: The way that they mean to take.
        seed: Chooses their slips.
    """

    def __init__(self, hand: HandKind, body: Body, route: Route, seed: int = 0) -> None:
        if isinstance(hand, str) and hand not in HANDS:
            raise UnknownNameError("operator", hand, HANDS)
        kind, limits = HANDS[hand] if isinstance(hand, str) else hand, body.limits
        self._body, self._random = body, random.Random(seed)
        faults, tops = HandSettings() if callable(kind) else kind, (limits.max_speed, limits.max_turn)
        self._hand = kind(body, seed) if callable(kind) else Hand(kind, *tops, seed, not limits.min_turn_radius)
        sideways = HandSettings(tremor=faults.tremor, tremor_hz=faults.tremor_hz, delay=faults.delay)
        self._side_hand = Hand(sideways, *tops, seed + 1) if limits.holonomic and not faults.key_time else None
        self._stuck_time, self._leaning = _STUCK_TIME + faults.delay, faults.leaning
        self.reliance = 0.0
        """From 0 to 1: how far they have come to trust that the robot will steer."""
        self._given, self._plan, self._looked, self._seconds = STILL, STILL, -math.inf, 0.0
        self._cruise = min(_CRUISE * limits.max_speed, _MAX_SIZES_PER_SECOND * body.size)
        self._time: float | None = None
        self._meant = STILL
        self._landmark, self._landmark_time, self._waited_until = (0j, 0.0), -math.inf, -math.inf
        self._back_from, self._back_until, self._back_turn = -math.inf, -math.inf, 0.0
        self._back_way, self._stuck_at = -1.0, complex(math.inf)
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

    def order(self, time: float, pose: Pose, giving_way: bool = False) -> Motion:
        """The order at this time. It is zero once `arrived`.

        Args:
            time: Seconds, on any clock.
            pose: The robot's pose.
            giving_way: Whether someone is passing near by, so that a halt needs no backing off.
        """
        self._seconds, self._time = 0.0 if self._time is None else max(time - self._time, 0.0), time
        position, yaw = pose.position, cmath.phase(pose.facing)
        self.arrived = self.arrived or self._has_arrived(position)
        if not self.arrived and self._is_stuck(time, position, yaw, giving_way):
            self._back_off(time, position, yaw)
        if self.arrived or time < self._back_from:
            self._meant = STILL
        else:
            if time < self._back_until:
                self._plan = Motion(0.7 * self._back_way * self._body.limits.reverse_speed, self._back_turn)
            elif time >= self._looked + self._leaning * self.reliance:
                self._plan, self._looked = self._pursue(position, yaw), time
            keep = math.exp(-self._seconds / _SETTLING)
            self._meant = Motion(*(new + keep * (old - new) for old, new in zip(self._meant, self._plan, strict=True)))
        meant = self._body.kinematics.feasible(self._meant)
        sideways = self._side_hand(time, (meant.sideways, 0.0))[0] if self._side_hand else 0.0
        self._given = Motion(*self._hand(time, meant[:2]), sideways)
        return self._given

    def feel(self, command: Motion) -> None:
        """Notice what the robot did with the last order. One who leans looks less often, the more it has steered."""
        if command.speed > 0 and abs(command.turn - self._given.turn) > TOLERANCE * self._body.limits.max_turn:
            self.reliance += (1 - self.reliance) * -math.expm1(-self._seconds / _RELIANCE_TIME)

    def _has_arrived(self, position: complex) -> bool:
        near_end = (len(self._route.points) - self._index) * SPACING < 3 * self._body.size
        return near_end and bool(abs(position - self._route.points[-1]) < ARRIVAL * self._body.size)

    def _pursue(self, position: complex, yaw: float) -> Motion:
        limits, aim = self._body.limits, self._aim(position, yaw)
        bearing = cmath.phase(aim)
        pace = max(float(self._speeds[self._index]), 0.3 * self._cruise)
        turn = 2 * pace * math.sin(approach(0, bearing, math.pi / 2)) / max(abs(aim), 0.5 * self._body.size)
        ease = min(1.0, _CRUISE * limits.max_turn / (abs(turn) + 1e-9))
        if limits.min_turn_radius:  # A car must roll to turn, and backs round towards what is behind it.
            return Motion(pace * ease if abs(bearing) < 1.8 else -0.7 * limits.reverse_speed, turn * ease)
        speed = pace * ease * max(1 - (bearing / 1.1) ** 2, 0.0)
        slide = 0.3 * speed * math.sin(bearing) if self._side_hand else 0.0
        return Motion(speed * math.sqrt(1 - (slide / pace) ** 2), turn * ease, slide)

    def _aim(self, position: complex, yaw: float) -> complex:
        """The point to steer for, in the base frame."""
        size = self._body.size
        offsets = np.abs(self._route.points[self._index :][: int(3 * size / SPACING) + 2] - position)
        self._index += int(offsets.argmin())
        if offsets.min() > size and self._route.replan:
            self.follow(self._route.replan(position))
        ahead = int((0.6 * size + 0.5 * self._speeds[self._index]) / SPACING) + 1
        return complex(self._route.points[self._index :][: ahead + 1][-1] - position) * cmath.rect(1, -yaw)

    def _is_stuck(self, time: float, position: complex, yaw: float, giving_way: bool) -> bool:
        limits, (place, heading) = self._body.limits, self._landmark
        moved = abs(position - place) / self._cruise + abs(math.remainder(yaw - heading, math.tau)) / limits.max_turn
        if moved > 0.15 or time < self._back_until or self._landmark_time == -math.inf:
            self._landmark, self._landmark_time = (position, yaw), time
        if giving_way and time - self._landmark_time < _WAIT_FOR_PEOPLE:
            self._waited_until = time
        return time - max(self._landmark_time, self._waited_until) > self._stuck_time

    def _back_off(self, time: float, position: complex, yaw: float) -> None:
        limits, self.reliance = self._body.limits, 0.0
        if self._route.replan:
            self.follow(self._route.replan(position))
        seconds = self._random.uniform(0.7, 1.4) * min(0.3 + 0.5 * self._body.size / (limits.reverse_speed + 1e-9), 3)
        self._back_from, self._back_until = time + _PAUSE, time + _PAUSE + seconds
        # Nobody repeats a failed manoeuvre exactly, and one who could not back off at all tries forwards.
        wedged = self._back_way < 0 and abs(position - self._stuck_at) < 0.1 * self._body.size
        self._back_way, self._stuck_at = 1.0 if wedged else -1.0, position
        swing = 0.5 * cmath.phase(self._aim(position, yaw)) + self._random.uniform(-0.3, 0.3)
        self._back_turn = approach(0, swing / seconds, 0.5 * limits.max_turn)
