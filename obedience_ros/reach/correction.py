"""The choice of a command: IRL-R heads for the likeliest goal, and the off-switch game rules on each axis.

There are two kinds of help. *Pacing* keeps to the path that the operator is ordering, and only changes the speed.
*Steering* heads for the goal's approach line on any axis, and so needs room. Orders and commands are shares of the
limits, and distances are seconds at full speed, on the order's axes.
"""

import math

import numpy as np

from obedience_ros.irl.checks import Array
from obedience_ros.policy.game import Move, best_move
from obedience_ros.reach.approach import withdraws
from obedience_ros.reach.belief import NEAR
from obedience_ros.reach.lineup import STANDOFF
from obedience_ros.reach.reach import Reach

SETTLE = 0.12
"""The time constant, in seconds, with which help closes what is left after the motion in flight."""
FLOOR_MARGIN = 0.02  # m
WORKED_LOSS, IDLE_LOSS, NUDGE_LOSS = 1.8, 1.4, 3.3
"""What a second of wrong help costs, in seconds. On an axis that is not being worked, wrong help is often partly
right, unless the operator is making a nudge. Then they must switch to that axis only to undo it."""
MIN_ALIGNMENT, MIN_EAGERNESS, HURRY_RANGE = 0.7, 0.7, 0.6
"""An order is hurried only if all of these hold:

- Its cosine to the way to the aim is over MIN_ALIGNMENT.
- It is over MIN_EAGERNESS of the order expected, since people ease off for things that the robot may not see.
- The aim is within HURRY_RANGE seconds. Farther off, hurrying gains little, and leaves less time to steer.
"""
MAX_UNLISTED = 0.15
"""A lift or a retreat is helped only towards a goal, and once an unlisted pose is less likely than this."""
FINISHED, MAX_WAIT, WAIT_FACTOR, WAIT_CONFIDENCE = 0.03, 3.0, 3.0, 0.9
"""Help ends with the order, and an idle axis that is then left unfinished costs a change of mode. So the worked axes
are slowed to take WAIT_FACTOR times as long as an idle one, if that has between FINISHED and MAX_WAIT seconds to go,
and the object is likelier than WAIT_CONFIDENCE."""
MAX_UNORDERED_ADVANCE = 0.05
"""The share of full speed at which lining up may advance the tool, when the operator is not advancing it."""
ROUTE_STEP = 0.25
"""Seconds at full speed between the poses at which a route is checked."""


def confidence(loss: float) -> float:
    """The least chance of being right at which the game says to act, if right help gains 1 and wrong help loses `loss`.

    No question can be put in mid-reach. So to wait, in the game, is to leave the motion to the operator.
    """

    def acts(chance: float) -> bool:
        mean, std = chance - loss * (1 - chance), (1 + loss) * math.sqrt(chance * (1 - chance))
        return best_move(mean, std, beta=1.0) is Move.ACT

    return next(filter(acts, (percent / 100 for percent in range(100))))


_WORKED, _IDLE, _NUDGE = map(confidence, (WORKED_LOSS, IDLE_LOSS, NUDGE_LOSS))


class Correction:
    """The help that one order could be given, towards the likeliest goal.

    Args:
        order: Not zero.
        reach: Has observed this order.
        top: The fastest that help may move any axis.
        floor_height: Metres, in the base frame.
        has_camera: Whether a camera is showing the scene. If not, the tool advances only on the operator's order.
    """

    def __init__(self, order: Array, reach: Reach, top: float, floor_height: float, has_camera: bool) -> None:
        self.order, self._reach, self._top = order, reach, top
        self._from_base, self._to_base, self._tilting = reach.axes
        self._settle, self.twist = max(SETTLE, 2 * reach.history.period), self._to_base @ order
        self.lineup = lineup = reach.lineup()
        self._error, self._in_flight = self._from_base @ lineup.way, self._from_base @ reach.history.in_flight
        self._advances, self._has_camera = lineup.is_advanced_by(self.twist), has_camera
        evident = reach.belief.unlisted < MAX_UNLISTED and self._error @ order > 0
        self.withdraws = withdraws(self.twist, reach.tool) and not evident
        """Whether the operator is getting clear of something, and is best left alone."""
        # Help may descend to the goal's height, but not to the floor's, since a goal may be wrong.
        drop = min(-lineup.way[2], reach.tool[2] - floor_height - FLOOR_MARGIN)
        self._descent = max(drop + min(reach.history.in_flight[2], 0.0), 0.0)
        self._finishing = np.zeros(6)
        """The seconds left on each idle axis that steering would take all the way to the goal."""
        along = self._from_base @ lineup.approach
        self._retreats = (along * order < 0) & (along * along > along @ along / 4)
        """The axes on which the order backs along the approach. Nobody is ever held back from that."""

    def paced(self) -> Array:
        """The order, hurried towards the operator's aim, or slowed so as not to pass the goal."""
        free = ~self._tilting if self._reach.holding else np.ones(6, bool)
        order, worked = self.order * free, (self.order != 0) & free
        if not (norm := order @ order):
            return self.order
        left = (self._error - self._in_flight) * worked
        lead = left - self._reach.belief.detours[:, self._reach.goal] * worked
        factor = 1.0
        eager = self._reach.belief.eagerness[self._reach.goal] > MIN_EAGERNESS and np.abs(lead).max() < HURRY_RANGE
        if eager and lead @ order > MIN_ALIGNMENT * math.sqrt(norm * (lead @ lead)):
            factor = max(min(lead @ order / norm / self._settle, self._top / np.abs(order).max()), 1.0)
        if np.abs(left).max() < 2 * NEAR and not self._retreats.any():
            factor = min(factor, max(left @ order / norm / self._settle, 0.0))
        if factor == 1:
            return self.order
        chances = self._chances(np.where(free, factor * order, self.order))
        sure = chances @ (order * order) / norm >= _WORKED
        return self._above_floor(np.where(free & sure, factor * order, self.order))

    def steered(self, paced: Array) -> Array:
        """The command that lines the tool up and, if the operator is advancing, follows the funnel to the goal."""
        lineup, reach = self.lineup, self._reach
        lead = lineup.way_to(self._standoff()) - reach.history.in_flight
        lead[2] = max(lead[2], -self._descent)
        leads, lefts = self._from_base @ lead, self._error - self._in_flight
        self._finishing = np.abs(lefts) * (np.abs(leads - lefts) < FINISHED) * (self.order == 0)
        axes = zip(*(np.array([leads, lefts, self._error]) / self._settle).tolist(), self.order.tolist(), strict=True)
        proposal = np.array([_propose(self._top, *axis) for axis in axes])
        needed = np.where(self.order, _WORKED, _NUDGE if reach.operator.wariness else _IDLE)
        # With no word on `holding`, a cup may be in the hand. Passing over a goal is no reason to tilt it.
        may_tilt = lineup.is_kept_by(self.twist) if reach.holding is None else not reach.holding
        allowed = (may_tilt | ~self._tilting) & ~self._retreats
        return np.where(allowed & (self._chances(proposal) >= needed), proposal, paced)

    def bounded(self, command: Array) -> Array:
        """A mix of paced and steered axes, timed to end together, and held to the promises that span several axes."""
        if FINISHED < (idle := (self._finishing * (command != 0)).max()) < MAX_WAIT * self._top:
            command = self._wait_for(idle, command)
        if not (self._advances or self._has_camera):
            command = self._limit_along(self._from_base @ self.lineup.approach, command, MAX_UNORDERED_ADVANCE)
        return self._above_floor(command)

    def route(self, command: Array) -> list[Array]:
        """Base-frame twists to poses on the way to the standoff, if the axes that this command moves go on alike."""
        way = self._from_base @ self.lineup.way_to(STANDOFF) * ((command != 0) | (self.order != 0))
        seconds = np.abs(way).max()
        count = min(math.ceil(seconds / ROUTE_STEP), 20)
        return [self._to_base @ np.clip(way, -gone, gone) for gone in np.arange(1, count + 1) * seconds / max(count, 1)]

    def _standoff(self) -> float:
        """How many metres short of the goal help aims."""
        if self._advances:
            return self.lineup.funnel()
        if not self._has_camera:
            return math.inf
        # With a camera, help may advance unasked: to the standoff of a grasp, and all the way to a place.
        return 0.0 if self._reach.holding and self.lineup.on_approach else STANDOFF

    def _above_floor(self, command: Array) -> Array:
        """In a tilted frame, axes that each lead towards the goal may together lead below it."""
        down = -self._from_base[:, 2]
        return self._limit_along(down, command, self._descent / self._settle * math.sqrt(down @ down))

    def _wait_for(self, idle: float, command: Array) -> Array:
        """Slow the worked axes, so that idle ones with these seconds to go arrive first."""
        if self._reach.confidence < WAIT_CONFIDENCE:
            return command
        limit = self._top * np.abs(self._error - self._in_flight) / (WAIT_FACTOR * idle)
        waits = (self.order != 0) & ~self._retreats & ~(self._tilting & (self._reach.holding is not False))
        return np.where(waits, np.clip(command, -limit, limit), command)

    def _limit_along(self, direction: Array, command: Array, most: float) -> Array:
        """Move a command back towards the order, until it is no faster in this direction than `most` or the order."""
        length = math.sqrt(direction @ direction) + 1e-12
        speed, ordered = direction @ command / length, direction @ self.order / length
        if speed <= (allowed := max(ordered, most)) + 1e-12:
            return command
        linear = self.order[:3] + (command - self.order)[:3] * (allowed - ordered) / (speed - ordered)
        return np.concatenate([linear, command[3:]])

    def _chances(self, proposal: Array) -> Array:
        """On each axis: the probability that the proposal leaves the tool nearer the wanted pose than the order.

        For an unlisted pose, every change counts as wrong. So does slowing an operator who has pushed on from a goal.
        """
        order, goals = self.order[:, None], self._reach.belief.likely
        change = proposal[:, None] - order
        beyond = self._reach.errors()[:, goals.indices] - (proposal[:, None] + order) * (SETTLE / 2)
        exact = beyond * change > 0
        near = ((beyond + goals.offsets) * change > 0) & ~(goals.passed & (change * order < 0))
        return (exact * (1 - goals.misplaced) + near * goals.misplaced) @ goals.chances


def _propose(top: float, lead: float, left: float, error: float, order: float) -> float:
    """The speed on one axis. Each distance is given as the speed that closes it in the settling time.

    Args:
        top: The fastest that help may go.
        lead: To where help is aiming. It goes at least this fast, if that is towards the goal.
        left: To the goal, after the motion in flight. It goes no faster.
        error: To the goal.
        order: It never moves against this.
    """
    if order * error < 0:
        return 0.0
    side = math.copysign(1.0, error)
    limit = min(max(side * left, 0.0), abs(error))
    return side * min(max(abs(order), min(side * lead, top)), limit) + 0.0
