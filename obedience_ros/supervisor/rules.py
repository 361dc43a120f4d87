"""Every order gets exactly one action or one refusal, and none is acted on unless the switch is alive and released."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from obedience_ros.errors import ObedienceError
from obedience_ros.profiles import Profiles
from obedience_ros.supervisor.messages import Action, Answer, Id, MessageError, Order, Proposal, Refusal, Reply
from obedience_ros.supervisor.operator_policy import OperatorPolicy, enrol
from obedience_ros.supervisor.settings import SupervisorSettings

STOPPED, NO_SWITCH = "stopped", "the off switch is absent or dead"
HELD_UP = "this order was held up by a freeze or a stop, so it may be stale"
_DRAIN_TIME = 0.3  # s after a freeze in which every order counts as held up, whatever its sender's clock says.
_MAX_LAG = 3.0  # s after a freeze or stop in which that clock is believed. One that is slow costs no more than this.


@dataclass(frozen=True)
class _Question:
    order: Order
    policy: Any
    deadline: float


class Supervisor:
    """Replies go to `send`, and each bad message gets one line in `warn`. Times are from a steady clock."""

    def __init__(
        self,
        settings: SupervisorSettings,
        profiles: Profiles[OperatorPolicy],
        send: Callable[[Reply], object],
        warn: Callable[[str], object],
    ) -> None:
        self.settings, self.profiles, self._send, self._warn = settings, profiles, send, warn
        self.halted: str | None = NO_SWITCH
        """Why orders are refused, if they are."""
        self.unanswered = False
        """Whether the last proposal timed out."""
        self.counts = Counter(obeyed=0, overridden=0, asked=0, refused=0)
        self._learner, self._last_switch = profiles.learner, -math.inf
        self._last_tick, self._last_freeze, self._last_stop = math.inf, -math.inf, -math.inf
        self._question: _Question | None = None
        self._last: tuple[float, Action] | None = None
        self._accepted: str | None = None
        self._asked_at: dict[Id, float] = {}

    def switch(self, now: float, engaged: bool) -> None:
        """Hear from the switch. A long silence before it may have hidden a stop."""
        if engaged:
            self._last_stop = now
            self._halt(now, STOPPED)
        self.tick(now)
        self._last_switch, self.halted = now, STOPPED if engaged else None

    def worked(self, seconds: float) -> None:
        """Say how much CPU time the last call took, since that was no freeze."""
        self._last_tick += seconds

    def tick(self, now: float) -> None:
        """Notice a freeze, a dead switch, a change of profile, and a proposal that has timed out. Call it often."""
        if now - self._last_tick > self.settings.switch_timeout / 3:
            self._last_freeze = now
        self._last_tick = now
        if now - self._last_switch > self.settings.switch_timeout:
            self._halt(now, NO_SWITCH)
        if self._learner is not self.profiles.learner:
            self._close(now, None, "the operator's profile was changed")
            self._learner, self._accepted, self._asked_at, self.unanswered = self.profiles.learner, None, {}, False
        if self._question and now >= self._question.deadline:
            self.unanswered = True
            self._close(now, None, f"the {self.settings.answer_timeout:g} s ran out")

    def order(self, now: float, text: str, listening: bool, lag: float = 0.0) -> None:
        """Take an order, sent `lag` seconds ago. `listening` is whether anybody would hear a proposal."""
        self.tick(now)
        since_freeze, since_stop = now - self._last_freeze, now - self._last_stop
        held_up = since_freeze < _DRAIN_TIME or min(since_freeze, since_stop) < min(lag, _MAX_LAG)
        if text == self._accepted:  # A repeat is the same order, and no new evidence.
            if self._last and not self._question and not held_up:
                self._send(self._last[1])
            return
        try:
            order = Order.read(text)
        except MessageError as error:
            self._reject(error)
            return
        if self.halted or held_up:
            self._refuse(order.id, self.halted or HELD_UP)
            return
        try:
            self._take(now, order, listening)
            self._accepted = text
        except (ObedienceError, ArithmeticError, ValueError) as error:
            self._reject(MessageError("order", str(error), order.id))

    def answer(self, now: float, text: str) -> None:
        """Take an answer. Any but the first, in time, to the open proposal is dropped."""
        self.tick(now)
        try:
            answer = Answer.read(text)
        except MessageError as error:
            self._warn(str(error))
            return
        if self._question and answer.id == self._question.order.id:
            self.unanswered = False
            self._close(now, answer.allow)

    def close(self) -> None:
        """Refuse the order that is waiting for an answer, and save the profile."""
        self._cancel("the supervisor is shutting down")
        self.profiles.flush()

    def _take(self, now: float, order: Order, listening: bool) -> None:
        misfit = enrol(self.profiles, order.features)
        self._learner = self.profiles.learner
        self._close(now, None, "the next order came first")
        if misfit:
            self._warn(f"order {order.id!r} is obeyed, and teaches nothing: {misfit}")
            self._act(now, order, order.index, misfit)
            return
        policy = self._learner.policy
        decision = policy.decide(order.table, order.index)
        if decision.proposal is None:
            self._act(now, order, decision.action, decision.reason)
            return
        timeout = self.settings.answer_timeout
        self._question = _Question(order, policy, now + timeout)
        for id in list(takewhile(lambda id: now - self._asked_at[id] > 2 * timeout, self._asked_at)):
            del self._asked_at[id]
        if not listening:
            self._close(now, None, "nobody is listening to proposals")
        elif order.id in self._asked_at:
            self._close(now, None, "this id was just asked about, so a late answer could be mistaken")
        else:
            self._asked_at[order.id] = now
            self.counts["asked"] += 1
            names = order.options[order.index], order.options[decision.proposal]
            self._send(Proposal(order.id, *names, decision.reason, timeout))

    def _close(self, now: float, allow: bool | None, cause: str = "") -> None:
        if question := self._question:
            self._question, decision = None, question.policy.answer(allow)
            reason = f"{cause}, so {decision.reason}" if cause else decision.reason
            self._act(now, question.order, decision.action, reason)

    def _cancel(self, reason: str) -> None:
        if question := self._question:
            self._question = None
            self._refuse(question.order.id, reason)
            question.policy.answer(None)

    def _halt(self, now: float, reason: str) -> None:
        self.halted, self._accepted, last, self._last = reason, None, self._last, None
        if last:
            self._send(Refusal(id=last[1].id, reason=reason))
            policy = self._learner.policy
            if reason == STOPPED and now - last[0] <= self.settings.veto_window and policy:
                policy.veto()
        self._cancel(reason)

    def _act(self, now: float, order: Order, index: int, reason: str) -> None:
        action = Action(order.id, order.options[order.index], order.options[index], index == order.index, reason)
        self._last = now, action
        self.counts["obeyed" if action.obeyed else "overridden"] += 1
        self._send(action)

    def _refuse(self, id: Id | None, reason: str) -> None:
        self.counts["refused"] += 1
        self._send(Refusal(id=id, reason=reason))

    def _reject(self, error: MessageError) -> None:
        self._refuse(error.id, str(error))
        self._warn(str(error))
