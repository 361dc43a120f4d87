"""The robot's outline, and the gap from it to a point. Points are complex, x + iy, in the base frame."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from obedience_ros.teleop.base.outline import polygon
from obedience_ros.teleop.base.settings import BodySettings


@dataclass(frozen=True)
class Grid:
    """A square of `side` × `side` cells, each `cell` metres wide, centred on the base."""

    cell: float
    side: int

    def centres(self) -> np.ndarray:
        ticks = (np.arange(self.side) - (self.side - 1) / 2) * self.cell
        return (ticks[:, None] + 1j * ticks).ravel()

    def locate(self, points: np.ndarray) -> np.ndarray:
        """Each point's index in `centres`. One that is off the grid gets the nearest cell on its rim."""
        scaled = points * (1 / self.cell) + complex(self.side, self.side) / 2
        ticks, (rows, columns) = scaled.view(scaled.real.dtype).astype(np.intp), self._steps
        return rows.take(ticks[..., ::2], mode="clip") + columns.take(ticks[..., 1::2], mode="clip")

    @cached_property
    def _steps(self) -> tuple[np.ndarray, np.ndarray]:
        """What each row and each column adds to an index. Looking them up is the quickest way to clip."""
        return np.arange(self.side) * self.side, np.arange(self.side)


class Footprint:
    """Any simple polygon, or a disc about the base.

    The distance to an outline is nearly a plane within a small cell, so a table of planes makes `gap` cost the
    same for every polygon. It is exact beside an edge, and good to a tenth of a millimetre elsewhere nearby.
    """

    def __init__(self, settings: BodySettings) -> None:
        self.radius = settings.radius or 0.0
        self.corners = np.zeros(1, complex) if self.radius else polygon(settings.footprint or ())
        self.reach = float(np.abs(self.corners).max()) + self.radius
        """The distance from the base to the farthest part of the body."""
        self.width = float(np.ptp(self.corners.imag)) + 2 * self.radius
        low, high = (complex(end(self.corners.real), end(self.corners.imag)) for end in (np.min, np.max))
        self.middle, self.half_size = (low + high) / 2, (high - low) / 2 + self.radius * (1 + 1j)
        """Of the smallest box on the base's axes that holds the body."""
        if not self.radius:
            self._tabulate()

    def gap(self, points: np.ndarray) -> np.ndarray:
        """Metres from the outline to each point: negative inside, and an underestimate far away."""
        if self.radius:
            return np.abs(points) - self.radius
        cells = self._grid.locate(points)
        return (points * self._turn.take(cells)).real - self._offset.take(cells)

    def exit(self, origin: complex, directions: np.ndarray, gap: float) -> np.ndarray:
        """For each direction, the multiple of it that leads from a point of the body to just outside the outline.

        Args:
            origin: A complex point inside the outline.
            directions: Complex vectors.
            gap: The metres beyond the outline at which to end.
        """
        span = (abs(origin) + self.reach + 4 * gap) / np.abs(directions)
        steps = span
        for halving in range(1, 13):
            closer = steps - span * 0.5**halving
            steps = np.where(self.gap(origin + closer * directions) > gap, closer, steps)
        return steps

    def outline(self) -> list[tuple[float, float]]:
        """Corners for drawing."""
        corners = self.radius * np.exp(2j * np.pi * np.arange(32) / 32) if self.radius else self.corners
        return [(corner.real, corner.imag) for corner in corners.tolist()]

    def _tabulate(self) -> None:
        self._grid = Grid(cell=self.reach / 50, side=200)
        centres = self._grid.centres()
        nearest = self._nearest(centres)
        outward = np.exp(1j * np.angle(centres - nearest)) * np.where(self._encloses(centres), -1, 1)
        self._turn = outward.conj()
        self._offset = (nearest * self._turn).real

    def _nearest(self, points: np.ndarray) -> np.ndarray:
        nearest = np.full_like(points, self.corners[0])
        for start, edge in zip(self.corners, np.roll(self.corners, -1) - self.corners, strict=True):
            if edge:
                foot = start + edge * ((points - start) / edge).real.clip(0, 1)
                nearest = np.where(np.abs(points - foot) < np.abs(points - nearest), foot, nearest)
        return nearest

    def _encloses(self, points: np.ndarray) -> np.ndarray:
        """The mask of the points that are inside the outline, by their winding number."""
        sides = zip(self.corners, np.roll(self.corners, -1), strict=True)
        return np.abs(sum(np.angle((end - points) * (start - points).conj()) for start, end in sides)) > np.pi
