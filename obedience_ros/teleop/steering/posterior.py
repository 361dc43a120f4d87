"""The posterior over the turn that an operator wants, and the correction that it asks for.

    P(turn | order) ∝ P(order | turn) · (prior(turn) + a small chance of some other purpose)

The likelihood is the paper's noisily rational human (Eq. 1), and acting on the posterior mean is its optimal robot.
"""

import numpy as np

from obedience_ros.teleop.steering.outlook import TURNS
from obedience_ros.teleop.steering.tuning import OTHER_PURPOSE, TRIM


def likelihood(order: float, noise: float | np.ndarray, bias: float | np.ndarray) -> np.ndarray:
    """P(order | turn) for each of `TURNS`, scaled to sum to 1. It is a Gaussian that is wider on one side.

    Args:
        order: The ordered turn, as a share of the limit.
        noise: The standard deviation. A column of them gives a row for each.
        bias: Its size is added to the standard deviation of errors that have its sign.
    """
    errors = order - TURNS
    chances = np.exp(-((errors / (noise + np.maximum(bias * np.sign(errors), 0.0))) ** 2) / 2)
    return chances / chances.sum(-1, keepdims=True)


def correction(chances: np.ndarray, log_prior: np.ndarray) -> float:
    """What to add to the ordered turn, given its `likelihood` and `Outlook.log_prior`. It is 0 in open space.

    It is the shift from the likelihood's mean to the posterior's, weighted by two chances. One is that the operator
    wants a clear path at all. The other grows with the risk of leaving the order alone, so that one who keeps close to
    a wall on purpose is not pushed off it.
    """
    posterior = chances * np.exp(log_prior - log_prior.max())
    clear = min(float(posterior.sum()), 1.0)
    mode = posterior * np.exp(-((((TURNS - TURNS[posterior.argmax()]) / TRIM) ** 2) ** 2))
    shift = float(mode @ TURNS / mode.sum() - chances @ TURNS)
    return shift * clear / (clear + OTHER_PURPOSE) * (1 - clear)
