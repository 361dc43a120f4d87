"""The choice of a command: IRL-R proposes, and the off-switch game says whether the correction is worth making."""

from typing import NamedTuple

import numpy as np

from obedience_ros.irl import Laplace
from obedience_ros.policy.game import Move, best_move
from obedience_ros.teleop.steering.features import names
from obedience_ros.teleop.steering.options import OPTIONS, SPEED_STEP, SPEEDS, TURN_STEP, TURNS, nearest_option
from obedience_ros.teleop.steering.order_history import Envelope

CORRECTION_COST = 0.025
"""What being overridden costs a person, in the units of reward."""
BLEND = 0.15
"""Options whose rewards differ by about this much are blended, so that the lattice is not felt."""
_NEARNESS = np.exp(-(((OPTIONS.imag - OPTIONS.imag[:, None]) / 0.6) ** 4))


class Correction(NamedTuple):
    stick: complex
    worthwhile: bool
    gain: float
    """The expected reward over the order's."""
    std: float
    contrast: np.ndarray
    """Its features less the order's."""
    for_room: bool
    """Whether obstacles tipped it, rather than the reading of the orders."""


def correct(belief: Laplace, table: np.ndarray, order: complex, envelope: Envelope) -> Correction:
    """IRL-R's action (Eq. 2) within the envelope, and the game's verdict on taking it.

    No question can be put at speed. So to wait, in the game, is to leave it to the operator: they make the
    correction themselves with a probability that grows with its worth.
    """
    rewards = table @ belief.mean
    # Options just outside the envelope stay in and are clipped later, since a lopsided blend would be biased.
    lattice = rewards.reshape(len(SPEEDS), len(TURNS))
    lattice[int(envelope.fastest / SPEED_STEP) + 3 :] = -np.inf
    lattice[:, : max(int((envelope.rightmost + 1) / TURN_STEP) - 1, 0)] = -np.inf
    lattice[:, int((envelope.leftmost + 1) / TURN_STEP) + 3 :] = -np.inf
    best = int(rewards.argmax())
    # Only neighbours are blended: halfway between passing left and passing right is the obstacle.
    shares = np.exp((rewards - rewards[best]) / BLEND) * _NEARNESS[best]
    stick = envelope.clip(complex(shares @ OPTIONS) / float(shares.sum()))
    contrast = table[best] - table[nearest_option(order)]
    gain, std = belief.margin(contrast)
    worthwhile = gain > CORRECTION_COST and best_move(gain - CORRECTION_COST, std, beta=1.0) is Move.ACT
    room = sum(part for name, part in zip(names(), contrast * belief.mean, strict=True) if name.startswith("room"))
    return Correction(stick, worthwhile, gain, std, contrast, 2 * room > gain)
