"""How much work each axis needs next, so that the mode button can offer the most useful mode."""

import math

import numpy as np

from obedience_ros.irl.checks import Array
from obedience_ros.reach.approach import MAX_STANDOFF, approaches
from obedience_ros.reach.poses import twists_to
from obedience_ros.reach.reach import Reach

DONE = np.repeat([0.015, 0.1], 3)[:, None]
"""Metres and radians within which an axis needs no more work."""
PRIORITIES = np.array([1.0, 1.0, 0.5, 0.8, 0.8, 0.8])
"""People cross first, then turn the tool, and change its height last."""
UNLISTED_NEEDS = np.array([0.1, 0.1, 0.1, 0, 0, 0])
"""On the way to an unlisted pose, the tool is moved more often than it is turned."""
LIFT = 0.015
"""Metres by which a load has been lifted once it is clear of its support. Until then, lifting comes first."""


def axis_needs(reach: Reach) -> Array:
    """For each base-frame axis, the probability that it needs work before the tool can go on, times its priority.

    The advance along a goal's approach is needed only once the tool is lined up with that goal.
    """
    needs = UNLISTED_NEEDS * reach.belief.unlisted
    if len(reach.goals):
        ways, approach = (
            twists_to(reach.goals, reach.tool),
            np.vstack([approaches(reach.goals), np.zeros((3, len(reach.goals)))]),
        )
        depths = (ways * approach).sum(0)
        lined_up = (np.abs(ways - depths * approach) < DONE).all(0)
        ways -= np.clip(depths, 0, MAX_STANDOFF) * ~lined_up * approach
        needs = needs + PRIORITIES * ((np.abs(ways) > DONE) @ reach.belief.chances)
    if reach.holding and math.dist(reach.tool[:3], reach.start[:3]) < LIFT:
        needs[2] = 2.0
    return needs
