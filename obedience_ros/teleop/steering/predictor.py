"""Steadying: a learnt prediction of the order that the operator means, from the orders that they have just given.

The robot cannot see the operator's goal, so features of the world alone would be the paper's case of missing features.
The goal shows in the orders, so each feature says how near an option is to one reading of them. Such a reward is
quadratic. Eq. 1 is then a Gaussian, the posterior over the weights θ is exact, and IRL-R's action (Eq. 2) is

    meant = order + Σ θᵢ · (readingᵢ − order).

A steady order makes every reading agree, and then nothing is changed.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from obedience_ros.irl.checks import as_gaussian
from obedience_ros.teleop.base.kinematics import Motion
from obedience_ros.teleop.steering.order_history import OrderHistory
from obedience_ros.teleop.steering.tuning import EASED, LABEL_VARIANCE, MEMORY, WEIGHT_VARIANCE

FEATURES: dict[str, tuple[float, Callable[[OrderHistory], complex]]] = {
    "turn ordered over 0.15 s": (0.3, lambda past: 1j * (past.turns[0] - past.order.turn)),
    "turn ordered over 0.4 s": (0.2, lambda past: 1j * (past.turns[1] - past.order.turn)),
    "turn ordered over 1 s": (0.0, lambda past: 1j * (past.turns[2] - past.order.turn)),
    "turn made now": (0.0, lambda past: 1j * (past.made_now - past.order.turn)),
    "turn made over 0.15 s": (0.0, lambda past: 1j * (past.made[0] - past.order.turn)),
    "turn made over 0.4 s": (0.0, lambda past: 1j * (past.made[1] - past.order.turn)),
    "turn made over 1 s": (0.0, lambda past: 1j * (past.made[2] - past.order.turn)),
    "turn sustained": (0.0, lambda past: 1j * (past.sustained_turn - past.order.turn)),
    # Only the shortest average, so that easing off the stick is always felt promptly.
    "speed ordered over 0.15 s": (0.5, lambda past: past.brief.speed - past.order.speed),
}
"""By the name under which profiles store it: each weight's prior mean, and its reading less the order."""


def pulls(history: OrderHistory) -> np.ndarray:
    """Each feature's reading less the order, as speed + i·turn."""
    return np.array([pull(history) for _, pull in FEATURES.values()])


class Predictor:
    """The belief N(`mean`, `covariance`) about the weights of `FEATURES`."""

    def __init__(self) -> None:
        self.mean = self._prior = np.array([prior for prior, _ in FEATURES.values()])
        self.covariance = WEIGHT_VARIANCE * np.eye(len(FEATURES))

    def learn(self, features: np.ndarray, order: Motion, sustained_turn: float, later: Motion) -> None:
        """Bayesian linear regression on one round, which is labelled in hindsight.

        Args:
            features: The round's `pulls`.
            order: Its order.
            sustained_turn: The part of its turn that was being kept up, and so will not have been eased off.
            later: The mean order a little later, by when a tremor has averaged out and a slow link has caught up.
        """
        turn = min(max(sustained_turn + EASED * (later.turn - sustained_turn), -1.0), 1.0)
        error = complex(later.speed - order.speed, turn - order.turn) - features @ self.mean
        # A little of the old evidence gives way to the prior, so that the weights follow a changing hand.
        renewal = 1 / WEIGHT_VARIANCE / MEMORY
        gained = renewal * np.eye(len(features)) + np.outer(features, features.conj()).real / LABEL_VARIANCE
        # The new precision is (1 − 1 / MEMORY) · Σ⁻¹ + gained. This form of its inverse takes only one solution.
        covariance = np.linalg.solve(
            (1 - 1 / MEMORY) * np.eye(len(features)) + self.covariance @ gained, self.covariance
        )
        force = (features.conj() * error).real / LABEL_VARIANCE + renewal * (self._prior - self.mean)
        self.mean, self.covariance = self.mean + covariance @ force, (covariance + covariance.T) / 2

    def adopt(self, names: list[str], belief: Mapping[str, Any]) -> None:
        """Take up a stored belief, or raise `InputError`. New features keep their prior; retired ones are left out."""
        mean, covariance = as_gaussian(belief.get("mean"), belief.get("covariance"), len(names))
        here = [index for index, name in enumerate(FEATURES) if name in names]
        there = [names.index(name) for name in FEATURES if name in names]
        self.mean = self._prior.copy()
        self.mean[here], self.covariance[np.ix_(here, here)] = mean[there], covariance[np.ix_(there, there)]
