"""People who have not been seen to move. A pair of legs has a body above it; a post or a table's leg has none."""

import numpy as np

from obedience_ros.teleop.sensing.geometry import NOTHING, distances
from obedience_ros.teleop.sensing.people.silhouette import CHANGE, LEAST_RANGE, STANCE, Silhouette

THINNEST, THICKEST = 0.08, 0.22
"""The widths of a leg in metres. The legs of furniture are thinner."""
BENEFIT = 8
"""A pair is dropped once so many readings have shown its leg to be part of something wider."""


class Bystanders:
    """Each leg that stands, with its partner, in the odometry frame.

    The partner is the nearest slim blob within a stance of the leg, however little of it shows.
    """

    def __init__(self) -> None:
        self._legs, self._partners, self._doubts = NOTHING, NOTHING, np.empty(0)

    @property
    def places(self) -> np.ndarray:
        """The middle of each pair. Someone whose legs are both in plain view is listed twice."""
        return (self._legs + self._partners) / 2

    def see(self, view: Silhouette, still: np.ndarray, obstacles: np.ndarray) -> None:
        """Take in a flat lidar's reading.

        Args:
            view: The reading.
            still: The mask of its blobs that have not moved, and are no part of a wall.
            obstacles: The map's marks. A leg that is out of sight lasts for as long as the map holds it.
        """
        slim = still & view.free_standing & (view.widths < THICKEST) & (np.abs(view.blobs - view.origin) < LEAST_RANGE)
        blobs, legs = view.blobs[slim], view.blobs[slim & (view.widths > THINNEST)]
        partners = legs
        if len(legs):
            apart = np.abs(legs[:, None] - blobs)
            apart[apart < CHANGE] = np.inf  # That is the same leg.
            paired = apart.min(axis=1) < STANCE
            legs, partners = legs[paired], blobs[apart.argmin(axis=1)[paired]]
        doubts = np.zeros(len(legs))
        if len(self._legs):
            kept = self._review(view, blobs, obstacles) & (distances(self._legs, legs) > CHANGE)
            legs, partners = np.append(legs, self._legs[kept]), np.append(partners, self._partners[kept])
            doubts = np.append(doubts, self._doubts[kept])
        self._legs, self._partners, self._doubts = legs, partners, doubts

    def _review(self, view: Silhouette, slim_blobs: np.ndarray, obstacles: np.ndarray) -> np.ndarray:
        """The mask of the known pairs that may still be there. A partner may be hidden, as behind the other leg."""
        both = np.append(self._legs, self._partners)
        past, is_mapped = view.seen_past(both).reshape(2, -1), (distances(both, obstacles) < CHANGE).reshape(2, -1)
        self._doubts += (np.abs(past[0]) < CHANGE) & (distances(self._legs, slim_blobs) > CHANGE)
        return is_mapped[0] & (is_mapped[1] | ~(past[1] > 0)) & (self._doubts < BENEFIT)
