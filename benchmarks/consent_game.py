"""The repeated game for a robot that asks, and the ways in which its model can be wrong."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from obedience_ros.irl.checks import Array
from obedience_ros.irl.people import noisy
from obedience_ros.policy.consent import Consent
from obedience_ros.studies.repeated_game import Episodes, MleRobots

WISHES: dict[str, Callable[[Array, Array], Array]] = {
    "linear": lambda features, weights: features * weights,
    "curved": lambda features, weights: features * weights + 0.7 * features**2 * np.roll(weights, 1, -1),
    "peaked": lambda features, weights: -0.5 * (features - weights) ** 2,
    "saturating": lambda features, weights: np.tanh(2 * features) * weights,
    "paired": lambda features, weights: features * (weights + np.roll(features * weights, 1, -1)),
}
"""What each feature adds to an option's value."""


@dataclass(frozen=True)
class Case:
    """By default the paper's game, with the right features."""

    seen: int = 10
    beta: float = 2.0
    features: int = 10
    options: int = 10
    wishes: str = "linear"
    hidden: float = 0.0  # The share of options with a `cost` that only the person sees.
    cost: float = 0.0
    slips: float = 0.0  # The share of orders, and of answers, that are picked at random.
    correlation: float = 0.0  # Between any two features.
    decades: float = 0.0  # Each feature's unit and origin are within this many powers of ten of one.
    change: int | None = None  # The round from which the weights are drawn anew.

    def draw(self, rng: np.random.Generator, episodes: int, rounds: int) -> Episodes:
        """Episodes whose `features` are only those that the robot sees."""
        shape = (episodes, rounds, self.options)
        tables = rng.standard_normal((*shape, max(self.seen, self.features))) * np.sqrt(1 - self.correlation)
        tables += rng.standard_normal((*shape, 1)) * np.sqrt(self.correlation)
        changed = np.arange(rounds) >= (rounds if self.change is None else self.change)
        weights = rng.standard_normal((episodes, 2, 1, self.features))[:, changed.astype(int)]
        values = WISHES[self.wishes](tables[..., : self.features], weights).sum(-1)
        values -= self.cost * (rng.random(shape) < self.hidden)
        units, origins = 10 ** rng.uniform(-self.decades, self.decades, (2, episodes, 1, 1, self.seen))
        return Episodes((tables[..., : self.seen] + origins) * units, values, self.person(values, rng), self.person)

    def person(self, values: Array, rng: np.random.Generator) -> Array:
        """Eq. 1, with slips."""
        return noisy(self.beta)(values * (rng.random((*values.shape[:-1], 1)) >= self.slips), rng)


def play_consent(episodes: Episodes, rng: np.random.Generator, **settings: Any) -> tuple[Array, Array]:
    """The advantage in each episode and round, and whether it was asked about."""
    outcome = episodes.play(lambda: Consent(episodes.features.shape[-1], **settings), rng)
    return outcome.advantage, outcome.asked


def play_irl(episodes: Episodes, steps: range) -> Array:
    """Plain IRL-R's advantage in each episode, at these steps."""
    robots = MleRobots(episodes)
    return np.transpose([episodes.outcome(robots.act(step), step).advantage for step in steps])
