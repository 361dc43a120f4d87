"""A Gaussian belief about the weights, updated one round at a time at a small, fixed cost."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from obedience_ros.irl.checks import Array, Numbers, as_gaussian
from obedience_ros.irl.choice import log_softmax
from obedience_ros.schema import plain, read

_SMALL_STEP = 1.0  # A Newton step that moves no score by more than this is taken without a line search.
_MAX_STEPS = 30


@dataclass(frozen=True)
class GaussianState:
    """The stored form of a `Laplace`."""

    mean: Numbers
    covariance: Numbers


class Laplace:
    """The belief N(`mean`, `covariance`) about θ/β, for a person who orders by Eq. 1.

    Each update moves to the mode of belief × likelihood and takes the curvature there. It is made for hot paths, so
    it trusts its input: pass tables from outside through `as_round` first.

    Args:
        mean: The prior mean, with one number for each feature.
        covariance: The prior covariance: a matrix, a variance for each feature, or one variance for all.
    """

    def __init__(self, mean: ArrayLike, covariance: ArrayLike) -> None:
        self.mean, self.covariance = as_gaussian(mean, covariance, np.size(mean))
        self._precision = np.linalg.inv(self.covariance)
        self._prior_mean, self._prior_precision = self.mean, self._precision

    def update(self, table: Array, order: int, weight: float = 1.0, forget: float = 0.0) -> float:
        """Learn from one round, and return the log-probability that the mean gave its order beforehand.

        Args:
            table: A row of features for each option.
            order: The index of the ordered row.
            weight: The number of rounds that it counts as.
            forget: The share of earlier evidence to drop first. The belief relaxes to the prior over 1/`forget`
                updates.
        """
        centre, precision = self.mean, self._precision
        contrasts = table - table[order]
        pull = 0.0
        if forget:
            precision = (1 - forget) * precision + forget * self._prior_precision
            pull = forget * self._prior_precision.dot(self._prior_mean - centre)
        scores = log_softmax(contrasts.dot(centre))
        log_chance = float(scores[order])
        mean, force, loss = centre, pull, -weight * log_chance
        for _ in range(_MAX_STEPS):
            chances = np.exp(scores)
            expected = chances.dot(contrasts)
            spread = contrasts - expected
            curvature = precision + (spread.T * (weight * chances)).dot(spread)
            covariance = np.linalg.inv(curvature)
            step = covariance.dot(force - weight * expected)
            change = contrasts.dot(step)
            if np.abs(change).max() <= _SMALL_STEP:
                mean = mean + step
                break
            for _ in range(_MAX_STEPS):  # A surprising order makes the full step overshoot.
                tried = log_softmax(scores + change)
                moved = mean + step - centre
                force = pull - precision @ moved
                trial = -weight * tried[order] - 0.5 * float(moved @ (force + pull))
                if trial <= loss:
                    break
                step, change = step / 2, change / 2
            mean, scores, loss = mean + step, tried, trial
        self.mean, self.covariance, self._precision = mean, covariance, curvature
        return log_chance

    def margin(self, contrast: Array) -> tuple[float, float]:
        """The mean and standard deviation of one option's score less another's, given the difference of their rows."""
        return float(contrast.dot(self.mean)), math.sqrt(max(contrast.dot(self.covariance).dot(contrast), 0.0))

    def state(self) -> dict[str, Any]:
        """What was learnt, ready for JSON."""
        return plain(GaussianState(self.mean, self.covariance))

    def restore(self, state: Mapping[str, Any]) -> None:
        """Take up a `state()`, or raise InputError and change nothing."""
        stored = read(GaussianState, state, "the stored belief")
        self.mean, self.covariance = as_gaussian(stored.mean, stored.covariance, len(self.mean))
        self._precision = np.linalg.inv(self.covariance)
