"""The floor's plane in one frame, which gives a sensor's height, tilt and noise."""

import math
from typing import NamedTuple

import numpy as np

NEAR = 3.5
"""Metres from the sensor within which the floor is fitted."""
TOLERANCES = (0.3, 0.12, 0.06, 0.03)
"""Metres from the plane within which points are kept, in each round of the fit."""
LEAST_POINTS, LEAST_SHARE = 40, 0.25
"""So many points, and this share of the rays that should meet the floor, must lie on the plane."""
MEDIAN = 0.6745
"""The median of the size of a normal error, in standard deviations."""
ONE_LEVEL = 0.9
"""The least share of the points on or under the plane that must be on it. Otherwise it straddles a kerb or a ramp."""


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


def fit_floor(points: np.ndarray, height: float, noise: float = 0.0) -> Floor | None:
    """Fit the plane z = a·x + b·y + c by least squares, leaving out ever more of what lies off it.

    Args:
        points: Shape (3, n), finite, in metres from the sensor, on the base's axes. A thousand are enough.
        height: The sensor's supposed height above the floor. It may be wrong by 0.2 m, and the tilt by 10°.
        noise: As in `Floor`, if it is known. Points within twice their deviation are always kept.

    Returns:
        None if too little floor is in view, or it is not one plane.
    """
    x, y, z = points
    ranges = np.hypot(x, y)
    aimed, terms = -z * NEAR > height * ranges, np.array([x, y, np.ones(len(x))])
    errors, scatter = z + height, 2 * noise * np.abs(z) * np.hypot(ranges, z)
    for tolerance in TOLERANCES:
        kept = aimed & (np.abs(errors) < np.maximum(tolerance * np.maximum(ranges / 2, 1), scatter))
        chosen = terms[:, kept]
        if kept.sum() < max(LEAST_POINTS, LEAST_SHARE * aimed.sum()) or not np.linalg.det(chosen @ chosen.T) > 1:
            return None
        a, b, c = plane = np.linalg.solve(chosen @ chosen.T, chosen @ z[kept])
        errors = z - plane @ terms
    if kept.sum() < ONE_LEVEL * np.count_nonzero(aimed & (errors < tolerance)):
        return None
    noise = np.median(np.abs(errors[kept] / z[kept]) / np.hypot(ranges, z)[kept]) / MEDIAN
    return Floor(-c / math.hypot(1, a, b), -math.atan(b), math.atan(a), noise, kept.sum() / aimed.sum(), errors)
