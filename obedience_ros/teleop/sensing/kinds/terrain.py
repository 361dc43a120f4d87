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
from obedience_ros.teleop.sensing.kinds.edges import find_edges
from obedience_ros.teleop.sensing.own_body import SKIN
from obedience_ros.teleop.sensing.reading import Reading

BEARINGS, RINGS = 360, 64
RING = 0.08
"""The least metres from ring to ring."""
CROWDED = 10_000
"""In a cloud of so many points, one that is alone in its cell is noise."""

_AROUND = np.linspace(-2, 2, 2**14 + 1)[1::2]
_BEARING = np.copysign(np.arctan2(1 - np.abs(1 - np.abs(_AROUND)), 1 - np.abs(_AROUND)), _AROUND)
_BINS = ((_BEARING + math.pi) * (BEARINGS / math.tau)).astype(np.intp)


class Terrain:
    def __init__(self, mounting: Mounting) -> None:
        self._mounting, self._ring = mounting, max(RING, mounting.horizon / RINGS)
        self._directions = np.exp(1j * ((np.arange(BEARINGS) + 0.5) * (math.tau / BEARINGS) - math.pi))
        self._outline = mounting.footprint.exit(mounting.origin, self._directions, SKIN)
        self._ahead = (mounting.origin / self._directions).real
        self._top = mounting.top - (mounting.floor or 0.0)

    def survey(self, bearings: np.ndarray, ranges: np.ndarray, heights: np.ndarray) -> Reading:
        """The nearest obstacle and drop on each bearing. An obstacle's note is its lowest + i·highest height."""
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
        # The robot tilts about its base, wherever the sensor is.
        slack = SLOPE * np.maximum(reach + self._ahead[first : first + count, None], 0)

        rising = _running(np.minimum, np.where(known, height - slack, 0))
        floor = known & (height - slack <= rising + STEP)
        # What a ray passed beneath is no floor: noise may put the top of an upright face a ring before its foot.
        below = self._mounting.elevation - height
        floor[:, :-1] &= ~known[:, 1:] | (below[:, 1:] * reach[:, :-1] <= below[:, :-1] * reach[:, 1:])
        falling = _running(np.maximum, np.where(floor, np.minimum(height, rising + slack) + slack, 0))
        fallen = known & (height + slack < falling - STEP)
        floor &= ~fallen
        level = np.maximum(height, falling - slack)
        edges = find_edges(floor, fallen, level, self._mounting.elevation, cells, ranges, heights)

        if fallen.any():  # What lies beyond a drop, or is a reflection, must not make an obstacle of level floor.
            rising = _running(np.minimum, np.where(known & ~fallen, height - slack, 0))
        ceiling = (rising + slack + STEP).astype(np.float32)
        ceiling[:, -1] = np.inf
        raised = ((heights > ceiling.take(cells)) & (heights < self._top)).nonzero()[0]
        if least > 1:
            raised = raised[np.bincount(cells.take(raised)).take(cells.take(raised)) >= least]
        points, spans = self._nearest(bearings.take(raised), ranges.take(raised), heights.take(raised))
        origin, ends = self._mounting.origin, np.isfinite(edges.near).nonzero()[0]

        def sees_floor(drops: np.ndarray, doubts: np.ndarray) -> np.ndarray:
            """Those with floor just beyond them, and those that an edge of this reading stands for."""
            flat = drops - origin
            row, distance = bearing_bins(flat.real, flat.imag) - first, np.abs(flat)
            shown, row = (row >= 0) & (row < count), row.clip(0, count - 1)
            ring = np.minimum(distance / self._ring + 1.5, RINGS).astype(np.intp)
            whole = floor.copy()  # Near the sensor, a cell may lie between the rays of a coarse cloud.
            whole[1:-1] |= floor[:-2] & floor[2:] & ~known[1:-1] & np.isinf(edges.near[1:-1, None])
            crossed = whole[row, ring] & whole[row, ring - 1] & whole[row, ring - 2]
            return shown & (crossed | edges.replace(row, distance, doubts != 0))

        directions = self._directions[first + ends]
        drops, doubts = origin + edges.near[ends] * directions, edges.doubt[ends] * directions
        extent = np.full(BEARINGS + 2, 1e-6)
        extent[first + 1 : first + count + 1] += np.minimum(reach.max(1), RINGS * self._ring)
        limits = np.maximum(np.maximum(extent[:-2], extent[2:]), extent[1:-1]) * self._directions
        return Reading(
            points, notes=spans, drops=drops, doubts=doubts, sees_floor=sees_floor, origin=origin, limits=limits
        )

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


def bearing_bins(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Through the way round a diamond, which grows with the bearing, and takes a fifth of an arctangent's time."""
    around = np.copysign(1 - x / (np.abs(x) + np.abs(y) + 1e-9), y)
    return _BINS.take(((around + 2) * (len(_BINS) / 4)).astype(np.intp), mode="clip")


def _running(extreme: np.ufunc, values: np.ndarray) -> np.ndarray:
    """The extreme of zero and of each row's values so far."""
    return extreme(extreme.accumulate(values, 1), 0)
