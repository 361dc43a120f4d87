"""A flat world: exact walls for the lidar and the bumper, and a grid for planning routes."""

import cmath
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw

from obedience_ros.teleop.base.kinematics import Pose

_SQUARE = np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j])
_DISC = np.exp(2j * np.pi * np.arange(12) / 12)


@dataclass(frozen=True)
class Shape:
    """A box or, if `round`, a pole."""

    centre: complex
    length: float
    width: float
    yaw: float = 0.0
    round: bool = False

    @property
    def corners(self) -> np.ndarray:
        """The outline, anticlockwise."""
        unit = _DISC if self.round else _SQUARE
        return self.centre + cmath.rect(0.5, self.yaw) * (unit.real * self.length + 1j * unit.imag * self.width)


@dataclass(frozen=True, eq=False)
class Occupancy:
    """Cell `[row, column]` starts at `origin + step * (column + 1j * row)`. A complex `step` turns the grid."""

    solid: np.ndarray
    origin: complex
    step: complex

    @property
    def resolution(self) -> float:
        return abs(self.step)

    def centres(self, cells: np.ndarray) -> np.ndarray:
        """The positions of cells, given by flat index."""
        rows, columns = np.divmod(cells, self.solid.shape[1])
        return self.origin + self.step * (columns + 0.5 + 1j * (rows + 0.5))

    def around(self, position: complex, distance: float) -> "Occupancy":
        """The part within a square about `position`."""
        middle, half = (position - self.origin) / self.step, distance / self.resolution
        row, column = max(int(middle.imag - half), 0), max(int(middle.real - half), 0)
        solid = self.solid[row : max(int(middle.imag + half), 0), column : max(int(middle.real + half), 0)]
        return Occupancy(solid, self.origin + self.step * complex(column, row), self.step)

    def no_finer_than(self, resolution: float) -> "Occupancy":
        """Merge cells into blocks of up to that size. A block is solid if any of its cells is."""
        factor = max(int(resolution / self.resolution), 1)
        rows, columns = (side // factor for side in self.solid.shape)
        blocks = self.solid[: rows * factor, : columns * factor].reshape(rows, factor, columns, factor)
        return Occupancy(blocks.max(axis=1, initial=False).max(axis=2), self.origin, self.step * factor)

    def walls(self) -> np.ndarray:
        """The borders between free and solid cells, in straight runs. Beyond the grid, all is solid."""
        solid = np.pad(self.solid, 1, constant_values=True)
        below, above, left, right = solid[:-1], solid[1:], solid.T[:-1], solid.T[1:]
        along_rows = np.concatenate([_runs(above & ~below), _runs(below & ~above)[:, ::-1]])
        along_columns = np.concatenate([_runs(left & ~right), _runs(right & ~left)[:, ::-1]])
        return self.origin + self.step * np.concatenate([along_rows, 1j * along_columns.conj()])


def _runs(borders: np.ndarray) -> np.ndarray:
    """Each run of True in a row, as its two ends."""
    rows, columns = np.nonzero(borders[:, 1:] != borders[:, :-1])
    return (columns + 1j * rows).reshape(-1, 2)


@dataclass(frozen=True, eq=False)
class World:
    """`walls` are rows of (start, end), each with the solid side on its left. A world read from a map has no shapes."""

    grid: Occupancy
    walls: np.ndarray
    shapes: tuple[Shape, ...] = ()

    @classmethod
    def of(cls, shapes: Iterable[Shape], resolution: float) -> "World":
        """The world that just holds these shapes. Routes stay within it."""
        shapes = tuple(shapes)
        outlines = [shape.corners for shape in shapes]
        walls = np.concatenate([np.stack([corners, np.roll(corners, -1)], axis=1) for corners in outlines])
        origin = complex(walls.real.min(), walls.imag.min())
        size = (complex(walls.real.max(), walls.imag.max()) - origin) / resolution
        image = Image.new("1", (int(size.real) + 1, int(size.imag) + 1))
        pen = ImageDraw.Draw(image)
        for corners in outlines:
            pen.polygon([(int(cell.real), int(cell.imag)) for cell in (corners - origin) / resolution], 1, 1)
        return cls(Occupancy(np.array(image), origin, resolution), walls, shapes)


class NearbyWalls:
    """The walls within `distance` of something that moves, so that a step costs no more in a large world."""

    def __init__(self, world: World, distance: float) -> None:
        self._distance, self._slack = distance, 0.25 * distance
        self._wider = NearbyWalls(world, 8 * distance) if distance < 10 else None
        self._all, self._near, self._centre = world.walls, world.walls, complex("inf")

    def seen_from(self, pose: Pose) -> np.ndarray:
        """Those walls, and a few more, in the frame of a robot at this pose."""
        return (self._around(pose.position) - pose.position) / pose.facing

    def _around(self, position: complex) -> np.ndarray:
        if abs(position - self._centre) > self._slack:
            walls = self._wider._around(position) if self._wider else self._all
            start, along = walls[:, 0] - position, walls[:, 1] - walls[:, 0]
            closest = start - along * np.clip((start / along).real, -1, 0)
            self._centre, self._near = position, walls[np.abs(closest) <= self._distance + self._slack]
        return self._near
