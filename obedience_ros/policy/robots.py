"""The robots of "Should Robots be Obedient?"."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from obedience_ros.errors import InputError
from obedience_ros.irl import Learner, as_round, is_undominated
from obedience_ros.irl.checks import Array
from obedience_ros.irl.dominance import are_undominated
from obedience_ros.policy.decision import Decision, Policy
from obedience_ros.policy.detector import Detector
from obedience_ros.schema import Count, read

_TIE = 1e-9
_DOMINATED = "No wishes would make the order the best option."


def best_actions(tables: Array, orders: Array, weights: Array) -> Array:
    """Eq. 2 for a stack of rounds. A tie goes to the order, if that is undominated.

    Args:
        tables: Features, of shape (rounds, options, features).
        orders: The ordered row of each round.
        weights: One vector for all rounds, or one for each.
    """
    rounds = np.arange(len(tables))
    contrasts = tables - tables[rounds, orders, None]
    scores = (contrasts @ weights[..., None])[..., 0]
    best = scores >= scores.max(1, keepdims=True) - _TIE
    rivals, obeyed = best & contrasts.any(2), best[rounds, orders]
    if (tied := obeyed & rivals.any(1)).any():
        obeyed[tied] = are_undominated(tables[tied], orders[tied])
    return np.where(obeyed, orders, rivals.argmax(1))


class Blind(Policy):
    """The blindly obedient robot, which always takes the order."""

    def decide(self, table: ArrayLike, order: int) -> Decision:
        """Check the round, and obey."""
        order = as_round(table, order, self.n_features)[1]
        return Decision(order, order, "this robot always obeys")


class Irl(Policy):
    """IRL-R (Eq. 2): takes the best action for the estimate from all orders, this one included.

    Override `reason_to_obey` to make a robot that learns in the same way but sometimes holds back.
    """

    def __init__(self, n_features: int, **settings: Any) -> None:
        super().__init__(n_features, **settings)
        self.learner, self.orders_seen = self._new_learner(), 0

    def reason_to_obey(self, table: Array, order: int) -> str | None:
        """Why to take this order whatever the estimate says, or None. `orders_seen` does not yet count it."""
        return None

    def decide(self, table: ArrayLike, order: int) -> Decision:
        """Learn from an order, and act on it."""
        table, order = as_round(table, order, self.n_features)
        self.learner.observe(table, order)
        reason = self.reason_to_obey(table, order)
        self.orders_seen += 1
        if self.learner.beta == 0:  # Theorem 3.
            reason = reason or "a rational person's order is always the best"
        if reason:
            return Decision(order, order, reason)
        weights = self.learner.weights
        action = int(best_actions(table[None], np.array([order]), weights)[0])
        if action == order:
            return Decision(order, order, "the order is the best option for what was learnt")
        grounds = self.wording.compare(self.names, table[action] - table[order], weights, order, action)
        return Decision(order, action, f"Took {self.wording.option(action)} instead. {grounds or _DOMINATED}")

    def add_features(self, names: Sequence[str]) -> None:
        """Append columns, which count as equal among the options of every earlier round."""
        state, added = self.learner.state(), (0, len(names))
        rounds = [np.pad(np.reshape(rivals, (-1, self.n_features)), [(0, 0), added]) for rivals in state["rounds"]]
        folded = state["folded"] and {name: np.pad(part, added) for name, part in state["folded"].items()}
        self.names, self.n_features = (*self.names, *names), self.n_features + len(names)
        self.learner = self._new_learner()
        self.learner.restore({"rounds": rounds, "folded": folded})

    def state(self) -> dict[str, Any]:
        """What was learnt, ready for JSON."""
        return {"orders_seen": self.orders_seen, "learner": self.learner.state()}

    def restore(self, state: Mapping[str, Any]) -> None:
        """Take up a `state()`, or raise InputError and change nothing."""
        if state.keys() != self.state().keys():
            raise InputError("this state was learnt by another policy")
        orders_seen = read(Count, state["orders_seen"], "the stored orders_seen")
        self.learner.restore(state["learner"])
        self.orders_seen = orders_seen

    def _new_learner(self) -> Learner:
        estimator, (means, stds) = self.settings.estimator, self.prior(self.names)
        beta = 1.0 if estimator == "mle" else self.settings.beta  # Theorem 5.
        return Learner(self.n_features, estimator, beta, prior_mean=means, prior_covariance=(stds + (stds == 0)) ** 2)


class Mixed(Irl):
    """Policy mixing (Remark 4): obeys order n, from 0, with probability `schedule(n)`, and is otherwise IRL-R."""

    def __init__(self, n_features: int, *, schedule: Callable[[int], float] | None = None, **settings: Any) -> None:
        super().__init__(n_features, **settings)
        self.schedule = schedule or (lambda seen: 0.5 ** (seen / self.settings.half_life))
        self._rng = np.random.default_rng(self.settings.seed)

    def reason_to_obey(self, table: Array, order: int) -> str | None:
        """Obey at random, with the chance that the schedule gives."""
        chance = self.schedule(self.orders_seen)
        return f"obeyed by lot, with a chance of {chance:.0%}" if self._rng.random() < chance else None


class BurnIn(Irl):
    """Eq. 3: obeys the first orders, and becomes IRL-R only if enough of them were undominated."""

    def __init__(self, n_features: int, **settings: Any) -> None:
        super().__init__(n_features, **settings)
        self.detector = Detector(self.settings.burn_in, self.settings.tolerance)

    @property
    def standing(self) -> str:
        """What the robot may do at present, and why."""
        if self.detector.burning_in:
            return f"burn-in: it obeys order {self.detector.seen + 1} of {self.detector.burn_in}"
        return "features seem to be missing, so it only obeys" if self.detector.tripped else "the burn-in is over"

    def reason_to_obey(self, table: Array, order: int) -> str | None:
        """The burn-in, or the detector's verdict on it."""
        detector = self.detector
        if detector.burning_in:
            detector.observe(is_undominated(table, order))
            return f"burn-in: order {detector.seen} of {detector.burn_in}"
        if detector.tripped:
            return f"features seem to be missing: {detector.doubt:.0%} of the first orders were dominated"
        return None

    def state(self) -> dict[str, Any]:
        """What was learnt, ready for JSON."""
        return {**super().state(), "detector": self.detector.state()}

    def restore(self, state: Mapping[str, Any]) -> None:
        """Take up a `state()`, or raise InputError and change nothing."""
        detector = deepcopy(self.detector)
        detector.restore(state.get("detector", {}))
        super().restore(state)
        self.detector = detector
