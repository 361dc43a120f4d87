"""Early braking for what is ahead, so that the operator is left with room to turn.

The guard alone halts the robot at its margin, where a corner can no longer swing past the obstacle.
"""

import math

import numpy as np

from obedience_ros.teleop.base.kinematics import Motion
from obedience_ros.teleop.sensing.geometry import least
from obedience_ros.teleop.sensing.settings import GuardSettings
from obedience_ros.teleop.sensing.situation import Layer
from obedience_ros.teleop.steering.order_history import TINY
from obedience_ros.teleop.steering.tuning import FINAL_APPROACH, GENTLE_BRAKING, STANDOFF


def approach_speed(limits: GuardSettings, command: Motion, obstacles: Layer, hold: float) -> float:
    """The speed in m/s from which gentle braking ends at the standoff.

    It is never under `FINAL_APPROACH`, so that whoever keeps pushing still gets right up to the obstacle.

    Args:
        limits: The robot's braking, margin and delay.
        command: What it is about to be told. Whatever that turns away from needs no early braking.
        obstacles: What it may meet.
        hold: Seconds for which the command will stand.
    """
    points, outline = obstacles.points, obstacles.outline
    # The way ahead bends with the command, but only half as much as its arc, since a turn is soon eased off.
    way = outline.middle.imag + command.turn / (command.pace(outline.reach) + TINY) * (points.real / 2) ** 2
    ahead = obstacles.gaps[(points.real > outline.middle.real) & (np.abs(points.imag - way) < outline.half_size.imag)]
    room = max(least(ahead) - limits.margin - STANDOFF, 0.0)
    braking, delay = GENTLE_BRAKING * limits.max_accel, limits.reaction_time + hold
    return max(braking * (math.sqrt(delay**2 + 2 * room / braking) - delay), FINAL_APPROACH * limits.max_speed)
