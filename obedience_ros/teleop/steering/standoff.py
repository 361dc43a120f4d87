"""Early braking for what is straight ahead, so that the operator is left with room to turn.

The guard alone halts the robot at its margin, where a corner can no longer swing past the obstacle.
"""

import math

import numpy as np

from obedience_ros.teleop.base.footprint import Footprint
from obedience_ros.teleop.sensing.settings import GuardSettings
from obedience_ros.teleop.steering.tuning import FINAL_APPROACH, GENTLE_BRAKING, STANDOFF


def approach_speed(limits: GuardSettings, footprint: Footprint, points: np.ndarray, hold: float) -> float:
    """The speed in m/s from which gentle braking, begun in `hold` seconds, ends at the standoff from these points.

    It is never under `FINAL_APPROACH`, so that whoever keeps pushing still gets right up to the obstacle.
    """
    offsets = points - footprint.middle
    ahead = points[(offsets.real > 0) & (np.abs(offsets.imag) < footprint.half_size.imag)]
    if not len(ahead):
        return math.inf
    room = max(float(footprint.gap(ahead).min()) - limits.margin - STANDOFF, 0.0)
    braking = GENTLE_BRAKING * limits.max_accel
    return max(
        math.sqrt((braking * hold) ** 2 + 2 * braking * room) - braking * hold, FINAL_APPROACH * limits.max_speed
    )
