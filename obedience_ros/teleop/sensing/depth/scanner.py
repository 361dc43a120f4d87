"""Turns the points of a depth camera or a 3-D lidar into a `Reading`, and tells when they cannot be right."""

import math

import numpy as np

from obedience_ros.teleop.sensing.depth.floor import AT_REST, NOISE, CameraErrors, fit_floor
from obedience_ros.teleop.sensing.depth.ground import RANGE
from obedience_ros.teleop.sensing.depth.rays import RangeImage, Returns
from obedience_ros.teleop.sensing.depth.terrain import SAME_THING, Terrain
from obedience_ros.teleop.sensing.geometry import DEGREES, NOTHING, bearing_bins
from obedience_ros.teleop.sensing.marks import DROP, Marks
from obedience_ros.teleop.sensing.mounting import OVERHANG, Mounting
from obedience_ros.teleop.sensing.own_body import SKIN
from obedience_ros.teleop.sensing.reading import NO_DATA, Reading, Unusable

TOO_NEAR, FEW = 0.2, 0.005
"""A sensor has failed if less than this share of its points is more than so many metres away."""
SOME = 0.15
"""The share of the returns that it takes to show that the floor is in view."""
LIDAR_NOISE = 0.008
"""The deviation in metres of a return that is not a camera's."""
GARBLED = 0.015
"""The noise, in 1/m, above which a band of a camera's image marks nothing: its errors there are far from normal."""
DENSE = 9000
"""The points that it takes to fill a camera's view at one to the square degree."""
FIT_EVERY, FIT_POINTS = 4, 1000
SAME_HEIGHT = 0.03
"""Metres by which the floor's fitted plane may miss the wheels, and still be the floor that they stand on."""
BLIND = 2.5
"""A sensor that sees no floor within so many metres cannot tell a drop from a slope."""
TO_OPTICAL = np.array([[0, -1, 0], [0, 0, -1], [1, 0, 0]], np.float32)
"""Turns ahead, left and up into an optical frame's right, down and ahead."""

NO_FLOOR = "it shows no floor where the floor must be: check its lens, its pose and floor_height"
WRONG_AXES = (
    "its points look along {}, but its pose is of a frame that looks along {}: correct its frame_id or its pose"
)
NO_DROPS = f"this mount cannot show drops, since it sees no floor within {BLIND} m: tilt it down, or add a cliff sensor"


class Scanner:
    """A camera is a sensor whose points all lie ahead along x, or along z as in an optical frame.

    A cloud that is given about the base itself is fused from several sensors. It is viewed from a metre up.
    """

    def __init__(self) -> None:
        self.calibration, self._frames, self._widest, self._steepest = CameraErrors(), 0, 0.5, 0.0
        self._noisy, self._found_ground, self._axes_are_right = False, False, False

    def read(self, points: np.ndarray, mounting: Mounting) -> Reading:
        """What some points of the sensor's frame show. Their shape is (3, rows, columns), and NaN or 0 is no return."""
        count, organised, points = points[0].size, len(points[0]) > 1, points.reshape(3, -1)
        with np.errstate(all="ignore"):
            squares = np.einsum("ij,ij->j", points, points)
        returned = (squares > 1e-6) & (squares < 1e6)
        if np.count_nonzero(returned & (squares > TOO_NEAR**2)) <= FEW * count:
            if mounting.nan_is_free:
                return Reading(NOTHING, lambda points, _moved: np.zeros(len(points), bool))
            raise Unusable(NO_DATA)
        points, lengths = points.compress(returned, 1), np.sqrt(squares[returned])
        fused = mounting.elevation <= 0 or (mounting.elevation < OVERHANG and not mounting.pose[:3, 3].any())
        axis = None if fused else _optical_axis(points, lengths)
        rotation = (mounting.pose[:3, :3] @ self.calibration.correction).astype(np.float32)
        errors, bands = self._errors(points, lengths, axis)
        self._frames += 1
        if axis is not None and not self._axes_are_right:
            self._check_axes(points, rotation, axis, mounting.elevation)
        if not fused and self._frames % FIT_EVERY == 1:
            some = slice(None, None, len(lengths) // FIT_POINTS | 1)
            self._calibrate(points[:, some], errors[some], bands[some], rotation, axis, mounting)
        (x, y, z), eye = rotation @ points, 1.0 if fused else mounting.elevation
        heights, ranges = z + np.float32(mounting.elevation), np.sqrt(x * x + y * y)
        lengths = np.hypot(ranges, heights - np.float32(eye)) + np.float32(1e-6) if fused else lengths
        rays = Returns(x, y, heights, ranges, lengths, errors, bearing_bins(x, y))
        coarseness = min(math.ceil(math.sqrt(DENSE / (count if organised else len(x)))), 6)
        scale = coarseness, coarseness if axis is not None else max(coarseness, 3)
        own = _own(rays, mounting)
        image = RangeImage(rays, own, eye, scale)
        believed = (image.believed & (self.calibration.noise < GARBLED).take(bands)).nonzero()[0]
        rays = Returns(*(column.take(believed) for column in rays))
        terrain = Terrain(rays, image, mounting)
        reading = self._reading(terrain, rays, mounting, fused, 0j if axis is None else complex(*rotation[:2, axis]))
        aimed = rays.heights[(eye - rays.heights) * RANGE > eye * rays.ranges]
        self._found_ground |= terrain.on_ground > SOME * len(aimed)
        looks_down = axis is not None and rotation[2, axis] < (1 - eye) / RANGE + SAME_HEIGHT
        missing = looks_down and (organised or self._found_ground) and len(aimed) < FEW * count
        sunken = not (fused or self._found_ground) and np.count_nonzero(aimed < -SAME_THING) > len(aimed) / 2
        sample = lengths[::97] if self._noisy else None
        return reading._replace(fault=NO_FLOOR * bool(missing or sunken), sample=sample, own_returns=len(own))

    def _reading(self, terrain: Terrain, rays: Returns, mounting: Mounting, fused: bool, axis: complex) -> Reading:
        image, eye, origin = terrain.image, terrain.image.eye, mounting.origin

        def sees(points: np.ndarray, _moved: object) -> np.ndarray:
            return image.columns.take(bearing_bins((points - origin).real, (points - origin).imag) // image.scale[0])

        def clears(marks: Marks, own: np.ndarray) -> np.ndarray:
            gone = terrain.clears(marks, own)
            if fused:  # Nothing tells what has passed out of its sensors' views, close to the robot.
                gone &= (marks.moved < SKIN) | (mounting.footprint.gap(marks.points) > 1)
            return gone

        reading = Reading(terrain.obstacles.points, sees, origin, marks=terrain.obstacles, clears=clears)
        if terrain.ground.level.max() > mounting.settings.max_step:
            reading = reading._replace(ground=terrain.ground_at)
        descents = (np.float32(eye) - rays.heights) / np.maximum(rays.ranges, SKIN)
        self._steepest = descents.max(initial=self._steepest)
        if self._steepest * BLIND < eye:
            return reading._replace(warning=NO_DROPS)
        # A ray that descends no faster than the ground may slope passes through none of it.
        reach = min(eye / max(descents.min(initial=math.inf), mounting.slope), RANGE)
        facing = axis / abs(axis) if abs(axis) > FEW else 0j
        lookout = facing, reach - mounting.exits[bearing_bins(np.real(facing), np.imag(facing)) % DEGREES]
        marks = terrain.obstacles.joined(Marks.of(terrain.edges, DROP))
        return reading._replace(marks=marks, guesses=terrain.guesses, lookout=lookout)

    def _errors(self, points: np.ndarray, lengths: np.ndarray, axis: int | None) -> tuple[np.ndarray, np.ndarray]:
        """Each return's deviation as a share of its distance, and the band of the image that it lies in."""
        if axis is None:
            return LIDAR_NOISE / np.maximum(lengths, TOO_NEAR), np.full(len(lengths), len(NOISE) // 2)
        depths = np.maximum(points[axis], lengths * TOO_NEAR)
        across = points[0 if axis else 1] / depths
        self._widest = max(self._widest, across.max(), -across.min())
        bands = ((across / self._widest + 1) * (len(NOISE) // 2) + 0.5).astype(np.intp)
        return self.calibration.noise.astype(np.float32).take(bands) * depths, bands

    def _calibrate(
        self,
        points: np.ndarray,
        errors: np.ndarray,
        bands: np.ndarray,
        rotation: np.ndarray,
        axis: int | None,
        mounting: Mounting,
    ) -> None:
        """Learn from the floor, if it is in view."""
        turned = rotation @ points
        if (floor := fit_floor(turned, mounting.elevation)) and abs(floor.height - mounting.elevation) < SAME_HEIGHT:
            self.calibration.learn_tilt(
                floor, rotation, mounting.odometer.travelled, self._frames < AT_REST * FIT_EVERY
            )
            self._noisy, self._found_ground = floor.noise > NOISE.min() / 10, True
            if axis is not None:
                self.calibration.learn_noise(bands, floor.errors / (errors * np.abs(turned[2]) + 1e-6))

    def _check_axes(self, points: np.ndarray, rotation: np.ndarray, axis: int, elevation: float) -> None:
        """Raise `Unusable` if far more points would lie on the floor with the other convention for a camera's axes."""
        ups = np.array([rotation[2], rotation[2] @ (TO_OPTICAL.T if axis else TO_OPTICAL)])
        placed, other = (np.abs(ups @ points + elevation) < 2 * SAME_HEIGHT).mean(1)
        if other > max(3 * placed, SOME):
            raise Unusable(WRONG_AXES.format(*("zx" if axis else "xz")))
        self._axes_are_right = placed > max(3 * other, SOME)


def _optical_axis(points: np.ndarray, lengths: np.ndarray) -> int | None:
    """The axis, z or x, that every return lies ahead along; None if the sensor looks all round."""
    ahead = (points[::2, ::97] / lengths[::97]).min(1)
    return 2 * int(ahead.argmax()) if ahead.max() > OVERHANG else None


def _own(rays: Returns, mounting: Mounting) -> np.ndarray:
    """The indices of the returns that are off the floor and inside the outline, at their own height."""
    in_reach = rays.ranges < mounting.footprint.reach + abs(mounting.origin)
    near = (in_reach & (rays.heights > mounting.settings.max_step)).nonzero()[0]
    points = mounting.origin + rays.x.take(near) + 1j * rays.y.take(near)
    high = rays.heights.take(near) > mounting.upper_height
    return near[np.where(high, mounting.upper.gap(points), mounting.footprint.gap(points)) < SKIN]
