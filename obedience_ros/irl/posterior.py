"""The posterior's mean and covariance, by Monte Carlo with a fixed seed, so that equal orders give equal answers."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

import numpy as np

from obedience_ros.errors import InputError
from obedience_ros.irl.checks import Array
from obedience_ros.irl.choice import Rounds
from obedience_ros.irl.newton import Quadratic, covariance_of, find_mode

_SCORES_AT_ONCE = 2**17
_BUDGET = 4e6  # Scores computed for one set of draws, within the limits on their number.
_FREEDOM = 12  # Of the Student's t that proposes draws: a posterior's tails are heavier than its mode suggests.
_LAGS = (30, 60, 120, 240)  # Sweeps between looks at the chains.
_MIXED = 0.2  # The autocorrelation at which the chains count as mixed.


def noisy_moments(blocks: Sequence[Rounds], prior: Quadratic, mode: Array, covariance: Array) -> tuple[Array, Array]:
    """The posterior's mean and covariance, by importance sampling, or by Markov chains if it is too unlike a Gaussian.

    Args:
        blocks: The packed rounds.
        prior: Over θ/β.
        mode: The posterior's mode.
        covariance: The inverse of its curvature there.
    """

    def log_density(draws: Array) -> Array:
        return prior.at(draws)[0] + _total(blocks, draws, lambda block, part: block.likelihood(part, rough=True)[0])

    rng, size = np.random.default_rng(0), len(mode)
    count = int(np.clip(_BUDGET / (sum(block.rows.shape[2] for block in blocks) + size), 256 + 4 * size, 2**15))
    noise = rng.standard_normal((count // 2, size)) / np.sqrt(rng.chisquare(_FREEDOM, (count // 2, 1)) / _FREEDOM)
    noise = np.vstack([noise, -noise])
    draws = mode + noise @ _root(covariance).T
    log_shares = log_density(draws) + (_FREEDOM + size) / 2 * np.log1p((noise**2).sum(1) / _FREEDOM)
    shares = np.exp(log_shares - log_shares.max())
    shares /= shares.sum()
    if shares @ shares < 2.5 / count:
        return _moments(draws, shares)
    return _walk(log_density, draws[: _chains(blocks)], rng)


def rational_moments(blocks: Sequence[Rounds], prior: Quadratic) -> tuple[Array, Array]:
    """The posterior's mean and covariance for a rational person.

    The posterior is then the prior, cut down to the cone of weights under which every order was the best.
    """

    def log_density(draws: Array) -> Array:
        beaten = _total(blocks, draws, lambda block, part: block.scores(part).max((1, 2), initial=0.0))
        return np.where(beaten > 0, -np.inf, prior.at(draws)[0])

    rng, size = np.random.default_rng(0), len(prior.centre)
    rivals = np.hstack([block.rows[0] for block in blocks])
    rivals = rivals[:, rivals.any(0)]
    inside = find_mode(blocks, np.zeros((1, size))).weights[0]
    if not (inside @ rivals < -1).all():
        raise InputError("no weights make every order the best, so this person is not rational: set beta above 0")
    inside *= np.sqrt(size / (inside @ prior.precision @ inside or 1.0))
    walls = rivals / (inside @ rivals)
    noise = rng.standard_normal((_chains(blocks), size))
    noise /= 1e-3 + np.linalg.norm(noise, axis=1, keepdims=True)  # Dikin's ellipsoid lies inside the cone.
    return _walk(log_density, inside + noise @ _root(covariance_of(prior.precision + walls @ walls.T)).T, rng)


def _walk(log_density: Callable[[Array], Array], chains: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """Run the chains until they have mixed, then take the moments."""
    sweeps = _sweeps(log_density, chains, rng)
    *_, before = islice(sweeps, _LAGS[0])
    for length in _LAGS:
        after = next(islice(sweeps, length, None))
        centre, covariance = _moments(after)
        whiten = np.linalg.inv(_root(covariance)).T
        old, new = (before - centre) @ whiten, (after - centre) @ whiten
        if np.mean(old * new) < _MIXED and np.mean(old**2) > 1 - _MIXED:
            break
        before = after
    else:
        warnings.warn("the posterior mean is rough: its Markov chains have not mixed", RuntimeWarning, stacklevel=2)
    return _moments(np.vstack(list(islice(sweeps, 0, 2 * length, length // _LAGS[0]))))


def _sweeps(log_density: Callable[[Array], Array], chains: Array, rng: np.random.Generator) -> Iterator[Array]:
    """Metropolis-Hastings. Each half of the chains steps within the Gaussian that fits the other half, then rescales.

    Rescaling is what lets them travel along the narrow cone that a nearly rational person's orders leave.
    """
    halves, size = np.array_split(chains.copy(), 2), chains.shape[1]
    densities, strides = [log_density(half) for half in halves], [0.5, 0.5]
    while True:
        for half, density, other in zip(halves, densities, reversed(halves), strict=True):
            centre, covariance = _moments(other)
            root = _root(covariance)
            for move, stride in enumerate(strides):
                if move:
                    growth = stride * rng.standard_normal(len(half))
                    trial, bias = half * np.exp(growth)[:, None], size * growth
                else:
                    old = (half - centre) @ np.linalg.inv(root).T
                    new = np.sqrt(1 - stride**2) * old + stride * rng.standard_normal(half.shape)
                    trial, bias = centre + new @ root.T, ((new**2).sum(1) - (old**2).sum(1)) / 2
                trial_density = log_density(trial)
                taken = trial_density - density + bias > -rng.exponential(size=len(half))
                half[taken], density[taken] = trial[taken], trial_density[taken]
                strides[move] = min(stride * np.exp(taken.mean() - 0.3), 1.0)
        yield np.vstack(halves)


def _chains(blocks: Sequence[Rounds]) -> int:
    size = blocks[0].rows.shape[1]
    rivals = sum(block.rows.shape[2] for block in blocks)
    return int(np.clip(_BUDGET / 50 / (rivals + size), 64 + 12 * size, 2048 + 12 * size))


def _total(blocks: Sequence[Rounds], draws: Array, term: Callable[[Rounds, Array], Array]) -> Array:
    total = np.zeros(len(draws))
    for block in blocks:
        stride = _SCORES_AT_ONCE // (block.rows.shape[2] + 1) + 1
        for first in range(0, len(draws), stride):
            total[first : first + stride] += term(block, draws[first : first + stride])
    return total


def _moments(draws: Array, shares: Array | None = None) -> tuple[Array, Array]:
    return np.average(draws, 0, shares), np.atleast_2d(np.cov(draws.T, aweights=shares))


def _root(covariance: Array) -> Array:
    return np.linalg.cholesky(covariance + 1e-12 * np.diag(covariance.diagonal()))
