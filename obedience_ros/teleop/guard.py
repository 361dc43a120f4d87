"""The guard: a command is safe if the robot can follow it for a moment, then brake, and still be clear."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from obedience_ros.teleop.base.footprint import Footprint
from obedience_ros.teleop.base.kinematics import STILL, Kinematics, Motion
from obedience_ros.teleop.sensing.perception import Situation
from obedience_ros.teleop.sensing.settings import GuardSettings

MAX_POSES = 200
HALVINGS = 4
SLOWEST = 0.5**HALVINGS
LATENESS = 0.07
"""Seconds by which a command may stand longer than expected."""
TURN_BRAKE_FACTOR = 2.0
"""How much harder than `max_turn_accel` a base may brake its turn."""
DRIFT = 0.02
"""The margin grows by this share of the distance moved, since the braking is only a forecast."""
ROUNDING = 1e-4
"""Metres by which a gap may seem to shrink in sliding past a point."""


class Verdict(NamedTuple):
    command: Motion
    reason: str = ""
    """Why the guard stepped in; empty if it did not."""


class Guard:
    def __init__(self, settings: GuardSettings, footprint: Footprint, kinematics: Kinematics) -> None:
        self._settings, self._footprint, self._kinematics = settings, footprint, kinematics
        self._may_creep = False

    def enforce(
        self, command: Motion, situation: Situation, insist: bool, brake: Callable[[Motion, Situation], Motion]
    ) -> Verdict:
        """The last word on every command. `brake` finds one that `allows` accepts, in place of one that it refuses."""
        if situation.blind:
            self._may_creep = self._may_creep or self._kinematics.alike(command, STILL)
            if (self._may_creep or insist) and any(creep := self._creep(command)):
                return Verdict(creep, "no scan: creeping")
            return Verdict(STILL, "no scan: stopped; let go, and then drive at a creep")
        self._may_creep = False
        if command == STILL or self.allows(command, situation):
            return Verdict(command)
        slowed = brake(command, situation)
        if insist:
            return Verdict(max(slowed, self._creep(command), key=lambda motion: math.hypot(*motion)))
        if any(slowed):
            return Verdict(slowed, "slowing to stop clear of an obstacle")
        return Verdict(STILL, "blocked by an obstacle: back off, or insist")

    def allows(self, command: Motion, situation: Situation) -> bool:
        """Whether every point stays outside the margin or, if it is within it already, comes no nearer."""
        # Most bases ignore a sideways command, so it may not be counted on to miss anything.
        if command.sideways and not self.allows(command._replace(sideways=0.0), situation):
            return False
        limits, base, reach = self._settings, self._kinematics, self._footprint.reach
        velocity, (points, gaps), hold = situation.velocity, situation.obstacles, situation.hold
        fastest = Motion(*map(max, map(abs, command), map(abs, velocity)))
        farthest = fastest.pace(reach) * (limits.reaction_time + hold + LATENESS + base.braking_time(fastest))
        margin, nearest = max(limits.margin, farthest / MAX_POSES), float(gaps.min(initial=math.inf))
        if not farthest or nearest > farthest * (1 + DRIFT) + margin:
            return True
        late = ((velocity, limits.reaction_time), (command, hold + LATENESS))
        path = base.roll_out(velocity, late, reach, 2 * margin, 1.0)
        if fastest.turn and (fastest.speed or fastest.sideways):
            # Braking sooner is not always safer: the turn ends sooner too, and the robot slides on straight.
            path += base.roll_out(velocity, ((command, hold),), reach, 2 * margin, TURN_BRAKE_FACTOR)
        position, turn_back, moved = np.array(path, complex).reshape(-1, 3, 1).swapaxes(0, 1)
        middle = position.sum() / max(len(position), 1)
        radius = np.abs(position - middle).max(initial=0) + reach + margin + DRIFT * farthest
        near = (np.abs(points - middle) < radius).nonzero()[0]
        if not len(near):
            return True
        # A robot that has got within the margin must be able to slide out past the thing beside it.
        least = np.minimum(gaps.take(near) - ROUNDING, min(margin, max(nearest, margin / 2)) + DRIFT * moved.real)
        return bool((self._footprint.gap((points.take(near) - position) * turn_back) >= least).all())

    def slow(self, command: Motion, situation: Situation, towards: Motion = STILL) -> Motion:
        """The safe command that is nearest to `command` on the way to a stop, or else that stop."""
        safe, unsafe = towards, command
        for _ in range(HALVINGS):
            middle = safe.midway_to(unsafe)
            safe, unsafe = (middle, unsafe) if self.allows(middle, situation) else (safe, middle)
        return safe

    def _creep(self, order: Motion) -> Motion:
        """The order's own path, slowly."""
        travel, turn = math.hypot(order.speed, order.sideways) or 1e-9, abs(order.turn) or 1e-9
        return order.scaled(min(1.0, self._settings.creep_speed / travel, self._settings.creep_turn / turn))
