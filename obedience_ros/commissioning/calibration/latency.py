"""A lidar's delay: the shift in time at which the motion between its scans best agrees with odometry.

Scans are matched in the lidar's own frame, and regressed on odometry, so its mounting need not be known.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy.integrate import cumulative_trapezoid
from scipy.spatial import KDTree

from obedience_ros.commissioning.calibration.windows import Series

DELAYS = np.arange(-0.2, 1.0, 0.01)
PAIRS, MIN_PAIRS, MAX_POINTS = 150, 10, 400
SPAN = 0.18
"""The least seconds between the two scans of a pair."""
FLOOR = 0.003
"""Metres and radians below which no match is believed."""


class Latency(NamedTuple):
    """Seconds: the best estimate and a 95% interval. `costs` has the misfit at each of `DELAYS`."""

    best: float
    low: float
    high: float
    costs: np.ndarray


def choose_pairs(times: np.ndarray, speed: Series, turn: Series) -> np.ndarray:
    """Rows of two indices into the scans' `times`, from where the velocity changed most."""
    first = np.arange(len(times))
    second = np.searchsorted(times, times + SPAN).clip(max=len(times) - 1)
    covered = (times > speed.times[0] + DELAYS[-1]) & (times[second] < speed.times[-1] + DELAYS[0])
    usable = first[covered & (second > first) & (times[second] - times < 0.6)]
    past = times[usable, None] - np.linspace(-SPAN, 0.6, 5)
    change = sum(np.ptp(np.interp(past, *axis), axis=1) / (np.ptp(axis.values) + 0.1) for axis in (speed, turn))
    chosen = usable[np.argsort(change)[-PAIRS:]]
    return np.column_stack((chosen, second[chosen]))


def match(before: Any, after: Any) -> np.ndarray | None:
    """By point-to-line ICP, the x, y and yaw of one `LaserScan`'s pose in another's, and below them their errors."""
    old, new = _points(before), _points(after)
    if min(len(old), len(new)) < 30:
        return None
    tree, along = KDTree(_rows(old)), np.roll(old, -2) - np.roll(old, 2)
    normals = 1j * along / (np.abs(along) + 1e-9)
    yaws = np.linspace(-0.9, 0.9, 25)
    distances, _ = tree.query(_rows((new[::4] * np.exp(1j * yaws)[:, None]).ravel()))
    pose = np.array([0.0, 0.0, yaws[distances.clip(max=0.5).reshape(len(yaws), -1).mean(axis=1).argmin()]])
    for reach in np.geomspace(0.3, 0.02, 10):
        turned = new * np.exp(1j * pose[2])
        moved = turned + complex(*pose[:2])
        distances, nearest = tree.query(_rows(moved))
        normal = normals[nearest]
        errors = ((moved - old[nearest]) * normal.conj()).real
        weights = (distances < 0.5) * (np.abs(along[nearest]) < 1.0) / (1 + (errors / reach) ** 2) ** 2
        slopes = np.column_stack((normal.real, normal.imag, (1j * turned * normal.conj()).real))
        inverse = np.linalg.inv(slopes.T * weights @ slopes + 1e-3 * np.eye(3))
        pose -= inverse @ (slopes.T * weights @ errors)
    if weights.mean() < 0.25:
        return None
    return np.array([pose, np.sqrt(inverse.diagonal() * np.average(errors**2, weights=weights) + FLOOR**2)])


def fit_latency(times: np.ndarray, matches: np.ndarray, speed: Series, turn: Series) -> Latency:
    """From each pair's two `times` and its `match`."""
    moved, errors = matches[:, 0], matches[:, 1]
    shifted = times - DELAYS[:, None, None]
    odometry = np.concatenate([np.diff(_travel(axis, shifted)) for axis in (speed, turn)], axis=-1)
    weights = np.broadcast_to(errors**-2.0, (len(DELAYS), *errors.shape))
    for _ in range(4):  # Iteratively reweighted least squares, for each delay and each of x, y and yaw.
        normal = np.einsum("dpk,dpi,dpj->dkij", weights, odometry, odometry) + 1e-6 * np.eye(2)
        gains = np.linalg.solve(normal, np.einsum("dpk,dpi,pk->dki", weights, odometry, moved)[..., None])[..., 0]
        misfit = 1 + ((np.einsum("dpi,dki->dpk", odometry, gains) - moved) / (3 * errors)) ** 2
        weights = errors**-2.0 / misfit
    costs = np.log(misfit).sum(axis=2)
    resampled = np.random.default_rng(0).poisson(1.0, (len(times), 400))
    low, high = np.percentile(DELAYS[(costs @ resampled).argmin(axis=0)], (2.5, 97.5))
    return Latency(float(DELAYS[costs.sum(axis=1).argmin()]), float(low), float(high), costs.mean(axis=1))


def _travel(velocity: Series, times: np.ndarray) -> np.ndarray:
    return np.interp(times, velocity.times, cumulative_trapezoid(velocity.values, velocity.times, initial=0))


def _points(scan: Any) -> np.ndarray:
    ranges = np.asarray(scan.ranges, float)
    beams = np.flatnonzero((ranges > max(scan.range_min, 0.05)) & (ranges < min(scan.range_max, 30.0)))
    beams = beams[:: 1 + len(beams) // MAX_POINTS]
    points = ranges[beams] * np.exp(1j * (scan.angle_min + scan.angle_increment * beams))
    return points[np.isfinite(points)]


def _rows(points: np.ndarray) -> np.ndarray:
    return np.column_stack((points.real, points.imag))
