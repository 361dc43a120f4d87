"""The options on offer, the supervisor's open proposal, and the outcomes of its last orders."""

import secrets
from dataclasses import dataclass
from typing import Any

from obedience_ros.console.offers import Offer
from obedience_ros.console.words import sentence
from obedience_ros.supervisor.replies import Action, Proposal, Refusal, Reply

MAX_OUTCOMES = 30
_TEXTS = {
    "obeyed": "{order}.",
    "allowed": "{action} instead of {order}.",
    "overridden": "{action} instead of {order}, unasked.",
    **dict.fromkeys(("vetoed", "timed_out", "unanswered"), "{order} stands, not {proposed}."),
    "withdrawn": "{earlier} is called off.",
    "refused": "An order was not carried out.",
    "lost": "{earlier} has had no action.",
}
_TONES = {"allowed": "active", "overridden": "active", "withdrawn": "stopped", "refused": "unknown", "lost": "unknown"}
"""Any other outcome is calm."""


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
    """What became of one order."""

    key: int
    id: object
    operator: str
    name: str
    """The option that was carried out or ordered, in quotes."""
    proposal_key: int | None
    outcome: str
    text: str
    reason: str

    def shown(self, answer: tuple[int, bool] | None) -> dict[str, Any]:
        """The row for a page whose last answer was this: a proposal's key, and whether it allowed."""
        key, allowed = answer or (-1, False)
        too_late = key == self.proposal_key and self.outcome != ("allowed" if allowed else "vetoed")
        return {
            "key": self.key + too_late,  # With a new key, the row is drawn and spoken again.
            "tone": _TONES.get(self.outcome, "calm"),
            "title": self.outcome.replace("_", " ").capitalize(),
            "text": f"Your {'allow' if allowed else 'veto'} came too late. {self.text}" if too_late else self.text,
            "reason": sentence(self.reason),
        }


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
        """Add the row of an order that has ended, and close its proposal and its offer."""
        earlier, key = next((row.name for row in reversed(self.rows) if row.id == action.id), "An order"), None
        if (proposal := self.open) and proposal.message.id == action.id:
            self.open, earlier, key = None, quote(proposal.message, proposal.message.order), proposal.key
        if (offer := self.offer) and offer.message.id == action.id:  # An order that came to nothing can be given again.
            self.chosen = {}
            if isinstance(action, Action):
                self.offer, self._finished, self.settled = None, offer.message, action
        names = {part: quote(action, getattr(action, part, "")) for part in ("order", "action", "proposed")}
        name = names["action"] if isinstance(action, Action) else earlier
        text = _TEXTS[outcome].format(earlier=earlier, **names)
        row = OutcomeRow(_new_key(), action.id, action.operator, name, key, outcome, text, reason)
        self.rows = (*self.rows[1 - MAX_OUTCOMES :], row)


def quote(reply: Reply, option: str) -> str:
    """An option's label if the order gave it one, or else its name, in quotes."""
    return f"“{getattr(reply, 'labels', {}).get(option, option)}”"


def _new_key() -> int:
    return secrets.randbits(48)
