"""The choice of a command: IRL-R heads for the likeliest goal, and the off-switch game rules on each axis."""

import math
from functools import cache

import numpy as np

from obedience_ros.irl.checks import Array
from obedience_ros.policy.game import Move, best_move
from obedience_ros.reach.belief import GoalBelief
from obedience_ros.reach.history import ReachHistory

SETTLE = 0.12
"""The time constant, in seconds, with which help closes what is left after the motion in flight."""
FLOOR_MARGIN = 0.02  # m
WORKED_LOSS, IDLE_LOSS = 1.8, 3.0
"""What a second of wrong help costs, in seconds. It costs more on an axis that the operator must first switch to."""


def correct(order: Array, errors: Array, axes: Array, belief: GoalBelief, history: ReachHistory, room: float) -> Array:
    """The command for an order, both as shares of the limits.

    Args:
        order: The order, which is not zero.
        errors: The seconds to each goal, on each axis.
        axes: The order's `axis_map`.
        belief: The posterior over those goals.
        history: The reach so far.
        room: Metres from the tool down to the floor.
    """
    settle, top = max(SETTLE, 2 * history.period), history.top_share
    error, to_base = errors[:, belief.chances.argmax()], np.linalg.inv(axes)
    left = _between(error - axes @ history.in_flight, 0.0, error)
    # The descent that help may add ends at the goal's height, and above the floor, since a goal may be wrong.
    way, descent = to_base @ left, -min(max(to_base[2] @ error, FLOOR_MARGIN - room) - min(history.in_flight[2], 0), 0)
    way[2] = max(way[2], -descent)
    least, most = _between(axes @ way, 0.0, left) / settle, left / settle
    proposal = _between(order, _between(least, -top, top), most) * (order * error >= 0)
    command = np.where(_worthwhile(order, proposal, errors, belief), proposal, order)
    # In a tilted frame, axes that each lead towards the goal may together lead below it.
    sink, ordered = -to_base[2] @ command, -to_base[2] @ order
    if sink > (allowed := max(ordered, descent / settle)) + 1e-12:
        command[:3] = order[:3] + (command - order)[:3] * (allowed - ordered) / (sink - ordered)
    return command


def only_less(command: Array, order: Array) -> Array:
    """The command, without whatever it adds to the order on any axis."""
    return _between(command, 0.0, order)


def _between(values: Array, one: Array | float, other: Array | float) -> Array:
    return np.minimum(np.maximum(values, np.minimum(one, other)), np.maximum(one, other))


def _worthwhile(order: Array, proposal: Array, errors: Array, belief: GoalBelief) -> Array:
    """On each axis: whether the proposal is likely enough to leave the tool nearer the wanted pose than the order.

    For an unlisted pose, every change counts as wrong.
    """
    change = (proposal - order)[:, None]
    beyond = errors - (proposal + order)[:, None] * (SETTLE / 2)
    exact, near = beyond * change > 0, (beyond + belief.offsets) * change > 0
    chances = (exact + belief.misplaced * (1.0 * near - exact)) @ belief.chances
    return chances >= np.where(order != 0, confidence(WORKED_LOSS), confidence(IDLE_LOSS))


@cache
def confidence(loss: float) -> float:
    """The least chance of being right at which the game says to act, if right help gains 1 and wrong help loses `loss`.

    No question can be put in mid-reach. So to wait, in the game, is to leave the motion to the operator.
    """

    def acts(chance: float) -> bool:
        mean, std = chance - loss * (1 - chance), (1 + loss) * math.sqrt(chance * (1 - chance))
        return best_move(mean, std, beta=1.0) is Move.ACT

    return next(filter(acts, (percent / 100 for percent in range(100))))
