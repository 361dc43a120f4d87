"""People who have not been seen to move. A pair of legs has a body above it; a post or a table's leg has none."""

import numpy as np

from obedience_ros.teleop.sensing.geometry import NOTHING, distances
from obedience_ros.teleop.sensing.people.silhouette import CHANGE, STANCE, THINNEST, Silhouette

BENEFIT = 8
"""A pair is dropped once so many readings have shown its leg to be part of something wider."""


class Bystanders:
    """Each leg that stands, with its partner, in the odometry frame.

    The partner is the nearest slim run within a stance of the leg, however little of it shows.
    """

    def __init__(self) -> None:
        self._legs, self._partners, self._doubts = NOTHING, NOTHING, np.empty(0)
        self.places: list[complex] = []
        """The middle of each pair that no track stands for."""

    def see(self, view: Silhouette, still: np.ndarray, obstacles: np.ndarray, tracked: list[complex]) -> None:
        """Take in a flat lidar's reading.

        Args:
            view: The reading.
            still: The mask of its runs that have not moved, and are no part of a wall.
            obstacles: The map's marks. A leg that is out of sight lasts for as long as the map holds it.
            tracked: Where the people with tracks are.
        """
        slim = still & view.slim
        if not (slim.any() or len(self._legs)):
            self.places = []
            return
        slim &= view.free_standing
        runs, legs = view.centres[slim], view.centres[slim & (view.widths > THINNEST)]
        partners = legs
        if len(legs):
            apart = np.abs(legs[:, None] - runs)
            apart[apart < CHANGE] = np.inf  # That is the same leg.
            paired = apart.min(axis=1) < STANCE
            legs, partners = legs[paired], runs[apart.argmin(axis=1)[paired]]
        doubts = np.zeros(len(legs))
        if len(self._legs):
            kept = self._review(view, runs, obstacles) & (distances(self._legs, legs) > CHANGE)
            legs, partners = np.append(legs, self._legs[kept]), np.append(partners, self._partners[kept])
            doubts = np.append(doubts, self._doubts[kept])
        self._legs, self._partners, self._doubts, self.places = legs, partners, doubts, []
        for place in ((legs + partners) / 2).tolist():
            if all(abs(place - other) > CHANGE for other in tracked + self.places):
                self.places.append(place)

    def _review(self, view: Silhouette, slim_runs: np.ndarray, obstacles: np.ndarray) -> np.ndarray:
        """The mask of the known pairs that may still be there. A partner may be hidden, as behind the other leg."""
        both = np.append(self._legs, self._partners)
        past, is_mapped = view.seen_past(both).reshape(2, -1), (distances(both, obstacles) < CHANGE).reshape(2, -1)
        self._doubts += (np.abs(past[0]) < CHANGE) & (distances(self._legs, slim_runs) > CHANGE)
        return is_mapped[0] & (is_mapped[1] | ~(past[1] > 0)) & (self._doubts < BENEFIT)
