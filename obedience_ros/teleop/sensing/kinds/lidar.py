"""A flat lidar's `LaserScan`.

Readings follow REP 117: +inf is free space, -inf is something too close to measure, and NaN says nothing.
A finite reading under `range_min` says nothing either, and one over `range_max` is free space.
"""

import math
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from obedience_ros.errors import InputError
from obedience_ros.settings import Settings, setting
from obedience_ros.teleop.sensing.geometry import NOTHING
from obedience_ros.teleop.sensing.kinds import Kind
from obedience_ros.teleop.sensing.mounting import Mounting
from obedience_ros.teleop.sensing.own_body import SKIN
from obedience_ros.teleop.sensing.points import BLIND_RANGE, FARTHEST
from obedience_ros.teleop.sensing.reading import NO_DATA, RIM, Reading, Unusable

MAX_BEAMS = 20_000
POST = math.radians(30)
"""The widest run of beams that one of the robot's own posts may block from too close to be measured."""
FLOOR = 0.03
"""Metres above the floor within which a return is the floor."""
NO_RANGE_MIN = 0.05
"""A `range_min` under this may be a driver's blank."""
WIDEST_BLIND_ZONE = 1.1
"""Metres within which a lidar that reports a `range_min` of 0 may return nothing, as a stock Velodyne does."""
LEVEL = 0.995
"""The cosine of the tilt within which a lidar is level."""
ROUNDING = 1e-6


class Lidar:
    """It may be tilted or upside down."""

    def __init__(self) -> None:
        self._fan: tuple[Any, ...] = ()
        self._nearest_return = math.inf

    def read(self, scan: Any, mounting: Mounting) -> Reading:
        self._aim(mounting, len(scan.ranges), scan.angle_min, scan.angle_increment)
        nearest, farthest = scan.range_min, scan.range_max
        if not 0 <= nearest < farthest:
            raise InputError(f"a scan needs 0 <= range_min < range_max, not {nearest:g} and {farthest:g}")
        ranges = np.asarray(scan.ranges, float)
        if mounting.nan_is_free:
            ranges = np.where(np.isnan(ranges) | (ranges == 0), math.inf, ranges)
        measured = ranges >= max(nearest, ROUNDING)
        returned, clear = measured & (ranges <= min(farthest, FARTHEST)), measured & (ranges > self._to_outline)
        hits, touching = returned & (ranges < self._to_limit), NOTHING
        if (too_close := ranges == -math.inf).any():
            # A narrow run may be a post of the robot's, which is for `OwnBody` to tell.
            runs = np.cumsum(measured) % max(measured.sum(), 1)  # Unmeasured neighbours share a number, round the seam.
            narrow = np.bincount(runs, ~measured)[runs] * abs(scan.angle_increment) <= POST
            posts = too_close & narrow & (nearest <= self._to_outline) & measured.any()
            ranges, hits = np.where(posts, self._to_outline - 2 * SKIN, ranges), hits | posts
            touching = self._origin + (self._to_outline * self._directions)[too_close & ~posts]
        if not (len(touching) or clear.any()):
            raise Unusable(NO_DATA)
        first, step = scan.angle_min, scan.angle_increment if abs(scan.angle_increment) > 1e-9 else 1.0
        all_round = abs(step) * (len(ranges) + 1.5) > math.tau
        points = self._origin + ranges[hits] * self._directions[hits]
        unhidden = NO_RANGE_MIN <= nearest <= self._least_to_outline and farthest > self._to_horizon
        if all_round and unhidden and clear.all():
            return Reading(points, origin=self._origin, plane=self._plane)
        origin, to_plane, middle = self._origin, self._to_plane, (len(ranges) - 1) / 2
        # Between each beam and the next, the scan shows the span from `start` to `end`. A beam that ends on the robot
        # shows only what is inside the outline.
        shown = np.where(clear, farthest, np.where(measured | hits, self._to_outline, -1))
        end, start, unanswered = np.minimum(shown, _next(shown, all_round, -1)), nearest - ROUNDING, None
        if nearest < NO_RANGE_MIN and not returned.all():
            unanswered = ~(returned & _next(returned, all_round, False))
        self._nearest_return = nearest_return = ranges.min(initial=self._nearest_return, where=returned)

        def sees(points: np.ndarray, moved: Any) -> np.ndarray:
            offsets = points - origin
            local = offsets * to_plane[0] + offsets.conj() * to_plane[1] if to_plane[1] else offsets * to_plane[0]
            past_first = ((np.arctan2(local.imag, local.real) - first) / step + ROUNDING) % (math.tau / abs(step))
            beams, distances = (past_first - 2 * ROUNDING).astype(np.intp), np.abs(local)
            seen = (distances >= start) & (distances <= end.take(beams, mode="clip"))
            if not all_round:
                seen &= np.abs(past_first - middle) <= middle + 2 * ROUNDING - np.minimum(moved, RIM) / abs(step)
            if unanswered is not None:
                # Nearer than the lidar has ever measured, a beam with no return may have met something.
                blind = nearest_return - ROUNDING + np.minimum(moved, BLIND_RANGE / 2)
                blind = np.minimum(blind, BLIND_RANGE if nearest else WIDEST_BLIND_ZONE)
                seen &= (distances >= blind) | ~unanswered.take(beams, mode="clip")
            return seen

        return Reading(points, sees, self._origin, touching, self._plane)

    def _aim(self, mounting: Mounting, count: int, first: float, increment: float) -> None:
        """Work out each beam's direction and limits, unless the last scan had the same."""
        if (mounting, count, first, increment) == self._fan:
            return
        if (upright := abs(mounting.pose[2, 2])) < 0.5:
            raise InputError("the lidar is tilted by over 60°, so it cannot show what lies around the robot")
        if count > MAX_BEAMS:
            raise InputError(f"a scan may have at most {MAX_BEAMS} beams, not {count}")
        if not (abs(first) < 4 * math.pi and abs(increment) * (count - 1) < 4 * math.pi and (increment or count < 2)):
            raise InputError(f"angle_min {first:g} and angle_increment {increment:g} are not a scan's, in radians")
        self._origin, angles = mounting.origin, first + increment * np.arange(count)
        x, y, rise = mounting.pose[:3, :2] @ (np.cos(angles), np.sin(angles))
        self._fan, self._directions = (mounting, count, first, increment), x + 1j * y
        self._to_horizon = (mounting.horizon + abs(self._origin)) / upright
        # The point of the lidar's own plane that lies over an offset z of the base frame is a·z + b·conj(z).
        ahead, left = (complex(*column) / (2 * mounting.pose[2, 2]) for column in mounting.pose[:2, :2].T)
        a, b = ahead.conjugate() + 1j * left.conjugate(), -ahead - 1j * left
        self._to_plane = a, b * (abs(b) > ROUNDING)
        self._plane = max(mounting.elevation, 0.0) if upright > LEVEL else math.nan
        below = math.inf if mounting.floor is None else mounting.elevation - FLOOR
        self._to_limit = (below if below > 0 else math.inf) / np.maximum(-rise, 1e-12)
        self._to_outline = mounting.footprint.exit(self._origin, self._directions, SKIN)
        self._least_to_outline = self._to_outline.min(initial=math.inf)


def _next(values: np.ndarray, all_round: bool, beyond_the_last: float) -> np.ndarray:
    """The value of the beam after each."""
    return np.concatenate((values[1:], values[:1] if all_round else [beyond_the_last]))


@dataclass(frozen=True, kw_only=True)
class ScanTopics(Settings):
    kind: ClassVar = Kind("lidar", "sensor_msgs/msg/LaserScan", "scan_topics", "lidar_pose", Lidar)
    scan_topics: tuple[str, ...] = setting(("scan",), 'A `LaserScan` topic for each lidar; `[""]` for none.')
    lidar_pose: tuple[float, ...] | None = setting(
        None, "x, y, z, roll, pitch and yaw for each scan topic; instead of TF.", low=-10, high=10
    )
