"""Where the tool is, relative to one goal's approach line, and where on that line help should aim."""

import math

import numpy as np

from obedience_ros.irl.checks import Array

CORRIDOR, CORRIDOR_LENGTH = 0.04, 0.35
"""Metres from the approach line, and back along it, within which the tool is on the approach."""
STANDOFF = 0.1
"""Metres short of the goal at which help lines the tool up. Only the operator's order takes it nearer."""
FUNNEL, TOLERANCE, LEVER = 6.0, 0.012, 0.1
"""Help stays back by FUNNEL · (miss − TOLERANCE). The miss is the metres aside, or LEVER times the radians left."""
ADVANCE, MIN_ADVANCE = 0.3, 0.005
"""An order advances if this share of its speed, and this many m/s, are along the approach."""


class Lineup:
    """The tool and one goal's approach line, in the base frame.

    Args:
        way: The twist that takes the tool to the goal in one second.
        approach: The approach's direction, or zero if the goal has none.
    """

    def __init__(self, way: Array, approach: Array) -> None:
        self.way, self.approach = way, np.array([*approach.tolist(), 0.0, 0.0, 0.0])
        self.depth = float(way @ self.approach)
        """Metres still to advance."""
        self.aside = math.sqrt(max(way[:3] @ way[:3] - self.depth**2, 0.0))
        self.on_approach = self.aside < CORRIDOR and -CORRIDOR < self.depth < CORRIDOR_LENGTH

    def is_advanced_by(self, order: Array) -> bool:
        """Whether this twist moves the tool along the approach."""
        return bool(order @ self.approach > max(ADVANCE * math.hypot(*order[:3].tolist()), MIN_ADVANCE))

    def is_kept_by(self, order: Array) -> bool:
        """Whether the tool is on the approach, and still will be after a second of this twist."""
        return self.on_approach and Lineup(self.way - order, self.approach[:3]).aside < CORRIDOR

    def way_to(self, back: float) -> Array:
        """The twist to the point on the line that is this far short of the goal, or abreast of the tool if nearer."""
        return self.way - max(min(back, self.depth), 0.0) * self.approach

    def funnel(self) -> float:
        """How far short of the goal to stay, until the tool is better lined up."""
        return min(FUNNEL * (max(self.aside, LEVER * math.hypot(*self.way[3:])) - TOLERANCE), STANDOFF)
