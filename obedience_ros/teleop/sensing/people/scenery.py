"""What stays put, and what has moved. Each reading is compared with earlier ones of the same sensor."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from obedience_ros.teleop.sensing.geometry import distances
from obedience_ros.teleop.sensing.people.silhouette import CHANGE, LEG_RADIUS, STANCE, THINNEST, Silhouette

STEP, STRIDE = 0.35, 0.5
"""The seconds that a step takes, and the metres from a walker's body within which their legs stay."""
WIDEST = 0.7
"""Metres beyond which a run of returns is no person, even if it moves."""
SLIPPED = 0.2
"""If more than this share of the walls' length seems to have moved, nothing is taken to have moved."""
MEMORY = 5.0
"""Seconds for which a wall that is hidden is still there."""
SIDE = 512
"""The grid of walls wraps round after so many cells, each a leg's radius wide."""


class Changes(NamedTuple):
    """Masks over the runs of a reading. A run that was hidden until now is neither `moved` nor `fixed`.

    Attributes:
        loose: It is no part of a wall, and so may be part of a person.
        moved: The sensor saw through its place a step ago; or it is new, and a run near it has gone since then.
        arrived: It is as wide as a leg, and the sensor saw through its place a step ago. It has surely `moved`.
        fixed: It was there a step ago, and in the oldest reading too.
    """

    loose: np.ndarray
    moved: np.ndarray
    arrived: np.ndarray
    fixed: np.ndarray


class Scenery:
    """Remembers walls and furniture, since a passer-by's shadow cuts them into pieces that look like legs."""

    def __init__(self) -> None:
        self._times = np.full(SIDE * SIDE, -np.inf)
        """When each cell of the odometry frame was last part of a wall."""

    def see(self, views: Sequence[Silhouette]) -> Changes:
        """Take in the last of one sensor's readings, and tell how it differs from the others."""
        view = views[-1]
        recent = next((one for one in reversed(views) if view.time - one.time > STEP), views[0])
        past = recent.seen_past(view.surfaces)
        matches, is_long = np.abs(past) < CHANGE, view.widths > WIDEST
        moved = past > CHANGE
        # If the walls seem to move, it is the odometry that is wrong.
        if view.widths @ (is_long & moved) > SLIPPED * (view.widths @ is_long):
            moved[:] = False
        elif len(gone := recent.centres[(view.seen_past(recent.surfaces) > CHANGE) & (recent.widths < WIDEST)]):
            moved |= ~matches & view.free_standing & (distances(view.centres, gone) < STRIDE)
        arrived = moved & (past > CHANGE) & (view.widths > THINNEST)
        fixed = matches & (np.abs(views[0].seen_past(view.surfaces)) < CHANGE)
        if view.flat:  # A camera's noise can draw a body out to the length of a wall.
            walls = (is_long & ~moved) | (fixed & (view.widths > STANCE + CHANGE))
            self._times[_cells(view.returns_of(walls))] = view.time
        return Changes(~(is_long | self.has_wall(view.time, view.surfaces)), moved, arrived, fixed)

    def has_wall(self, time: float, points: np.ndarray) -> np.ndarray:
        """The mask of the points that are on a wall."""
        return self._times[_cells(points)] > time - MEMORY


def _cells(points: np.ndarray) -> np.ndarray:
    ticks = np.floor(points.view(float) / LEG_RADIUS).astype(np.intp) % SIDE
    return ticks[..., ::2] * SIDE + ticks[..., 1::2]
