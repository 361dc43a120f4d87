"""An occupancy grid, for planning routes and for the walls of a map."""

from dataclasses import dataclass

import numpy as np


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

    def is_solid(self, positions: np.ndarray) -> np.ndarray:
        """Beyond the grid, all is solid."""
        cells, (height, width) = (positions - self.origin) / self.step, self.solid.shape
        inside = (cells.real >= 0) & (cells.real < width) & (cells.imag >= 0) & (cells.imag < height)
        return ~inside | self.solid[(cells.imag * inside).astype(int), (cells.real * inside).astype(int)]

    def random_free(self, random: np.random.Generator) -> complex:
        """The centre of a free cell. It draws a row first, so that a large map's cells are never listed."""
        free_by_row = np.count_nonzero(~self.solid, axis=1)
        row = random.choice(len(free_by_row), p=free_by_row / free_by_row.sum())
        return complex(self.centres(row * self.solid.shape[1] + random.choice(np.flatnonzero(~self.solid[row]))))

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
