"""How far the robot's model can be trusted, learnt from answers.

Orders cannot tell noise from what the person knows and the features miss. Answers can. The belief is over a grid of
hypotheses about the person, each with three parts:

- `missing` (ρ): the share of the orders' apparent noise that is really knowledge.
- `hidden` (q): the share of options that carry a large cost which only the person sees.
- `careless`: whether answers slip as often as orders do.

An answer gives only the sign of a gain, so the size of a hidden cost is never learnt. It is assumed: see `stake`.
Gains are in the units of the scores, which are the person's own noise.
"""

import math
from dataclasses import dataclass, field

import numpy as np

from obedience_ros.irl.checks import Array, Magnitudes
from obedience_ros.policy.consent import tuning
from obedience_ros.policy.game import Payoffs
from obedience_ros.schema import Count

_AXES = (tuning.MISSING_SHARES, tuning.HIDDEN_SHARES, tuning.CARELESS)
_RHO, _Q, _LAPSES = (grid.ravel() for grid in np.meshgrid(*map(list, _AXES), indexing="ij"))
_PRIOR = np.einsum("i,j,k", *(list(axis.values()) for axis in _AXES)).ravel()
_PRIOR /= _PRIOR.sum()

_KNOWN = 1 - _RHO
_SLOPE = _KNOWN * (1 + tuning.HIDDEN_BLUR * _Q)
_UNSEEN = _RHO * _KNOWN * math.pi**2 / 3 + tuning.MISSING_VARIANCE * _RHO**2  # Given the order.
_PROBIT = math.pi / 8  # E[σ(U)] ≈ σ(μ / √(1 + π σ² / 8)).


@dataclass(frozen=True)
class Forecast:
    """What an override is expected to bring."""

    gain: float  # If it hides no cost, times the chance of that.
    risk: float  # The chance that it hides a cost.
    asked: float  # E[π(U)·U], its worth as a proposal.
    confidence: float  # The chance that it is better than the order.
    relevance: float  # How far an answer would be about the features.
    allowed: Array  # The chance of a yes, under each hypothesis.


@dataclass
class Trust:
    """The posterior over hypotheses, and the count of answers behind it."""

    posterior: Magnitudes = field(default_factory=_PRIOR.copy)
    answers: Count = 0
    owed: Count = 0
    """How many proposals must still be allowed, after a confident one was vetoed."""

    @property
    def hidden(self) -> float:
        """The expected share of options with a hidden cost."""
        return float(self.posterior.dot(_Q))

    @property
    def missing(self) -> float:
        """The expected share of the apparent noise that is knowledge."""
        return float(self.posterior.dot(_RHO))

    @property
    def lacking(self) -> int:
        """How many more answers it needs, at least, before it may act unasked."""
        return max(tuning.MIN_ANSWERS - self.answers, self.owed)

    @property
    def earned(self) -> bool:
        """Whether answers have borne the model out. As in a sequential test, more answers must show more."""
        if self.lacking:
            return False
        limit = max(tuning.MAX_HIDDEN_AT_FIRST * (tuning.MIN_ANSWERS / self.answers) ** 1.5, tuning.MAX_HIDDEN)
        return self.hidden < limit and self.missing < tuning.MAX_MISSING

    @property
    def stake(self) -> float:
        """The size assumed for a hidden cost."""
        return tuning.TRUSTED_STAKE if self.earned else tuning.STAKE

    def forecast(
        self, margin: float, std: float, favourite: float, ordered: float, slips: float, options: int
    ) -> Forecast:
        """Judge an override whose score beats the order's by N(`margin`, `std`²).

        Eq. 1 gives it the chance `favourite`, and the order the chance `ordered`. That the order won all the same means
        that its noise was higher by `margin` + `luck` on average, and the share ρ of that is real. So the gain is
        slope·margin − deference, with slope 1 − ρ and deference ρ·`luck`.

        Args:
            margin: The mean of the override's score less the order's.
            std: Its standard deviation.
            favourite: The probability that Eq. 1 gives the override.
            ordered: The probability that it gives the order.
            slips: The share of orders that are picked at random.
            options: The number of options.
        """
        self.posterior = posterior = (1 - tuning.TRUST_DRIFT) * self.posterior + tuning.TRUST_DRIFT * _PRIOR
        rest = max(1 - favourite, 1e-6)
        luck = -math.log1p(-rest) / rest
        gain, variance = margin * _SLOPE - luck * _RHO, (std * _KNOWN) ** 2 + _UNSEEN + 1e-12
        noise = np.sqrt(_KNOWN + _PROBIT * variance)
        liked = _logistic(gain / noise)
        asked = Payoffs(gain, variance * liked * (1 - liked) / noise, np.minimum(liked, 1 - liked)).ask  # By Eq. 10.

        # The surer the favourite, the more its being passed over points to a hidden cost.
        at_random, meant = slips / options + 1e-12, (1 - slips) * ordered
        no_cost = (1 - _Q) * ((meant + at_random) / (meant / rest + at_random))
        clean = no_cost / (no_cost + _Q)
        weights, lapses = posterior * clean, slips * _LAPSES
        heeded = 1 - lapses
        risk = max(1 - float(weights.sum()), 0.0)
        return Forecast(
            gain=float(weights.dot(gain)),
            risk=risk,
            asked=float(weights @ (heeded * asked + lapses / 2 * gain)) - risk * self.stake * slips / 4,
            confidence=float(weights @ _logistic(gain / np.sqrt(_PROBIT * variance))),
            relevance=float(weights.dot(_KNOWN)),
            allowed=lapses / 2 + heeded * clean * liked,
        )

    def observe(self, forecast: Forecast, allow: bool) -> None:
        """Learn from an answer."""
        if allow:
            self.owed = max(self.owed - 1, 0)
        elif self.posterior.dot(forecast.allowed) > tuning.CONFIDENT:
            self.owed = tuning.PROBATION
        joint = self.posterior * (forecast.allowed if allow else 1 - forecast.allowed) + 1e-12 * _PRIOR
        self.posterior = joint / joint.sum()
        self.answers += 1


def _logistic(values: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(0.5 * values)
