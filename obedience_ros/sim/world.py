"""A world of upright walls on a level floor, with table tops, drops and ramps. Heights are above that floor."""

import cmath
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from PIL import Image, ImageDraw

from obedience_ros.sim.occupancy import Occupancy
from obedience_ros.teleop.base.kinematics import Pose

_SQUARE = np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j])
_DISC = np.exp(2j * np.pi * np.arange(12) / 12)


@dataclass(frozen=True)
class Shape:
    """A box or, if `round`, a pole. Only a solid may be round.

    A solid is taller than any sensor. A table is a slab from `bottom` to `top`, with nothing under it. A drop is a
    pit down to `bottom`. A ramp is floor raised to `top` at its centre, which gains `slope` along its length.
    """

    centre: complex
    length: float
    width: float
    yaw: float = 0.0
    round: bool = False
    kind: Literal["solid", "table", "drop", "ramp"] = "solid"
    bottom: float = 0.0
    top: float = 0.0
    slope: float = 0.0

    @property
    def corners(self) -> np.ndarray:
        """The outline, anticlockwise."""
        unit = _DISC if self.round else _SQUARE
        return self.centre + cmath.rect(0.5, self.yaw) * (unit.real * self.length + 1j * unit.imag * self.width)

    @cached_property
    def pose(self) -> Pose:
        return Pose(self.centre, cmath.rect(1, self.yaw))

    def top_at(self, position: complex) -> float:
        """The height of its top there, or zero beside it."""
        local = Pose(position).seen_from(self.pose).position
        is_over = abs(local.real) <= self.length / 2 and abs(local.imag) <= self.width / 2
        return self.top + self.slope * local.real if is_over else 0.0


def edges(outlines: Iterable[np.ndarray]) -> np.ndarray:
    """The sides of some polygons, as rows of (start, end)."""
    sides = [np.stack([corners, np.roll(corners, -1)], axis=1) for corners in outlines]
    return np.concatenate([np.empty((0, 2), complex), *sides])


@dataclass(frozen=True, eq=False)
class World:
    """`walls` are the solids' sides as rows of (start, end), with the solid on the left.

    `grid` marks what a route must avoid: solids, tables and drops. A world read from a map has no shapes.
    """

    grid: Occupancy
    walls: np.ndarray
    shapes: tuple[Shape, ...] = ()

    @classmethod
    def of(cls, shapes: Iterable[Shape], resolution: float) -> "World":
        """The world that just holds these shapes. Routes stay within it."""
        shapes = tuple(shapes)
        points = np.concatenate([shape.corners for shape in shapes])
        origin = complex(points.real.min(), points.imag.min())
        size = (complex(points.real.max(), points.imag.max()) - origin) / resolution
        image = Image.new("1", (int(size.real) + 1, int(size.imag) + 1))
        pen = ImageDraw.Draw(image)
        for corners in (shape.corners for shape in shapes if shape.kind != "ramp"):
            pen.polygon([(int(cell.real), int(cell.imag)) for cell in (corners - origin) / resolution], 1, 1)
        walls = edges(shape.corners for shape in shapes if shape.kind == "solid")
        return cls(Occupancy(np.array(image), origin, resolution), walls, shapes)

    def all(self, *kinds: str) -> list[Shape]:
        """The shapes of these kinds."""
        return [shape for shape in self.shapes if shape.kind in kinds]


class NearbyWalls:
    """The walls within `distance` of something that moves, so that a step costs no more in a large world."""

    def __init__(self, walls: np.ndarray, distance: float) -> None:
        self._distance, self._slack = distance, 0.25 * distance
        # Each choice is made from a wider one, which is renewed less often.
        self._wider = NearbyWalls(walls, 8 * distance) if distance < 10 else None
        self._all, self._near, self._centre = walls, walls, complex("inf")

    def seen_from(self, pose: Pose) -> np.ndarray:
        """Those walls, and a few more, in the frame at this pose."""
        return (self.around(pose.position) - pose.position) / pose.facing

    def around(self, position: complex) -> np.ndarray:
        """The same in the world's frame."""
        if abs(position - self._centre) > self._slack:
            walls = self._wider.around(position) if self._wider else self._all
            closest = nearest_on(walls, position) - position
            self._centre, self._near = position, walls[np.abs(closest) <= self._distance + self._slack]
        return self._near


def nearest_on(walls: np.ndarray, position: complex) -> np.ndarray:
    """Each wall's nearest point to a position."""
    start, along = walls[:, 0], walls[:, 1] - walls[:, 0]
    return start + along * np.clip(((position - start) / along).real, 0, 1)
