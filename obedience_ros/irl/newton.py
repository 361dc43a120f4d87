"""The mode of prior × likelihood, by Newton's method, whose steps do not depend on the features' units."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from obedience_ros.irl.checks import Array, Numbers
from obedience_ros.irl.choice import Rounds

_DAMPING = 1e-12  # A share of the diagonal: it keeps collinear features solvable, and does not move the mode.
SEPARATED = -0.1  # A log-likelihood above this proves that the weights make every order strictly best.
_BOUND = 25.0
_MAX_STEPS = 300


@dataclass(frozen=True)
class Quadratic:
    """The log-density slope·x − ½ x·precision·x, at x = weights − centre: a Gaussian prior, or folded rounds."""

    centre: Numbers
    slope: Numbers
    precision: Numbers

    def at(self, weights: Array) -> tuple[Array, Array]:
        """The value and the gradient."""
        offset = weights - self.centre
        gradient = self.slope - offset @ self.precision
        return (offset * (self.slope + gradient)).sum(-1) / 2, gradient

    def __add__(self, other: "Quadratic") -> "Quadratic":
        return Quadratic(self.centre, self.slope + other.at(self.centre)[1], self.precision + other.precision)


class Optimum(NamedTuple):
    """For each episode: the best weights, the curvature near them, and the log of prior × likelihood."""

    weights: Array
    curvature: Array
    value: Array


def find_mode(
    blocks: Sequence[Rounds],
    start: Array,
    prior: Quadratic | None = None,
    tolerance: float = 1e-10,
    floor: Array | float = 0.0,
) -> Optimum:
    """Maximise prior × likelihood in each episode. Without a prior, this gives the MLE.

    The last step, of less than √`tolerance` standard errors, is taken without checking that it gains.

    If some weights make every order the best, the likelihood grows with their norm for ever. The norm is then bounded,
    in a way that needs no units: at the point where all rivals together have a chance of about exp(−25).

    Args:
        blocks: The packed rounds.
        start: Weights, of shape (episodes, features).
        prior: Over θ/β.
        tolerance: The gain in log-density below which the search ends.
        floor: Added to the curvature, so that a weight which nothing opposes does not creep up over many calls.
    """
    found = Optimum(start.copy(), np.empty((*start.shape, start.shape[1])), np.empty(len(start)))
    active, weights, reach = np.arange(len(start)), start, np.ones((len(start), 1))
    value, gradient, curvature = expand(blocks, weights, prior)
    for remaining in reversed(range(_MAX_STEPS)):
        # Where the likelihood is straight, this keeps a step from promising much more than there is to gain.
        caution = gradient * gradient / (10 + 10 * np.abs(value))[:, None]
        balanced, scale = _balance(curvature, caution + floor)
        step = np.linalg.solve(balanced, (gradient * scale)[..., None])[..., 0] * scale * (reach * bool(remaining))
        gain, separated = (gradient * step).sum(1), (value > SEPARATED) & (prior is None)
        done = (np.abs(gain) < tolerance) | separated
        if done.any():
            final = Optimum(weights + step, curvature, value + gain / 2)
            if separated.any():
                _store(final, separated, _at_bound(weights, curvature, value), separated)
            if done.sum() == len(start):
                return final
            _store(found, active[done], final, done)
            if done.all():
                break
            state = (active, weights, value, gradient, curvature, reach, step)
            active, weights, value, gradient, curvature, reach, step = (part[~done] for part in state)
            blocks = [Rounds(block.contrasts[~done], block.padding) for block in blocks]
        trial = (weights + step, *expand(blocks, weights + step, prior))
        worse = ~(trial[1] >= value - 1e-13 * np.abs(value))
        if worse.any():
            _store(trial, worse, (weights, value, gradient, curvature), worse)
        weights, value, gradient, curvature = trial
        reach = np.where(worse[:, None], reach / 4, 1.0)
    return found


def expand(blocks: Sequence[Rounds], weights: Array, prior: Quadratic | None = None) -> tuple[Array, Array, Array]:
    """The log of prior × likelihood, its gradient, and minus its Hessian.

    Args:
        blocks: The packed rounds.
        weights: Of shape (episodes, features).
        prior: Over θ/β, or None for the likelihood alone.
    """
    value, gradient = prior.at(weights) if prior else (np.zeros(()), np.zeros(()))
    curvature = prior.precision if prior else np.zeros(())
    for block in blocks:
        likelihood, chances = block.likelihood(weights)
        value, gradient = value + likelihood, gradient + block.gradient(chances)
        curvature = curvature + block.curvature(chances)
    return value, gradient, curvature


def covariance_of(curvature: Array) -> Array:
    """The inverse of a curvature matrix. Weights that the orders do not determine get a huge variance."""
    (balanced,), (scale,) = _balance(curvature[None])
    covariance = np.linalg.inv(balanced) * scale * scale[:, None]
    return (covariance + covariance.T) / 2


def _balance(curvature: Array, extra: Array | float = 0.0) -> tuple[Array, Array]:
    """The curvature with `extra` on its diagonal, scaled to make that 1, since it can span a hundred powers of ten."""
    scale = (np.abs(curvature.diagonal(0, 1, 2)) + (extra + 1e-250)) ** -0.5
    balanced = curvature * scale[:, None] * scale[..., None]
    balanced.reshape(len(scale), -1)[:, :: scale.shape[1] + 1] = 1 + _DAMPING
    return balanced, scale


def _at_bound(weights: Array, curvature: Array, value: Array) -> Optimum:
    rivals_chance = np.clip(-value, 1e-300, -SEPARATED)
    stretch = np.maximum(_BOUND / -np.log(rivals_chance), 1.0)
    return Optimum(
        weights * stretch[:, None],
        curvature * (rivals_chance ** (stretch - 1))[:, None, None],
        -(rivals_chance**stretch),
    )


def _store(targets: Sequence[Array], places: Array, sources: Sequence[Array], chosen: Array) -> None:
    for target, source in zip(targets, sources, strict=True):
        target[places] = source[chosen]
