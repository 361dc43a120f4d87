"""What steering and the guard are told of the world at one moment. Points are complex, in the base frame."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from obedience_ros.teleop.base.footprint import Footprint
from obedience_ros.teleop.base.kinematics import Motion, Pose
from obedience_ros.teleop.sensing.geometry import NOTHING
from obedience_ros.teleop.sensing.people.person import Person


class Layer(NamedTuple):
    """Points that one outline must keep clear of, and the gap in metres from that outline to each."""

    points: np.ndarray
    gaps: np.ndarray
    outline: Footprint

    def where(self, mask: np.ndarray) -> "Layer":
        return Layer(self.points[mask], self.gaps[mask], self.outline)

    def emptied(self) -> "Layer":
        return Layer(NOTHING, NOTHING.real, self.outline)


class Lookout(NamedTuple):
    """What one sensor for drops allows."""

    direction: complex
    """The unit vector that it faces, or 0 if it looks all round."""
    reach: float
    """Metres beyond the outline to which it shows drops."""
    delay: float
    """Seconds from a drop's coming within that reach until it is on the map."""


class Situation(NamedTuple):
    velocity: Motion
    obstacles: Layer
    """What the whole `footprint` must avoid."""
    overhangs: Layer
    """What only the `upper_footprint` must avoid, such as a table top. It is empty if that is not set."""
    drops: Layer
    hold: float
    """Seconds for which a command will stand before another can brake."""
    blind: bool = False
    """Whether some sensor is lost."""
    people: Sequence[Person] = ()
    time: float = 0.0
    peak: Motion | None = None
    """The velocity, with what the commands that are still on their way will add to it."""
    pose: Pose = Pose()
    """The base's pose by odometry."""
    lookouts: Sequence[Lookout] = ()
    gains: Motion | None = None
    """With no odometry, the base's velocity for each unit of command. It may then reach a command at once."""
    views: Sequence[Callable[[np.ndarray, float], np.ndarray] | None] = ()
    """`Fan.sees` of each lidar and camera."""

    def watches(self, points: np.ndarray) -> bool:
        """Whether any of these points is in the field of view of a lidar or a camera."""
        return any(sees is None or sees(points, 0.0).any() for sees in self.views)

    @property
    def layers(self) -> list[Layer]:
        """Those of the three layers that hold any point."""
        return [layer for layer in (self.obstacles, self.overhangs, self.drops) if len(layer.points)]

    def static(self) -> "Situation":
        """As if everyone stood still: their legs remain, as obstacles."""
        return self._replace(people=()) if self.people else self

    def without_obstacles(self) -> "Situation":
        return self._replace(obstacles=self.obstacles.emptied(), overhangs=self.overhangs.emptied())

    def without_drops(self) -> "Situation":
        return self._replace(drops=self.drops.emptied())
