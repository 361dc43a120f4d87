"""The noisily rational person (Eq. 1), and the likelihood of their orders.

Weights here are θ/β. They have a leading axis of episodes, so that one robot and a thousand run the same code.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from obedience_ros.irl.checks import Array

_MAX_EXPONENT = 80.0  # The exponential of a score up to this fits single precision.


def log_softmax(scores: Array) -> Array:
    """The log of Eq. 1 along the last axis, for scores that are already divided by β."""
    scores = scores - np.maximum.reduce(scores, -1, keepdims=True)
    return scores - np.log(np.add.reduce(np.exp(scores), -1, keepdims=True))


def order_probabilities(values: ArrayLike, beta: float = 1.0) -> Array:
    """Eq. 1: the chance that a noisily rational person orders each action, P(a) ∝ exp(Q(a) / β).

    Args:
        values: The true value Q of each action, along the last axis.
        beta: The person's noise, in the units of the values. With 0, the best actions share all of the chance.
    """
    regret = np.max(values, -1, keepdims=True) - np.asarray(values, dtype=float)
    return np.exp(log_softmax(-regret / beta if beta else np.where(regret, -np.inf, 0.0)))


class Rounds:
    """Rounds laid out for speed: `contrasts[episode, feature, rival, round]` is a rival's feature less the order's.

    Rounds with fewer options are filled with rivals of zeros, which `padding` counts for each round.
    """

    def __init__(self, contrasts: Array, padding: Any = 0) -> None:
        self.contrasts, self.padding = contrasts, padding
        self.rows = contrasts.reshape(*contrasts.shape[:2], -1)
        self._ones = np.ones(contrasts.shape[2], contrasts.dtype)  # A product with these is the quickest sum.

    @classmethod
    def of(cls, tables: Array, orders: Array, padding: Any = 0, memory: Array | None = None) -> Rounds:
        """Lay out rounds of equal size.

        Args:
            tables: Features, of shape (episodes, rounds, options, features).
            orders: The ordered rows, of shape (episodes, rounds).
            padding: For each round, how many of its options are only copies of the order.
            memory: An array to hold the contrasts. If None, one is made.
        """
        episodes, rounds = np.arange(len(orders))[:, None], np.arange(orders.shape[1])
        turned = tables[:, :, 1:].transpose(0, 3, 2, 1)
        rivals = np.empty(turned.shape, turned.dtype) if memory is None else memory.reshape(turned.shape)
        rivals[:] = turned
        if rivals.size:  # The order is no rival, so the first option takes its place.
            rivals[episodes, :, orders - 1, rounds] = tables[episodes, rounds, np.where(orders, 0, -1)]
        rivals -= tables[episodes, rounds, orders].transpose(0, 2, 1).copy()[:, :, None]
        return cls(rivals, padding)

    def select(self, rounds: Array) -> Rounds:
        """Some of the rounds, with no more padding than they need."""
        padding = np.broadcast_to(self.padding, self.contrasts.shape[3])[rounds]
        spare = padding.min()
        return Rounds(self.contrasts[:, :, : self.contrasts.shape[2] - spare].take(rounds, 3), padding - spare)

    def scores(self, weights: Array) -> Array:
        """Each rival's score less the order's. A single episode may be given many weights."""
        episodes, features, rivals, rounds = self.contrasts.shape
        scores = weights.astype(self.rows.dtype, copy=False).reshape(episodes, -1, features) @ self.rows
        return scores.reshape(len(weights), rivals, rounds)

    def likelihood(self, weights: Array, rough: bool = False) -> tuple[Array, Array]:
        """The log-likelihood of the orders, and the chance of each rival.

        With `rough`, the exponentials are in single precision, which is faster and gives about seven digits.
        """
        odds, own, shift = self.scores(weights), 1.0 - self.padding, 0.0
        if odds.max(initial=0.0) > _MAX_EXPONENT:
            top = odds.max(1, initial=0.0)
            odds, own, shift = odds - top[:, None], own * np.exp(-top), top.sum(1)
        np.exp(odds, out=odds, dtype=np.float32 if rough else None)
        total = self._ones @ odds + own
        odds /= total[:, None]
        return -shift - np.log(total).sum(1), odds

    def gradient(self, chances: Array) -> Array:
        """The gradient of the log-likelihood: the ordered features less the expected ones, summed over rounds."""
        return -(self.rows @ chances.reshape(len(chances), -1, 1))[..., 0]

    def curvature(self, chances: Array) -> Array:
        """Minus the Hessian of the log-likelihood: the features' covariance under Eq. 1, summed over rounds."""
        roots = np.sqrt(chances[:, None])
        weighted = self.contrasts * roots
        rows = weighted.reshape(self.rows.shape)
        squares = rows @ rows.swapaxes(1, 2)
        weighted *= roots  # A second array of this size would cost more in page faults than the sums do.
        expected = self._ones @ weighted
        return squares - expected @ expected.swapaxes(1, 2)

    def at_zero(self) -> tuple[float, Array, Array]:
        """For one episode and no preference: the log-likelihood, its gradient, and the curvature's diagonal."""
        options = np.full(self.contrasts.shape[3], len(self._ones) + 1.0) - self.padding
        expected = self._ones @ self.contrasts[0] / options
        squares = np.einsum("fkr,fkr->fr", self.contrasts[0], self.contrasts[0]) / options
        return -np.log(options).sum(), -expected.sum(1), (squares - expected * expected).sum(1)

    def uncertainty(self, chances: Array, covariance: Array) -> tuple[Array, Array]:
        """For one episode: each round's leverage tr(ΣH), and the shift −½Σ∇tr(ΣH) from the mode towards the mean."""
        contrasts, chances = self.contrasts[0], chances[0]
        expected = (contrasts * chances).sum(1)
        centred = contrasts - expected[:, None]
        variances = chances * (np.tensordot(covariance, centred, 1) * centred).sum(0)
        of_order = (1 - chances.sum(0)) * (covariance @ expected * expected).sum(0)
        skew = np.tensordot(centred, variances, 2) - expected @ of_order
        return variances.sum(0) + of_order, -0.5 * covariance @ skew


def count_rounds(blocks: Iterable[Rounds]) -> int:
    """The number of rounds that each episode has in these blocks."""
    return sum(block.contrasts.shape[3] for block in blocks)
