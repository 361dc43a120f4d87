"""The off-switch game, for a robot that believes its action's utility U to be N(mean, std²).

The person allows the action with probability π(U) = 1 / (1 + exp(−U/β)) (Eq. 5). A `beta` of 0 is a rational person,
and a `std` of 0 a robot that is certain.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from enum import Enum
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from obedience_ros.errors import InputError
from obedience_ros.irl.checks import Array

_NODES = 64
_REACH = 32.0  # Beyond |U| = 32 β, a noisy person differs from a rational one by 1e-14.
_CHUNK = 2048
_ROOT_TAU = math.sqrt(math.tau)
_erfc = np.frompyfunc(math.erfc, 1, 1)


class Move(Enum):
    """The robot's three moves: a, w(a) and s in the paper."""

    ACT = "act"
    ASK = "ask"
    STOP = "stop"


@dataclass(frozen=True)
class Payoffs:
    """Theorem 2, for numbers or arrays. Acting is worth `act`, which is E[U], and stopping is worth 0.

    `information` is Cov(π(U), U), which for a Gaussian belief is σ²·E[π′]. `corrected` is Pr(C), the chance that the
    person reverses what the robot would do alone.
    """

    act: Any
    information: Any
    corrected: Any

    @property
    def correction(self) -> Any:
        """|μ|·Pr(C)."""
        return abs(self.act) * self.corrected

    @property
    def incentive(self) -> Any:
        """Δ (Eq. 1)."""
        return self.information - self.correction

    @property
    def ask(self) -> Any:
        """E[π(U)·U]."""
        return self.incentive + self.act * (self.act > 0)

    def best_move(self, cost: float = 0.0) -> Move:
        """The move with the highest expected utility, when a question has a `cost`."""
        return choose(self.act, self.incentive - cost)


def incentive(mean: ArrayLike, std: ArrayLike, beta: ArrayLike = 0.0) -> Any:
    """Δ = E[π(U)·U] − max(E[U], 0), what asking is worth over the better of acting and stopping (Eq. 1).

    The arguments are in units of utility, and broadcast. Raises `InputError` for NaN, or a negative `std` or `beta`.

    Args:
        mean: The mean μ of the action's utility U, as the robot believes it.
        std: Its standard deviation σ.
        beta: The person's noise, in units of utility. 0 is a rational person.
    """
    return gaussian_payoffs(mean, std, beta).incentive


def incentive_terms(mean: ArrayLike, std: ArrayLike, beta: ArrayLike = 0.0) -> tuple[Any, Any]:
    """Theorem 2's terms, σ²·E[π′] and `|μ|·Pr(C)`.

    Args:
        mean: The mean μ of the action's utility U, as the robot believes it.
        std: Its standard deviation σ.
        beta: The person's noise, in units of utility. 0 is a rational person.
    """
    found = gaussian_payoffs(mean, std, beta)
    return found.information, found.correction


def best_move(mean: float, std: float, beta: float = 0.0, cost: float = 0.0) -> Move:
    """Whether to ask, act or stop.

    Args:
        mean: The mean μ of the action's utility U, as the robot believes it.
        std: Its standard deviation σ.
        beta: The person's noise, in units of utility. 0 is a rational person.
        cost: Of a question, in units of utility.
    """
    return gaussian_payoffs(mean, std, beta).best_move(cost)


def choose(mean: float, gain_from_asking: float) -> Move:
    """Ties go to the move that leaves the person more in control: ask, then stop, then act."""
    if gain_from_asking >= 0:
        return Move.ASK
    return Move.ACT if mean > 0 else Move.STOP


def gaussian_payoffs(mean: ArrayLike, std: ArrayLike, beta: ArrayLike) -> Payoffs:
    """Solve the game by quadrature.

    Args:
        mean: The mean μ of the action's utility U, as the robot believes it.
        std: Its standard deviation σ.
        beta: The person's noise, in units of utility. 0 is a rational person.
    """
    if isinstance(mean, float | int) and isinstance(std, float | int) and isinstance(beta, float | int):
        _check(math.isfinite(mean) and 0 <= std < math.inf and beta >= 0)
        terms = _sharp if 2 * beta < std else _smooth
        return Payoffs(mean, *map(float, terms(abs(mean), std, beta) if std or beta else (0, 0)))
    size, std, beta = np.broadcast_arrays(np.abs(mean), np.asarray(std, dtype=float), np.asarray(beta, dtype=float))
    _check((np.isfinite(size) & np.isfinite(std) & (std >= 0) & (beta >= 0)).all())
    found = np.zeros((2, size.size))
    for terms, cases in (_sharp, 2 * beta < std), (_smooth, (2 * beta >= std) & (beta > 0)):
        for part in np.array_split(np.flatnonzero(cases), size.size // _CHUNK + 1):
            with np.errstate(over="ignore"):
                found[:, part] = np.hstack(terms(*(value.flat[part][:, None] for value in (size, std, beta)))).T
    return Payoffs(np.asarray(mean)[()], *found.reshape(2, *size.shape))


def _check(valid: Any) -> None:
    if not valid:
        raise InputError("the game needs a finite mean and std, and neither std nor beta may be negative or NaN")


def _sharp(size: Any, std: Any, beta: Any) -> tuple[Any, Any]:
    """For a π that is steep beside the belief: the rational closed form, and an integral over |U|/β for the slips."""
    distances, slopes, slips = _logistic_rule()
    score, ratio = np.minimum(size / std, 1e3), beta / std
    along, against = np.exp(-0.5 * (ratio * distances - score) ** 2), np.exp(-0.5 * (ratio * distances + score) ** 2)
    corrected = _erfc(score / math.sqrt(2)) / 2 + ratio * _integrate(along - against, slips)
    return std * _integrate(along + against, slopes), corrected


def _smooth(size: Any, std: Any, beta: Any) -> tuple[Any, Any]:
    """For a π that is smooth beside the belief: Gauss-Hermite quadrature, with E[π′] = E[π(1 − π)] / β (Eq. 10)."""
    scores, weights = _normal_rule()
    ratio = std / beta
    odds = np.exp(-size / beta - ratio * scores)
    vetoed = odds / (1 + odds)
    return std * ratio * _integrate(vetoed / (1 + odds), weights), _integrate(vetoed, weights)


def _integrate(values: Array, weights: Array) -> Any:
    return values @ (weights if values.ndim == 1 else weights[:, None])


@cache
def _logistic_rule() -> tuple[Array, Array, Array]:
    nodes, weights = np.polynomial.legendre.leggauss(_NODES)
    distances = (nodes + 1) * _REACH / 2
    slip = 1 / (1 + np.exp(distances))
    weights = weights * slip * _REACH / 2 / _ROOT_TAU
    return distances, weights * (1 - slip), weights


@cache
def _normal_rule() -> tuple[Array, Array]:
    scores, weights = np.polynomial.hermite_e.hermegauss(_NODES)
    return scores, weights / _ROOT_TAU
