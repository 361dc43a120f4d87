"""The hazards in one frame, and which earlier marks it shows to be gone.

An obstacle stands more than `max_step` above the ground. A drop is where a ray passes down through the ground, to end
more than `max_step` under it. Floor that is merely hidden is neither. Only the nearest of each, on each bearing and in
each layer, is marked.
"""

from typing import Any

import numpy as np

from obedience_ros.teleop.sensing.depth.ground import RANGE, RING, RINGS, Ground, ground_cells
from obedience_ros.teleop.sensing.depth.rays import RangeImage, Returns
from obedience_ros.teleop.sensing.geometry import DEGREES, DIRECTIONS, bearing_bins, least_by
from obedience_ros.teleop.sensing.marks import DROP, HIGH, Marks
from obedience_ros.teleop.sensing.mounting import Mounting
from obedience_ros.teleop.sensing.own_body import SKIN

SURE = 2
"""The standard deviations by which a return must be a hazard."""
SPECK = 5.0
"""The returns of a dense frame that it takes to make a drop, or an obstacle a metre away."""
VAGUE = 0.1
"""A return whose distance has a greater deviation, in metres, is too vague to mark."""
DIP = 0.025
"""Radians by which a robot dips as it brakes."""
SLACK = 0.02
"""Metres by which a ray must pass a mark to see through it."""
UNSEEN = 0.19
"""The most metres of unseen floor before a fall that are taken to be missing too."""
MIRRORED, LAMP = 1.5, 0.6
"""A return so many metres under the floor is a reflection if the floor is whole again so many metres on."""
SAME_THING = 0.3
"""Metres behind a new mark within which an older one, if it is in view, is of the same thing."""


class Terrain:
    """One frame, sorted into ground, obstacles and drops.

    Args:
        rays: The returns, without the robot's own parts.
        image: How far the sensor saw.
        mounting: Where the sensor is, and what the robot can climb.

    Attributes:
        on_ground: The number of returns that are surely ground.
        obstacles: The marks of the nearest obstacles, in order of bearing.
        edges: The complex points at which the floor was seen to end.
        guesses: Those at which it may end, where it was seen to be missing only from farther on.
    """

    def __init__(self, rays: Returns, image: RangeImage, mounting: Mounting) -> None:
        self._rays, self.image, self._mounting = rays, image, mounting
        self._cells, step = ground_cells(rays.bearings, rays.ranges), mounting.settings.max_step
        deviations = rays.errors * np.abs(rays.heights - np.float32(image.eye))
        self.ground = Ground(self._cells, rays.heights, deviations, mounting)
        above = rays.heights - self.ground.level.take(self._cells)
        # Where the noise is larger than a step, the floor itself must still be well within the threshold.
        doubt = np.maximum(SURE * deviations, 2 * SURE * deviations - step)
        raised, sunken = above > step + doubt, (above < -step - doubt) & (rays.heights < -step)
        self._floor = np.zeros(RINGS * DEGREES, bool)
        floor = self._floor_cells(rays.bearings, rays.ranges)[np.abs(above) + np.minimum(doubt, step / 2) < step]
        self._floor[floor], self.on_ground = True, len(floor)
        self._find_obstacles((raised & (above < mounting.top)).nonzero()[0], above, doubt)
        self._find_drops(sunken.nonzero()[0], above, ~(raised | sunken))

    def clears(self, marks: Marks, own: np.ndarray) -> np.ndarray:
        """The mask of the marks that this frame sees through, or that its own marks replace."""
        (bearings, ranges), step = self._polar(marks.points), self._mounting.settings.max_step
        drops, known = marks.layer == DROP, ~np.isnan(marks.height)
        cells = ground_cells(bearings, ranges)
        level, assumed = self.ground.level.take(cells), self.ground.assumed.take(cells)
        # The robot's pitch blurs heights, so a mark is looked for a little above and below its own as well.
        height, blur = np.where(known, marks.height, 0), SLACK * (1 + ranges * self.image.scale[1])
        lower = np.maximum(height - blur, step) - np.maximum(assumed, 0)
        beyond = self.image.beyond(bearings, ranges, level + np.array([lower, height, height + blur]))
        nearest = self._nearest.take(2 * bearings + (marks.layer == HIGH))
        replaced = own & (nearest < ranges + SLACK) & (beyond[1] > -SAME_THING)
        gone = known & (replaced | (beyond > SLACK).all(0))
        if (flat := drops | (marks.height < step + RING)).any():
            # No ray passes through a drop, and few through something very low. Those are gone if there is floor at
            # them and just beyond, and no such hazard on their bearing or the next.
            drops, bearings, ranges = drops[flat], bearings[flat], ranges[flat]
            floor = self._floor.take(self._floor_cells(bearings, ranges + np.array([[0], [RING]]))).all(0)
            beside = bearings + np.arange(-1, 2)[:, None]
            falls, faces = (one.take(beside, mode="wrap").min(0) for one in (self._falls, self._nearest[::2]))
            floor &= (np.where(drops, falls, faces) > ranges + RING) & (np.abs(assumed[flat]) < step)
            gone[flat] |= floor | (own[flat] & drops & (np.abs(self._edges.take(bearings) - ranges) < RING / 2))
        if self._mounting.fused:  # Close to the robot, nothing tells what has passed out of its sensors' views.
            gone &= (marks.moved < SKIN) | (self._mounting.footprint.gap(marks.points) > 1)
        return gone

    def sees(self, points: np.ndarray, _moved: Any) -> np.ndarray:
        """The mask of the points on a bearing that has returns."""
        return self.image.columns.take(self._polar(points)[0] // self.image.scale[0])

    def ground_at(self, points: np.ndarray) -> np.ndarray:
        """The height of the ground at these points, or NaN where it was not seen to rise by more than a step."""
        cells = ground_cells(*self._polar(points))
        level = self.ground.level.take(cells)
        return np.where(self.ground.seen.take(cells) & (level > self._mounting.settings.max_step), level, np.nan)

    def _polar(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        offsets = points - self._mounting.origin
        return bearing_bins(offsets.real, offsets.imag), np.abs(offsets)

    def _find_obstacles(self, found: np.ndarray, above: np.ndarray, doubt: np.ndarray) -> None:
        """Mark the nearest of the returns with these indices in each slot, which is one bearing of one layer."""
        rays, mounting = self._rays, self._mounting
        found = found[(rays.ranges.take(found) < RANGE) & (rays.errors.take(found) * rays.lengths.take(found) < VAGUE)]
        # In doubt, a thing is high: a table top that was taken for low would stop the knees, until seen from close by.
        high = above.take(found) + doubt.take(found) + DIP * rays.ranges.take(found) > mounting.upper_height
        cells = 2 * self._cells.take(found) + high
        supported = self._supported(cells, rays.lengths.take(found))
        found, slots = found[supported], (2 * rays.bearings.take(found) + high)[supported]
        # The nearest of many noisy returns is too near, so each is first moved away by twice its deviation.
        stretch, above = 1 + 2 * rays.errors.take(found), above.take(found)
        ranges = rays.ranges.take(found) * stretch
        self._nearest = least_by(slots, ranges, 2 * DEGREES)
        behind = ranges - self._nearest.take(slots)
        face, chosen = behind < RING, np.zeros(2 * DEGREES, np.intp)
        chosen[slots[behind == 0]] = (behind == 0).nonzero()[0]
        used = np.isfinite(self._nearest).nonzero()[0]
        bottom, top = (sign * least_by(slots[face], sign * above[face], 2 * DEGREES)[used] for sign in (1, -1))
        # A robot that dips as it brakes sees low things too far off, so they are moved nearer by as much.
        first, dip = found.take(chosen[used]), DIP * np.abs(self.image.eye - np.clip(self.image.eye, bottom, top))
        ways = (rays.x.take(first) + 1j * rays.y.take(first)) / np.maximum(rays.ranges.take(first), SLACK)
        points = mounting.origin + ways * (self._nearest[used] - dip)
        # At half the sensor's height, a thing stays longest in view, and the floor behind it shows when it has left.
        self.obstacles = Marks.of(points.astype(complex), used % 2, np.clip(self.image.eye / 2, bottom, top))

    def _find_drops(self, found: np.ndarray, above: np.ndarray, level: np.ndarray) -> None:
        """Find where the rays with these indices cross the ground, and the last `level` return before each crossing."""
        rays, origin = self._rays, self._mounting.origin
        bearings, depths = rays.bearings.take(found), -above.take(found)
        descents = np.maximum(self.image.eye - rays.heights.take(found), depths)
        crossings = rays.ranges.take(found) * (1 - depths / descents)
        mirrored = (depths > MIRRORED) & self.ground.seen.take(ground_cells(bearings, crossings + LAMP))
        real = ~mirrored & (crossings < RANGE - LAMP)
        real[real] = self._supported(bearings[real] >> 1, 1.0)
        falls = self._falls = least_by(bearings[real], crossings[real], DEGREES)
        self._edges, fallen = np.full(DEGREES, np.inf), np.isfinite(falls)
        self.edges = self.guesses = DIRECTIONS[:0]
        if fallen.any():
            before = (level & (rays.ranges < np.where(fallen, falls, 0).take(rays.bearings))).nonzero()[0]
            last = -least_by(rays.bearings.take(before), -rays.ranges.take(before), DEGREES)
            ends, seen = np.maximum(last - DIP * self.image.eye, falls - UNSEEN), last > falls - RING
            self._edges[seen] = ends[seen]
            self.edges, self.guesses = (origin + ends[one] * DIRECTIONS[one] for one in (seen, fallen & ~seen))

    def _supported(self, groups: np.ndarray, lengths: Any) -> np.ndarray:
        """The mask of the returns whose group is more than a speck. A real thing fills more pixels the nearer it is."""
        coarseness = self.image.scale[0]
        return np.bincount(groups).take(groups) >= np.maximum(SPECK / (lengths * coarseness**2), 1 + (coarseness <= 2))

    def _floor_cells(self, bearings: np.ndarray, ranges: np.ndarray) -> np.ndarray:
        return np.minimum(ranges * (1 / RING), RINGS - 1).astype(np.intp) * DEGREES + bearings // self.image.scale[0]
