"""Turns the points of a depth camera or a 3-D lidar into a `Reading`, and tells when they cannot be right."""

import math

import numpy as np

from obedience_ros.teleop.sensing.depth.ground import RANGE
from obedience_ros.teleop.sensing.depth.optics import FLOOR_SHARE, Optics
from obedience_ros.teleop.sensing.depth.rays import RangeImage, Returns
from obedience_ros.teleop.sensing.depth.terrain import Terrain
from obedience_ros.teleop.sensing.geometry import NOTHING, bearing_bins
from obedience_ros.teleop.sensing.marks import DROP, Marks
from obedience_ros.teleop.sensing.mounting import Mounting
from obedience_ros.teleop.sensing.own_body import SKIN
from obedience_ros.teleop.sensing.reading import NO_DATA, Reading, Unusable, sees_nothing

NEAREST, FARTHEST = 0.001, 1000
"""Metres from the sensor between which a point is a return."""
TOO_NEAR, FEW = 0.2, 0.005
"""A sensor has failed if less than this share of its points is more than so many metres away."""
DENSE = 9000
"""The points that it takes to fill a camera's view at one to the square degree."""
RING_SPACING, COARSEST = 3, 6
"""The least degrees of elevation in a bin of a 3-D lidar's range image, and the most degrees in any bin."""
HALF_VIEW = 0.2
"""The sine of the least angle that a camera sees below its axis."""
SUNKEN = 0.3
"""Metres under the floor at which a sensor that has never seen ground is taken to be misplaced."""
BLIND = 2.5
"""A sensor that sees no floor within so many metres cannot tell a drop from a slope."""
SAMPLE = 97
"""Every so-many-th distance is kept, to tell whether the sensor is frozen."""

NO_FLOOR = "it shows no floor where the floor must be: check its lens, its pose and floor_height"
NO_DROPS = f"this mount cannot show drops, since it sees no floor within {BLIND} m: tilt it down, or add a cliff sensor"


class Scanner:
    """Reads the frames of one sensor."""

    def __init__(self) -> None:
        self._optics, self._steepest, self._found_ground = Optics(), 0.0, False

    def read(self, grid: np.ndarray, mounting: Mounting) -> Reading:
        """What some points of the sensor's frame show. Their shape is (3, rows, columns), and NaN or 0 is no return."""
        count, organised, points, optics = grid[0].size, len(grid[0]) > 1, grid.reshape(3, -1), self._optics
        with np.errstate(all="ignore"):
            lengths = np.sqrt(np.einsum("ij,ij->j", points, points))
        returned = (lengths > NEAREST) & (lengths < FARTHEST)
        if np.count_nonzero(returned & (lengths > TOO_NEAR)) <= FEW * count:
            if mounting.nan_is_free:
                return Reading(NOTHING, sees_nothing)
            raise Unusable(NO_DATA)
        points, lengths = points.compress(returned, 1), lengths[returned]
        optics.look(points, lengths, mounting.pose, mounting.fused)
        if not mounting.fused:
            optics.calibrate(points, mounting.elevation, mounting.odometer.travelled)
        errors, clear = optics.errors(lengths)
        rays = Returns.of(optics.rotation @ points, errors, mounting)
        degrees = min(math.ceil(math.sqrt(DENSE / (count if organised else len(lengths)))), COARSEST)
        scale, own = (degrees, max(degrees, RING_SPACING) if optics.axis is None else degrees), _own(rays, mounting)
        image = RangeImage(rays, own, mounting.eye, scale)
        rays = rays.where(image.believed & clear)
        terrain = Terrain(rays, image, mounting)
        reading = Reading(
            terrain.obstacles.points,
            terrain.sees,
            mounting.origin,
            marks=terrain.obstacles,
            clears=terrain.clears,
            ground=terrain.ground_at if terrain.ground.level.max() > mounting.settings.max_step else None,
            sample=lengths[::SAMPLE] if optics.noisy else None,
            own_returns=len(own),
            fault=NO_FLOOR if self._lacks_floor(rays, terrain, mounting, count * organised) else "",
        )
        return self._with_drops(reading, rays, terrain, mounting)

    def _with_drops(self, reading: Reading, rays: Returns, terrain: Terrain, mounting: Mounting) -> Reading:
        """Add the drops, and how far the sensor shows them, unless it looks down too little to show any."""
        descents = (np.float32(mounting.eye) - rays.heights) / np.maximum(rays.ranges, NEAREST)
        self._steepest, axis = descents.max(initial=self._steepest), self._optics.axis
        if self._steepest * BLIND < mounting.eye:
            return reading._replace(warning=NO_DROPS)
        # A ray that descends no faster than the ground may slope passes through none of it.
        reach = min(mounting.eye / max(descents.min(initial=math.inf), mounting.slope), RANGE)
        facing = 0j if axis is None else complex(*self._optics.rotation[:2, axis])
        outline = mounting.exits[bearing_bins(np.real(facing), np.imag(facing))]
        marks = terrain.obstacles.joined(Marks.of(terrain.edges, DROP))
        lookout = facing / (abs(facing) or 1), reach - outline
        return reading._replace(marks=marks, guesses=terrain.guesses, lookout=lookout)

    def _lacks_floor(self, rays: Returns, terrain: Terrain, mounting: Mounting, pixels: int) -> bool:
        """Whether a camera's rays towards the floor have no returns, or a sensor's have always ended far under it.

        A cloud that is not organised, and so has no `pixels`, may have had its floor filtered out on purpose.
        """
        aimed, axis = (
            rays.heights[(mounting.eye - rays.heights) * RANGE > mounting.eye * rays.ranges],
            self._optics.axis,
        )
        self._found_ground |= terrain.on_ground > FLOOR_SHARE * len(aimed)
        looks_down = axis is not None and HALF_VIEW - self._optics.rotation[2, axis] > mounting.eye / RANGE
        if looks_down and len(aimed) < FEW * (pixels or self._found_ground * len(rays.heights)):
            return True
        return not (mounting.fused or self._found_ground) and 2 * int((aimed < -SUNKEN).sum()) > len(aimed)


def _own(rays: Returns, mounting: Mounting) -> np.ndarray:
    """The indices of the returns that are off the floor and inside the outline, at their own height."""
    in_reach = rays.ranges < mounting.footprint.reach + abs(mounting.origin)
    near = (in_reach & (rays.heights > mounting.settings.max_step)).nonzero()[0]
    points = mounting.origin + rays.x.take(near) + 1j * rays.y.take(near)
    high = rays.heights.take(near) > mounting.upper_height
    return near[np.where(high, mounting.upper.gap(points), mounting.footprint.gap(points)) < SKIN]
