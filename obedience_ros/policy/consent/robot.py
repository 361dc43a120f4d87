"""A robot that asks before it overrides, until answers have earned it the right not to."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from obedience_ros.errors import InputError
from obedience_ros.irl import as_round, is_undominated
from obedience_ros.irl.checks import Array
from obedience_ros.irl.choice import log_softmax
from obedience_ros.policy.consent import stored, tuning
from obedience_ros.policy.consent.belief import WeightBelief
from obedience_ros.policy.consent.budget import QuestionBudget
from obedience_ros.policy.consent.change_detection import ChangeDetector, SlipRate
from obedience_ros.policy.consent.trust import Forecast, Trust
from obedience_ros.policy.decision import Decision, Policy
from obedience_ros.policy.detector import Detector
from obedience_ros.policy.game import Move, choose

_TIE = 1e-9


@dataclass(frozen=True)
class _Override:
    order: int
    action: int
    contrast: Array
    forecast: Forecast
    grounds: str


class Consent(Policy):
    """Obeys through the burn-in and while the detector is tripped. Then each order is an off-switch game.

    Of `PolicySettings` it uses only `burn_in` and `tolerance`. The rest it learns.
    """

    asks = True

    def __init__(self, n_features: int, **settings: Any) -> None:
        super().__init__(n_features, **settings)
        burn_in = self.settings.burn_in
        self.detector = Detector(burn_in, self.settings.tolerance, window=max(2 * burn_in, 20))
        self.belief, self.budget = WeightBelief(n_features), QuestionBudget()
        self.slips, self.change, self.trust = SlipRate(), ChangeDetector(n_features), Trust()
        self._proposed: _Override | None = None
        self._made: _Override | None = None

    @property
    def weights(self) -> Array:
        """The estimate of θ/β, in the features' own units."""
        return self.belief.standardise(self.belief.weights.mean)

    @property
    def standing(self) -> str:
        """What the robot may do at present, and why."""
        if self.detector.burning_in:
            return f"burn-in: order {self.detector.seen + 1} of {self.detector.burn_in}"
        if self.detector.tripped:
            return f"features seem to be missing: {self.detector.doubt:.0%} of recent orders were dominated"
        return self._restraint() or (
            "answers have borne the model out" if self.trust.earned else "the model is in doubt"
        )

    def decide(self, table: ArrayLike, order: int) -> Decision:
        """Learn from an order, then obey it, override it, or make a `proposal`. An open proposal lapses."""
        table, order = as_round(table, order, self.n_features)
        if self._proposed:
            self.answer(None)
        contrasts = table - table[order]
        decision = self._decide(contrasts, order) if contrasts.any() else Decision(order, order, "there is no choice")
        if decision.obeyed and decision.proposal is None:
            self._made = None
        return decision

    def answer(self, allow: bool | None) -> Decision:
        """Close the open proposal. None means that no answer came, which teaches nothing."""
        if (override := self._proposed) is None:
            return super().answer(allow)
        if not (allow is None or allow in (True, False)):
            raise InputError(f"an answer must be True, False or None, not {allow!r:.40}")
        self._proposed, self._made = None, override if allow else None
        self.budget.unanswered = self.budget.unanswered + 1 if allow is None else 0
        if allow is not None:
            self._hear(override, bool(allow))
        verdict = "no answer came" if allow is None else "allowed" if allow else "vetoed"
        return Decision(override.order, override.action if allow else override.order, f"{verdict}: {override.grounds}")

    def veto(self) -> None:
        """Count a stop against the last action, if that was an override."""
        if self._made:
            self._hear(self._made, False)
            self.trust.probation = tuning.PROBATION
            self._made = None

    def state(self) -> dict[str, Any]:
        """What was learnt, ready for JSON."""
        return stored.dump(self)

    def restore(self, state: Mapping[str, Any]) -> None:
        """Take up a `state()`, or raise InputError and change nothing."""
        fresh = Consent(self.n_features, names=self.names, **vars(self.settings))
        try:
            stored.fill(fresh, state)
        except (KeyError, TypeError) as error:
            raise InputError(f"this state is damaged, or was learnt by another policy ({error!r:.80})") from None
        vars(self).update(vars(fresh))

    def _decide(self, contrasts: Array, order: int) -> Decision:
        if not self.detector.burning_in:
            self.budget.accrue()
        trusted, outliers = self.detector.trusted, self.belief.measure(contrasts)
        table = self.belief.standardise(contrasts)
        if not len(outliers):
            self._learn(table, order)
        if not trusted:
            reason = self.standing
            self.detector.observe(is_undominated(contrasts, order))
            return Decision(order, order, reason)
        if len(outliers):
            return Decision(order, order, f"{self.names[outliers[0]]} varies far more than in any recent round")
        return self._play(contrasts, table, order)

    def _learn(self, table: Array, order: int) -> None:
        expected = self.belief.weights.mean * self.belief.sharpness
        chance = math.exp(log_softmax(table @ expected)[order])
        meant = self.slips.observe(chance, len(table))
        self.change.observe(table, order, expected, chance)
        if self.change.found:
            self.belief.reset(tuning.SCORE_VARIANCE / self.n_features)
            self.slips, self.change, self.trust, meant = SlipRate(), ChangeDetector(self.n_features), Trust(), 1.0
        self.belief.weights.update(table, order, meant, tuning.FORGET)

    def _play(self, contrasts: Array, table: Array, order: int) -> Decision:
        """The off-switch game, in which the action is the best rival and to stop is to obey."""
        scores = table @ self.belief.weights.mean
        if scores[rival := int(scores.argmax())] <= _TIE:
            rival = int(np.where(table.any(1), scores, -np.inf).argmax())
        margin, std = self.belief.weights.margin(table[rival])
        worths = table[rival] * self.belief.weights.mean
        if margin <= _TIE:
            sure = 0.5 * math.erfc(margin / (math.sqrt(2) * std + _TIE))
            grounds = self._explain(-contrasts[rival], -worths, sure)
            return Decision(order, order, f"the order is best: against the runner-up it {grounds}")
        odds = np.exp(log_softmax(scores))
        forecast = self.trust.forecast(margin, std, float(odds[rival]), float(odds[order]), self.slips.rate, len(table))
        grounds = (
            f"against the order, the robot's choice {self._explain(contrasts[rival], worths, forecast.confidence)}"
        )
        override = _Override(order, rival, table[rival], forecast, grounds)
        move, why = self._move(forecast)
        if move is Move.ASK:
            self.budget.spend()
            self._proposed = override
            return Decision(order, order, f"{grounds}; asking because {why}", rival)
        if move is Move.ACT:
            self._made = override
            return Decision(order, rival, f"{grounds}; acting unasked because {why}")
        return Decision(order, order, f"{grounds}; obeying because that is worth neither the risk nor a question")

    def _move(self, forecast: Forecast) -> tuple[Move, str]:
        trust, restraint = self.trust, self._restraint()
        acting = -math.inf if restraint else forecast.gain - forecast.risk * trust.stake
        if restraint or not trust.earned:
            asking = forecast.asked - self.budget.price(trust.lacking > trust.probation)
            move = choose(acting, asking - max(acting, 0.0))
            return move, "the gain outweighs the doubt" if move is Move.ACT else restraint or "the model is in doubt"
        if self.budget.check_due(forecast.risk / trust.hidden):
            return Move.ASK, "it checks now and then, even when sure"
        return choose(acting, -math.inf), f"{trust.answers} answers have borne the model out"

    def _restraint(self) -> str | None:
        """Why it may not act unasked, whatever the gain."""
        if self.change.suspected:
            return "the wishes may have changed"
        if self.budget.unanswered:
            return "the last question went unanswered"
        if self.trust.probation:
            return "a confident choice was vetoed"
        return f"it needs {self.trust.lacking} more answers" if self.trust.lacking else None

    def _hear(self, override: _Override, allow: bool) -> None:
        """An answer is evidence about the model, and also an order in a round of two options."""
        self.trust.observe(override.forecast, allow)
        table = np.array([0 * override.contrast, override.contrast])
        self.belief.weights.update(table, int(allow), override.forecast.relevance)

    def _explain(self, differences: Array, worths: Array, sure: float) -> str:
        """The two features that most favour an option, and the one that most tells against it."""
        ranked = sorted(zip(worths.tolist(), self.names, differences.tolist(), strict=True), reverse=True)
        chief = [row for row in ranked[:2] if row[0] > 0] + [row for row in ranked[-1:] if row[0] < 0]
        parts = "".join(f"; {name} {difference:+.3g} is worth {worth:+.2f}" for worth, name, difference in chief)
        return f"scores {sum(row[0] for row in ranked):+.2f}{parts}; {min(sure, 0.99):.0%} sure that it is better"
