"""The options of a round of driving, and how near each would pass to what the lidar sees."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from obedience_ros.teleop.base.bases import kinematics_for
from obedience_ros.teleop.base.footprint import Footprint, Grid
from obedience_ros.teleop.base.kinematics import Kinematics, Motion, Pose
from obedience_ros.teleop.base.settings import BodySettings
from obedience_ros.teleop.steering.tuning import (
    COMFORT,
    ENCLOSED_AHEAD,
    ENCLOSED_ASIDE,
    ENCLOSED_DEPTH,
    GRAZE_LENGTH,
    GRAZE_SLOPE,
    OPEN_DEPTH,
    PATH_SECONDS,
    PATH_WIDTHS,
    TURN_FADES,
)

_SLOWEST, SPEED_STEP, TURN_STEP = 0.02, 0.155, 0.125
SPEEDS, TURNS = _SLOWEST + SPEED_STEP * np.arange(8), TURN_STEP * np.arange(-8, 9)
OPTIONS = (SPEEDS[:, None] + 1j * TURNS).ravel()
"""A lattice of forward stick positions. It reaches past full speed, so that a blend about full speed is unbiased."""

STRETCHES = ("near", "midway", "far")
POSES = 8
"""Poses that are tried along each stretch of a path."""
_LEVELS = 127
_CROWDING = np.arange(2 * _LEVELS + 1) / _LEVELS
_CROWDING[:_LEVELS] **= 2


def nearest_option(stick: complex) -> int:
    row = round((stick.real - _SLOWEST) / SPEED_STEP)
    column = round((stick.imag + 1) / TURN_STEP)
    return min(max(row, 0), len(SPEEDS) - 1) * len(TURNS) + min(max(column, 0), len(TURNS) - 1)


class Overlap(NamedTuple):
    grazing: bool
    """Whether the obstacle only clips the side of the path, or slants into it gently, and so is not in front."""
    enclosed: bool
    """Whether there are obstacles on both sides, as at a door. Otherwise one side is open, and may be a drop."""


class Paths:
    """Every option's closest pass to every cell about the robot, so that a scan costs one gather and one maximum."""

    def __init__(self, body: BodySettings) -> None:
        footprint = Footprint(body)
        comfort = COMFORT * footprint.width
        base = kinematics_for(body)
        poses = np.array([_roll_out(base, footprint.width, option) for option in OPTIONS.tolist()])
        positions, facings = poses.reshape(len(OPTIONS), -1, POSES, 2).transpose(3, 1, 0, 2).reshape(2, -1, POSES)
        self._body, self._width = body, footprint.width
        self._front = (float(footprint.corners.real.max()) + footprint.radius) / footprint.width
        self._middle = float(footprint.corners.imag.max() + footprint.corners.imag.min()) / 2 / footprint.width
        self.range = float(np.abs(positions).max()) + footprint.reach + comfort
        """Nothing farther from the base than this matters."""
        side = min(round(2 * self.range / (footprint.width / 14)), 160)
        self._grid = Grid(cell=2 * self.range / side, side=side + 4)
        centres = self._grid.centres()
        self._closeness = np.zeros((len(centres), len(STRETCHES) * len(OPTIONS)), np.uint8)
        for column, (position, facing) in enumerate(zip(positions, facings, strict=True)):
            middle = position.mean()
            radius = np.abs(position - middle).max() + footprint.reach + comfort
            cells = np.flatnonzero(np.abs(centres - middle) < radius)
            gaps = footprint.gap((centres[cells] - position[:, None]) * facing.conj()[:, None]).min(0)
            self._closeness[cells, column] = (1 - gaps / comfort).clip(0, 2) * _LEVELS

    def crowding(self, points: np.ndarray) -> np.ndarray:
        """By stretch and option: 0 with room to spare, 1 at a touch, and up to 2 for a hit head-on."""
        occupied = np.zeros(len(self._closeness), bool)
        occupied[self._grid.locate(points)] = True
        closeness = self._closeness.take(occupied.nonzero()[0], 0).max(0, initial=0)
        return _CROWDING.take(closeness).reshape(len(STRETCHES), -1)

    def overlap(self, points: np.ndarray, stick: complex) -> Overlap:
        """How the first obstacle meets a stick's path, which is straightened out for the purpose."""
        speed = max(stick.real, 0.1) * self._body.max_speed
        ahead = points[points.real > 0] / self._width
        along, bend = ahead.real, stick.imag * self._body.max_turn / speed * self._width
        # A parabola at first, and a line once the turn has died away.
        fading = self._width / speed / TURN_FADES / 1.5
        across = ahead.imag - self._middle - bend * along * along / (2 + fading * along)
        aside = np.abs(across)
        beside = across[(along < self._front + ENCLOSED_AHEAD) & (aside < 0.5 + ENCLOSED_ASIDE)]
        enclosed = bool(len(beside) and beside.min() < -0.4 and beside.max() > 0.4)
        inside = aside < 0.5
        along, across = along[inside], across[inside]
        if not len(along):
            return Overlap(True, enclosed)
        along -= along.min()
        slope = np.where(along < GRAZE_LENGTH, GRAZE_SLOPE * along, np.inf)
        depth = 0.5 + min((across - slope).max(), (-across - slope).max())
        return Overlap(bool(depth <= (ENCLOSED_DEPTH if enclosed else OPEN_DEPTH)), enclosed)


paths_for = lru_cache(maxsize=4)(Paths)
"""Operators of one robot share its table."""


def _roll_out(base: Kinematics, width: float, option: complex) -> list[Pose]:
    """`POSES` for each stretch. The first pose is left out, since every option shares it."""
    speed, turn = option.real * base.limits.max_speed, option.imag * base.limits.max_turn
    count = len(STRETCHES) * POSES + 1
    tick = (PATH_WIDTHS * width / speed + PATH_SECONDS) / count
    turned = np.diff(turn * TURN_FADES * -np.expm1(-np.arange(count + 1) * tick / TURN_FADES))
    return base.follow((Motion(speed, angle / tick) for angle in turned.tolist()), tick)[1:]
