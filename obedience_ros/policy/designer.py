"""The designer's problem: what it costs to build a robot that is less sure than it should be, so that it asks."""

import math
from dataclasses import dataclass

import numpy as np

from obedience_ros.errors import SettingError
from obedience_ros.policy.game import gaussian_payoffs, incentive

_EDGES = np.linspace(-6.0, 7.0, 1301)  # Of the best reading, in its own standard deviations.


@dataclass(frozen=True)
class Design:
    """The spread of the robot's belief, the true expected `value` of its moves, and its mean `incentive` to ask."""

    belief_std: float
    value: float
    incentive: float


def design(
    assumed_noise: float,
    noise: float,
    beta: float,
    *,
    actions: int = 1,
    prior_mean: float = 0.0,
    prior_std: float = 1.0,
) -> Design:
    """Judge a robot that misjudges how well it reads utilities. Raises `SettingError` for an argument out of range.

    Args:
        assumed_noise: The standard deviation of a reading, as the robot is built to assume it.
        noise: The true one.
        beta: The person's noise, in units of utility.
        actions: How many it reads. It plays the game for the one that reads best.
        prior_mean: The mean of the Gaussian from which utilities are drawn.
        prior_std: Its standard deviation.
    """
    if not (0 <= assumed_noise < math.inf and 0 <= noise < math.inf and 0 < prior_std < math.inf and actions >= 1):
        raise SettingError("noises must be finite and at least 0, prior_std above 0, and actions at least 1")
    readings = (_EDGES[1:] + _EDGES[:-1]) / 2 * math.hypot(prior_std, noise)
    shares = np.diff([(math.erfc(-edge / math.sqrt(2)) / 2) ** actions for edge in _EDGES.tolist()])

    def belief(reading_noise: float) -> tuple[np.ndarray, float]:
        trust = prior_std**2 / (prior_std**2 + reading_noise**2)
        return prior_mean + trust * readings, reading_noise * math.sqrt(trust)

    (believed, believed_std), (true, true_std) = belief(assumed_noise), belief(noise)
    incentives = incentive(believed, believed_std, beta)
    values = np.where(incentives >= 0, gaussian_payoffs(true, true_std, beta).ask, true * (believed > 0))
    return Design(believed_std, float(shares @ values), float(shares @ incentives))
