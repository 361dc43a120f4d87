"""Tells floor, obstacles and drops apart, by following the floor outwards along each bearing from a sensor.

The floor starts level under the robot, and may change by `STEP` and by `SLOPE`. With h the height at range r,

    highest(r) = min over nearer cells of h + SLOPE·(r − r')
    lowest(r) = max over nearer floor of h − SLOPE·(r − r').

What is over highest + STEP is an obstacle, and what is under lowest − STEP lies beyond a drop.
"""

import math

import numpy as np

from obedience_ros.teleop.sensing.kinds import Mounting
from obedience_ros.teleop.sensing.kinds.cliff import SLOPE, STEP
from obedience_ros.teleop.sensing.own_body import SKIN

BEARINGS, RINGS = 360, 64
RING = 0.08
"""The least metres from ring to ring."""
CROWDED = 10_000
"""In a cloud of so many points, one that is alone in its cell is noise."""


class Terrain:
    def __init__(self, mounting: Mounting) -> None:
        self._mounting, self._ring = mounting, max(RING, mounting.horizon / RINGS)
        self._directions = np.exp(1j * ((np.arange(BEARINGS) + 0.5) * (math.tau / BEARINGS) - math.pi))
        self._outline = mounting.footprint.exit(mounting.origin, self._directions, SKIN)
        self._top = mounting.top - (mounting.floor or 0.0)

    def survey(self, bearings: np.ndarray, ranges: np.ndarray, heights: np.ndarray) -> tuple[np.ndarray, ...]:
        """The nearest obstacle on each bearing, the heights that it spans, and the nearest drop on each bearing."""
        least = 2 if len(ranges) >= CROWDED else 1
        first = bearings.min()
        rows, width = bearings - first, RINGS + 1
        count = int(rows.max()) + 1
        # The last ring holds all that is farther, where only a fall matters.
        cells = rows * width + np.minimum(ranges * (1 / self._ring), RINGS).astype(np.intp)
        numbers = np.bincount(cells, minlength=count * width).reshape(count, width)
        known, shares = numbers >= least, 1 / np.maximum(numbers, 1)
        height, reach = (
            np.bincount(cells, of, count * width).reshape(count, width) * shares for of in (heights, ranges)
        )
        outline = self._outline[first : first + count, None]
        slack = SLOPE * np.maximum(reach - outline, 0)

        rising = _running(np.minimum, np.where(known, height - slack, 0))
        floor = known & (height - slack <= rising + STEP)
        falling = _running(np.maximum, np.where(floor, np.minimum(height, rising + slack) + slack, 0))
        fallen = known & (height + slack < falling - STEP)
        drops = self._edges(first, floor & ~fallen, fallen, height, reach)

        if fallen.any():  # What lies beyond a drop, or is a reflection, must not make an obstacle of level floor.
            rising = _running(np.minimum, np.where(known & ~fallen, height - slack, 0))
        ceiling = (rising + slack + STEP).astype(np.float32)
        ceiling[:, -1] = np.inf
        raised = ((heights > ceiling.take(cells)) & (heights < self._top)).nonzero()[0]
        if least > 1:
            raised = raised[np.bincount(cells.take(raised)).take(cells.take(raised)) >= least]
        return *self._nearest(bearings.take(raised), ranges.take(raised), heights.take(raised)), drops

    def _nearest(self, bearings: np.ndarray, ranges: np.ndarray, heights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """On each bearing, one point inside the outline and one outside: a rider's knee must not hide a table."""
        slots = bearings + BEARINGS * (ranges > self._outline.take(bearings))
        nearest, low, high = np.full((3, 2 * BEARINGS), np.inf, np.float32)
        np.minimum.at(nearest, slots, ranges)
        face = (ranges < nearest.take(slots) + RING).nonzero()[0]
        np.minimum.at(low, slots.take(face), heights.take(face))
        np.minimum.at(high, slots.take(face), -heights.take(face))
        found = np.isfinite(nearest).nonzero()[0]
        points = self._mounting.origin + nearest[found] * self._directions[found % BEARINGS]
        return points, low[found].astype(float) - 1j * high[found]

    def _edges(
        self, first: int, floor: np.ndarray, fallen: np.ndarray, height: np.ndarray, reach: np.ndarray
    ) -> np.ndarray:
        """The last floor before each fall or, if none was seen, where the ray to the fall left the floor's plane."""
        rows, elevation = fallen.any(1).nonzero()[0], self._mounting.elevation
        ring = fallen[rows].argmax(1)
        crossing = reach[rows, ring] * elevation / np.maximum(elevation - height[rows, ring], elevation)
        level = floor[rows] & (np.arange(RINGS + 1) < ring[:, None])
        # The cell that holds the edge is part floor and part fall, and may pass for floor.
        last = np.where(level, reach[rows], 0).max(1, initial=0)
        edge = np.where(last > 0, np.minimum(last, crossing), crossing) - self._ring / 2
        return self._mounting.origin + edge * self._directions[first + rows]


def _running(extreme: np.ufunc, values: np.ndarray) -> np.ndarray:
    """The extreme of zero and of each row's values so far."""
    return extreme(extreme.accumulate(values, 1), 0)
