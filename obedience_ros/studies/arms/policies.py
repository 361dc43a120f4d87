"""The ways to assist a reach that are compared. One instance serves all of an operator's reaches."""

import math
from collections.abc import Callable

import numpy as np

from obedience_ros.irl.checks import Array
from obedience_ros.irl.choice import order_probabilities
from obedience_ros.reach import Reacher
from obedience_ros.reach.poses import twists_to
from obedience_ros.sim.arm_operators import PERIOD, ArmPolicy
from obedience_ros.sim.arm_tasks import LIMITS

RATIONALITY, FLOOR = 5.0, 6.0
"""A goal's log-odds rise by this for each second saved towards it, and stay within that of the best goal's."""
SLOWING = 0.35
"""Seconds from a goal at which the motion towards it starts to slow."""
MOST_BLEND = 0.6


class GoalPredictor:
    """The maximum-entropy prediction that both published methods use. It starts afresh after a break of a second."""

    def __init__(self, twists: Callable[[Array, Array], Array] = twists_to) -> None:
        self._twists, self._time, self._values = twists, -math.inf, np.zeros(0)

    def predict(self, time: float, order: Array, tool: Array, goals: Array) -> tuple[Array, Array]:
        """Each goal's probability, and a row for each with the twist that heads for it."""
        ways = self._twists(goals, tool).T / LIMITS
        saved = np.linalg.norm(ways, axis=1) - np.linalg.norm(ways - PERIOD * order / LIMITS, axis=1)
        values = RATIONALITY * saved + (self._values if time - self._time <= 1 else 0.0)
        self._time, self._values = time, np.maximum(values - values.max(), -FLOOR)
        headings = ways / np.maximum(np.abs(ways).max(1), SLOWING)[:, None]
        return order_probabilities(self._values), headings * LIMITS


class Blending(GoalPredictor):
    """Dragan and Srinivasa (2013): mix the order with the way to the likeliest goal, by its lead over the next."""

    def __call__(self, time: float, order: Array, tool: Array, goals: Array) -> Array:
        chances, headings = self.predict(time, order, tool, goals)
        lead = np.diff(np.sort(chances), prepend=0.0)[-1] * order.any()
        return order + MOST_BLEND * lead * (headings[chances.argmax()] - order)


class Hindsight(GoalPredictor):
    """Javdani, Srinivasa and Bagnell (2015): add the motion that is best on average, even to no order."""

    def __call__(self, time: float, order: Array, tool: Array, goals: Array) -> Array:
        chances, headings = self.predict(time, order, tool, goals)
        return order + chances @ headings


def direct() -> ArmPolicy:
    """No help."""
    return lambda time, order, tool, goals: order


def reacher() -> ArmPolicy:
    """Ours, with its default settings and no profile."""
    step = Reacher(max_speed=LIMITS[0], max_turn=LIMITS[3]).step
    return lambda time, order, tool, goals: np.array(step(time, order, tool, goals).command)


ARM_POLICIES: dict[str, Callable[[], ArmPolicy]] = {
    "direct": direct,
    "blending": Blending,
    "hindsight": Hindsight,
    "reacher": reacher,
}
