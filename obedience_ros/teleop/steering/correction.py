"""Steering for room: IRL-R proposes, and the off-switch game says whether the correction is worth making."""

import math

import numpy as np

from obedience_ros.irl import Laplace
from obedience_ros.policy.game import Move, best_move
from obedience_ros.teleop.steering.features import closeness, room
from obedience_ros.teleop.steering.options import OPTIONS, SPEED_STEP, SPEEDS, TURN_STEP, TURNS, nearest_option
from obedience_ros.teleop.steering.order_history import Envelope
from obedience_ros.teleop.steering.tuning import AGREEMENT, BLEND, OPEN_CROWDING, OPEN_WEIGHT, UNSEEN_COST

_NEARNESS = np.exp(-(((OPTIONS.imag - OPTIONS.imag[:, None]) / 0.6) ** 4))


def propose(
    belief: Laplace, meant: complex, crowding: np.ndarray, enclosed: bool, envelope: Envelope
) -> tuple[complex, float]:
    """IRL-R's action (Eq. 2) within the envelope, as a change to the stick position that is `meant`, and its gain.

    Between two obstacles the robot makes for the middle. Beside open space, which may be a drop, it only just clears.
    """
    table = room(crowding if enclosed else np.maximum(crowding - OPEN_CROWDING, 0.0) * OPEN_WEIGHT)
    rewards = closeness(meant) + belief.mean[-len(table) :] @ table
    own = rewards.item(nearest_option(meant))
    # Options just outside the envelope stay in and are clipped later, since a lopsided blend would be biased.
    lattice = rewards.reshape(len(SPEEDS), len(TURNS))
    lattice[int(envelope.fastest / SPEED_STEP) + 3 :] = -np.inf
    lattice[:, : max(int((envelope.rightmost + 1) / TURN_STEP) - 1, 0)] = -np.inf
    lattice[:, int((envelope.leftmost + 1) / TURN_STEP) + 3 :] = -np.inf
    best = int(rewards.argmax())
    # Only neighbours are blended: halfway between passing left and passing right is the obstacle.
    shares = np.exp((rewards - rewards.item(best)) / BLEND) * _NEARNESS[best]
    return envelope.clip(complex(shares @ OPTIONS) / float(shares.sum())) - meant, rewards.item(best) - own


def worth_the_unseen(gain: float, swerve: float, steadied_turn: float) -> bool:
    """The game's verdict on a swerve into open space, where the operator may see a hazard that the robot cannot.

    The cost of that is uncertain, and grows with the part of the swerve that the operator's own turn does not back.
    No question can be put at speed, so to wait, in the game, is to slow down and leave the swerve to them.
    """
    backing = AGREEMENT * max(steadied_turn * math.copysign(1.0, swerve), 0.0)
    unseen = UNSEEN_COST * (abs(swerve) - backing)
    return unseen <= 0 or (gain > unseen and best_move(gain - unseen, unseen, beta=1.0) is Move.ACT)
