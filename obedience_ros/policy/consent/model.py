"""All that the consent policy has learnt about one person, and the move that follows from it."""

import math
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from obedience_ros.errors import InputError
from obedience_ros.irl.checks import Array
from obedience_ros.irl.choice import log_softmax
from obedience_ros.policy.consent import tuning
from obedience_ros.policy.consent.belief import StoredBelief, WeightBelief
from obedience_ros.policy.consent.budget import QuestionBudget
from obedience_ros.policy.consent.change_detection import ChangeDetector, SlipRate
from obedience_ros.policy.consent.trust import Forecast, Trust
from obedience_ros.policy.detector import Detector
from obedience_ros.policy.game import Move, choose
from obedience_ros.policy.settings import PolicySettings
from obedience_ros.schema import plain, read


@dataclass(frozen=True)
class _StoredModel:
    detector: dict
    belief: StoredBelief
    slips: SlipRate
    change: ChangeDetector
    trust: Trust
    attention: QuestionBudget


class ConsentModel:
    """Tables and contrasts that are passed to it must be standardised by `belief`.

    Args:
        settings: The burn-in and the tolerance.
        prior_mean: Of θ/β, in the features' own units.
        prior_std: Its spread. Where that is 0, it is fitted.
    """

    def __init__(self, settings: PolicySettings, prior_mean: Array, prior_std: Array) -> None:
        self.detector = Detector(settings.burn_in, settings.tolerance, window=max(2 * settings.burn_in, 20))
        self.belief, self.budget = WeightBelief(prior_mean, prior_std), QuestionBudget()
        self.slips, self.change, self.trust = SlipRate(), ChangeDetector(np.zeros(len(prior_mean))), Trust()
        self._suspect_rounds: deque[tuple[Array, int]] = deque(maxlen=tuning.RELEARNT_ORDERS)
        """The rounds since a change was first suspected. If it is found, the new wishes are learnt from them."""

    @property
    def earned(self) -> bool:
        """Whether answers have borne the model out, and nothing has since cast doubt on it."""
        return not self.restraint() and self.trust.earned

    def restraint(self) -> str | None:
        """Why it may not act unasked, whatever the gain."""
        if self.detector.burning_in:
            return f"burn-in: order {self.detector.seen + 1} of {self.detector.burn_in}"
        if self.detector.tripped:
            return "features seem to be missing, so it only obeys"
        if self.change.suspected:
            return "the wishes may have changed"
        if self.budget.unanswered:
            return "the last question went unanswered"
        if self.budget.fading:
            return "the answer keeps being no, so it seldom asks"
        if self.trust.owed:
            return "a confident choice was vetoed"
        return f"it needs {self.trust.lacking} more answers" if self.trust.lacking else None

    def observe_order(self, table: Array, order: int) -> None:
        """Learn from an order as far as it was meant, or learn afresh if it shows that the wishes have changed."""
        expected = self.belief.weights.mean * self.belief.sharpness
        chance = math.exp(log_softmax(table @ expected)[order])
        meant = self.slips.observe(chance, len(table))
        if not self.change.alarm:
            self._suspect_rounds.clear()
        self._suspect_rounds.append((table, order))
        self.change.observe(table, order, expected, chance)
        if not self.change.found:
            self.belief.weights.update(table, order, meant, tuning.FORGET)
            return
        self.belief.forget()
        self.budget.end_fading()  # Those noes were to the old wishes.
        for recent in self._suspect_rounds:
            self.belief.weights.update(*recent)
        self.slips, self.change, self.trust = SlipRate(), ChangeDetector(np.zeros_like(expected)), Trust()

    def observe_answer(self, contrast: Array, forecast: Forecast, allow: bool) -> None:
        """An answer is evidence about the model, and also an order in a round of two options.

        Args:
            contrast: The proposal's standardised features less the order's.
            forecast: What was expected of the proposal.
            allow: Whether the answer was yes.
        """
        self.trust.observe(forecast, allow)
        table = np.zeros((2, len(self.belief.units)))
        table[1, : len(contrast)] = contrast  # Features may have been added since.
        self.belief.weights.update(table, int(allow), forecast.relevance)
        if allow:
            self.change.confirm_slip()

    def add_features(self, prior_mean: Array, prior_std: Array) -> None:
        """Append features that have not varied so far."""
        self.belief.add_features(prior_mean, prior_std)
        self.change.weights = np.pad(self.change.weights, (0, len(prior_mean)))
        self._suspect_rounds.clear()

    def state(self) -> dict[str, Any]:
        """What was learnt, ready for JSON."""
        return plain(
            _StoredModel(self.detector.state(), self.belief.stored(), self.slips, self.change, self.trust, self.budget)
        )

    def restore(self, state: Mapping[str, Any]) -> None:
        """Put a `state()` into a fresh model. Raises `InputError` if it is damaged, or was learnt by another policy."""
        stored = read(_StoredModel, state, "the stored state")
        self.detector.restore(stored.detector)
        self.belief.restore(stored.belief)
        posterior = stored.trust.posterior
        if stored.change.weights.shape != self.change.weights.shape or posterior.shape != self.trust.posterior.shape:
            raise InputError("the stored weights or posterior have the wrong length")
        if not (stored.slips.slips < stored.slips.orders and np.isclose(posterior.sum(), 1.0)):
            raise InputError("the stored rate of slips or posterior is out of range")
        self.slips, self.change, self.trust, self.budget = stored.slips, stored.change, stored.trust, stored.attention

    def move(self, forecast: Forecast, may_act_unasked: bool) -> Move:
        """The off-switch game, in which the action is an override and to stop is to obey."""
        trust, acting = self.trust, -math.inf
        # While questions are free, no price keeps guesses out. They are worth asking only to earn trust sooner.
        least = (tuning.MIN_GUESS if may_act_unasked else 0.5) if self.budget.free else tuning.MIN_CONFIDENCE
        if forecast.confidence < least:
            return Move.STOP
        if may_act_unasked and not self.restraint():
            acting = forecast.gain - forecast.risk * trust.stake
            if trust.earned:
                return Move.ASK if self.budget.check_due(forecast.risk / trust.hidden) else choose(acting, -math.inf)
        asking = forecast.asked - self.budget.price(trust.lacking > trust.owed)
        return choose(acting, asking - max(acting, 0.0))
