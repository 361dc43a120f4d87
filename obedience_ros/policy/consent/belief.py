"""The belief about the weights, for a robot that knows neither β nor the features' units."""

import math

import numpy as np

from obedience_ros.irl import Laplace
from obedience_ros.irl.checks import LARGEST, Array
from obedience_ros.policy.consent import tuning


class WeightBelief:
    """A Laplace belief about θ/β, with each feature measured in its usual spread between the options of a round.

    The prior is N(0, `variance`·I) in those units, and `variance` is fitted too (empirical Bayes), so that the same
    robot suits a steady person and an erratic one. Tables are `contrasts`: each option's features less the order's.
    """

    def __init__(self, n_features: int) -> None:
        self.rounds = 0
        self.spreads = np.zeros((tuning.UNIT_WINDOW, n_features))
        self.units = np.zeros(n_features)  # Zero until a feature has varied.
        self.variance = tuning.SCORE_VARIANCE / n_features
        self.reset()

    @property
    def sharpness(self) -> float:
        """The factor that flattens scores, so that their predictions allow for doubt about the weights."""
        return 1 / math.sqrt(1 + tuning.FLATTENING * self.weights.covariance.trace())

    def measure(self, contrasts: Array) -> Array:
        """Note a round's spreads, and return the indices of the features whose spread is far beyond the usual."""
        spread = np.sqrt(np.square(contrasts).sum(0) / (2 * len(contrasts) - 2))
        self.spreads[self.rounds % tuning.UNIT_WINDOW] = np.minimum(spread, LARGEST)
        self.rounds += 1
        outliers = (spread > tuning.OUTLIER_SPREAD * self.units + 1 / LARGEST).nonzero()[0]
        if len(outliers) or tuning.REVISION_PERIOD % self.rounds == 0 or self.rounds % tuning.REVISION_PERIOD == 0:
            self._revise()
            outliers = outliers[spread[outliers] > tuning.OUTLIER_SPREAD * self.units[outliers]]
        return outliers

    def standardise(self, contrasts: Array) -> Array:
        """The contrasts in the units of `weights`."""
        return contrasts / (self.units + (self.units == 0))

    def reset(self, variance: float | None = None) -> None:
        """Drop the evidence, and keep the units. The prior keeps its `variance`, unless one is given."""
        self.variance = variance or self.variance
        self.weights = Laplace(np.zeros(len(self.units)), self.variance)

    def _revise(self) -> None:
        """Keep the evidence, but restate it in new units and under a new prior, by MacKay's fixed point."""
        size, mean, covariance = len(self.units), self.weights.mean, self.weights.covariance
        precision, identity = np.linalg.inv(covariance), np.eye(size)
        evidence, pull = precision - identity / self.variance, precision @ mean
        determined = max(size - covariance.trace() / self.variance, 0.0)
        guess = tuning.GUESS_WEIGHT * tuning.SCORE_VARIANCE / size
        self.variance = float((mean @ mean + guess) / (determined + tuning.GUESS_WEIGHT))

        varied = (self.spreads > 1 / LARGEST).sum(0)
        medians = np.sort(self.spreads, 0)[tuning.UNIT_WINDOW - 1 - varied // 2, np.arange(size)]
        units = np.where(varied > 0, medians, self.units)
        shrink = self.units / (units + (units == 0))
        shrink[shrink > tuning.UNIT_JUMP] = 0.0
        self.units = units
        covariance = np.linalg.inv(evidence * np.outer(shrink, shrink) + identity / self.variance)
        self.reset()
        self.weights.restore({"mean": covariance @ (pull * shrink), "covariance": covariance})
