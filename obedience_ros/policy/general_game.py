"""The off-switch game for any belief and any person."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from obedience_ros.errors import InputError
from obedience_ros.irl.checks import as_numbers
from obedience_ros.policy.game import Payoffs, gaussian_payoffs

Allows = Callable[[float], float]
_REACH = 12.0  # Standard deviations.


@dataclass(frozen=True)
class Gaussian:
    """The belief that the action's utility is N(mean, std²)."""

    mean: float
    std: float


def payoffs(belief: Gaussian | ArrayLike, person: float | Allows = 0.0) -> Payoffs:
    """Solve the off-switch game for any belief and any person.

    Raises `InputError` for a belief that is empty or not finite, a negative β, or a chance outside 0 to 1.

    Args:
        belief: What the robot believes of the action's utility: a `Gaussian`, one certain value, or equally likely
            samples.
        person: A noise β, where 0 is a rational person, or any function π from a utility to the chance of allowing it.
    """
    if isinstance(belief, Gaussian):
        found = gaussian_payoffs(belief.mean, belief.std, 0.0 if callable(person) else person)  # Checks the belief.
        if not callable(person):
            return found
        if belief.std:
            return _payoffs(belief.mean, *_integrate(belief, person))
        belief = belief.mean
    samples = as_numbers(belief, "utilities").ravel()
    if not samples.size:
        raise InputError("a belief needs at least one sample")
    if callable(person):
        allowed = np.array([_chance(person, utility) for utility in samples.tolist()])
    elif person > 0:
        allowed = (1 + np.tanh(samples / person / 2)) / 2
    elif person == 0:
        allowed = samples >= 0
    else:
        raise InputError(f"beta must be at least 0, not {person}")
    mean = float(samples.mean())
    return _payoffs(mean, float(allowed.mean()), float(np.mean(allowed * (samples - mean))))


def _payoffs(mean: float, allowed: float, information: float) -> Payoffs:
    return Payoffs(mean, information, 1 - allowed if mean >= 0 else allowed)


def _integrate(belief: Gaussian, person: Allows) -> tuple[float, float]:
    """E[π] and Cov(π, U). People change their minds most sharply at U = 0, so the intervals shrink towards it."""
    from scipy.integrate import quad_vec

    def integrand(score: float) -> np.ndarray:
        chance = _chance(person, belief.mean + belief.std * score)
        return chance * math.exp(-(score**2) / 2) / math.sqrt(math.tau) * np.array([1.0, score])

    breaks = [side * 10.0**power - belief.mean / belief.std for side in (-1, 0, 1) for power in range(-6, 1)]
    allowed, moment = quad_vec(integrand, -_REACH, _REACH, epsabs=1e-11, epsrel=1e-11, points=[0.0, *breaks])[0]
    return float(allowed), belief.std * float(moment)


def _chance(person: Allows, utility: float) -> float:
    if not 0 <= (chance := float(person(utility))) <= 1:
        raise InputError(f"a person's chance of allowing must be from 0 to 1, but at {utility:g} it is {chance:g}")
    return chance
