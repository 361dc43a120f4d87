"""The belief about the weights, for a robot that knows neither β nor the features' units."""

import math
from dataclasses import dataclass

import numpy as np

from obedience_ros.errors import InputError
from obedience_ros.irl import Laplace
from obedience_ros.irl.checks import LARGEST, Array, Magnitudes, Numbers
from obedience_ros.irl.laplace import GaussianState
from obedience_ros.policy.consent import tuning
from obedience_ros.schema import Count, NonNegative


@dataclass(frozen=True)
class StoredBelief:
    """The stored form of a `WeightBelief`. One that lacks a prior was learnt without any."""

    rounds: Count
    spreads: Magnitudes
    units: Magnitudes
    variance: NonNegative
    weights: GaussianState
    prior_mean: Numbers = None
    prior_std: Magnitudes = None


class WeightBelief:
    """A Laplace belief about θ/β, with each feature measured in its usual spread between the options of a round.

    `prior_mean` and `prior_std` are in the features' own units. Where `prior_std` is 0 the prior has the `variance`,
    which is fitted too (empirical Bayes), so that the same robot suits a steady person and an erratic one, like the
    prior or unlike it. Tables are `contrasts`: each option's features less the order's.
    """

    def __init__(self, prior_mean: Array, prior_std: Array) -> None:
        self.prior_mean, self.prior_std, self.rounds = prior_mean, prior_std, 0
        self.spreads = np.zeros((tuning.UNIT_WINDOW, len(prior_mean)))
        self.units = np.zeros(len(prior_mean))  # Zero until a feature has varied.
        self.forget()

    @property
    def sharpness(self) -> float:
        """The factor that flattens scores, so that their predictions allow for doubt about the weights."""
        return 1 / math.sqrt(1 + tuning.FLATTENING * self.weights.covariance.trace())

    def measure(self, contrasts: Array) -> Array:
        """Note a round's spreads, and return the indices of the features whose spread is far beyond the usual."""
        spread = np.sqrt(np.einsum("of,of->f", contrasts, contrasts) / (2 * len(contrasts) - 2))
        np.minimum(spread, LARGEST, out=self.spreads[self.rounds % tuning.UNIT_WINDOW])
        self.rounds += 1
        outliers = (spread > tuning.OUTLIER_SPREAD * self.units + 1 / LARGEST).nonzero()[0]
        if len(outliers) or tuning.REVISION_PERIOD % self.rounds == 0 or self.rounds % tuning.REVISION_PERIOD == 0:
            self._revise()
            outliers = outliers[spread[outliers] > tuning.OUTLIER_SPREAD * self.units[outliers]]
        return outliers

    def standardise(self, contrasts: Array) -> Array:
        """The contrasts in the units of `weights`."""
        return contrasts / self._divisors

    def forget(self) -> None:
        """Return to the prior, keeping the units."""
        self.variance = self._first_guess()
        self.believe(*self._prior())

    def believe(self, mean: Array, covariance: Array) -> None:
        """Believe N(`mean`, `covariance`), relaxing towards the present prior as evidence ages."""
        self.weights, self._divisors = Laplace(*self._prior()), self.units + (self.units == 0)
        self.weights.restore({"mean": mean, "covariance": covariance})

    def add_features(self, prior_mean: Array, prior_std: Array) -> None:
        """Append features that have not varied so far."""
        added = (0, len(prior_mean))
        self.prior_mean, self.prior_std = np.append(self.prior_mean, prior_mean), np.append(self.prior_std, prior_std)
        self.spreads, self.units = np.pad(self.spreads, [(0, 0), added]), np.pad(self.units, added)
        fresh = np.diag(np.pad(np.full(added[1], self.variance), (len(self.weights.mean), 0)))
        self.believe(np.pad(self.weights.mean, added), np.pad(self.weights.covariance, added) + fresh)

    def stored(self) -> StoredBelief:
        """What was learnt."""
        weights = GaussianState(self.weights.mean, self.weights.covariance)
        return StoredBelief(
            self.rounds, self.spreads, self.units, self.variance, weights, self.prior_mean, self.prior_std
        )

    def restore(self, stored: StoredBelief) -> None:
        """Take up what `stored` gave. Raises `InputError` if it is for another number of features."""
        prior = [np.zeros_like(self.units) if part is None else part for part in (stored.prior_mean, stored.prior_std)]
        if stored.spreads.shape != self.spreads.shape or any(
            part.shape != self.units.shape for part in (stored.units, *prior)
        ):
            raise InputError("the stored belief is for another number of features")
        self.prior_mean, self.prior_std = prior
        self.rounds, self.spreads, self.units, self.variance = (
            stored.rounds,
            stored.spreads,
            stored.units,
            stored.variance,
        )
        self.believe(stored.weights.mean, stored.weights.covariance)

    def _prior(self) -> tuple[Array, Array]:
        std = self._scaled(self.prior_std)
        variances = np.where(std > 0, np.maximum(std, 1 / tuning.MAX_PRIOR) ** 2, self.variance)
        return self._scaled(self.prior_mean), variances

    def _scaled(self, weights: Array) -> Array:
        """In the units of `weights`. A prior that is absurd in those units is cut down."""
        return (weights * self.units).clip(-tuning.MAX_PRIOR, tuning.MAX_PRIOR)

    def _first_guess(self) -> float:
        """For `variance`. A person differs less from people like them than from indifference."""
        size = float(np.square(self._scaled(self.prior_mean)).sum())
        return (tuning.LIKENESS * (size + 1) if self.prior_mean.any() else tuning.SCORE_VARIANCE) / len(self.units)

    def _revise(self) -> None:
        """Keep the evidence, but restate it in new units and under a new prior, by MacKay's fixed point."""
        mean, covariance, (centre, variances) = self.weights.mean, self.weights.covariance, self._prior()
        precision, fitted = np.linalg.inv(covariance), self.prior_std == 0
        evidence, pull = precision - np.diag(1 / variances), precision @ mean - centre / variances
        determined = max(float(fitted @ (1 - covariance.diagonal() / variances)), 0.0)

        varied = (self.spreads > 1 / LARGEST).sum(0)
        medians = np.sort(self.spreads, 0)[tuning.UNIT_WINDOW - 1 - varied // 2, np.arange(len(mean))]
        units = np.where(varied > 0, medians, self.units)
        shrink = self.units / (units + (units == 0))
        shrink[shrink > tuning.UNIT_JUMP] = 0.0
        self.units = units

        squares = float(fitted @ (mean - centre) ** 2) + tuning.GUESS_WEIGHT * self._first_guess()
        self.variance = squares / (determined + tuning.GUESS_WEIGHT)
        centre, variances = self._prior()
        covariance = np.linalg.inv(evidence * np.outer(shrink, shrink) + np.diag(1 / variances))
        self.believe(covariance @ (pull * shrink + centre / variances), covariance)
