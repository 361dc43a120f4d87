"""One reach, from the first order until the operator rests: its goals, its history and the belief."""

import math

import numpy as np
from numpy.typing import ArrayLike

from obedience_ros.errors import InputError
from obedience_ros.irl.checks import Array
from obedience_ros.reach.belief import GoalBelief
from obedience_ros.reach.history import ReachHistory
from obedience_ros.reach.operator_model import ArmOperatorModel
from obedience_ros.reach.poses import OrderAxes, read_poses, twists_to

REST, REST_AT_GOAL = 4.5, 1.5
"""Seconds without an order that end a reach. Away from the goals, a shorter pause may be a change of mode."""
AT_GOAL, NEAR_GOAL = 0.1, 0.35
"""Seconds at full speed, on each axis, within which the tool is at a goal, or at one that was misplaced."""
DRIFT = 0.03
"""A list in which no number has changed by this much holds the same goals, in the same order."""
NUDGE_AXES = 2
MIN_ROUNDS = 5
"""A shorter reach teaches nothing."""


class Reach:
    def __init__(self, operator: ArmOperatorModel, reaction_time: float) -> None:
        self.history, self.belief = ReachHistory(reaction_time), GoalBelief(0)
        self.chances: tuple[float, ...] = ()
        """The belief's, as they are reported."""
        self.vetoed = False
        self.tracked = True
        """Whether the tool's pose was known at the last order. If not, nobody knows where the reach ended."""
        self.operator, self._time = operator, -math.inf
        self._given = self._goals = self._first_goals = np.zeros((0, 7))
        self.tool, self.axes = np.zeros(7), OrderAxes.of(np.ones(6))
        self._errors: Array | None = None

    def is_over(self, time: float) -> bool:
        """Whether the operator has rested by this time, or the clock has jumped."""
        rest = time - self.history.ordered
        if not 0 <= time - self._time < REST or REST <= rest < math.inf:
            return True
        return REST_AT_GOAL <= rest < REST and self._is_near(self._goals, AT_GOAL)

    def finish(self) -> None:
        """Learn from it."""
        if self.tracked and len(self.history.rounds) >= MIN_ROUNDS:
            # The gripper often hides the object that it has reached, so the first list counts too.
            listed = self._is_near(np.vstack([self._first_goals, self._goals]), NEAR_GOAL)
            travel = self.axes.from_base @ twists_to(self.tool[None], self.history.tools[0])
            nudge = not listed and bool((np.abs(travel) > AT_GOAL).sum() <= NUDGE_AXES)
            self.operator.judge(listed and not self.vetoed, nudge)
            self.operator.learn(self.history)

    def observe(self, time: float, order: Array, tool: Array, goals: ArrayLike | None, axes: OrderAxes) -> None:
        """Update the belief with an order, in shares of the limits. Raises InputError if there are no usable goals.

        While there are none, evidence is still gathered on the last list, so that a gap in detection loses nothing.
        """
        self._time, self.tool, self.axes, self._errors = time, tool, axes, None
        self.tracked |= any(order.tolist())
        try:
            self._relist(goals)
        finally:
            if len(self._goals) and (round := self.history.record(time, order, tool, axes.from_base)):
                if len(self.history.rounds) == 1:
                    self._first_goals = self._goals
                seen = axes.from_base @ twists_to(self._goals, self.history.tool_at(time - self.operator.delay))
                self.belief.observe(round, self.errors(), seen, self.operator)
                self.chances = tuple(self.belief.chances.tolist())

    def goal(self) -> int:
        """The index of the likeliest goal."""
        return int(self.belief.chances.argmax())

    def errors(self) -> Array:
        """The seconds at full speed from the tool to each goal, on each axis of the order's frame."""
        if self._errors is None:
            self._errors = self.axes.from_base @ twists_to(self._goals, self.tool)
        return self._errors

    def _is_near(self, goals: Array, seconds: float) -> bool:
        return bool((np.abs(self.axes.from_base @ twists_to(goals, self.tool)) < seconds).all(0).any())

    def _relist(self, given: ArrayLike | None) -> None:
        if len(self._goals) and isinstance(given, np.ndarray) and np.array_equal(given, self._given):
            return
        if given is None or not len(goals := read_poses("goal", given)):
            raise InputError("there are no goals")
        old, self._given, self._goals = self._goals, np.array(given), goals
        if old.shape == goals.shape and np.abs(goals - old).max() < DRIFT:
            return
        if len(old):
            self.belief.relist(self.axes.from_base @ twists_to(old, self.tool), self.errors())
        else:
            self.belief = GoalBelief(len(goals), self.operator.detector.doubt)
        self.chances = tuple(self.belief.chances.tolist())
