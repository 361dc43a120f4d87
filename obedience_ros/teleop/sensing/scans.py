"""From a `LaserScan`, of rclpy or of a bag, to points in the base frame. Points are complex, x + iy.

Readings follow REP 117: +inf is free space, -inf is something too close to measure, and NaN says nothing.
A finite reading under `range_min` says nothing either, and one over `range_max` is free space.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from obedience_ros.errors import InputError
from obedience_ros.teleop.base.footprint import Footprint

MAX_BEAMS = 20_000
SKIN = 0.005
"""Metres beyond the outline within which a return is still the robot's own."""
POST = math.radians(30)
"""The widest run of beams that one of the robot's own posts may block from too close to be measured."""
FLOOR = 0.03
"""Metres above the floor within which a return is the floor."""
ROUNDING = 1e-6


class Lidar:
    """A lidar at the pose `mount`, which may be tilted or upside down."""

    def __init__(self, mount: np.ndarray, footprint: Footprint, floor_height: float | None = None) -> None:
        if abs(mount[2, 2]) < 0.5:
            raise InputError("the lidar is tilted by over 60°, so it cannot show what lies around the robot")
        self._mount, self.footprint, self._floor_height = mount, footprint, floor_height
        self._origin, self._ahead, self._left = (complex(*mount[:2, column]) for column in (3, 0, 1))
        self._fan = (0, 0.0, 0.0)

    def read(self, scan: Any) -> "Sweep | None":
        """What the scan shows, or None if it says nothing."""
        self._aim(len(scan.ranges), scan.angle_min, scan.angle_increment)
        nearest, farthest = scan.range_min, scan.range_max
        if not 0 <= nearest < farthest:
            raise InputError(f"a scan needs 0 <= range_min < range_max, not {nearest:g} and {farthest:g}")
        ranges = np.asarray(scan.ranges, float)
        measured = (ranges >= nearest) & (ranges > 0)
        beams = np.flatnonzero(measured & (ranges <= min(farthest, 1e6)) & (ranges < self._to_floor))
        points = self._origin + ranges[beams] * self._directions[beams]
        outside = self.footprint.gap(points) > SKIN
        points, hidden = points[outside], ranges == -math.inf
        touching = self._touching(hidden, measured, nearest) if hidden.any() else points[:0]
        hidden[beams[~outside]] = True
        if not (len(touching) or (measured & ~hidden).any()):
            return None
        all_round = abs(scan.angle_increment) * (len(ranges) + 1.5) > 2 * math.pi
        open_wedges = ~(hidden | np.concatenate((hidden[1:], [hidden[0] or not all_round])))
        return Sweep(np.concatenate((points, touching)), self, *self._fan[1:], nearest, farthest, open_wedges)

    def in_plane(self, points: np.ndarray) -> np.ndarray:
        """Where the lidar's own plane passes over or under these points, in its own frame."""
        offsets = points - self._origin
        x, y = (offsets.conj() * self._left).imag, (offsets * self._ahead.conjugate()).imag
        return (x + 1j * y) / self._mount[2, 2]

    def _aim(self, count: int, first: float, increment: float) -> None:
        """Work out each beam's direction, unless the last scan had the same."""
        if (count, first, increment) == self._fan and count:
            return
        if count > MAX_BEAMS:
            raise InputError(f"a scan may have at most {MAX_BEAMS} beams, not {count}")
        if not (abs(first) < 4 * math.pi and abs(increment) * (count - 1) < 4 * math.pi and (increment or count < 2)):
            raise InputError(f"angle_min {first:g} and angle_increment {increment:g} are not a scan's, in radians")
        angles = first + increment * np.arange(count)
        x, y, rise = self._mount[:3, :2] @ (np.cos(angles), np.sin(angles))
        self._fan, self._directions = (count, first, increment), x + 1j * y
        height = math.inf if self._floor_height is None else self._mount[2, 3] - self._floor_height - FLOOR
        self._to_floor = (height if height > 0 else math.inf) / np.maximum(-rise, 1e-12)

    def _touching(self, too_close: np.ndarray, measured: np.ndarray, nearest: float) -> np.ndarray:
        """Points on the outline, for the beams that are blocked at an unknown distance by more than an own post."""
        runs = np.cumsum(measured) % max(measured.sum(), 1)  # Unmeasured neighbours share a number, round the seam too.
        narrow = np.bincount(runs, ~measured)[runs] * abs(self._fan[2]) <= POST
        within = self.footprint.gap(self._origin + nearest * self._directions) <= SKIN
        directions = self._directions[too_close & ~(narrow & within & measured.any())]
        directions /= np.abs(directions)
        span = abs(self._origin) + self.footprint.reach + 4 * SKIN
        distances = np.full(len(directions), span)
        for halving in range(1, 13):
            closer = distances - span * 0.5**halving
            distances = np.where(self.footprint.gap(self._origin + closer * directions) > SKIN, closer, distances)
        return self._origin + distances * directions


@dataclass(frozen=True, eq=False)
class Sweep:
    """One scan's obstacles, without the robot's own parts, and the space that it looked at."""

    points: np.ndarray
    lidar: Lidar
    first: float
    increment: float
    nearest: float
    farthest: float
    open_wedges: np.ndarray
    """For each beam, whether it and a next one both got past the robot itself."""

    def sees(self, points: np.ndarray) -> np.ndarray:
        """Which of these points the scan would have shown.

        Those on the outline count as shown: they stood for "too close", which holds only while scans still say it.
        """
        local, step = self.lidar.in_plane(points), self.increment if abs(self.increment) > 1e-9 else 1.0
        past_first = ((np.angle(local) - self.first) / step + ROUNDING) % (2 * math.pi / abs(step))
        distances = np.abs(local)
        shown = self.open_wedges.take((past_first - 2 * ROUNDING).astype(int), mode="clip")
        shown &= (distances >= self.nearest) & (distances <= self.farthest)
        return shown | (self.lidar.footprint.gap(points) < 1.5 * SKIN)
