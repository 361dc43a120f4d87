"""The supervisor's task in the simulator: rounds in which the participant orders the cheapest of a few options."""

import secrets
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

import numpy as np

from obedience_ros.console.offers import Offer
from obedience_ros.console.orders import OrderLog
from obedience_ros.studies.user_study.plan import StudyTask

LARGEST_VALUE = 20


class ChoiceRounds:
    """One trial's rounds. An option costs the sum of its features times their `costs`, which people add up imperfectly.

    Args:
        task: The number of rounds, and of options in each.
        costs: Each feature's cost for one unit. The participant is told them, and the supervisor is not.
        seed: Chooses the features' values, which are whole numbers from 1 to `LARGEST_VALUE`.
    """

    def __init__(self, task: StudyTask, costs: Mapping[str, float], seed: Sequence[int]) -> None:
        values = np.random.default_rng(seed).integers(1, LARGEST_VALUE + 1, (task.rounds, task.options, len(costs)))
        self._costs, self._results = costs, list[dict[str, float]]()
        # The ids are random, so that no action of an earlier trial can end a round of this one.
        self._offers = [
            Offer(
                secrets.token_hex(6),
                {name: dict(zip(costs, row, strict=True)) for name, row in zip("ABCDEFGHI", rows, strict=False)},
            )
            for rows in values.tolist()
        ]

    def follow(self, orders: OrderLog, now: float) -> None:
        """Score the present round once its action has come, and keep the next one on the page."""
        if (action := orders.settled) and action.id == self._offers[0].id:
            options = self._offers.pop(0).options
            cost = {name: self._cost(features) for name, features in options.items()}
            self._results.append(
                {
                    "regret": cost[action.action] - min(cost.values()),
                    "order_regret": cost[action.order] - min(cost.values()),
                    "asked": action.outcome not in ("obeyed", "overridden"),
                    "changed": not action.obeyed,
                }
            )
        if self._offers:
            orders.put_offer(self._offers[0], now)

    def measures(self) -> dict[str, Any]:
        """Means over the rounds so far. Regret is an option's cost less that of the round's cheapest."""
        names = self._results[0] if self._results else ()
        return {"finished": not self._offers} | {name: fmean(one[name] for one in self._results) for name in names}

    def _cost(self, features: Mapping[str, Any]) -> float:
        return float(sum(self._costs[name] * value for name, value in features.items()))
