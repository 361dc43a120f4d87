"""How a lidar's track relates to another measure of the same motion: its delay, its scale, and where it is mounted.

Each step of the track is regressed on the distance and the angle that the reference gives for the same pair of times,
less a delay. Two lidars need not see the same things for this, so one may face forwards and the other back.
"""

import cmath
import math
from typing import NamedTuple

import numpy as np
from scipy.integrate import cumulative_trapezoid

from obedience_ros.commissioning.calibration.scans import ScanTrack
from obedience_ros.commissioning.calibration.windows import Series
from obedience_ros.control.transforms import pose_from_angles

DELAYS = np.arange(-0.3, 1.0, 0.01)
MIN_PAIRS, MAX_PAIRS = 20, 1000
MIN_TRAVEL = 1.0
"""The metres, and the radians, that the robot must cover for the gains to count."""


class Alignment(NamedTuple):
    """The fit of a track to a reference.

    Attributes:
        delay: The seconds by which the track trails the reference.
        low: The lower end of a 95% interval for the delay.
        high: Its upper end.
        costs: The misfit at each of `DELAYS`.
        gains: Shape (3, 2): the track's forwards, left and turn for each metre and each radian of the reference.
        covered: The metres and the radians that the reference covered.
    """

    delay: float
    low: float
    high: float
    costs: np.ndarray
    gains: np.ndarray
    covered: np.ndarray

    @property
    def is_sharp(self) -> bool:
        """Whether one delay fits clearly better than the others."""
        return bool(self.high - self.low < 0.18 and self.costs.min() < 0.8 * np.median(self.costs))

    def correction(self) -> np.ndarray | None:
        """The 4 × 4 transform that takes the lidar's supposed pose to its true one. None if the drive cannot show it.

        A frame at the place p on the robot, turned by θ, moves by (distance + i·angle·p)·exp(-iθ). It turns against
        the robot if it is upside down.
        """
        if self.covered.min() < MIN_TRAVEL or abs(self.gains[2, 1]) < 0.2:
            return None
        upright = self.gains[2, 1] > 0
        ahead, swing = self.gains[0] + 1j * self.gains[1] * (1 if upright else -1)
        yaw = -cmath.phase(ahead)
        place = swing * cmath.rect(1, yaw) / (1j * abs(self.gains[2, 1]))
        return pose_from_angles(place.real, place.imag, 0, 0 if upright else math.pi, 0, yaw)


def align(track: ScanTrack, speed: Series, turn: Series) -> Alignment:
    """Fit the gains at each of `DELAYS` by iteratively reweighted least squares, and bootstrap the best delay.

    Args:
        track: A lidar's, with at least `MIN_PAIRS` pairs.
        speed: The reference, in m/s.
        turn: The reference, in rad/s.
    """
    times, steps, errors = (column[:: 1 + len(track.times) // MAX_PAIRS] for column in track[:3])
    shifted = times - DELAYS[:, None, None]
    reference = np.concatenate([np.diff(_travel(axis, shifted)) for axis in (speed, turn)], axis=-1)
    weights = np.broadcast_to(errors**-2.0, (len(DELAYS), *errors.shape))
    for _ in range(5):
        weighted = np.einsum("dpk,dpi->dkip", weights, reference)
        gains = np.linalg.solve(weighted @ reference[:, None] + 1e-6 * np.eye(2), weighted @ steps.T[..., None])[..., 0]
        misfit = 1 + ((reference @ gains.transpose(0, 2, 1) - steps) / (3 * errors)) ** 2
        weights = errors**-2.0 / misfit
    costs = np.log(misfit).sum(axis=2)
    best, resampled = costs.sum(axis=1).argmin(), np.random.default_rng(0).poisson(1.0, (len(times), 400))
    low, high = np.percentile(DELAYS[(costs @ resampled).argmin(axis=0)], (2.5, 97.5))
    covered = np.abs(reference[best]).sum(axis=0, where=np.abs(reference[best]) > 3 * errors[:, ::2])
    return Alignment(float(DELAYS[best]), float(low), float(high), costs.mean(axis=1), gains[best], covered)


def _travel(velocity: Series, times: np.ndarray) -> np.ndarray:
    return np.interp(times, velocity.times, cumulative_trapezoid(velocity.values, velocity.times, initial=0))
