"""Goals, and operators who have practised on them, for the reacher's tests."""

from functools import cache

import numpy as np

from obedience_ros.reach import Reacher
from obedience_ros.reach.poses import twists_to
from obedience_ros.sim.arm_operators import ARM_HANDS, simulate_reach
from obedience_ros.sim.arm_tasks import LIMITS, make_task, moved

START = np.array([0.2, 0.0, 0.4, 0, 0, 0, 1])
GOALS = np.array(
    [
        moved(START, np.array([0.3, 0.2, -0.3, 0.2, 0.4, 0.6])),
        moved(START, np.array([0.35, -0.25, -0.25, -0.3, 0.3, -0.7])),
        moved(START, np.array([0.45, 0.0, 0.1, 0.1, -0.6, 0.1])),
    ]
)


def policy_of(reacher, steps=None):
    """A policy for `simulate_reach`, which appends each order, pose and step to `steps`."""

    def policy(time, order, tool, goals):
        step = reacher.step(time, order, tool, goals)
        if steps is not None:
            steps.append((order, tool, step))
        return np.array(step.command)

    return policy


@cache
def _practice(hand):
    reacher, rng = Reacher(), np.random.default_rng(0)
    for index in range(5):
        simulate_reach(policy_of(reacher), ARM_HANDS[hand], make_task("listed", rng), index, began=100.0 * index)
    return reacher.state()


def practised(hand="steady", **settings):
    """A reacher that has learnt from four reaches of this simulated operator."""
    reacher = Reacher(**settings)
    reacher.restore(_practice(hand))
    return reacher


def towards(wanted, tool):
    """A prompt, steady operator's order."""
    way = twists_to(wanted[None], tool)[:, 0] / LIMITS
    distance = np.abs(way).max()
    return way / distance * np.tanh(distance / 0.65) * LIMITS if distance > 0.03 else np.zeros(6)


def drive(reacher, wanted, seconds, goals=GOALS, tool=START, began=0.0, period=0.05, **keywords):
    """The steps of a reach, and the tool's last pose. `goals` may be a function of the time."""
    steps = []
    for time in began + np.arange(0, seconds, period):
        listed = goals(time) if callable(goals) else goals
        steps.append(reacher.step(time, towards(wanted, tool), tool, listed, **keywords))
        tool = moved(tool, np.array(steps[-1].command) * period)
    return steps, tool
