"""Early braking for what is straight ahead, so that the operator is left with room to turn.

The guard alone halts the robot at its margin, where a corner can no longer swing past the obstacle.
"""

import math

import numpy as np

from obedience_ros.teleop.base.footprint import Footprint
from obedience_ros.teleop.sensing.geometry import least
from obedience_ros.teleop.sensing.settings import GuardSettings
from obedience_ros.teleop.sensing.situation import Layer
from obedience_ros.teleop.steering.tuning import FINAL_APPROACH, GENTLE_BRAKING, STANDOFF


def approach_speed(limits: GuardSettings, footprint: Footprint, obstacles: Layer, hold: float) -> float:
    """The speed in m/s from which gentle braking ends at the standoff, if a command stands for `hold` seconds.

    It is never under `FINAL_APPROACH`, so that whoever keeps pushing still gets right up to the obstacle.
    """
    points, gaps, middle = obstacles.points, obstacles.gaps, footprint.middle
    ahead = gaps[(points.real > middle.real) & (np.abs(points.imag - middle.imag) < footprint.half_size.imag)]
    room = max(least(ahead) - limits.margin - STANDOFF, 0.0)
    braking = GENTLE_BRAKING * limits.max_accel
    shed = braking * (limits.reaction_time + hold)
    return max(math.sqrt(shed * shed + 2 * braking * room) - shed, FINAL_APPROACH * limits.max_speed)
