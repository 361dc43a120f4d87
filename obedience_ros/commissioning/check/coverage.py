"""Whether drops, table tops and things at head height can be seen in time to stop, in each direction.

A flat lidar shows none of them. A camera's view is taken from one of its frames, less what the rider hides of it.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from obedience_ros.commissioning.stopping import PERIOD, stopping_distance
from obedience_ros.teleop import AssistantSettings, Footprint
from obedience_ros.teleop.clearance import LATENESS
from obedience_ros.teleop.guard import FACING
from obedience_ros.teleop.sensing.depth.scanner import BLIND
from obedience_ros.teleop.sensing.kinds.cloud import sample
from obedience_ros.teleop.sensing.kinds.depth import image_points
from obedience_ros.teleop.sensing.mounting import Mounting
from obedience_ros.teleop.sensing.situation import Lookout

DIRECTIONS = {"ahead": 1, "left": 1j, "behind": -1, "right": -1j}
DROPS, TABLE = "drops", 0.7
"""The name of the hazard at the floor, and the metres from the floor to a table's top."""
RANGE, SECTORS = 4.0, 120
"""The metres to which a camera is counted on, and the number of bearings at which its view is kept."""


class View(NamedTuple):
    """The space that a camera or a 3-D lidar sees.

    Attributes:
        origin: Its place, x + iy.
        eye: Its metres above the floor.
        lowest: In each sector of bearing, the least rise over run of its rays. Infinite if it has none there.
        highest: The greatest.
        drop_range: The metres to which it can tell a drop from a slope.
    """

    origin: complex
    eye: float
    lowest: np.ndarray
    highest: np.ndarray
    drop_range: float

    @classmethod
    def of(cls, message: Any, mounting: Mounting) -> "View":
        """From a cloud, or from a depth image, in which a pixel with no return still looks somewhere."""
        if (info := mounting.camera_info) is None:
            points = sample(message)
        else:
            size = {"height": message.height, "width": message.width, "step": 0, "is_bigendian": 0}
            pixels = np.full(message.height * message.width, RANGE, "<f4")
            points, far = (
                image_points(one, info) for one in (message, SimpleNamespace(encoding="32FC1", data=pixels, **size))
            )
            points = np.where(np.isfinite(points[2]) & (points[2] > 0), points, far)
        points = points.reshape(3, -1)
        x, y, z = mounting.pose[:3, :3] @ points[:, np.isfinite(points).all(axis=0)]
        rays, heights = x + 1j * y, z + mounting.elevation
        clear = (mounting.footprint.gap(mounting.origin + rays) > 0) & (np.abs(rays) > 0)
        # A fused cloud is given about the base. The assistant views it from a metre up.
        eye = mounting.elevation if mounting.elevation > 0 else 1.0
        rises, sectors = (heights[clear] - eye) / np.abs(rays[clear]), _sectors(rays[clear])
        lowest, highest = np.full(SECTORS, np.inf), np.full(SECTORS, -np.inf)
        np.minimum.at(lowest, sectors, rises)
        np.maximum.at(highest, sectors, rises)
        return cls(mounting.origin, eye, lowest, highest, eye / mounting.slope * (lowest.min() * BLIND < -eye))

    def sees(self, points: np.ndarray, heights: Any) -> np.ndarray:
        """The mask of the complex points that are in view at these metres above the floor. At 0 it is for a drop."""
        rays = points - self.origin
        rises, sectors = (heights - self.eye) / (np.abs(rays) + 1e-9), _sectors(rays)
        near = np.abs(rays) < np.where(heights, RANGE, min(RANGE, self.drop_range))
        return near & (self.lowest[sectors] <= rises) & (rises <= self.highest[sectors])


class Visibility(NamedTuple):
    """How far one hazard is seen in one direction, and how far it must be. Both are metres beyond the outline."""

    direction: str
    hazard: str
    reach: float
    needed: float

    @property
    def verdict(self) -> str:
        return "in time" if self.reach >= self.needed else "too late" if self.reach > 0 else "not seen"


@dataclass(frozen=True)
class Coverage:
    """What a robot's sensors show of the hazards that a flat lidar misses.

    Attributes:
        settings: The robot's.
        floor: The floor's z in the base frame.
        views: Of its cameras and 3-D lidars.
        cliffs: Of its cliff sensors.
        delay: The seconds by which the slowest of those may be late.
    """

    settings: AssistantSettings
    floor: float
    views: list[View]
    cliffs: list[Lookout]
    delay: float

    @property
    def hazards(self) -> dict[str, float]:
        """The metres above the floor of each hazard. A robot that is lower than a table need not see one."""
        top = self.settings.height - self.floor
        return {DROPS: 0.0, **({"table tops": TABLE} if top > TABLE else {}), "head height": top}

    def outline(self, height: float) -> Footprint:
        """The robot's, at so many metres above the floor."""
        is_upper = height + self.floor > (self.settings.upper_height or np.inf)
        return Footprint(self.settings.upper_body if is_upper else self.settings)

    def sees(self, points: np.ndarray, heights: Any) -> np.ndarray:
        """As `View.sees`, for any of the views."""
        nowhere = np.zeros(np.broadcast(points, heights).shape, bool)
        return np.any([nowhere, *(view.sees(points, heights) for view in self.views)], axis=0)

    def needed(self, direction: str) -> float:
        """The metres that the outline may move in a direction before it rests. Most go sideways by turning."""
        limits, delay = self.settings, self.delay + PERIOD + LATENESS
        if direction in ("ahead", "behind") or limits.holonomic:
            return stopping_distance(limits, limits.reverse_speed if direction == "behind" else limits.max_speed, delay)
        swing = limits.max_turn * (delay + limits.reaction_time + limits.max_turn / limits.max_turn_accel / 2)
        return swing * Footprint(limits).reach

    def sights(self) -> Iterator[Visibility]:
        """A hazard counts as seen out to where it is in view across the robot's whole width. The map then keeps it."""
        distances, lanes = np.arange(0.0, RANGE, 0.02), 1j * np.linspace(-1, 1, 5)[:, None]
        for hazard, height in self.hazards.items():
            outline = self.outline(height)
            for name, way in DIRECTIONS.items():
                half = outline.half_size / way
                points = outline.middle + way * (abs(half.real) + distances + abs(half.imag) * lanes)
                reach = float((self.sees(points, height) * distances).max(axis=1).min())
                spots = [one.reach for one in self.cliffs if hazard == DROPS and (one.direction / way).real > FACING]
                yield Visibility(name, hazard, max([reach, *spots]), self.needed(name))


def _sectors(rays: np.ndarray) -> np.ndarray:
    return np.round(np.angle(rays) / (2 * np.pi) * SECTORS).astype(int) % SECTORS
