"""The ways to assist a task that are compared. One instance serves all of an operator's tasks."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from obedience_ros.irl.checks import Array
from obedience_ros.irl.choice import order_probabilities
from obedience_ros.reach import Reacher
from obedience_ros.reach.limits import Axes
from obedience_ros.reach.poses import twists_to
from obedience_ros.sim.arm_operators import PERIOD
from obedience_ros.sim.arm_runs import ArmPolicy
from obedience_ros.sim.arm_tasks import LIMITS
from obedience_ros.sim.arm_world import CAMERA, CLOUD_PERIOD, ArmWorld

RATIONALITY, FLOOR = 5.0, 6.0
"""A goal's log-odds rise by this for each second saved towards it, and stay within that of the best goal's."""
SLOWING = 0.35
"""Seconds from a goal at which the motion towards it starts to slow."""
MOST_BLEND = 0.6


class GoalPredictor(ArmPolicy, ABC):
    """The maximum-entropy prediction that both published methods use.

    It is shown the places while something is held. It starts afresh when the list changes, or after a second's break.
    """

    def __init__(self, twists: Callable[[Array, Array], Array] = twists_to) -> None:
        self._twists, self._time, self._values = twists, -math.inf, np.zeros(0)
        self._goals: Array | None = None

    def command(self, time: float, order: Array, world: ArmWorld) -> Array:
        goals = world.task.places if world.holding else world.task.goals
        if goals is not self._goals:
            self._time, self._goals = -math.inf, goals
        return self.assist(order, *self.predict(time, order, world.tool, goals))

    @abstractmethod
    def assist(self, order: Array, chances: Array, headings: Array) -> Array:
        """The command for an order.

        Args:
            order: Linear in m/s and then angular in rad/s.
            chances: Each goal's probability.
            headings: A row for each goal, with the twist that heads for it.
        """

    def predict(self, time: float, order: Array, tool: Array, goals: Array) -> tuple[Array, Array]:
        """Each goal's probability, and a row for each with the twist that heads for it.

        Args:
            time: In seconds.
            order: Linear in m/s and then angular in rad/s.
            tool: Its pose: x, y, z and a quaternion.
            goals: Rows like `tool`.
        """
        ways = self._twists(goals, tool).T / LIMITS
        saved = np.linalg.norm(ways, axis=1) - np.linalg.norm(ways - PERIOD * order / LIMITS, axis=1)
        values = RATIONALITY * saved + (self._values if time - self._time <= 1 else 0.0)
        self._time, self._values = time, np.maximum(values - values.max(), -FLOOR)
        headings = ways / np.maximum(np.abs(ways).max(1), SLOWING)[:, None]
        return order_probabilities(self._values), headings * LIMITS


class Blending(GoalPredictor):
    """Dragan and Srinivasa (2013): mix the order with the way to the likeliest goal, by its lead over the next."""

    def assist(self, order: Array, chances: Array, headings: Array) -> Array:
        lead = np.diff(np.sort(chances), prepend=0.0)[-1] * order.any()
        return order + MOST_BLEND * lead * (headings[chances.argmax()] - order)


class Hindsight(GoalPredictor):
    """Javdani, Srinivasa and Bagnell (2015): add the motion that is best on average, even to no order."""

    def assist(self, order: Array, chances: Array, headings: Array) -> Array:
        return order + chances @ headings


class Reaching(ArmPolicy):
    """Ours, with its default settings and no profile.

    Args:
        sighted: Whether it is given the camera's points.
        moves: If false, it only offers modes, and every order is obeyed.
    """

    def __init__(self, sighted: bool = True, moves: bool = True) -> None:
        self.reacher, self._sighted, self._moves = Reacher(max_speed=LIMITS[0], max_turn=LIMITS[3]), sighted, moves
        self._rng, self._seen = np.random.default_rng(0), -math.inf

    def command(self, time: float, order: Array, world: ArmWorld) -> Array:
        points, task = None, world.task
        if self._sighted and time - self._seen > CLOUD_PERIOD - PERIOD / 2:
            points, self._seen = world.cloud(self._rng), time
        scene: dict[str, Any] = {"holding": world.holding, "places": task.places, "points": points, "viewpoint": CAMERA}
        return np.array(self.reacher.step(time, order, world.tool, task.goals, not self._moves, **scene).command)

    def needs(self) -> Axes:
        return self.reacher.needs()


ARM_POLICIES: dict[str, Callable[[], ArmPolicy]] = {
    "direct": ArmPolicy,
    "blending": Blending,
    "hindsight": Hindsight,
    "modes_only": partial(Reaching, sighted=False, moves=False),
    "no_camera": partial(Reaching, sighted=False),
    "reacher": Reaching,
}
