"""The choice of a command: IRL-R heads for the likeliest goal, and the off-switch game rules on each axis.

Orders and commands are shares of the limits. Six floats are quicker in a list than in an array.
"""

import math

import numpy as np

from obedience_ros.irl.checks import Array
from obedience_ros.policy.game import Move, best_move
from obedience_ros.reach.belief import LikelyGoals
from obedience_ros.reach.reach import Reach

SETTLE = 0.12
"""The time constant, in seconds, with which help closes what is left after the motion in flight."""
FLOOR_MARGIN = 0.02  # m
WORKED_LOSS, IDLE_LOSS, WARY_LOSS = 1.8, 1.4, 3.3
"""What a second of wrong help costs, in seconds. On an axis that is not being worked, wrong help is often partly
right, unless the operator is making a nudge. Then they must switch to that axis only to undo it."""


def confidence(loss: float) -> float:
    """The least chance of being right at which the game says to act, if right help gains 1 and wrong help loses `loss`.

    No question can be put in mid-reach. So to wait, in the game, is to leave the motion to the operator.
    """

    def acts(chance: float) -> bool:
        mean, std = chance - loss * (1 - chance), (1 + loss) * math.sqrt(chance * (1 - chance))
        return best_move(mean, std, beta=1.0) is Move.ACT

    return next(filter(acts, (percent / 100 for percent in range(100))))


_WORKED, _IDLE, _WARY = map(confidence, (WORKED_LOSS, IDLE_LOSS, WARY_LOSS))


def correct(order: Array, reach: Reach, floor_height: float, may_add: bool) -> Array:
    """The command for an order that is not zero. Unless it `may_add`, it only takes away, on each axis."""
    history, (axes, to_base), errors = reach.history, reach.axes, reach.errors()
    settle, top, error = max(SETTLE, 2 * history.period), history.top_share * may_add, errors[:, reach.goal()]
    way = to_base @ error
    # Help may descend to the goal's height, but not to the floor's, since a goal may be wrong.
    descent = max(min(-way[2], reach.tool[2] - floor_height - FLOOR_MARGIN) + min(history.in_flight[2], 0.0), 0.0)
    left = way - history.in_flight
    lead = left.copy()
    lead[2] = max(lead[2], -descent)
    speeds = (np.array([error, axes @ lead, axes @ left]) / settle).tolist()
    proposal = np.array([_propose(top, *axis) for axis in zip(order.tolist(), *speeds, strict=True)])
    needed = np.where(order, _WORKED, _WARY if reach.operator.wariness else _IDLE)
    command = np.where(_chances(order, proposal, errors, reach.belief.likely) >= needed, proposal, order)
    # In a tilted frame, axes that each lead towards the goal may together lead below it.
    sink, ordered = -(to_base[2] @ command), -(to_base[2] @ order)
    if sink > (allowed := max(ordered, descent / settle)) + 1e-12:
        command[:3] = order[:3] + (command - order)[:3] * (allowed - ordered) / (sink - ordered)
    return command


def _propose(top: float, order: float, error: float, lead: float, limit: float) -> float:
    """On one axis: towards the goal, no slower than `lead` or `top` and no faster than `limit`, or else still."""
    if order * error < 0:
        return 0.0
    side = math.copysign(1.0, error)
    limit = min(max(side * limit, 0.0), abs(error))
    return side * min(max(abs(order), min(side * lead, top)), limit) + 0.0


def _chances(order: Array, proposal: Array, errors: Array, goals: LikelyGoals) -> Array:
    """On each axis: the probability that the proposal leaves the tool nearer the wanted pose than the order.

    For an unlisted pose, every change counts as wrong. So does slowing an operator who has pushed on from a goal.
    """
    change = (proposal - order)[:, None]
    beyond = errors[:, goals.indices] - (proposal + order)[:, None] * (SETTLE / 2)
    exact = beyond * change > 0
    near = ((beyond + goals.offsets) * change > 0) & ~(goals.passed & (change * order[:, None] < 0))
    return (exact * (1 - goals.misplaced) + near * goals.misplaced) @ goals.chances
