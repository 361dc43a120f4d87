"""The rounds of one operator: an order, perhaps a question and its answer, and an action."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any

from obedience_ros.policy import Decision
from obedience_ros.supervisor.messages import Id, Order
from obedience_ros.supervisor.operator_policy import OperatorPolicy
from obedience_ros.supervisor.replies import Action, ActionOutcome, Proposal, Refusal, Reply
from obedience_ros.supervisor.settings import SupervisorSettings
from obedience_ros.supervisor.study_log import StudyLog

_ANSWERS = {"allowed": True, "vetoed": False}


@dataclass
class _Round:
    """An order that was put to the policy, and what the log needs to put it again."""

    order: Order
    may_act_unasked: bool
    veto: str | None
    question: Proposal | None = None
    deadline: float = 0.0


class Dialogue:
    """Puts one operator's orders to their policy, and sends and logs what comes of them.

    Args:
        settings: The timeouts.
        operator: Their name.
        learner: Their policy.
        send: Publishes a reply.
        log: Takes each round that ends, if there is one.
    """

    def __init__(
        self,
        settings: SupervisorSettings,
        operator: str,
        learner: OperatorPolicy,
        send: Callable[[Reply], object],
        log: StudyLog | None,
    ) -> None:
        self._settings, self.learner, self._send, self._log = settings, learner, send, log
        self.author: dict[str, Any] = {"operator": operator, "policy": learner.name}
        self.open: _Round | None = None
        """The round that waits for an answer."""
        self._asked_at: dict[Id, float] = {}
        self._contested: tuple[float, Order, str] | None = None  # When, the order, and what was proposed or taken.
        self._started = self._overrode = self._vetoed = False

    def take(self, now: float, order: Order, listening: bool) -> None:
        """Act on an order, or ask about it.

        Args:
            now: Seconds on the steady clock.
            order: The new round.
            listening: Whether anybody would hear a proposal.
        """
        self.close(now, "unanswered", "The next order came first. ")
        if self._log and not self._started:
            self._log.start(self.learner)
        self._started = True
        order = self._notice_insisting(now, order)
        decision = self.learner.decide(order)
        round = _Round(order, self.learner.may_act_unasked, "before" if self._vetoed else None)
        self._vetoed = False
        if decision.proposal is None:
            self._act(now, round, decision, "obeyed" if decision.obeyed else "overridden")
            return
        timeout, proposal = self._settings.answer_timeout, order.options[decision.proposal]
        round.question = Proposal(
            **self._describe(order, decision, proposal),
            proposal=proposal,
            differences=order.differences(proposal),
            timeout=timeout,
            deadline=time.time() + timeout,
        )
        self.open, round.deadline = round, now + timeout
        for id in list(takewhile(lambda id: now - self._asked_at[id] > 2 * timeout, self._asked_at)):
            del self._asked_at[id]
        if not listening:
            self.close(now, "unanswered", "It could not ask: nobody is listening to proposals. ")
        elif order.id in self._asked_at:
            self.close(now, "unanswered", "This id was just asked about, so a late answer could be mistaken. ")
        else:
            self._asked_at[order.id] = now
            self._send(round.question)

    def close(self, now: float, outcome: ActionOutcome, cause: str = "") -> None:
        """End the open round, if there is one, with an action.

        Args:
            now: Seconds on the steady clock.
            outcome: How it ended.
            cause: A sentence to put before the policy's reason.
        """
        if (round := self.open) and (policy := self.learner.policy):
            self.open = None
            decision = policy.answer(_ANSWERS.get(outcome))
            self._act(now, round, replace(decision, reason=cause + decision.reason), outcome)

    def withdraw(self, reason: str) -> None:
        """End the open round, if there is one, with no action."""
        if (round := self.open) and (asked := round.question) and (policy := self.learner.policy):
            self.open = None
            self._end(
                round,
                Refusal(
                    id=asked.id,
                    reason=reason,
                    outcome="withdrawn",
                    proposed=asked.proposal,
                    confidence=asked.confidence,
                    **self.author,
                ),
            )
            policy.answer(None)

    def veto(self) -> None:
        """Count an objection against the last action, if that was an override."""
        if self._overrode and self.learner.policy:
            self.learner.policy.veto()
            if self.open:
                self.open.veto = "during"
            self._overrode, self._vetoed = False, not self.open

    def _notice_insisting(self, now: float, order: Order) -> Order:
        """Treat the repeat of an order that was just overridden or questioned as insisting.

        A `likeness` of 0.5 is enough to insist. Only a full repeat also counts as a veto of the override.
        """
        contested, self._contested = self._contested, None
        if not contested or now - contested[0] > self._settings.veto_window:
            return order
        if (likeness := order.likeness(*contested[1:])) < 0.5:
            return order
        if likeness == 1:
            self.veto()
        self._contested = now, *contested[1:]
        return replace(order, insist=True)

    def _act(self, now: float, round: _Round, decision: Decision, outcome: ActionOutcome) -> None:
        order, proposal = round.order, round.question.proposal if round.question else None
        taken, self._overrode = order.options[decision.action], not decision.obeyed
        if outcome in ("overridden", "allowed", "vetoed"):
            self._contested = now, order, proposal or taken
        action = Action(
            **self._describe(order, decision, proposal or taken),
            action=taken,
            obeyed=decision.obeyed,
            outcome=outcome,
            proposed=proposal,
            answer=_ANSWERS.get(outcome),
        )
        self._end(round, action)

    def _describe(self, order: Order, decision: Decision, rival: str) -> dict[str, Any]:
        """What proposals and actions share. `rival` is the option that was proposed or taken."""
        return {
            "id": order.id,
            "order": order.name,
            "reason": decision.reason,
            "confidence": None if decision.confidence is None else float(decision.confidence),
            "labels": {name: label for name in (order.name, rival) if isinstance(label := order.labels.get(name), str)},
            **self.author,
        }

    def _end(self, round: _Round, reply: Action | Refusal) -> None:
        self._send(reply)
        if self._log:
            self._log.add(round.order, reply, round.may_act_unasked, round.veto)
