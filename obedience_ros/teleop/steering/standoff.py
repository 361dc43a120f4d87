"""Early braking for what is straight ahead, so that the operator is left with room to turn.

The guard alone halts the robot at its margin, where a corner can no longer swing past the obstacle.
"""

import math

import numpy as np

from obedience_ros.teleop.sensing.geometry import least
from obedience_ros.teleop.sensing.settings import GuardSettings
from obedience_ros.teleop.sensing.situation import Layer
from obedience_ros.teleop.steering.tuning import FINAL_APPROACH, GENTLE_BRAKING, STANDOFF


def approach_speed(limits: GuardSettings, obstacles: Layer, hold: float) -> float:
    """The speed in m/s from which gentle braking ends at the standoff.

    It is never under `FINAL_APPROACH`, so that whoever keeps pushing still gets right up to the obstacle.

    Args:
        limits: The robot's braking, margin and delay.
        obstacles: What it may meet.
        hold: Seconds for which the command will stand.
    """
    points, middle, half_width = obstacles.points, obstacles.outline.middle, obstacles.outline.half_size.imag
    ahead = obstacles.gaps[(points.real > middle.real) & (np.abs(points.imag - middle.imag) < half_width)]
    room = max(least(ahead) - limits.margin - STANDOFF, 0.0)
    braking, delay = GENTLE_BRAKING * limits.max_accel, limits.reaction_time + hold
    return max(braking * (math.sqrt(delay**2 + 2 * room / braking) - delay), FINAL_APPROACH * limits.max_speed)
