"""How much work each axis needs next, so that the mode button can offer the most useful mode."""

import math

import numpy as np

from obedience_ros.irl.checks import Array
from obedience_ros.reach.approach import MAX_STANDOFF
from obedience_ros.reach.poses import twists_to
from obedience_ros.reach.reach import Reach

DONE, DONE_IF_WORKED = np.repeat([0.015, 0.08], 3), np.repeat([0.06, 0.15], 3)
"""Metres and radians within which an axis needs no work. One that the operator has left is where they want it, even
if the goal is listed a little off."""
PRIORITIES = np.array([1.0, 1.0, 0.5, 0.8, 0.8, 0.8])
"""People cross first, then turn the tool, and change its height last."""
UNLISTED_NEEDS, UNLISTED_NEEDS_IF_WORKED = np.array([0.6, 0.6, 0.2, 0, 0, 0.4]), np.array([0.05, 0.05, 0.2, 0, 0, 0])
"""The needs on the way to an unlisted pose. Its tilt is taken to be like that of the goals."""
LIFT = 0.015
"""Metres by which a load has been lifted once it is clear of its support. Until then, lifting comes first."""


def axis_needs(reach: Reach) -> Array:
    """For each base-frame axis, the probability that it needs work before the tool can go on, times its priority.

    The advance along a goal's approach is needed only once the tool is lined up with that goal.
    """
    belief, worked = reach.belief, np.any([np.zeros(6), *(round.order for round in reach.history.rounds)], axis=0)
    needs = np.where(worked, UNLISTED_NEEDS_IF_WORKED, UNLISTED_NEEDS) * belief.unlisted
    if len(reach.goals):
        ways, approach = twists_to(reach.goals, reach.tool), np.pad(reach.approaches, ((0, 3), (0, 0)))
        depths, done = (ways * approach).sum(0), np.where(worked, DONE_IF_WORKED, DONE)[:, None]
        lined_up = (np.abs(ways - depths * approach) < done).all(0)
        left = np.abs(ways - np.clip(depths, 0, MAX_STANDOFF) * ~lined_up * approach) > done
        needs += PRIORITIES * (left @ belief.chances)
        needs[3:5] += PRIORITIES[3:5] * left[3:5].mean(1) * belief.unlisted
    if reach.holding and math.dist(reach.tool[:3], reach.start[:3]) < LIFT:
        needs[2] = 2.0
    return needs
