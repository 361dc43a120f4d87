"""One reading as the tracker needs it: its returns in order of bearing, split into runs."""

from functools import cached_property

import numpy as np

from obedience_ros.teleop.base.kinematics import Pose
from obedience_ros.teleop.sensing.geometry import DEGREES, DIRECTIONS, bearing_bins, least, least_by
from obedience_ros.teleop.sensing.marks import Marks
from obedience_ros.teleop.sensing.reading import Fan

LEG_RADIUS = 0.06
CHANGE = 2 * LEG_RADIUS
"""Metres by which two places must differ to be more than noise, or more than two sides of one leg."""
THINNEST, THICKEST = 0.08, 0.22
"""The widths of a leg in metres. The legs of furniture are thinner."""
STANCE = 0.33
"""The most metres between the legs of someone who stands."""
NEAR = 3.5
"""Metres within which a sensor shows legs clearly. It is taken to see this far, even if it has no return."""
DAYLIGHT, DAYLIGHT_PER_METRE = 0.03, 0.02
"""There is daylight between returns that are over DAYLIGHT + DAYLIGHT_PER_METRE × range metres apart sideways."""
SHIN = 0.25
"""Metres above the ground below which a camera's marks are not tracked. The edges of ramps and kerbs seem to slide."""
_TINY = 1e-12


class Silhouette:
    """The outline that one sensor saw. All points are complex, in the odometry frame.

    A run is a row of returns with neither daylight nor a step in depth between them: a leg, a chest, a post or a wall.

    Args:
        time: When the reading was measured, in seconds.
        pose: Where the robot then was, by odometry.
        fan: The reading.
        marks: What it showed, with heights, if it is a camera's.

    Attributes:
        flat: Whether the sensor is a flat lidar, which sees legs and not bodies.
        returns: In order of bearing.
        surfaces: The middle return of each run.
        centres: The centre of each run's object, which lies behind that return.
        widths: Each run's width in metres.
        slim: Whether each run is a flat lidar's, near, and no thicker than a leg.
    """

    def __init__(self, time: float, pose: Pose, fan: Fan, marks: Marks | None) -> None:
        self.time, self.flat, self._fan, self._back = time, fan.flat, fan, Pose().seen_from(pose)
        self._origin = pose.position + pose.facing * fan.origin
        rays = pose.facing * (fan.returns - fan.origin if marks is None else _tall_by_degree(marks, fan.origin))
        ranges = np.abs(rays) + _TINY
        self.returns, self._reach = self._origin + rays, max(-least(-ranges), NEAR)
        # The step from each return to the next, along its ray and across it.
        directions = rays * (1 / ranges)
        steps = (np.concatenate((rays[1:], rays[:1])) - rays) * directions.conj()
        self._daylight = np.abs(steps.imag) > DAYLIGHT + DAYLIGHT_PER_METRE * ranges
        self._depths = np.abs(steps.real)
        # A camera's outline steps between a person's legs and their body, so a step must be deeper to part its runs.
        self._first, self._last, self.widths = self._runs(CHANGE if fan.flat else STANCE)
        self._middles = (self._first + self._last) // 2
        self.surfaces = self.returns[self._middles]
        self.centres = self.surfaces + (LEG_RADIUS if fan.flat else self.widths / 2) * directions[self._middles]
        self.slim = (ranges[self._middles] < NEAR) & (self.widths < THICKEST * fan.flat)

    @cached_property
    def free_standing(self) -> np.ndarray:
        """Whether each run, with all that adjoins it within a stance, is no wider than a person."""
        _, last, widths = self._runs(STANCE)
        return widths.take(last.searchsorted(self._middles), mode="wrap") < STANCE + LEG_RADIUS

    @cached_property
    def cut_off(self) -> np.ndarray:
        """Whether each run is a leg within a stance of the rim of the view, so that the other may be outside it.

        A rim that lies ahead does not count, since whoever comes into view there must be followed at once.
        """
        rays = self._back.place(self.centres) - self._fan.origin
        beside = self._fan.origin + rays * (1 + STANCE * np.array([[1j], [-1j]]) / (np.abs(rays) + _TINY))
        unseen = np.isnan(self._fan.beyond(beside.ravel())).reshape(2, -1).any(0)
        return self.slim & unseen & (2 * rays.real < np.abs(rays))

    def returns_of(self, runs: np.ndarray) -> np.ndarray:
        """The returns of the runs that this mask picks."""
        return self.returns[np.repeat(runs, self._last - self._first + 1).nonzero()[0] + self._first[:1]]

    def seen_past(self, places: np.ndarray) -> np.ndarray:
        """Metres by which the sensor saw past each place: about 0 on a surface, under 0 behind one, NaN if unseen."""
        return np.minimum(self._fan.beyond(self._back.place(places)), self._reach - np.abs(places - self._origin))

    def _runs(self, depth: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The first index, the last index and the width of each run, if a step of over `depth` metres ends one.

        The rays go round in a circle, so the first run may start at a negative index. A run's ends lie half a beam
        beyond its outermost returns.
        """
        returns = self.returns
        last = (self._daylight | (self._depths > depth)).nonzero()[0]
        if not len(last):
            last = np.arange(len(returns))[-1:]
        first = np.concatenate((last[-1:] - len(returns), last[:-1])) + 1
        gaps = last - first
        return first, last, np.abs(returns[last] - returns[first]) * (gaps + 1) / np.maximum(gaps, 1)


def _tall_by_degree(marks: Marks, origin: complex) -> np.ndarray:
    """The ray to the nearest tall mark in each degree of bearing."""
    rays = marks.points[marks.height > SHIN] - origin
    ranges = least_by(bearing_bins(rays.real, rays.imag), np.abs(rays), DEGREES)
    return DIRECTIONS[ranges < np.inf] * ranges[ranges < np.inf]
