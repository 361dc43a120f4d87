"""Where the floor ends along each bearing of a cloud.

An edge lies between the last floor that was seen, and where the first ray to the fall passed that floor's level. If the
view begins beyond the edge, there is no such floor, and the edge is a guess.
"""

from typing import NamedTuple

import numpy as np

from obedience_ros.teleop.sensing.kinds.cliff import STEP
from obedience_ros.teleop.sensing.memory import CELL

UNSEEN = 0.19
"""The most metres of unseen floor before a fall that are taken to be missing too."""
SETBACK = 0.02
"""Metres by which the last floor may seem too far, through noise and the width of a bearing."""


class Edges(NamedTuple):
    """Metres along each row of cells, which is one bearing."""

    near: np.ndarray
    """To the edge, or inf."""
    doubt: np.ndarray
    """From a guessed edge on to where the floor is known to be missing. It is zero for an edge that was seen."""
    floor_from: np.ndarray
    floor_to: np.ndarray
    """The ends of the floor that was seen just before the edge."""

    def replace(self, rows: np.ndarray, distances: np.ndarray, guessed: np.ndarray) -> np.ndarray:
        """Which earlier drops lie on that floor, or behind the edge. A guess never replaces an edge that was seen."""
        on_floor = (self.floor_from[rows] < distances) & (distances < self.floor_to[rows])
        return on_floor | ((self.near[rows] < distances + CELL) & (guessed | (self.doubt[rows] == 0)))


def find_edges(
    floor: np.ndarray,
    fallen: np.ndarray,
    levels: np.ndarray,
    elevation: float,
    cells: np.ndarray,
    ranges: np.ndarray,
    heights: np.ndarray,
) -> Edges:
    """From each cell's kind and floor level, the sensor's elevation, and each point's cell, range and height."""
    count, width = floor.shape
    (crossing, floor_from), floor_to = np.full((2, count), np.inf), np.zeros(count)
    if not fallen.any():
        return Edges(crossing, floor_to, floor_from, floor_to)
    rings, fall = np.arange(width), np.where(fallen.any(1), fallen.argmax(1), -1)[:, None]
    before = floor & (rings < fall)
    last, seen = (before * rings).argmax(1), before.any(1)
    level = levels[np.arange(count), last] * seen
    # The cell that holds the edge is part floor and part fall, so its points are taken one by one.
    chosen = ((rings <= fall) & (rings >= last[:, None] - 2)).take(cells).nonzero()[0]
    cells, ranges, rows = cells[chosen], ranges[chosen].astype(float), cells[chosen] // width
    depths, above = level[rows] - heights[chosen], np.maximum(elevation - level[rows], 1e-3)
    low = (depths > STEP) & (cells % width >= last[rows])
    np.minimum.at(crossing, rows[low], ranges[low] * above[low] / (above + depths)[low])
    firm = (np.abs(depths) < STEP) & (ranges < crossing[rows])
    np.minimum.at(floor_from, rows[firm], ranges[firm])
    np.maximum.at(floor_to, rows[firm], ranges[firm])
    # A bearing may run between the rays of a coarse cloud. Its floor reaches as far as the floor on both sides.
    beside = np.minimum(np.minimum(floor_to[:-2], floor_to[2:]), crossing[1:-1])
    floor_to[1:-1] = np.maximum(floor_to[1:-1], beside * (floor_to[1:-1] > 0))
    # Floor with no point at its own level is uneven, like the corner of a kerb, and ends where it begins.
    start = np.full(count, np.inf)
    np.minimum.at(start, rows, ranges)
    end = np.where(seen & (floor_to == 0), np.minimum(start, crossing), floor_to)
    near = np.maximum(end - SETBACK, crossing - UNSEEN)
    return Edges(near, UNSEEN * ~seen, np.maximum(floor_from, floor_to - UNSEEN), floor_to)
