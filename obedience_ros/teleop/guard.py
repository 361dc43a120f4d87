"""The guard: a command is safe if the robot can follow it for a moment, then brake, and still be clear."""

import math
from typing import NamedTuple

import numpy as np

from obedience_ros.control.modes import Cause
from obedience_ros.teleop.base.footprint import Footprint
from obedience_ros.teleop.base.kinematics import STILL, Kinematics, Motion, Pose
from obedience_ros.teleop.candidates import Candidates
from obedience_ros.teleop.clearance import LATENESS, Sweep
from obedience_ros.teleop.sensing.geometry import NOTHING, distances, least
from obedience_ros.teleop.sensing.own_body import NOISE, PADDING
from obedience_ros.teleop.sensing.people.track import WALKING
from obedience_ros.teleop.sensing.perception import PAUSE
from obedience_ros.teleop.sensing.settings import GuardSettings
from obedience_ros.teleop.sensing.situation import Layer, Situation
from obedience_ros.teleop.yielding import yields_to_people

HALVINGS = 3
SLOWEST = 1 / 16
"""The share of a command that is worth trying, to see whether any of it is allowed."""
DROP_OVERRIDE = 3.0
"""Seconds for which `insist` must be held against a drop."""
SAME_DROP = 0.2
"""An override covers the drops within so many metres of those that the next so many metres of creeping would meet."""
FACING = 0.7
"""The cosine of the angle within which a sensor for drops faces the way that the robot goes."""
BETTER = 1.5
"""An alternative is taken in place of the wanted command only if it is this many times as fast."""


class Verdict(NamedTuple):
    command: Motion
    cause: Cause | None = None
    """Why the guard stepped in; None if it did not."""


class Guard:
    """Picks the command that goes to the robot, and slows it if it is not safe.

    Args:
        settings: The margin, the delays and the creep speeds.
        footprint: The robot's outline.
        kinematics: How it moves and brakes.
    """

    def __init__(self, settings: GuardSettings, footprint: Footprint, kinematics: Kinematics) -> None:
        self._settings, self.footprint, self._kinematics = settings, footprint, kinematics
        self._may_creep = False
        self._insisted = (-math.inf, -math.inf)
        """When `insist` began to be held against a drop, and when it last was."""
        self._overridden, self._crossing = NOTHING, 0j
        """The points of the last drop that was overridden, in the odometry frame, and the direction across it."""
        self._at_drop = self._may_cross = self._is_crossing = False

    def within_reach(self, order: Motion, situation: Situation) -> Motion:
        """The order, slowed until the robot could stop within the reach of the sensors for drops that face its way.

        With braking a and a delay T, the top speed v solves v·T + v² / 2a = reach. It is never under `creep_speed`.
        """
        travel, limits = complex(order.speed, order.sideways), self._settings
        if not situation.lookouts or abs(travel) <= limits.creep_speed:
            return order
        speeds = []
        for direction, reach, delay in situation.lookouts:
            if not direction or (travel / direction).real > FACING * abs(travel):
                lost = limits.max_accel * (delay + limits.reaction_time + situation.hold + LATENESS)
                speeds.append(math.sqrt(lost**2 + 2 * limits.max_accel * max(reach, 0.0)) - lost)
        share = max(*speeds, limits.creep_speed) / abs(travel) if speeds else 1.0
        return order.scaled(share) if share < 1 else order

    def pick(self, candidates: Candidates, situation: Situation, insist: bool, latched: bool = False) -> Verdict:
        """The last word on every command.

        Args:
            candidates: What the operator may have meant.
            situation: The robot's velocity and surroundings.
            insist: Whether the operator insists, which lets the robot creep on where it would stop.
            latched: Whether `insist` is only latched, and so overrides a drop only by `latch_crosses_drops`.
        """
        self._may_cross = insist and (self._may_cross or (self._at_drop and self._settings.latch_crosses_drops))
        self._is_crossing &= insist
        if len(self._overridden):
            situation = self._without_overridden(candidates.wanted, situation)
            candidates = Candidates(self._creep(candidates.wanted)) if self._is_crossing else candidates
        verdict = self._pick(candidates, situation, insist, latched and not self._may_cross)
        if insist or any(candidates.wanted):
            halted = self._creep(verdict.command) == verdict.command
            self._at_drop = halted and not insist and verdict.cause is Cause.DROP
        return verdict

    def _pick(self, candidates: Candidates, situation: Situation, insist: bool, latched: bool) -> Verdict:
        command, lost = candidates.wanted, Cause.SENSOR_LOST if situation.blind else None
        self._may_creep = situation.blind and (self._may_creep or self._kinematics.alike(command, STILL))
        insisted, self._insisted = self._insisted, (-math.inf, -math.inf)
        if situation.blind:
            command = self._creep(command) if self._may_creep or insist else STILL
            candidates = Candidates(command)
        if insist and command.speed:
            situation = situation._replace(obstacles=self._unyielding(situation.obstacles, command.speed))
        if command == STILL or self.allows(command, situation):
            return Verdict(command, lost)
        slowed, cause, static = command, Cause.PERSON, situation.static()
        if not (situation.people and self.allows(command, static)):
            slowed = self._farthest(candidates, static)
            cause = Cause.DROP if self._drop_comes_first(command, static) else Cause.OBSTACLE
        if situation.people and any(slowed) and (cause is Cause.PERSON or not self.allows(slowed, situation)):
            slowed, cause = self.slow(slowed, situation), Cause.PERSON
        if not insist:
            return Verdict(slowed, cause)
        creep, hazard = self._insist(self._creep(command), situation, None if latched else insisted)
        slowed = max(slowed, creep, key=lambda motion: math.hypot(*motion))
        return Verdict(slowed, hazard or lost)

    def allows(self, command: Motion, situation: Situation) -> bool:
        """Whether the robot can take this command, and still stop clear of obstacles, drops and people."""
        # Most bases ignore a sideways command, so it may not be counted on to miss anything.
        doubtful = command.sideways and not self._kinematics.holonomic
        if doubtful and not self.allows(command._replace(sideways=0.0), situation):
            return False
        sweep = Sweep(self._settings, self.footprint, self._kinematics, command, situation)
        return (
            (not situation.people or yields_to_people(sweep, situation))
            and (not len(situation.drops.points) or sweep.clears(situation.drops, depth=0.0))
            and sweep.clears(situation.obstacles)
            and (not len(situation.overhangs.points) or sweep.clears(situation.overhangs))
        )

    def slow(self, command: Motion, situation: Situation, towards: Motion = STILL) -> Motion:
        """The fastest safe command on the straight line from a stop to a command that was refused.

        Args:
            command: The one that was refused.
            situation: The robot's velocity and surroundings.
            towards: The safe end of the line, which is returned if nothing else on it is safe.
        """
        way, limits = Motion(*(end - start for start, end in zip(towards, command, strict=True))), self._settings

        def at(share: float) -> Motion:
            return Motion(*(start + share * change for start, change in zip(towards, way, strict=True)))

        # The answer is usually near the present velocity, so the search is finest there.
        axis, accel = (0, limits.max_accel) if way.speed else (1, limits.max_turn_accel)
        safe, unsafe, halvings = 0.0, 1.0, HALVINGS + 1
        if way[axis]:
            now = max((situation.velocity[axis] - towards[axis]) / way[axis], 0.0)
            change = accel * (situation.hold + LATENESS) / abs(way[axis])
            for share in (now + change, now - change):
                if safe < share < unsafe:
                    safe, unsafe = (share, unsafe) if self.allows(at(share), situation) else (safe, share)
                    halvings = HALVINGS + (not safe and share < 2 * change)
        for _ in range(halvings):
            share = (safe + unsafe) / 2
            safe, unsafe = (share, unsafe) if self.allows(at(share), situation) else (safe, share)
        return at(safe) if safe else towards

    def _farthest(self, candidates: Candidates, situation: Situation) -> Motion:
        """For a wanted command that is refused: that command slowed, unless an alternative gets much farther."""
        command, slowest = candidates.wanted, candidates.slowest
        best = self.slow(command, situation, towards=slowest if self.allows(slowest, situation) else STILL)
        travel = math.hypot(command.speed, command.sideways)
        for way in candidates.alternatives:
            if way != command and (length := math.hypot(way.speed, way.sideways)):
                share = (BETTER * math.hypot(best.speed, best.sideways) + SLOWEST * travel) / length
                if share < 1 and self.allows(way.scaled(share), situation):
                    best = way if self.allows(way, situation) else self.slow(way, situation, towards=way.scaled(share))
        if command.turn and candidates.alternatives and best == command._replace(turn=0.0):
            return self.slow(command, situation, towards=best)
        return best

    def _drop_comes_first(self, command: Motion, situation: Situation) -> bool:
        """For a command that is refused. The far side of a kerb is a drop too, but its face is what is in the way."""
        drops, obstacles = situation.without_obstacles(), situation.without_drops()
        if not len(situation.drops.points) or self.allows(command, drops):
            return False
        if self.allows(command, obstacles):
            return True
        return not any(slowed := self.slow(command, drops)) or self.allows(slowed, obstacles)

    def _insist(
        self, creep: Motion, situation: Situation, insisted: tuple[float, float] | None
    ) -> tuple[Motion, Cause | None]:
        """A creep may push an obstacle, but not someone who walks, and goes over a drop only after `DROP_OVERRIDE`."""
        walkers = [one for one in situation.people if abs(one.velocity) > WALKING]
        hazards, time = situation.without_obstacles()._replace(people=walkers), situation.time
        if self.allows(creep, hazards):
            return creep, None
        if not self.allows(creep, hazards.without_drops()):
            return self.slow(creep, hazards), Cause.PERSON
        if insisted and self._creep(gentle := situation.velocity.scaled(0.5)) == gentle:
            self._insisted = (insisted[0] if 0 <= time - insisted[1] < PAUSE else time, time)
            if time - self._insisted[0] >= DROP_OVERRIDE:
                self._override(creep, situation)
                return creep, None
        return self.slow(creep, hazards), Cause.DROP

    def _override(self, creep: Motion, situation: Situation) -> None:
        """Note the drop that is in the way of this creep. Any other needs an override of its own."""
        drops, pose, reach = situation.drops, situation.pose, self.footprint.reach
        ahead = Pose().seen_from(Pose().after(creep, SAME_DROP / creep.pace(reach)))
        gaps = self.footprint.gap(ahead.place(drops.points))
        met = pose.place(drops.points[(gaps < SAME_DROP / 2) & (gaps < drops.gaps) | (drops.gaps < 0)])
        self._overridden = np.append(self._overridden, met) if self._is_crossing else met
        self._crossing, self._is_crossing = pose.facing * complex(creep.speed, creep.sideways), True
        self._insisted = (-math.inf, -math.inf)

    def _without_overridden(self, command: Motion, situation: Situation) -> Situation:
        """An overridden drop is left out until `insist` ends. After that, the robot may still back off it."""
        drops, pose = situation.drops, situation.pose
        same = distances(pose.place(drops.points), self._overridden) < SAME_DROP
        if not self._is_crossing:
            same &= drops.gaps < self._settings.margin
            self._overridden = self._overridden if same.any() else NOTHING
            same &= (pose.facing * complex(command.speed, command.sideways) * self._crossing.conjugate()).real < 0
        return situation._replace(drops=drops.where(~same))

    def _unyielding(self, obstacles: Layer, speed: float) -> Layer:
        """Leave out a curtain that is brushing past: it has come farther into the outline than anything solid could."""
        points, gaps, body = obstacles
        along = (points.real - body.middle.real) * math.copysign(1.0, speed)
        brushing = (along < body.half_size.real - PADDING) & (gaps < self._settings.margin + NOISE)
        if least(gaps[brushing]) >= -NOISE:
            return obstacles
        return obstacles.where(~brushing & (gaps > 0))

    def _creep(self, order: Motion) -> Motion:
        """The order's own path, slowly."""
        travel, turn = math.hypot(order.speed, order.sideways) or 1e-9, abs(order.turn) or 1e-9
        return order.scaled(min(1.0, self._settings.creep_speed / travel, self._settings.creep_turn / turn))
