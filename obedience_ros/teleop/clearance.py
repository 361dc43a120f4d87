"""Whether a robot that follows a command for a moment, and then brakes, keeps clear of obstacles and drops."""

import math
from functools import lru_cache

import numpy as np

from obedience_ros.teleop.base.footprint import Footprint
from obedience_ros.teleop.base.kinematics import Kinematics, Motion
from obedience_ros.teleop.sensing.geometry import least
from obedience_ros.teleop.sensing.own_body import NOISE
from obedience_ros.teleop.sensing.settings import GuardSettings
from obedience_ros.teleop.sensing.situation import Layer, Situation

MAX_POSES, MAX_PATHS = 200, 24
LATENESS = 0.07
"""Seconds by which a command may stand longer than expected."""
TURN_BRAKE_FACTOR = 2.0
"""How much harder than `max_turn_accel` a base may brake its turn."""
DRIFT = 0.02
"""The margin grows by this share of the distance moved, since the braking is only a forecast."""
ROUNDING = 1e-4
"""Metres by which a gap may seem to shrink in sliding past a point."""
NOISE_SAMPLE = 20
"""The returns that it takes to tell how noisy they are."""
COARSE = 4
"""Every so-many-th pose is tried first, to find the few points that come near."""


class Sweep:
    """The space that the robot may cover before it is at rest, if it is given a command.

    Args:
        settings: The margin and the reaction time.
        footprint: The robot's outline.
        base: How it moves.
        command: What it would be told.
        situation: Its velocity, and for how long a command holds.
    """

    def __init__(
        self, settings: GuardSettings, footprint: Footprint, base: Kinematics, command: Motion, situation: Situation
    ) -> None:
        self._settings, self._footprint, self._base = settings, footprint, base
        velocity, hold = situation.peak or situation.velocity, situation.hold
        if situation.gains:
            velocity = velocity.faster(command := command.times(situation.gains))
        self._velocity, self._command, self._hold = velocity, command, hold
        reached = base.accelerate(velocity, command, hold + LATENESS)
        fastest = self._fastest = Motion(*map(max, map(abs, reached), map(abs, velocity)))
        braking, self._pace = base.braking_time(reached), fastest.pace(footprint.reach)
        self.seconds = settings.reaction_time + hold + LATENESS + braking
        self._farthest = self._pace * self.seconds
        self._margin = max(settings.margin, self._farthest / MAX_POSES)
        # A box that holds all of the paths, to tell cheaply that most things are nowhere near.
        steady = self.seconds - braking / 2
        ahead, behind = (
            max(0.0, velocity.speed, reached.speed) * steady,
            -min(0.0, velocity.speed, reached.speed) * steady,
        )
        turning = steady if base.keeps_arc else self.seconds - braking + fastest.turn / settings.max_turn_accel / 2
        aside = fastest.turn * turning * (footprint.reach + max(ahead, behind)) + fastest.sideways * steady
        self._middle = footprint.middle + (ahead - behind) / 2
        self._half_size = footprint.half_size + complex(aside + (ahead + behind) / 2, aside)
        self._spins = not (command.speed or command.sideways) and fastest.pace(0.0) * self.seconds < self._margin / 4
        self._poses: tuple[np.ndarray, np.ndarray] | None = None

    def clears(self, layer: Layer, depth: float = NOISE) -> bool:
        """Whether every point stays outside the margin or, if it is within it already, comes no nearer.

        The base may only move away from a point that is over `depth` inside the outline.
        """
        points, gaps, margin, gap = layer.points, layer.gaps, self._margin, layer.outline.gap
        nearest = least(gaps)
        if not self._farthest or nearest > self._farthest * (1 + DRIFT) + margin:
            return True
        widest = margin + DRIFT * self._farthest
        offsets = points - self._middle
        near = np.abs(offsets.real) < self._half_size.real + widest
        near &= np.abs(offsets.imag) < self._half_size.imag + widest
        if not len(points := points[near]):
            return True
        gaps = gaps[near]
        if self._spins and depth and len(points) >= NOISE_SAMPLE and not self._within_spin(points):
            return True
        positions, backs = self._paths()
        if nearest < -depth:
            within = gaps < -depth
            if (np.abs(points[within] - positions[0, :, None]) < np.abs(points[within]) - ROUNDING).any():
                return False
            if not depth:
                points, gaps = points[~within], gaps[~within]
        if len(points) * positions.size > 1000:
            coarse = slice(min(COARSE // 2, positions.shape[1] - 1), None, COARSE)
            roughly = gap((points - positions[:, coarse].reshape(-1, 1)) * backs[:, coarse].reshape(-1, 1))
            near = roughly.min(0) < widest + COARSE * margin
            points, gaps = points[near], gaps[near]
        if not len(points):
            return True
        passing = gap((points - positions[..., None]) * backs[..., None])
        if least(passing) >= widest:
            return True
        if -NOISE <= nearest < 0:  # At a corner, a gap is good only to a cell, so the end of the path is what counts.
            passing[:, :-1] += margin / 2
        # A robot that has got within the margin must be able to slide out past the thing beside it.
        moved = np.abs(positions) + self._footprint.reach * np.abs(backs - 1)
        wanted = min(margin, max(nearest, margin / 2)) + DRIFT * moved[..., None]
        return least(passing - np.minimum(gaps - ROUNDING, wanted)) >= 0

    def may_come_near(self, middle: complex, half_way: complex, room: float) -> bool:
        """A cheap test, which is False only if the robot stays well away from a straight way.

        Args:
            middle: The middle of the way.
            half_way: From there to either end.
            room: The metres that count as near.
        """
        offset, size = middle - self._middle, self._half_size
        beside = abs(offset.imag) > size.imag + abs(half_way.imag) + room
        return bool(self._farthest) and not beside and abs(offset.real) < size.real + abs(half_way.real) + room

    def longest_path(self) -> tuple[np.ndarray, np.ndarray]:
        """Columns of positions and conjugate facings, at even ticks up to `seconds`, if the robot brakes late."""
        positions, backs = self._paths()
        return positions[0, :, None], backs[0, :, None]

    def _within_spin(self, points: np.ndarray) -> bool:
        """Whether any point is near the circle of a spin. A noisy wall's nearest return is not where the wall is.

        However the base brakes, it keeps to that circle, so here the margin may absorb the noise.
        """
        radii = np.abs(points)
        scatter = float(np.median(np.abs(np.diff(radii, 2))))  # 1.65 standard deviations.
        rolling = math.hypot(self._fastest.speed, self._fastest.sideways) * self.seconds
        return least(radii) < self._footprint.reach + rolling + max(self._margin - 1.5 * scatter, 0.0)

    def _paths(self) -> tuple[np.ndarray, np.ndarray]:
        """Positions and conjugate facings, with a row for each way of braking, from the latest to the earliest.

        Braking sooner is not always safer: the turn ends sooner too, and the robot slides on straight. So there are
        as many paths as it takes for neighbours to lie within twice the margin of each other.
        """
        if self._poses is None:
            limits, (speed, turn, sideways), paths = self._settings, self._fastest, 1
            if turn and (travel := math.hypot(speed, sideways)):
                swing = turn * (limits.reaction_time + LATENESS + turn / limits.max_turn_accel / 4)
                aside = swing * (self._footprint.reach + travel * travel / limits.max_accel / 4)
                paths = min(1 + round(aside / self._margin / 2 + 0.25), MAX_PATHS)
            delay, lateness, factor = _ways_to_brake(paths, limits.reaction_time)
            count = math.ceil(max(self._farthest / self._margin / 2, self.seconds * 10))
            positions, facings = self._base.braking_paths(
                self._velocity, self._command, delay, lateness + self._hold, factor, self.seconds / count, count
            )
            self._poses = positions, facings.conj()
        return self._poses


@lru_cache(maxsize=256)
def _ways_to_brake(count: int, reaction_time: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    late = np.linspace(1, 0, count)[:, None]
    return reaction_time * late, LATENESS * late, 1 / (late + (1 - late) / TURN_BRAKE_FACTOR)
