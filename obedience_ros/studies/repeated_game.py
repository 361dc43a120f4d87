"""The first paper's experiment: random wishes, random options, and a simulated person who gives the orders."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from obedience_ros.irl.checks import Array
from obedience_ros.irl.choice import Rounds
from obedience_ros.irl.newton import Mode, find_mode
from obedience_ros.irl.people import Person, noisy
from obedience_ros.policy.robots import best_actions

_TOLERANCE = 4e-3  # For each round. Leaves the weights within a few thousandths of a standard error.


@dataclass(frozen=True)
class Outcome:
    """What happened in each episode, or each episode and round. Their means are the paper's Δ, O and their limits."""

    advantage: Array
    obedience: Array
    max_advantage: Array
    order_is_best: Array


@dataclass(frozen=True)
class PlayedOutcome(Outcome):
    """Also which rounds were `asked` about."""

    asked: Array


@dataclass(frozen=True)
class Episodes:
    """`features[episode, round, option, feature]`, the options' true `values`, and the `orders` of the `person`."""

    features: Array
    values: Array
    orders: Array
    person: Person

    @classmethod
    def draw(
        cls,
        rng: np.random.Generator,
        episodes: int,
        rounds: int,
        person: Person | None = None,
        *,
        options: int = 10,
        features: int = 10,
        irrelevant: int = 0,
    ) -> "Episodes":
        """θ ~ N(0, I) for each episode and φ ~ N(0, I) for each option. By default the person has β = 2."""
        tables = rng.standard_normal((episodes, rounds, options, features + irrelevant), np.float32)
        wishes = rng.standard_normal((episodes, features, 1), np.float32)
        values = tables[..., :features].reshape(episodes, -1, features) @ wishes
        values = values.reshape(tables.shape[:3]).astype(float)
        person = person or noisy(2.0)
        return cls(tables, values, person(values, rng), person)

    def outcome(self, actions: Array, step: int | slice = slice(None)) -> Outcome:
        """Of the `actions` taken at one step, or at all."""
        values, orders = self.values[:, step], self.orders[:, step]
        taken, ordered = (np.take_along_axis(values, rows[..., None], -1)[..., 0] for rows in (actions, orders))
        return Outcome(taken - ordered, actions == orders, values.max(-1) - ordered, values.max(-1) == ordered)

    def play(self, make_robot: Callable[[], Any], rng: np.random.Generator, seen: int | None = None) -> PlayedOutcome:
        """Give each episode to a fresh policy that sees the first `seen` features.

        The person answers a proposal as they would choose between it and their order.
        """
        actions, asked = np.empty_like(self.orders), np.zeros(self.orders.shape, bool)
        for episode, (tables, values, orders) in enumerate(zip(self.features, self.values, self.orders, strict=True)):
            robot = make_robot()
            for step, order in enumerate(orders):
                decision = robot.decide(tables[step, :, :seen], order)
                if decision.proposal is not None:
                    asked[episode, step] = True
                    decision = robot.answer(bool(self.person(values[step, [order, decision.proposal]], rng)))
                actions[episode, step] = decision.action
        return PlayedOutcome(**vars(self.outcome(actions)), asked=asked)


class MleRobots:
    """What `make_policy("irl", ...)` would do in every episode, by the same solver and rule, but all at once.

    Ask in order of growing `step` or `seen`: each fit starts from the last.
    """

    def __init__(self, episodes: Episodes) -> None:
        self._episodes, self._rounds = episodes, Rounds.of(episodes.features, episodes.orders)
        self._last: tuple[int, Mode] | None = None

    def act(self, step: int, seen: int | None = None) -> Array:
        """Each robot's action at `step`, from 0, if it sees the first `seen` features."""
        tables, orders = self._episodes.features[:, step, :, :seen], self._episodes.orders[:, step]
        precision = np.float32 if step >= 2 * tables.shape[2] + 10 else float  # Few orders are ill-conditioned.
        rounds = Rounds(self._rounds.contrasts[:, :seen, :, : step + 1].astype(precision))
        mode = find_mode([rounds], self._start(step, tables.shape[2]), tolerance=_TOLERANCE * (step + 1))
        self._last = step, mode
        return best_actions(tables.astype(float), orders, mode.weights)

    def _start(self, step: int, seen: int) -> Array:
        start = np.zeros((len(self._episodes.orders), seen))
        if self._last:
            last_step, mode = self._last
            size = mode.weights.shape[1]
            if size <= seen and last_step <= step:  # Weights that few orders support are a poor start for more.
                settled = (mode.value < -size) | (last_step == step)
                start[settled, :size] = mode.weights[settled]
        return start
