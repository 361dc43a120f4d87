"""The paper's three estimators of θ: maximum likelihood, maximum a posteriori, and the posterior mean."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from obedience_ros.errors import SettingError, check_names
from obedience_ros.irl.approach import approach
from obedience_ros.irl.checks import Array, as_gaussian
from obedience_ros.irl.choice import Rounds, count_rounds
from obedience_ros.irl.newton import Quadratic, covariance_of, find_mode
from obedience_ros.irl.packing import pack
from obedience_ros.irl.posterior import noisy_moments, rational_moments

ESTIMATORS = ("mle", "map", "mean")
_TOLERANCE = 1e-10  # For each round. Weights come out good to about nine digits, and standard errors to five.


@dataclass(frozen=True)
class Estimate:
    """The weights θ, how uncertain they are, and the log-likelihood of the orders under them."""

    weights: Array
    covariance: Array
    log_likelihood: float

    @property
    def standard_errors(self) -> Array:
        """The standard error of each weight. It is huge for a weight that the orders do not determine."""
        return np.sqrt(np.abs(self.covariance.diagonal()))


def fit(
    features: ArrayLike | Sequence[ArrayLike],
    orders: ArrayLike,
    estimator: str = "mle",
    beta: float = 1.0,
    *,
    prior_mean: ArrayLike = 0.0,
    prior_covariance: ArrayLike = 1.0,
) -> Estimate:
    """Estimate θ from orders given by Eq. 1.

    If some θ explains every order perfectly, the likelihood has no maximum. The MLE then stops where all the other
    options together have a chance of about exp(−25). It can also stop short if one feature's values span over nine
    powers of ten. For a nearly rational person, "mean" runs Markov chains, which take seconds. It warns if they do not
    mix, as happens from about 40 features.

    Args:
        features: An array of (rounds, options, features), or a list of tables of differing lengths, in any units.
        orders: The index of the ordered row in each round.
        estimator: "mle", "map", or "mean" for the posterior mean.
        beta: The person's noise, in units of reward. For "mean" only, 0 is a rational person.
        prior_mean: For "map" and "mean": one number, or one for each feature, in reward for each unit of it.
        prior_covariance: A matrix, a variance for each feature, or one for all.

    Raises:
        InputError: A round or the prior is malformed. The message names the round.
        SettingError: `estimator` is unknown, or `beta` is out of range.
    """
    blocks = pack(features, orders)
    prior = make_prior(estimator, beta, prior_mean, prior_covariance, blocks[0].rows.shape[1])
    return estimate(blocks, estimator, beta, prior)


def make_prior(estimator: str, beta: float, mean: ArrayLike, covariance: ArrayLike, size: int) -> Quadratic | None:
    """Check an estimator's settings, and return its prior over θ/β, or over θ for a rational person.

    Args:
        estimator: "mle", which has no prior, "map" or "mean".
        beta: The person's noise, in units of reward.
        mean: Of θ.
        covariance: Of θ.
        size: The number of features.
    """
    check_names("estimator", [estimator], ESTIMATORS)
    if not isinstance(beta, Real) or not (beta == 0 or 1e-30 <= beta <= 1e30):
        raise SettingError(f"beta must be 0, or a number from 1e-30 to 1e30, not {beta!r:.40}")
    if beta == 0 and estimator != "mean":
        raise SettingError(f"beta must be above 0 for {estimator!r}: only 'mean' handles a rational person")
    mean, covariance = as_gaussian(mean, covariance, size)
    unit = beta or 1.0
    return None if estimator == "mle" else Quadratic(mean / unit, np.zeros(size), np.linalg.inv(covariance) * unit**2)


def estimate(blocks: Sequence[Rounds], estimator: str, beta: float, prior: Quadratic | None) -> Estimate:
    """`fit`, for rounds that are already packed.

    Args:
        blocks: The packed rounds.
        estimator: As for `fit`.
        beta: As for `fit`.
        prior: What `make_prior` returned.
    """
    if prior and beta == 0:
        return Estimate(*rational_moments(blocks, prior), _rational_log_likelihood(blocks))
    tolerance = _TOLERANCE * count_rounds(blocks)
    mode = find_mode(blocks, approach(blocks, prior, tolerance)[None], prior, tolerance)
    weights, covariance, log_likelihood = mode.weights[0], covariance_of(mode.curvature[0]), float(mode.value[0])
    if prior:
        if estimator == "mean":
            weights, covariance = noisy_moments(blocks, prior, weights, covariance)
        log_likelihood = sum(float(block.likelihood(weights[None])[0][0]) for block in blocks)
    return Estimate(weights * beta, covariance * beta**2, log_likelihood)


def _rational_log_likelihood(blocks: Sequence[Rounds]) -> float:
    """An order is certain, unless other options equal it."""
    return -sum(float(np.log1p((~block.contrasts.any(1)).sum(1) - block.padding).sum()) for block in blocks)
