"""What the supervisor sends. Each is published as one JSON object of its fields. Times are Unix seconds."""

import time
from dataclasses import dataclass, field
from typing import Literal

from obedience_ros.supervisor.messages import Id

ActionOutcome = Literal["obeyed", "allowed", "vetoed", "timed_out", "unanswered", "overridden"]


@dataclass(frozen=True, kw_only=True)
class Reply:
    """`confidence` is the chance that the best other option is better than the order."""

    id: Id | None
    reason: str
    operator: str
    policy: str
    confidence: float | None = None
    time: float = field(default_factory=time.time)


@dataclass(frozen=True, kw_only=True)
class Proposal(Reply):
    """A question. `differences` are the proposal's numeric features less the order's."""

    order: str
    proposal: str
    differences: dict[str, float]
    timeout: float
    deadline: float


@dataclass(frozen=True, kw_only=True)
class Action(Reply):
    """The option to carry out, and the one that was `proposed`. Clients tell a question by the key `proposal`."""

    order: str
    action: str
    obeyed: bool
    outcome: ActionOutcome
    proposed: str | None
    answer: bool | None


@dataclass(frozen=True, kw_only=True)
class Refusal(Reply):
    """The refusal of an order, or the withdrawal of its proposal or action."""

    outcome: Literal["refused", "withdrawn"]
    action: None = None
    proposed: str | None = None
    answer: None = None
