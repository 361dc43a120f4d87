"""A scan that comes as bare points, through `Assistant.step`, with little or no word on what the lidar can see."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from obedience_ros.errors import InputError
from obedience_ros.teleop.base.footprint import Footprint
from obedience_ros.teleop.sensing.geometry import least
from obedience_ros.teleop.sensing.reading import RIM, Reading

NARROWEST, ALL_ROUND = math.radians(55), math.radians(350)
BLIND_RANGE = 0.2
"""Metres within which a lidar may see nothing, whatever it claims."""
SAME_BEAM = math.radians(1)
FARTHEST = 1e6

Sees = Callable[[np.ndarray], np.ndarray]
"""Which of some complex points of the base frame lie in a lidar's view."""


class PointReader:
    """The view is the span of bearings and ranges that have ever given a return.

    Rows of NaN or zeros are beams with no data. While a scan has any, it shows only the bearings of its returns.
    """

    def __init__(self, footprint: Footprint) -> None:
        self._bearings = (-NARROWEST / 2, NARROWEST / 2)
        exposed = footprint.gap(BLIND_RANGE * np.exp(1j * np.arange(0, math.tau, 0.1))).max() > 0
        self._nearest = BLIND_RANGE if exposed else 0.0

    def read(self, scan: ArrayLike, sees: Sees | None) -> Reading | None:
        """What these rows of x, y show, or None if they say nothing."""
        points = _as_points(scan)
        ranges, patchy = np.abs(points), False
        if len(points) and not 0 < least(ranges) <= ranges[ranges.argmax()] < FARTHEST:
            if not (ranges > 0).any():
                return None
            patchy, returned = not (ranges > 0).all(), (ranges > 0) & (ranges < FARTHEST)
            points, ranges = points[returned], ranges[returned]
        if self._nearest:
            self._nearest = ranges.min(initial=self._nearest)
        span, blind_range = None if sees else self._guess_view(points), math.inf if patchy else self._nearest
        if not (sees or span or blind_range):
            return Reading(points, origin=0j, plane=0.0)

        def shown(earlier: np.ndarray, moved: Any) -> np.ndarray:
            if sees:
                aside = np.exp(1j * np.minimum(moved, RIM))
                seen = sees(earlier * aside) & sees(earlier / aside)
            elif span:
                seen = np.abs(np.angle(earlier) - span[0]) <= span[1] - np.minimum(moved, RIM)
            else:
                seen = np.ones(earlier.shape, bool)
            if blind_range and (unsure := np.abs(earlier) < blind_range - 1e-9).any():
                bearings, wanted = np.sort(np.angle(points)), np.angle(earlier)
                before, after = bearings.searchsorted(wanted - SAME_BEAM), bearings.searchsorted(wanted + SAME_BEAM)
                return seen & (~unsure | (before < after))
            return seen

        return Reading(points, shown, origin=0j, plane=0.0)

    def _guess_view(self, points: np.ndarray) -> tuple[float, float] | None:
        """Its middle and half its width, or None if it goes all round."""
        right, left = self._bearings
        if left - right > ALL_ROUND:
            return None
        bearings = np.angle(points)
        right, left = self._bearings = bearings.min(initial=right), bearings.max(initial=left)
        return (left + right) / 2, (left - right) / 2 + 1e-9


def _as_points(scan: ArrayLike) -> np.ndarray:
    """A copy, since the caller may fill the same array again."""
    try:
        rows = np.array(scan, float, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(f"points must be rows of x, y: {error}") from None
    if rows.size and rows.shape[1:] != (2,):
        raise InputError(f"points must be rows of x, y, not an array of shape {rows.shape}")
    return rows.reshape(-1).view(complex)
