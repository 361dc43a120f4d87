"""A robot that asks before it overrides. It skips the question only with permission, once answers confirm its model."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from obedience_ros.errors import InputError
from obedience_ros.irl import as_round, is_undominated
from obedience_ros.irl.checks import Array
from obedience_ros.irl.choice import log_softmax
from obedience_ros.policy.consent import tuning
from obedience_ros.policy.consent.model import ConsentModel
from obedience_ros.policy.consent.trust import Forecast
from obedience_ros.policy.decision import Decision, Policy
from obedience_ros.policy.game import Move

_TIE = 1e-9
_OFFER = ", so it can be allowed to act unasked"


@dataclass(frozen=True)
class _Override:
    order: int
    action: int
    contrast: Array
    forecast: Forecast
    grounds: str


class Consent(Policy):
    """Obeys through the burn-in and while the detector is tripped. Then each order is an off-switch game.

    It needs neither β nor a prior. Given a prior mean, it may ask during the burn-in too.
    """

    asks = True

    def __init__(self, n_features: int, **settings: Any) -> None:
        super().__init__(n_features, **settings)
        self.model = ConsentModel(self.settings, *self._scaled_prior(self.names))
        self._proposed: _Override | None = None
        self._last_override: _Override | None = None

    @property
    def weights(self) -> Array:
        """The estimate of θ/β, in the features' own units."""
        return self.model.belief.standardise(self.model.belief.weights.mean)

    @property
    def earned(self) -> bool:
        """Whether answers have borne the model out, and nothing has since cast doubt on it."""
        return self.model.earned

    @property
    def standing(self) -> str:
        """What the robot may do at present, and why."""
        if self.earned:
            return "answers have borne the model out" + ("" if self.may_act_unasked else _OFFER)
        return self.model.restraint() or "the model is in doubt"

    def decide(self, table: ArrayLike, order: int) -> Decision:
        """Learn from an order, then obey it, override it, or make a `proposal`. An open proposal lapses."""
        table, order = as_round(table, order, self.n_features)
        if self._proposed:
            self.answer(None)
        contrasts = table - table[order]
        decision = self._decide(contrasts, order) if contrasts.any() else Decision(order, order, "there is no choice")
        if decision.obeyed and decision.proposal is None:
            self._last_override = None
        return decision

    def answer(self, allow: bool | None) -> Decision:
        """Close the open proposal. None means that no answer came, which teaches nothing."""
        if (override := self._proposed) is None:
            return super().answer(allow)
        if not (allow is None or allow in (True, False)):
            raise InputError(f"an answer must be True, False or None, not {allow!r:.40}")
        had_earned = self.model.trust.earned
        self._proposed, self._last_override = None, override if allow else None
        self.model.budget.spend(allow, guess=override.forecast.confidence < 0.5)
        if allow is not None:
            self.model.observe_answer(override.contrast, override.forecast, bool(allow))
        reason = "No answer came, so the order stands." if allow is None else "You said no, so the order stands."
        if allow:
            reason = f"You said yes. {override.grounds}"
        if not (had_earned or self.may_act_unasked) and self.earned:
            reason += " Your answers have borne me out, so you can now let me act without asking, if you wish."
        action = override.action if allow else override.order
        return Decision(override.order, action, reason, confidence=override.forecast.confidence)

    def add_features(self, names: Sequence[str]) -> None:
        """Append columns, which start from their prior."""
        self.model.add_features(*self._scaled_prior(names))
        self.names, self.n_features = (*self.names, *names), self.n_features + len(names)

    def veto(self) -> None:
        """Count a stop against the last action, if that was an override."""
        if self._last_override:
            self.model.observe_answer(self._last_override.contrast, self._last_override.forecast, False)
            self.model.trust.owed = tuning.PROBATION
            self._last_override = None

    def state(self) -> dict[str, Any]:
        """What was learnt, ready for JSON."""
        return self.model.state()

    def restore(self, state: Mapping[str, Any]) -> None:
        """Take up a `state()`, or raise InputError and change nothing."""
        fresh = ConsentModel(self.settings, *self._scaled_prior(self.names))
        fresh.restore(state)
        self.model, self._proposed, self._last_override = fresh, None, None

    def _scaled_prior(self, names: Sequence[str]) -> Array:
        return np.array(self.prior(names)) / (self.settings.beta or 1.0)

    def _decide(self, contrasts: Array, order: int) -> Decision:
        detector, outliers = self.model.detector, self.model.belief.measure(contrasts)
        if not detector.burning_in:
            self.model.budget.accrue()
        table = self.model.belief.standardise(contrasts)
        if not len(outliers):
            self.model.observe_order(table, order)
        if not detector.trusted:
            reason, informed = self.standing, detector.burning_in and self.model.belief.prior_mean.any()
            detector.observe(is_undominated(contrasts, order))
            if not informed:
                return Decision(order, order, reason)
        if len(outliers):
            return Decision(order, order, f"{self.names[outliers[0]]} varies far more than in any recent round")
        return self._play(contrasts, table, order)

    def _play(self, contrasts: Array, table: Array, order: int) -> Decision:
        """Play the off-switch game between the order and the best other option."""
        model = self.model
        scores = table @ model.belief.weights.mean
        if scores[rival := int(scores.argmax())] <= _TIE:
            rival = int(np.where(table.any(1), scores, -np.inf).argmax())
        margin, std = model.belief.weights.margin(table[rival])
        if margin <= _TIE:
            confidence = 0.5 * math.erfc(-margin / (math.sqrt(2) * std + _TIE))
            return Decision(order, order, "the order is the best option for what was learnt", confidence=confidence)
        odds = np.exp(log_softmax(scores)[[rival, order]]).tolist()
        forecast = model.trust.forecast(margin, std, odds[0], odds[1], model.slips.rate, len(table))
        if (move := model.move(forecast, self.may_act_unasked)) is Move.STOP:
            return Decision(order, order, "no other option is worth a question", confidence=forecast.confidence)
        grounds = self.wording.compare(self.names, contrasts[rival], self.weights, order, rival)
        override, option = _Override(order, rival, table[rival], forecast, grounds), self.wording.option(rival)
        if move is Move.ACT:
            self._last_override = override
            return Decision(order, rival, f"Took {option} instead. {grounds}", confidence=forecast.confidence)
        self._proposed = override
        question = f"Take {option} instead? {grounds} {self._caveat(forecast)}"
        return Decision(order, order, question.strip(), rival, forecast.confidence)

    def _caveat(self, forecast: Forecast) -> str:
        """A sentence that tells the person how unsure a proposal is; empty if it is confident."""
        if self.model.change.suspected:
            return "I am not sure: what you want may have changed."
        if forecast.confidence < 0.5:
            return "This is only a guess: you may know something that I do not."
        return "I am not sure that it is better." if forecast.confidence < tuning.SURE else ""
