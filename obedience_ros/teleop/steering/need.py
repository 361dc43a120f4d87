"""The one estimate of an operator's need: a posterior over the noise in their turns, and over a bias to one side."""

import numpy as np

from obedience_ros.teleop.steering.posterior import likelihood
from obedience_ros.teleop.steering.tuning import (
    BIAS,
    BIAS_PRIOR,
    CERTAINTY,
    MEMORY,
    NOISE_PRIOR,
    NOISES,
    OTHER_PURPOSE,
    ROUND_WEIGHT,
)

_LEVEL, _SIDE = np.array([(level, side) for level in range(len(NOISES)) for side in (0, 1, -1)]).T
_NOISE, _BIAS = np.take(NOISES, _LEVEL), BIAS * _SIDE
PRIOR = -NOISE_PRIOR * _LEVEL - BIAS_PRIOR * np.abs(_SIDE)
"""The log-odds of each pair of a noise and a bias. The first is the skilled operator, who needs no help."""
EARNED = np.where(_LEVEL, PRIOR + NOISE_PRIOR, PRIOR - CERTAINTY)
"""The log-odds for an operator who has shown beyond doubt that they are noisy, but not how noisy."""


class Need:
    """Bayes' rule over a small grid of hypotheses.

    Attributes:
        log_odds: Of each hypothesis, against the likeliest.
        chance: The probability that the operator is noisier than a skilled one, or biased.
        noise: The expected noise, if they are. `bias` is the expected bias, positive to the left.
    """

    def __init__(self, log_odds: np.ndarray = PRIOR) -> None:
        self._believe(log_odds)

    @property
    def shown(self) -> bool:
        """Whether the operator more likely than not needs help."""
        return self.chance > 0.5

    def observe(self, turn: float, noise_limit: float, log_prior: np.ndarray, direction: float, helped: bool) -> None:
        """Weigh one order. One that leaves no path clear is evidence of noise, and in open space none is evidence.

        Args:
            turn: The ordered turn.
            noise_limit: The most noise that it can have. Beyond this, all hypotheses explain the order alike.
            log_prior: Of each turn that the operator may have wanted.
            direction: 1 forwards, or -1 in reverse, where a turn to the left takes the robot to its right.
            helped: Whether help is being given. It makes orders clean, so a clean one then counts for half.
        """
        noises = np.minimum(_NOISE, max(noise_limit, NOISES[0]))
        chances = likelihood(turn, noises[:, None], direction * _BIAS[:, None])
        evidence = np.log(chances @ np.exp(log_prior - log_prior.max()) + 2 * OTHER_PURPOSE)
        weight = ROUND_WEIGHT / 2 if helped and evidence.argmax() == 0 else ROUND_WEIGHT
        self._believe(self.log_odds + weight * evidence + (PRIOR - self.log_odds) / MEMORY)

    def observe_tremor(self) -> None:
        """Weigh a round in which the hand shook, which a skilled operator's does not."""
        self._believe(self.log_odds - ROUND_WEIGHT * (_LEVEL == 0))

    def _believe(self, log_odds: np.ndarray) -> None:
        self.log_odds = np.maximum(log_odds - log_odds.max(), PRIOR - CERTAINTY)
        odds = np.exp(self.log_odds)
        needy = odds[1:].sum()
        self.chance = float(needy / (needy + odds[0]))
        self.noise, self.bias = float(odds[1:] @ _NOISE[1:] / needy), float(odds @ _BIAS / needy) * self.chance
