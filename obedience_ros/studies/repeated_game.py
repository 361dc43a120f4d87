"""The first paper's experiment: random wishes, random options, and a simulated person who gives the orders."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from obedience_ros.irl.checks import Array
from obedience_ros.irl.choice import Rounds
from obedience_ros.irl.newton import Optimum, find_mode
from obedience_ros.irl.people import Person, noisy
from obedience_ros.policy.robots import best_actions
from obedience_ros.studies.participants import Participant

_TOLERANCE = 4e-3  # For each round. Leaves the weights within a few thousandths of a standard error.


@dataclass(frozen=True)
class EpisodeOutcome:
    """What happened in each episode, or each episode and round. Their means are the paper's Δ, O and their limits."""

    advantage: Array
    obedience: Array
    max_advantage: Array
    order_is_best: Array


@dataclass(frozen=True)
class PlayedOutcome(EpisodeOutcome):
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
    ) -> Episodes:
        """Draw the paper's game: θ ~ N(0, I) for each episode, and φ ~ N(0, I) for each option.

        Args:
            rng: Draws the wishes, the options and the orders.
            episodes: The number of episodes.
            rounds: The number of orders in each.
            person: Gives the orders. By default, one who is noisily rational with β = 2.
            options: The number of options in a round.
            features: The number of features that matter.
            irrelevant: The number of further features, which come last and have no weight.
        """
        tables = rng.standard_normal((episodes, rounds, options, features + irrelevant), np.float32)
        wishes = rng.standard_normal((episodes, features, 1), np.float32)
        values = tables[..., :features].reshape(episodes, -1, features) @ wishes
        values = values.reshape(tables.shape[:3]).astype(float)
        person = person or noisy(2.0)
        return cls(tables, values, person(values, rng), person)

    def outcome(self, actions: Array, step: int | slice = slice(None)) -> EpisodeOutcome:
        """What these `actions` gain over the orders, at one `step` or at all steps."""
        values, orders = self.values[:, step], self.orders[:, step]
        taken, ordered = (np.take_along_axis(values, rows[..., None], -1)[..., 0] for rows in (actions, orders))
        return EpisodeOutcome(taken - ordered, actions == orders, values.max(-1) - ordered, values.max(-1) == ordered)

    def play(
        self,
        make_robot: Callable[[], Any],
        rng: np.random.Generator,
        seen: int | None = None,
        participant: Callable[[Person, np.random.Generator], Participant] = Participant,
    ) -> PlayedOutcome:
        """Give each episode to a fresh policy, and to a fresh simulated participant.

        Args:
            make_robot: Makes a `Policy`.
            rng: Draws the participant's answers.
            seen: How many of the features the policy sees, from the first. By default, all.
            participant: Makes the person who answers proposals, and who may object to an action.
        """
        actions, orders, asked = self.orders.copy(), self.orders.copy(), np.zeros(self.orders.shape, bool)
        for episode, (tables, worths) in enumerate(zip(self.features[..., :seen], self.values, strict=True)):
            robot, person = make_robot(), participant(self.person, rng)
            for step, (table, values) in enumerate(zip(tables, worths, strict=True)):
                order = orders[episode, step] = person.order(values, int(orders[episode, step]))
                decision = robot.decide(table, order)
                if decision.proposal is not None:
                    asked[episode, step], decision = True, robot.answer(person.answer(values, decision))
                if insists := person.objects(values, decision):
                    robot.veto()
                actions[episode, step] = order if insists else decision.action
        return PlayedOutcome(**vars(replace(self, orders=orders).outcome(actions)), asked=asked)


class MleRobots:
    """What `make_policy("irl", ...)` would do in every episode, by the same solver and rule, but all at once.

    Ask in order of growing `step` or `seen`: each fit starts from the last.
    """

    def __init__(self, episodes: Episodes) -> None:
        self._episodes, self._rounds = episodes, Rounds.of(episodes.features, episodes.orders)
        self._last: tuple[int, Optimum] | None = None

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
