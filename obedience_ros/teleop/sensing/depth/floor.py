"""The floor's plane in one frame, and what it teaches about a camera's tilt and noise."""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from obedience_ros.control.transforms import pose_from_angles

NEAR = 3.5
"""Metres from the sensor within which the floor is fitted."""
TOLERANCES = (0.3, 0.12, 0.06, 0.03)
"""Metres from the plane within which points are kept, in each round of the fit."""
LEAST_POINTS, LEAST_SHARE = 40, 0.25
"""So many points, and this share of the rays that should meet the floor, must lie on the plane."""
MEDIAN = 0.6745
"""The median of the size of a normal error, in standard deviations."""

NOISE = 0.004 * (1 + 9 * np.linspace(-1, 1, 21) ** 8)
"""A stereo camera's noise in 1/m, from the left of its image to the right. Depth d has a deviation of noise·d²."""
NOISE_RATE = 0.2
ONE_LEVEL = 0.9
"""The least share of the points on or under the plane that must be on it. Otherwise it straddles a kerb or a ramp."""
MAX_TILT = 0.1
"""The most radians by which a camera's pose is corrected."""
SAMPLES, SPACING = 25, 0.4
"""The tilt is the median of so many fits, so many metres of driving apart. The ends of ramps are then outvoted."""
AT_REST = 5
"""The first so many tries count without any driving. They outvote the supposed pose only if all of them succeed."""


class Floor(NamedTuple):
    """The floor, as a sensor sees it."""

    height: float
    """Metres from the sensor down to the plane."""
    roll: float
    pitch: float
    """Radians about the base's x and y axes by which to turn the sensor's pose, so that the floor is level."""
    noise: float
    """The deviation of the points' ranges over the square of their range, in 1/m."""
    share: float
    """The share of the rays that should meet the floor which do."""
    errors: np.ndarray
    """Each point's metres above the plane."""


def fit_floor(points: np.ndarray, height: float) -> Floor | None:
    """Fit the plane z = a·x + b·y + c by least squares, leaving out ever more of what lies off it.

    Args:
        points: Shape (3, n), finite, in metres from the sensor, on the base's axes. A thousand are enough.
        height: The sensor's supposed height above the floor. It may be wrong by 0.2 m, and the tilt by 10°.

    Returns:
        None if too little floor is in view, or it is not one plane.
    """
    x, y, z = points
    ranges = np.hypot(x, y)
    aimed, terms = -z * NEAR > height * ranges, np.array([x, y, np.ones(len(x))])
    errors = z + height
    for tolerance in TOLERANCES:
        kept = aimed & (np.abs(errors) < tolerance * np.maximum(ranges / 2, 1))
        chosen = terms[:, kept]
        if kept.sum() < max(LEAST_POINTS, LEAST_SHARE * aimed.sum()) or not np.linalg.det(chosen @ chosen.T) > 1:
            return None
        a, b, c = plane = np.linalg.solve(chosen @ chosen.T, chosen @ z[kept])
        errors = z - plane @ terms
    if kept.sum() < ONE_LEVEL * np.count_nonzero(aimed & (errors < tolerance)):
        return None
    noise = np.median(np.abs(errors[kept] / z[kept]) / np.hypot(ranges, z)[kept]) / MEDIAN
    return Floor(-c / math.hypot(1, a, b), -math.atan(b), math.atan(a), noise, kept.sum() / aimed.sum(), errors)


class CameraErrors:
    """A camera's small errors of tilt, and its noise across the image, learnt from the floor as the robot drives.

    Attributes:
        correction: The rotation, in the sensor's own frame, that makes the floor level.
        noise: As `NOISE`, for this camera.
    """

    def __init__(self) -> None:
        self.correction, self.noise = np.eye(3), NOISE.copy()
        self._tilts, self._tilt, self._due = deque([np.zeros(3)] * (AT_REST - 1), SAMPLES), np.zeros(3), 0.0

    def learn_tilt(self, floor: Floor, rotation: np.ndarray, travelled: float, early: bool) -> None:
        """Take in the tilt of one frame.

        Args:
            floor: Fitted to points that had the correction already.
            rotation: The sensor's, in the base frame.
            travelled: The metres that the robot has driven in all.
            early: Whether this is one of the first `AT_REST` tries.
        """
        if early or travelled >= self._due:
            self._tilts.append(self._tilt + rotation.T @ (floor.roll, floor.pitch, 0))
            self._tilt, self._due = np.median(self._tilts, 0).clip(-MAX_TILT, MAX_TILT), travelled + SPACING
            self.correction = pose_from_angles(0, 0, 0, *self._tilt)[:3, :3]

    def learn_noise(self, bands: np.ndarray, scores: np.ndarray) -> None:
        """Move each band's noise towards the median of its errors, which `scores` gives in standard deviations.

        Only the points under the floor count, since those over it may be the feet of walls.
        """
        bands, scores = bands[scores < 0], scores[scores < 0]
        votes = np.bincount(bands, np.sign(-scores - MEDIAN), len(NOISE))
        self.noise *= np.exp(NOISE_RATE * votes / (np.bincount(bands, minlength=len(NOISE)) + LEAST_POINTS))
        self.noise = self.noise.clip(NOISE / 2, NOISE * 2)
