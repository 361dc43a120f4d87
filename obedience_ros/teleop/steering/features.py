"""The features φ of a round of driving, and the prior over their weights.

The robot cannot see the operator's goal, so features of the world alone would be the paper's missing-feature
disaster. The goal shows in the orders, so most features say how near an option is to one reading of them.

Closeness to the present order has a fixed weight, which sets the unit of reward (Theorem 5: β changes no action).
Each *pull* is closeness to another reading less closeness to the order, so that its weight is the share of the
command that follows that reading. A steady order makes every reading agree, and then nothing pulls at all.
"""

import numpy as np

from obedience_ros.irl import Laplace
from obedience_ros.teleop.steering.options import OPTIONS, STRETCHES
from obedience_ros.teleop.steering.order_history import AVERAGES, OrderHistory

TURN_UNIT, SPEED_UNIT = 5.0, 20.0
"""An option that is x from the order, as a share of the limit, loses unit·x²/2."""

_TURN_PULLS = {
    **{f"turn ordered over {memory:g} s": (mean, 0.7) for memory, mean in zip(AVERAGES, (0.3, 0.2, 0), strict=True)},
    "turn made now": (0.0, 0.7),
    **{f"turn made over {memory:g} s": (0.0, 0.7) for memory in AVERAGES},
    "turn sustained": (0.0, 0.7),
}
# Only the shortest average, so that easing off the stick is always felt promptly.
_SPEED_PULLS = {f"speed ordered over {AVERAGES[0]:g} s": (0.5, 0.3)}
# People avoid obstacles less well than they wish to, so these weights give way only to much evidence.
_ROOM = {f"room {stretch}": (mean, 0.02) for stretch, mean in zip(STRETCHES, (1.0, 2.2, 0.6), strict=True)}
PRIOR = {"order": (1.0, 1e-3), **_TURN_PULLS, **_SPEED_PULLS, **_ROOM}
"""Each feature's name, and the mean and standard deviation of its weight."""

ORDER, PULLS, ROOM = 0, slice(1, -len(_ROOM)), slice(-len(_ROOM), None)
_AXES = np.array([TURN_UNIT * OPTIONS.imag] * len(_TURN_PULLS) + [SPEED_UNIT * OPTIONS.real] * len(_SPEED_PULLS))
_QUADRATIC = np.array([-(SPEED_UNIT * OPTIONS.real**2 + TURN_UNIT * OPTIONS.imag**2) / 2, _AXES[-1], _AXES[0]])


def prior() -> Laplace:
    mean, std = np.array(list(PRIOR.values())).T
    return Laplace(mean, std**2)


def features(stick: OrderHistory, crowding: np.ndarray) -> np.ndarray:
    """A row for each option and a column for each feature of `PRIOR`, up to constants that no choice depends on."""
    order = stick.order
    turns = [mean.imag for mean in stick.orders] + stick.motions + [stick.sustained_turn]
    pulls = [turn - order.imag for turn in turns] + [stick.orders[0].real - order.real]
    table = np.empty((len(PRIOR), len(OPTIONS)))
    np.dot((1.0, order.real, order.imag), _QUADRATIC, out=table[ORDER])
    np.multiply(_AXES, np.array(pulls)[:, None], out=table[PULLS])
    np.negative(crowding, out=table[ROOM])
    return table.T
