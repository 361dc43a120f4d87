"""The world of the supervision POMDP: a finite MDP whose reward θ·φ(s, a) is known but for θ."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from obedience_ros.errors import InputError
from obedience_ros.irl.checks import Array, as_numbers
from obedience_ros.irl.choice import log_softmax
from obedience_ros.irl.newton import Quadratic

_BOUND = 1e4


class Mdp:
    """A finite MDP. Raises `InputError` if its parts do not fit.

    Args:
        transitions: Of shape (states, actions, next states). What an action's probabilities lack of 1 ends the episode.
        features: Of shape (states, actions, features).
        discount: γ, at least 0 and below 1.
    """

    def __init__(self, transitions: ArrayLike, features: ArrayLike, discount: float) -> None:
        self.transitions, self.features = as_numbers(transitions, "transitions"), as_numbers(features, "features")
        self.discount, shape = discount, self.features.shape
        if len(shape) != 3 or 0 in shape or self.transitions.shape != (*shape[:2], shape[0]):
            raise InputError(f"transitions of shape {self.transitions.shape} do not fit features of shape {shape}")
        if self.transitions.min() < 0 or self.transitions.sum(2).max() > 1 + 1e-9:
            raise InputError("each action's transition probabilities must be at least 0, and sum to at most 1")
        if not 0 <= discount < 1:
            raise InputError(f"the discount must be at least 0 and below 1, not {discount}")

    def successor_features(self, weights: ArrayLike) -> Array:
        """The discounted features that follow each action, acting optimally afterwards. They are also ∂Q/∂θ.

        By policy iteration. Equally good actions are mixed, so that no tie favours one feature.
        """
        policy = np.full(self.features.shape[:2], 1 / self.features.shape[1])[:, None]
        for _ in range(self.transitions.size):
            flow = np.eye(len(policy)) - self.discount * (policy @ self.transitions)[:, 0]
            onward = np.linalg.solve(flow, (policy @ self.features)[:, 0])
            successors = self.features + self.discount * self.transitions @ onward
            values = (successors @ np.asarray(weights))[:, None]
            best = values >= values.max(2, keepdims=True) - 1e-10 * np.abs(values).max()
            if not policy[~best].any():
                break
            policy = best / best.sum(2, keepdims=True)
        return successors

    def q_values(self, weights: ArrayLike) -> Array:
        """The optimal Q(s, a; θ)."""
        return self.successor_features(weights) @ np.asarray(weights)

    def fit(self, counts: Array, start: Array, prior: Quadratic | None) -> tuple[Array, float]:
        """The mode of θ/β, and its log-density. Q is only piecewise linear in θ, so there can be other modes.

        Args:
            counts: How often each action was ordered in each state.
            start: The weights from which to search.
            prior: Over θ/β, or None for the MLE.
        """
        from scipy.optimize import minimize

        units = np.abs(self.features).max((0, 1))
        units[units == 0] = 1.0

        def loss(scaled: Array) -> tuple[Any, Array]:
            successors = self.successor_features(weights := scaled / units)
            log_chances = log_softmax(successors @ weights)
            surplus = counts - counts.sum(1, keepdims=True) * np.exp(log_chances)
            value, gradient = prior.at(weights) if prior else (0.0, 0.0)
            return -(value + np.vdot(counts, log_chances)), -(gradient + np.tensordot(surplus, successors, 2)) / units

        result = minimize(loss, start * units, jac=True, bounds=[(-_BOUND, _BOUND)] * len(start))
        return result.x / units, -result.fun
