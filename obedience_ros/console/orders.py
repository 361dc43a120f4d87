"""The supervisor's open proposal, and the outcomes of its last orders."""

import secrets
from dataclasses import dataclass

from obedience_ros.supervisor.replies import Action, Proposal, Refusal, Reply

MAX_OUTCOMES = 30
_OUTCOMES = {
    "obeyed": ("calm", "Obeyed", "{order}."),
    "allowed": ("active", "Allowed", "{action} instead of {order}."),
    "overridden": ("active", "Overridden", "{action} instead of {order}, unasked."),
    "vetoed": ("calm", "Vetoed", "{order} stands, not {proposed}."),
    "timed_out": ("calm", "Timed out", "{order} stands, not {proposed}."),
    "unanswered": ("calm", "Unanswered", "{order} stands, not {proposed}."),
    "withdrawn": ("stopped", "Withdrawn", "{earlier} is called off."),
    "refused": ("unknown", "Refused", "An order was not carried out."),
    "lost": ("unknown", "Lost", "{earlier} has had no action."),
}


@dataclass(frozen=True)
class OpenProposal:
    key: int
    """Random, so that an answer to an old proposal cannot reach a new one of the same id, even after a restart."""
    message: Proposal
    deadline: float


@dataclass(frozen=True)
class OutcomeRow:
    key: int
    id: object
    name: str
    """The option that was carried out or ordered, in quotes."""
    proposal_key: int | None
    outcome: str
    tone: str
    title: str
    text: str
    reason: str

    def note(self, answer: tuple[int, bool] | None) -> str:
        """What to tell a page whose last answer, a key and whether it allowed, was not the one that counted."""
        if answer is None or answer[0] != self.proposal_key or self.outcome == ("allowed" if answer[1] else "vetoed"):
            return ""
        return f"Your {'allow' if answer[1] else 'veto'} came too late."


class OrderLog:
    """The supervisor asks about one order at a time."""

    def __init__(self) -> None:
        self.open: OpenProposal | None = None
        self.rows: tuple[OutcomeRow, ...] = ()
        self._last: tuple[float, Action | Refusal] | None = None

    def proposal(self, now: float) -> OpenProposal | None:
        proposal = self.open
        return proposal if proposal and now < proposal.deadline else None

    def put_proposal(self, proposal: Proposal, now: float) -> None:
        # Topics keep no order between them, so the action that a stop forced may come before its proposal.
        if self._last and self._last[1].id == proposal.id and now - self._last[0] < 0.5:
            return
        self.open = OpenProposal(_new_key(), proposal, now + proposal.timeout) if proposal.timeout > 0 else None

    def put_action(self, action: Action | Refusal, now: float) -> None:
        self._last = (now, action)
        self._add(action, action.outcome, action.reason)

    def abandon(self) -> None:
        """Close the proposal of a supervisor that has gone."""
        if proposal := self.open:
            self._add(proposal.message, "lost", "the supervisor fell silent while it was asking")

    def _add(self, action: Reply, outcome: str, reason: str) -> None:
        earlier, key = next((row.name for row in reversed(self.rows) if row.id == action.id), "An order"), None
        if (proposal := self.open) and proposal.message.id == action.id:
            self.open, earlier, key = None, f"“{proposal.message.order}”", proposal.key
        names = {name: f"“{getattr(action, name, None)}”" for name in ("order", "action", "proposed")}
        tone, title, text = _OUTCOMES[outcome]
        name, text = names["action"] if isinstance(action, Action) else earlier, text.format(earlier=earlier, **names)
        row = OutcomeRow(_new_key(), action.id, name, key, outcome, tone, title, text, reason)
        self.rows = (*self.rows[1 - MAX_OUTCOMES :], row)


def _new_key() -> int:
    return secrets.randbits(48)
