"""The options on offer, the supervisor's open proposal, and the outcomes of its last orders."""

import secrets
from dataclasses import dataclass
from typing import Any

from obedience_ros.console.offers import Offer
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
class OpenOffer:
    key: int
    """Random, so that a choice among old options cannot pick one of the new."""
    message: Offer
    table: dict[str, Any]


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
    operator: str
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
        self.offer: OpenOffer | None = None
        self.chosen: dict[int, int] = {}
        """The index of the option that was ordered, under its offer's key."""
        self.open: OpenProposal | None = None
        self.rows: tuple[OutcomeRow, ...] = ()
        self.last: Action | Refusal | None = None
        """The newest message on `actions`."""
        self.settled: Action | None = None
        """The action that closed the last offer."""
        self._last_heard = 0.0
        self._finished: Offer | None = None

    def put_offer(self, offer: Offer, now: float) -> None:
        """A task may repeat its offer, so that a console that starts late hears it. A repeat changes nothing."""
        if offer != self._finished and not (self.offer and self.offer.message == offer):
            self.offer = OpenOffer(_new_key(), offer, offer.table())

    def choose(self, key: int, option: int) -> str | None:
        """The order for an option of the open offer. It may be sent again, but not changed while it is under way."""
        offer = self.offer
        if (
            offer
            and offer.key == key
            and option < len(offer.message.options)
            and self.chosen.get(key, option) == option
        ):
            self.chosen = {key: option}
            return offer.message.order(option)
        return None

    def proposal(self, now: float) -> OpenProposal | None:
        proposal = self.open
        return proposal if proposal and now < proposal.deadline else None

    def put_proposal(self, proposal: Proposal, now: float) -> None:
        # Topics keep no order between them, so the action that a stop forced may come before its proposal.
        if self.last and self.last.id == proposal.id and now - self._last_heard < 0.5:
            return
        self.open = OpenProposal(_new_key(), proposal, now + proposal.timeout) if proposal.timeout > 0 else None

    def put_action(self, action: Action | Refusal, now: float) -> None:
        self.last, self._last_heard = action, now
        self._add(action, action.outcome, action.reason)

    def abandon(self) -> None:
        """Close the proposal of a supervisor that has gone."""
        if proposal := self.open:
            self._add(proposal.message, "lost", "the supervisor fell silent while it was asking")

    def keep_only(self, operator: str) -> None:
        """One operator's orders are no business of the next."""
        self.rows = tuple(row for row in self.rows if row.operator == operator)

    def _add(self, action: Reply, outcome: str, reason: str) -> None:
        earlier, key = next((row.name for row in reversed(self.rows) if row.id == action.id), "An order"), None
        if (proposal := self.open) and proposal.message.id == action.id:
            self.open, earlier, key = None, quote(proposal.message, proposal.message.order), proposal.key
        if (offer := self.offer) and offer.message.id == action.id:  # An order that came to nothing can be given again.
            self.chosen = {}
            if isinstance(action, Action):
                self.offer, self._finished, self.settled = None, offer.message, action
        names = {part: quote(action, getattr(action, part, "")) for part in ("order", "action", "proposed")}
        tone, title, text = _OUTCOMES[outcome]
        name, text = names["action"] if isinstance(action, Action) else earlier, text.format(earlier=earlier, **names)
        row = OutcomeRow(_new_key(), action.id, action.operator, name, key, outcome, tone, title, text, reason)
        self.rows = (*self.rows[1 - MAX_OUTCOMES :], row)


def quote(reply: Reply, option: str) -> str:
    """An option's label if the order gave it one, or else its name, in quotes."""
    return f"“{getattr(reply, 'labels', {}).get(option, option)}”"


def _new_key() -> int:
    return secrets.randbits(48)
