"""A start for Newton's method, found with gradients alone, so that a long history needs only one Hessian.

SciPy's L-BFGS cannot start from a full inverse Hessian, and makes most fits slower. See
`python -m benchmarks.fit --only start`.
"""

from collections import deque
from collections.abc import Sequence
from typing import Any

import numpy as np

from obedience_ros.irl.checks import Array
from obedience_ros.irl.choice import Rounds, count_rounds
from obedience_ros.irl.newton import SEPARATED, Quadratic, covariance_of, find_mode

_MEMORY = 3
_STRIDE = 8  # One block in this many makes a sample.


def approach(blocks: Sequence[Rounds], prior: Quadratic | None, tolerance: float) -> Array:
    """Weights near the mode, by L-BFGS, for one episode. It stops where Newton's method becomes cheaper.

    Args:
        blocks: The packed rounds.
        prior: Over θ/β, or None for the MLE.
        tolerance: The gain in log-density below which a step is not worth taking.
    """

    def evaluate(weights: Array) -> tuple[Any, Any]:
        value, gradient = prior.at(weights) if prior else (0.0, 0.0)
        for block in blocks:
            likelihood, chances = block.likelihood(weights[None], rough=True)
            value, gradient = value + likelihood[0], gradient + block.gradient(chances)[0]
        return value, gradient

    if sampled := _from_sample(blocks, prior):
        weights, inverse = sampled
        value, gradient = evaluate(weights)
    else:
        value, gradient, diagonal = _at_zero(blocks)
        weights = prior.centre if prior else np.zeros(len(gradient))
        if prior:
            (value, gradient), diagonal = evaluate(weights), diagonal + prior.precision.diagonal()
        inverse = np.diag(1 / (diagonal + 1e-250))
    history: deque[tuple[Array, Array, float]] = deque(maxlen=_MEMORY)
    step = inverse.dot(gradient)
    for _ in range(12 + len(weights) // 4):
        if gradient.dot(step) < 100 * tolerance / len(weights):  # With more features, a second Hessian costs more.
            return weights + step
        if value > SEPARATED and not prior:
            break
        new_value, new_gradient = evaluate(weights + step)
        change = gradient - new_gradient
        if new_value >= value * (1 + 1e-7) and (bend := step.dot(change)) > 0:
            history.append((step, change, bend))
            weights, value, gradient = weights + step, new_value, new_gradient
            step = _step(gradient, history, inverse, bend / change.dot(inverse.dot(change)))
        else:
            step = step / 4
    return weights


def _from_sample(blocks: Sequence[Rounds], prior: Quadratic | None) -> tuple[Array, Array] | None:
    """Weights and their covariance, from a sample of a long history. None if it leaves a weight undetermined."""
    if len(blocks) <= _STRIDE // 2:
        return None
    sample = blocks[::_STRIDE]
    rounds, size = count_rounds(sample), sample[0].rows.shape[1]
    if rounds < 10 * size:
        return None
    mode = find_mode(sample, approach(sample, prior, size / 10)[None], prior, size)
    covariance, variances = covariance_of(mode.curvature[0]), _at_zero(sample)[2] / rounds
    uncertainty = covariance.diagonal() * variances
    if not ((uncertainty > 0) & (uncertainty < 1)).all():
        return None
    return mode.weights[0], covariance * (rounds / count_rounds(blocks))


def _at_zero(blocks: Sequence[Rounds]) -> list[Any]:
    return [sum(parts) for parts in zip(*(block.at_zero() for block in blocks), strict=True)]


def _step(gradient: Array, history: Sequence[tuple[Array, Array, float]], inverse: Array, scale: float) -> Array:
    """The quasi-Newton step, by the two-loop recursion of L-BFGS (Nocedal and Wright, Algorithm 7.4)."""
    shares = []
    for step, change, bend in reversed(history):
        shares.append(step.dot(gradient) / bend)
        gradient = gradient - shares[-1] * change
    result = scale * inverse.dot(gradient)
    for step, change, bend in history:
        result += (shares.pop() - change.dot(result) / bend) * step
    return result
