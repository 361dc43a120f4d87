"""One reading as the tracker needs it: its returns in order of bearing, split into walls and blobs."""

import numpy as np

from obedience_ros.teleop.base.kinematics import Pose
from obedience_ros.teleop.sensing.geometry import DEGREES, DIRECTIONS, bearing_bins, least_by
from obedience_ros.teleop.sensing.marks import Marks
from obedience_ros.teleop.sensing.reading import Fan

LEG_RADIUS = 0.06
CHANGE = 2 * LEG_RADIUS
"""Metres by which two places must differ to be more than noise, or more than two sides of one leg."""
LEAST_RANGE = 3.5
"""Metres within which a sensor is taken to have seen everything, though it had no return from so far."""
DAYLIGHT, DAYLIGHT_PER_METRE = 0.03, 0.02
"""There is daylight between returns that are over DAYLIGHT + DAYLIGHT_PER_METRE × range metres apart sideways."""
STANCE = 0.33
"""The most metres between the legs of someone who stands."""
SHIN = 0.25
"""Metres above the ground below which a camera's marks are not tracked. The edges of ramps and kerbs seem to slide."""
WIDEST = 0.7
"""Metres beyond which a run of returns is a wall, and no part of a person."""


class Silhouette:
    """The outline that one sensor saw. All points are complex, in the odometry frame.

    A run is a row of returns with neither daylight nor a leg's depth between them. A blob is a short run, such as a
    leg, a chest or a post.

    Args:
        time: When the reading was measured, in seconds.
        pose: Where the robot then was, by odometry.
        fan: The reading.
        marks: What it showed, with heights, if it is a camera's.

    Attributes:
        origin: Where the sensor was.
        flat: Whether it is a flat lidar, which sees legs and not bodies.
        returns: In order of bearing.
        walls: The returns of the long runs.
        surfaces: The middle return of each blob.
        blobs: The centre of each blob, which lies behind that return.
        widths: Each blob's width in metres.
        free_standing: Whether each blob, with all that adjoins it within a stance, is no wider than a person.
    """

    def __init__(self, time: float, pose: Pose, fan: Fan, marks: Marks | None) -> None:
        self.time, self.flat, self._fan, self._back = time, fan.flat, fan, Pose().seen_from(pose)
        self.origin = pose.position + pose.facing * fan.origin
        rays = pose.facing * (fan.returns - fan.origin if marks is None else _tall_by_degree(marks, fan.origin))
        ranges = np.abs(rays) + 1e-9
        self._reach = ranges.max(initial=LEAST_RANGE)
        steps = (np.concatenate((rays[1:], rays[:1])) - rays) * rays.conj() / ranges
        daylight, depths = np.abs(steps.imag) > DAYLIGHT + DAYLIGHT_PER_METRE * ranges, np.abs(steps.real)
        # A camera's outline steps between a person's legs and their body, so a step must be deeper to part its runs.
        first, last, widths = _runs(rays, daylight | (depths > (CHANGE if fan.flat else STANCE)))
        short = widths < WIDEST
        self.returns = self.origin + rays
        self.walls = self.returns[np.repeat(~short, last - first + 1).nonzero()[0] + first[:1]]
        middles, self.widths = (first + last)[short] // 2, widths[short]
        self.surfaces = self.returns[middles]
        self.blobs = self.surfaces + (LEG_RADIUS if fan.flat else self.widths / 2) * rays[middles] / ranges[middles]
        _, last, widths = _runs(rays, daylight | (depths > STANCE))
        self.free_standing = widths.take(last.searchsorted(middles), mode="wrap") < STANCE + LEG_RADIUS

    def seen_past(self, places: np.ndarray) -> np.ndarray:
        """Metres by which the sensor saw past each place: about 0 on a surface, under 0 behind one, NaN if unseen."""
        return np.minimum(self._fan.beyond(self._back.place(places)), self._reach - np.abs(places - self.origin))


def _runs(rays: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The first index, the last index and the width of each run, given the mask of the rays that end one.

    The rays go round in a circle, so the first run may start at a negative index. Its ends lie half a beam beyond its
    outermost returns.
    """
    ends[-1:] |= not ends.any()
    last = ends.nonzero()[0]
    first = np.concatenate((last[-1:] - len(rays), last[:-1])) + 1
    return first, last, np.abs(rays[last] - rays[first]) * (last - first + 1) / np.maximum(last - first, 1)


def _tall_by_degree(marks: Marks, origin: complex) -> np.ndarray:
    """The ray to the nearest tall mark in each degree of bearing."""
    rays = marks.points[marks.height > SHIN] - origin
    ranges = least_by(bearing_bins(rays.real, rays.imag), np.abs(rays), DEGREES)
    return DIRECTIONS[ranges < np.inf] * ranges[ranges < np.inf]
