"""Every order gets exactly one action or one refusal, and none is acted on unless the switch is alive and released."""

from collections import Counter
from collections.abc import Callable

from obedience_ros.profiles import Profiles
from obedience_ros.supervisor.dialogue import Dialogue
from obedience_ros.supervisor.liveness import HELD_UP, NO_SWITCH, STOPPED, Liveness
from obedience_ros.supervisor.messages import Answer, Id, MessageError, Order
from obedience_ros.supervisor.operator_policy import OperatorPolicy
from obedience_ros.supervisor.replies import Action, Proposal, Refusal, Reply
from obedience_ros.supervisor.settings import SupervisorSettings
from obedience_ros.supervisor.study_log import StudyLog


class Supervisor:
    """The supervisor, without ROS. Times are seconds on a steady clock.

    Args:
        settings: The policy and the timeouts.
        profiles: What has been learnt about each operator.
        send: Publishes a reply.
        warn: Takes one line for each bad message.
        log: Takes each round that ends, if there is one.
    """

    def __init__(
        self,
        settings: SupervisorSettings,
        profiles: Profiles[OperatorPolicy],
        send: Callable[[Reply], object],
        warn: Callable[[str], object],
        log: StudyLog | None = None,
    ) -> None:
        self.settings, self.profiles, self.log, self._send, self._warn = settings, profiles, log, send, warn
        self.liveness = Liveness(settings.switch_timeout)
        self.halted: str | None = NO_SWITCH
        """Why orders are refused, if they are."""
        self.unanswered = False
        """Whether the last proposal timed out."""
        self.counts = Counter(obeyed=0, overridden=0, asked=0, refused=0)
        self._dialogue, self._now = self._new_dialogue(), 0.0
        self._last: tuple[float, Action] | None = None
        self._accepted: str | None = None

    def switch(self, now: float, engaged: bool) -> None:
        """Hear from the switch. A long silence before it may have hidden a stop."""
        if engaged:
            self.liveness.last_stop = now
            self._halt(now, STOPPED)
        self.tick(now)
        self.liveness.last_switch, self.halted = now, STOPPED if engaged else None

    def tick(self, now: float) -> None:
        """Notice a freeze, a dead switch, a change of profile, and a proposal that has timed out. Call it often."""
        self._now = now
        if not self.liveness.tick(now):
            self._halt(now, NO_SWITCH)
        if self._dialogue.learner is not self.profiles.learner:
            self._dialogue.close(now, "unanswered", "The operator's profile was changed. ")
            self._dialogue, self._accepted, self.unanswered = self._new_dialogue(), None, False
        if self._dialogue.open and now >= self._dialogue.open.deadline:
            self.unanswered = True
            self._dialogue.close(now, "timed_out")

    def order(self, now: float, text: str, listening: bool, lag: float = 0.0) -> None:
        """Take an order.

        Args:
            now: Seconds on the steady clock.
            text: Its JSON.
            listening: Whether anybody would hear a proposal.
            lag: Seconds since it was sent, by the sender's clock.
        """
        self.tick(now)
        held_up = self.liveness.held_up(now, lag)
        if text == self._accepted:  # A repeat is the same order, and no new evidence.
            if self._last and not self._dialogue.open and not held_up:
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
            self._dialogue.take(now, order, listening)
            self._accepted = text
        except Exception as error:  # Whatever another package's policy raises, the order must get its reply.
            self._reject(MessageError("order", str(error) or repr(error), order.id))

    def answer(self, now: float, text: str) -> None:
        """Take an answer. Any but the first, in time, to the open proposal is dropped."""
        self.tick(now)
        try:
            answer = Answer.read(text)
        except MessageError as error:
            self._warn(str(error))
            return
        if self._dialogue.open and answer.id == self._dialogue.open.order.id:
            self.unanswered = False
            self._dialogue.close(now, "allowed" if answer.allow else "vetoed")

    def close(self) -> None:
        """Withdraw the proposal that is waiting for an answer, and save the profile and the log."""
        self._dialogue.withdraw("the supervisor is shutting down")
        self.profiles.flush()
        if self.log:
            self.log.close()

    def _new_dialogue(self) -> Dialogue:
        return Dialogue(self.settings, self.profiles.operator, self.profiles.learner, self._reply, self.log)

    def _halt(self, now: float, reason: str) -> None:
        self.halted, self._accepted = reason, None
        if self._last:
            acted, action = self._last
            self._last = None
            self._send(
                Refusal(
                    id=action.id, reason=reason, outcome="withdrawn", operator=action.operator, policy=action.policy
                )
            )
            if reason == STOPPED and now - acted <= self.settings.veto_window:
                self._dialogue.veto()
        self._dialogue.withdraw(reason)

    def _reply(self, reply: Reply) -> None:
        if isinstance(reply, Action):
            self._last = self._now, reply
            self.counts["obeyed" if reply.obeyed else "overridden"] += 1
        else:
            self.counts["asked" if isinstance(reply, Proposal) else "refused"] += 1
        self._send(reply)

    def _refuse(self, id: Id | None, reason: str) -> None:
        self._reply(Refusal(id=id, reason=reason, outcome="refused", **self._dialogue.author))

    def _reject(self, error: MessageError) -> None:
        self._refuse(error.id, str(error))
        self._warn(str(error))
