"""One reach or one carry, from the first order to a grasp, a release or a rest: its goals, history and belief."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike

from obedience_ros.errors import InputError
from obedience_ros.irl.checks import Array
from obedience_ros.reach.approach import Detours, approaches, levelled
from obedience_ros.reach.belief import GoalBelief
from obedience_ros.reach.history import ReachHistory
from obedience_ros.reach.lineup import Lineup
from obedience_ros.reach.objects import group_objects
from obedience_ros.reach.operator_model import MIN_ROUNDS, ArmOperatorModel
from obedience_ros.reach.poses import OrderAxes, read_poses, twists_to
from obedience_ros.reach.settings import ReacherSettings

REST, REST_AT_GOAL = 15.0, 1.5
"""Seconds without an order that end a reach. Away from the goals, a shorter pause may be a slow change of mode."""
AT_GOAL, NEAR_GOAL = 0.1, 0.35
"""Seconds at full speed, on each axis, within which the tool is at a goal, or at one that was misplaced."""
DRIFT = 0.03
"""A list in which no number has changed by this much holds the same goals, in the same order."""
NUDGE_AXES = 2


class Reach:
    """While something is held, its goals are the places, each as the tool would reach it without tilting.

    Args:
        operator: Is taught by `finish`.
        settings: The reacher's.
    """

    def __init__(self, operator: ArmOperatorModel, settings: ReacherSettings) -> None:
        self.operator, self._object_radius = operator, settings.object_radius
        self.holding: bool | None = None
        """Whether something is held; None if that is unknown."""
        self.history, self.belief = ReachHistory(settings.reaction_time), GoalBelief(np.zeros(0, int))
        self.chances: tuple[float, ...] = ()
        self.objects: tuple[int, ...] = ()
        """The belief's `chances` and `objects`, as they are reported."""
        self.goal, self.confidence = 0, 0.0
        """The belief's `best`."""
        self.vetoed = False
        self.tracked = True
        """Whether the tool's pose was known at the last order. If not, nobody knows where the reach ended."""
        self._time = -math.inf
        self._given = self._listed = self._grouped = self.goals = self._first_goals = np.zeros((0, 7))
        self.tool, self.axes = np.zeros(7), OrderAxes.of(np.ones(6))
        self.start, self.approaches = self.tool, np.zeros((3, 0))
        self._errors: Array | None = None

    def is_over(self, time: float, tool: Array) -> bool:
        """Whether the operator has rested by this time, the clock has jumped, or something else has moved the tool."""
        rest = time - self.history.ordered
        if time < self._time or REST <= rest < math.inf:
            return True
        if not REST_AT_GOAL <= rest < REST:
            return False
        return self._is_near(self.goals, AT_GOAL) or not self._is_near(tool[None], NEAR_GOAL)

    def finish(self) -> None:
        """Learn from it, unless it was a carry."""
        if self.tracked and not self.holding and len(self.history.rounds) >= MIN_ROUNDS:
            # The gripper often hides the object that it has reached, so the first list counts too.
            listed = self._is_near(np.vstack([self._first_goals, self.goals]), NEAR_GOAL)
            travel = self.axes.from_base @ twists_to(self.tool[None], self.history.tools[0])
            nudge = not listed and bool((np.abs(travel) > AT_GOAL).sum() <= NUDGE_AXES)
            self.operator.judge(listed and not self.vetoed, nudge)
            self.operator.learn(self.history)

    def observe(self, time: float, order: Array, tool: Array, goals: ArrayLike | None, axes: OrderAxes) -> None:
        """Update the belief with an order. Raises InputError if there are no usable goals.

        While there are none, evidence is still gathered on the last list, so that a gap in detection loses nothing.

        Args:
            time: Seconds.
            order: Shares of the limits.
            tool: Its pose in the base frame.
            goals: The grasps, or while something is held, the places.
            axes: Those of the order.
        """
        if self._time == -math.inf:
            self.start = tool
        self._time, self.tool, self.axes, self._errors = time, tool, axes, None
        self.tracked |= any(order.tolist())
        if self.holding:  # How the load is tilted says nothing of where it is going.
            order = order * ~axes.tilting
            self._set_goals(self._listed)
        try:
            self._relist(goals)
        finally:
            if len(self.goals) and (round := self.history.record(time, order, tool, axes.from_base)):
                if len(self.history.rounds) == 1:
                    self._first_goals = self.goals
                seen = axes.from_base @ twists_to(self.goals, self.history.tool_at(time - self.operator.delay))
                detours = Detours(self.approaches, seen, axes.from_base)
                self.belief.observe(round, self.errors(), seen, detours, self.operator)
                self._report()

    def errors(self) -> Array:
        """The seconds at full speed from the tool to each goal, on each axis of the order's frame."""
        if self._errors is None:
            self._errors = self.axes.from_base @ twists_to(self.goals, self.tool)
        return self._errors

    def lineup(self) -> Lineup:
        """Where the tool is, relative to the likeliest goal."""
        return Lineup(self.axes.to_base @ self.errors()[:, self.goal], self.approaches[:, self.goal])

    def _is_near(self, goals: Array, seconds: float) -> bool:
        return bool((np.abs(self.axes.from_base @ twists_to(goals, self.tool)) < seconds).all(0).any())

    def _relist(self, given: ArrayLike | None) -> None:
        if (
            len(self.goals)
            and isinstance(given, np.ndarray)
            and given.shape == self._given.shape
            and given.tobytes() == self._given.tobytes()
        ):
            return
        name = "place" if self.holding else "goal"
        if given is None or not len(listed := read_poses(name, given)):
            raise InputError(f"there are no {name}s")
        old = self.goals
        self._given, self._listed = np.array(given), listed
        self._set_goals(listed)
        if listed.shape == self._grouped.shape and np.abs(listed - self._grouped).max() < DRIFT:
            return
        self._grouped, objects = listed, group_objects(listed[:, :3], self._object_radius)
        if len(old):
            self.belief.relist(self.axes.from_base @ twists_to(old, self.tool), self.errors(), objects)
        else:
            self.belief = GoalBelief(objects, self.operator.detector.doubt)
        self.objects = tuple(objects.tolist())
        self._report()

    def _set_goals(self, listed: Array) -> None:
        self.goals = levelled(listed, self.tool) if self.holding else listed
        self.approaches = approaches(self.goals)

    def _report(self) -> None:
        self.chances, (self.goal, self.confidence) = tuple(self.belief.chances.tolist()), self.belief.best()
