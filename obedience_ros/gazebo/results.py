"""What happened in Gazebo, by ground truth and by the contact sensor."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from PIL import Image, ImageDraw

from obedience_ros.gazebo import BODY
from obedience_ros.gazebo.course import pixels
from obedience_ros.teleop.base.kinematics import Pose


class Truth(NamedTuple):
    """Where the robot really is, at a time of Gazebo's."""

    time: float
    pose: Pose
    speed: float

    def distance(self, other: "Truth") -> float:
        return abs(self.pose.position - other.pose.position)


@dataclass(frozen=True)
class Drive:
    """A drive ends at the goal, at its first contact, or when time is up."""

    path: Sequence[Truth]
    arrived: bool
    touched: bool

    def __str__(self) -> str:
        outcome = "hit something" if self.touched else "arrived untouched" if self.arrived else "gave up"
        return f"{outcome} after {self.path[-1].time - self.path[0].time:.1f} s"

    def draw(self, picture: Image.Image, colour: str) -> None:
        """Trace the path on the camera's picture, with a dot where it touched."""
        pen, points = ImageDraw.Draw(picture), pixels([truth.pose.position for truth in self.path])
        pen.line(points, colour, width=3)
        if self.touched:
            x, y = points[-1]
            pen.ellipse((x - 8, y - 8, x + 8, y + 8), colour)


@dataclass(frozen=True)
class Halt:
    """The robot just `before` it was to stop, once `at_rest`, and `later`; and the real seconds to the first zero."""

    before: Truth
    at_rest: Truth
    later: Truth
    reaction: float

    @property
    def overrun(self) -> float:
        """Metres rolled beyond what the brakes alone need."""
        return self.at_rest.distance(self.before) - self.before.speed**2 / (2 * BODY.max_accel)

    @property
    def creep(self) -> float:
        """Metres moved after it had come to rest."""
        return self.later.distance(self.at_rest)

    def __str__(self) -> str:
        distances = f"braking distance {100 * self.overrun:+.1f} cm, then {1000 * self.creep:.0f} mm"
        return f"zero after {1000 * self.reaction:.0f} ms, {distances}"
