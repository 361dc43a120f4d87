"""The ground about a sensor, grown afresh in each frame, outwards from the wheels along the sectors of a polar grid.

A cell is ground if it is within `max_step` of the level so far, or if it is flat and within `max_slope` of that level
over the gap since the last ground. Otherwise the level is held. It never changes faster than `max_slope`, so that it
cannot climb a wall step by step. Each of these limits is widened by the sensor's noise at that distance.
"""

import math

import numpy as np

from obedience_ros.teleop.sensing.geometry import DEGREES, least_by
from obedience_ros.teleop.sensing.mounting import Mounting

RING, RINGS = 0.1, 50
"""Metres from ring to ring, and their number. The last ring holds all that is farther."""
RANGE = RING * RINGS
SECTORS = DEGREES // 2


def ground_cells(bearings: np.ndarray, ranges: np.ndarray) -> np.ndarray:
    """Indices into the arrays of a `Ground`, from `bearing_bins` and metres from the sensor."""
    return np.minimum(ranges * (1 / RING), RINGS - 1).astype(np.intp) * SECTORS + (bearings >> 1)


class Ground:
    """Heights are in metres above the plane of the wheels.

    Args:
        cells: Each point's `ground_cells`.
        heights: Each point's height.
        deviations: The standard deviation of each height.
        mounting: Where the wheels are, and what they can climb.

    Attributes:
        level: The ground's height in each cell.
        seen: The mask of the cells in which it was seen.
        assumed: In the cells about the first ground in view, its height; elsewhere 0. That ground is taken on trust,
            since it may as well be the top of a box, or the road below a kerb.
    """

    def __init__(self, cells: np.ndarray, heights: np.ndarray, deviations: np.ndarray, mounting: Mounting) -> None:
        step, slope, in_ring = mounting.settings.max_step, mounting.slope, cells[::7] // SECTORS
        noise = np.bincount(in_ring, deviations[::7], RINGS) / np.maximum(np.bincount(in_ring, minlength=RINGS), 1)
        lowest = least_by(cells, heights, RINGS * SECTORS).reshape(RINGS, SECTORS)
        filled = np.isfinite(lowest)
        highest = np.where(filled, -least_by(cells, -heights, RINGS * SECTORS).reshape(RINGS, SECTORS), RANGE)
        flat, rise = (
            (filled & (highest - lowest < step + 2 * noise[:, None])).astype(np.float32),
            np.float32(slope * RING),
        )
        levels, seen = np.zeros((RINGS, SECTORS), np.float32), np.zeros((RINGS, SECTORS), bool)
        rings = filled[:-1].any(1).nonzero()[0]
        level, last = levels[0], (mounting.wheels * slope).astype(np.float32)
        for ring in range(rings[0], rings[-1] + 1) if len(rings) else ():
            change, blur = np.minimum(np.maximum(level, lowest[ring]), highest[ring]) - level, noise.item(ring)
            allowed = np.maximum((rise * (ring + 1) - last) * flat[ring], rise) + blur
            size = np.abs(change)
            taken = seen[ring] = size <= np.maximum(allowed, math.hypot(step, 3 * blur))
            level = levels[ring] = level + np.copysign(np.minimum(size, allowed), change) * taken
            last[taken] = rise * (ring + 1)
        levels[rings.max(initial=0) :] = level
        self.level, self.seen = levels.ravel(), seen.ravel()
        first = seen.argmax(0)
        self.assumed = (levels[first, np.arange(SECTORS)] * (np.arange(RINGS)[:, None] <= first + 2)).ravel()
