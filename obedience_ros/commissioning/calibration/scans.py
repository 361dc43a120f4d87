"""How a robot moved, from its lidar alone: each scan is matched with the one before by point-to-line ICP."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy.ndimage import median_filter
from scipy.spatial import KDTree

from obedience_ros.commissioning.calibration.motion import Clock
from obedience_ros.commissioning.calibration.windows import Series
from obedience_ros.records.bag import Bag
from obedience_ros.records.replay.topics import SCANS
from obedience_ros.teleop.sensing.geometry import as_rows

MIN_INTERVAL, MAX_INTERVAL = 0.08, 0.6
"""The seconds that may lie between the two scans of a pair."""
CELL, MIN_POINTS, MAX_POINTS = 0.05, 30, 400
"""A scan is thinned to one point in each cell of so many metres, so that its normals rest on more than its noise."""
LEAST_ERROR = 0.002
"""The least standard error of a match, in metres and radians."""
LEAST_SHARE = 0.015
"""The share of the surfaces that must face each way. A bare corridor has less, and looks the same all along."""
SPIKE = 0.3
"""A match is false if its speed is so many m/s from the median of its neighbours'."""
OWN_RANGE = 1.2
"""A beam that always ends at the same range, under so many metres, has hit the robot or its rider."""


class ScanTrack(NamedTuple):
    """The motion between pairs of scans.

    Attributes:
        times: Shape (n, 2): when each pair's scans were measured, as far as their stamps tell.
        steps: Shape (n, 3): the metres forwards, the metres to the left, and the radians turned.
        errors: The standard errors of the `steps`.
        age: The usual seconds from those times to a scan's arrival.
        noise: The standard deviation of a range, in metres.
    """

    times: np.ndarray
    steps: np.ndarray
    errors: np.ndarray
    age: float
    noise: float

    def velocity(self) -> tuple[Series, Series]:
        """The mean speed and turn rate over each pair."""
        middles, spans = self.times.mean(axis=1), np.diff(self.times)[:, 0]
        return Series(middles, self.steps[:, 0] / spans), Series(middles, self.steps[:, 2] / spans)

    def moved_by(self, correction: np.ndarray) -> "ScanTrack":
        """The track that the scans would have given, had this 4 × 4 transform been applied to the lidar's pose."""
        place, ahead, left = (complex(*correction[:2, column]) for column in (3, 0, 1))
        turn = self.steps[:, 2] * correction[2, 2]
        travel = self.steps[:, 0] * ahead + self.steps[:, 1] * left - 1j * turn * place
        return self._replace(steps=np.column_stack((travel.real, travel.imag, turn)))


def track_scans(bag: Bag, topic: str, pose: np.ndarray, clock: Clock) -> ScanTrack:
    """Follow the base through a bag. Pairs that cannot be matched are left out.

    Args:
        bag: An open bag.
        topic: Its `LaserScan` topic.
        pose: The lidar's 4 × 4 pose in the base frame.
        clock: Dates the scans.
    """
    times, age = clock.date(*clock.read(bag, topic, SCANS))
    rows, before, then, guess = [], np.empty(0, complex), -np.inf, np.zeros(3)
    for time, points in zip(times, _scan_points(bag, topic, pose, len(times)), strict=True):
        if time - then < MIN_INTERVAL:
            continue
        if time - then < MAX_INTERVAL and min(len(before), len(points)) >= MIN_POINTS:
            found = match(before, points, guess) or match(before, points, _best_turn(before, points))
            guess = found.pose if found else np.zeros(3)
            if found:
                # Along the mean heading, an arc's chord is the distance driven.
                travel = complex(*guess[:2]) * np.exp(-0.5j * guess[2])
                rows.append((then, time, travel.real, travel.imag, guess[2], *found.errors, found.noise))
        before, then = points, time
    table = np.reshape(rows, (-1, 9))
    speeds = table[:, 2] / (table[:, 1] - table[:, 0])
    table = table[np.abs(speeds - median_filter(speeds, 5)) < SPIKE]
    return ScanTrack(table[:, :2], table[:, 2:5], table[:, 5:8], age, float(np.median(table[:, 8])) if rows else 0.0)


class Match(NamedTuple):
    """The x, y and yaw of one scan's frame in another's, their standard errors, and the noise of a range in metres."""

    pose: np.ndarray
    errors: np.ndarray
    noise: float


def match(old: np.ndarray, new: np.ndarray, guess: np.ndarray) -> Match | None:
    """Lay one scan on another, by least squares on each point's distance from the nearest surface.

    Args:
        old: Complex points, in order of bearing.
        new: The same, a moment later.
        guess: The x, y and yaw from which to start.

    Returns:
        None if too few points fit, or if the surfaces do not fix the motion.
    """
    tree, along, pose = KDTree(as_rows(old)), np.roll(old, -2) - np.roll(old, 2), guess
    normals = 1j * along / (np.abs(along) + 1e-9)
    for tolerance in (0.2, 0.1, 0.05, 0.03, 0.03, 0.03):
        turned = new * np.exp(1j * pose[2])
        moved = turned + complex(*pose[:2])
        distances, nearest = tree.query(as_rows(moved))
        normal = normals[nearest]
        errors = ((moved - old[nearest]) * normal.conj()).real
        weights = (distances < 0.5) * (np.abs(along[nearest]) < 1.0) / (1 + (errors / tolerance) ** 2) ** 2
        slopes = np.column_stack((normal.real, normal.imag, (1j * turned * normal.conj()).real))
        information = slopes.T * weights @ slopes + 1e-3 * np.eye(3)
        pose = pose - np.linalg.solve(information, slopes.T * weights @ errors)
    if weights.mean() < 0.25 or np.linalg.eigvalsh(information[:2, :2])[0] < LEAST_SHARE * weights.sum():
        return None
    variance = np.average(errors**2, weights=weights)
    return Match(pose, np.sqrt(np.linalg.inv(information).diagonal() * variance + LEAST_ERROR**2), variance**0.5)


def _best_turn(old: np.ndarray, new: np.ndarray) -> np.ndarray:
    """A guess for `match`: the turn on the spot that lays the scans nearest to each other."""
    yaws = np.linspace(-0.9, 0.9, 25)
    distances, _ = KDTree(as_rows(old)).query(as_rows((new[::4] * np.exp(1j * yaws)[:, None]).ravel()))
    return np.array([0.0, 0.0, yaws[distances.clip(max=0.5).reshape(len(yaws), -1).mean(axis=1).argmin()]])


def _scan_points(bag: Bag, topic: str, pose: np.ndarray, count: int) -> Iterator[np.ndarray]:
    """Each scan's returns from the world, as complex points in the base frame."""
    some = [scan.ranges for _, _, scan in islice(bag.messages([topic], SCANS), 0, None, 1 + count // 100)]
    usual = [np.nan_to_num(ranges).clip(0, 2 * OWN_RANGE) for ranges in some if len(ranges) == len(some[0])]
    nearest, farthest = np.percentile(usual or [[]], (10, 90), axis=0)
    own = np.flatnonzero((farthest < OWN_RANGE) & (farthest - nearest < CELL))
    for _, _, scan in bag.messages([topic], SCANS):
        ranges = np.asarray(scan.ranges, float)
        beams = np.setdiff1d(np.flatnonzero((ranges > max(scan.range_min, CELL)) & (ranges < scan.range_max)), own)
        flat = ranges[beams] * np.exp(1j * (scan.angle_min + scan.angle_increment * beams))
        points = complex(*pose[:2, 3]) + flat.real * complex(*pose[:2, 0]) + flat.imag * complex(*pose[:2, 1])
        points = points[np.abs(points) < 30]
        points = points[np.sort(np.unique(np.round(points / CELL), return_index=True)[1])]
        yield points[:: 1 + len(points) // MAX_POINTS]
