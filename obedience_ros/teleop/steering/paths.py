"""The paths that an operator may want, and how near each would pass to every place about the robot.

A path has two turns, so that it can swing out and then line up with a door. The geometry is worked out once, for the
true outline and the base's own limits on turning. A scan then costs one look-up in a table and one maximum.
"""

import cmath
import math
from functools import lru_cache
from itertools import product

import numpy as np

from obedience_ros.teleop.base.bases import kinematics_for
from obedience_ros.teleop.base.footprint import Footprint, Grid
from obedience_ros.teleop.base.kinematics import Motion
from obedience_ros.teleop.base.settings import BodySettings
from obedience_ros.teleop.steering.tuning import COMFORT, FIRST_ANGLE, FIRST_LEG, LENGTH, LOOKAHEAD, SECOND_ANGLE

_EVEN = np.linspace(-1, 1, 17)
FIRST, SECOND = FIRST_ANGLE * _EVEN * (1 + np.abs(_EVEN)) / 2, SECOND_ANGLE * np.linspace(-1, 1, 7)
"""The radians that a path may turn on its first leg, spaced most finely near straight on, and after that leg."""
STRETCHES = POSES = 4
"""The first leg is one stretch of a path, and the rest is cut into equal ones. Each is tried at so many poses."""
_CELLS_A_WIDTH, _MOST_CELLS = 18, 160
_LEVELS = 127
GAPS = COMFORT * (1 - np.arange(2 * _LEVELS + 1) / _LEVELS)
"""The gap in body widths for each level of closeness: from `COMFORT` or more, through a touch, to as far inside."""


class Paths:
    """The table for one outline.

    Attributes:
        width: The robot's width in metres.
        first_leg: The length of a path's first stretch, in metres. `stretch` is that of each later one.
        range: Nothing farther from the base than this many metres matters.
    """

    def __init__(self, body: BodySettings, outline: BodySettings) -> None:
        self._footprint, self._base, self.width = Footprint(outline), kinematics_for(body), Footprint(body).width
        length = self.width * (LENGTH + min(LOOKAHEAD * body.max_speed / self.width, STRETCHES))
        self.first_leg = FIRST_LEG * self.width
        self.stretch = (length - self.first_leg) / (STRETCHES - 1)
        self._radius = self._footprint.reach + COMFORT * self.width
        self.range = length + self._radius
        side = min(round(2 * self.range / self.width * _CELLS_A_WIDTH), _MOST_CELLS)
        self._grid = Grid(cell=2 * self.range / side, side=side + 2)
        count = 8 if body.holonomic else 2
        self._directions = [cmath.rect(1, math.tau * index / count) for index in range(count)]
        self._tables = [self._tabulate(direction) for direction in self._directions]

    def closeness(self, points: np.ndarray, travel: complex) -> np.ndarray:
        """An index into `GAPS` for the closest pass to any of the points, by stretch, first turn and second turn.

        Args:
            points: In the base frame, as x + iy.
            travel: Which way the robot sets off, as speed + i·sideways. Between two tabulated directions, the points
                are turned to the nearer.
        """
        index = round(cmath.phase(travel) / math.tau * len(self._tables)) % len(self._tables)
        occupied = np.zeros(self._grid.side**2, bool)
        occupied[self._grid.locate(points * (self._directions[index] / cmath.rect(1, cmath.phase(travel))))] = True
        return self._tables[index].take(occupied.nonzero()[0], 0).max(0, initial=0)

    def _tabulate(self, direction: complex) -> np.ndarray:
        centres = self._grid.centres()
        table = np.zeros((len(centres), STRETCHES, len(FIRST), len(SECOND)), np.uint8)
        for first, second in product(range(len(FIRST)), range(len(SECOND))):
            for stretch, poses in enumerate(self._roll_out(direction, FIRST[first], SECOND[second])):
                positions, facings = poses[:, :1], poses[:, 1:]
                near = np.abs(centres - positions.mean()) < self._radius + abs(positions[-1] - positions[0]) / 2
                gaps = self._footprint.gap((centres[near] - positions) * facings.conj()).min(0)
                table[near, stretch, first, second] = (1 - gaps / self.width / COMFORT).clip(0, 2) * _LEVELS
        return table

    def _roll_out(self, direction: complex, first: float, second: float) -> np.ndarray:
        """Each stretch's poses, as rows of position and facing. A stretch is driven in one unit of time."""
        legs = [(self.first_leg, first)] + [(self.stretch, second / (STRETCHES - 1))] * (STRETCHES - 1)
        motions = [Motion(length * direction.real, angle, length * direction.imag) for length, angle in legs]
        poses = self._base.follow((motion for motion in motions for _ in range(POSES)), 1 / POSES)
        return np.reshape(poses, (STRETCHES, POSES, 2))


paths_for = lru_cache(maxsize=4)(Paths)
"""Assistants for one robot share its tables."""
