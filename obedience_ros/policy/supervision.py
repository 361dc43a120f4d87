"""IRL-R in the supervision POMDP, where actions move the world and are judged by their Q-values."""

from __future__ import annotations

from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from obedience_ros.errors import InputError, check_names
from obedience_ros.irl import Mdp, as_round
from obedience_ros.irl.estimators import make_prior
from obedience_ros.policy.decision import Decision
from obedience_ros.policy.robots import best_actions


class MdpRobot:
    """Takes argmax Q(s, a; θ̂) (Eq. 2). It keeps only a count of each order in each state, so its cost is flat.

    Args:
        mdp: The world.
        estimator: "mle" or "map".
        beta: The person's noise, in units of reward.
        prior_mean: Of θ, for "map": one number, or one for each feature.
        prior_covariance: A matrix, a variance for each feature, or one for all.
    """

    def __init__(
        self,
        mdp: Mdp,
        estimator: str = "map",
        beta: float = 1.0,
        *,
        prior_mean: ArrayLike = 0.0,
        prior_covariance: ArrayLike = 1.0,
    ) -> None:
        check_names("estimator for an MDP", [estimator], ("mle", "map"))
        size = mdp.features.shape[2]
        self.mdp, self.beta, self.counts = mdp, beta, np.zeros(mdp.features.shape[:2])
        self._prior = make_prior(estimator, beta, prior_mean, prior_covariance, size)
        self._origin = self._mode = self._prior.centre if self._prior else np.zeros(size)

    @property
    def weights(self) -> np.ndarray:
        """The estimate of θ."""
        return self.beta * self._mode

    def decide(self, state: int, order: int) -> Decision:
        """Learn from an order given in a state, and act on it."""
        if not isinstance(state, Integral) or not 0 <= int(state) < len(self.counts):
            raise InputError(f"the state must be an index from 0 to {len(self.counts) - 1}, not {state!r:.40}")
        order = as_round(self.mdp.features[state], order)[1]
        self.counts[state, order] += 1
        modes = [self.mdp.fit(self.counts, start, self._prior) for start in (self._origin, self._mode)]
        self._mode = max(modes, key=lambda mode: mode[1])[0]
        table = self.mdp.successor_features(self._mode)[state]
        action = int(best_actions(table[None], np.array([order]), self._mode)[0])
        if action == order:
            return Decision(order, order, "the order has the highest Q-value for what was learnt")
        return Decision(order, action, f"its Q-value is {(table[action] - table[order]) @ self.weights:.3g} higher")
