"""What the supervisor sends. Each is published as one JSON object of its fields. Times are Unix seconds."""

import time
from dataclasses import dataclass, field
from typing import Literal

from obedience_ros.schema import Count, Text
from obedience_ros.supervisor.messages import Id

ActionOutcome = Literal["obeyed", "allowed", "vetoed", "timed_out", "unanswered", "overridden"]


@dataclass(frozen=True, kw_only=True)
class Reply:
    """`confidence` is the chance that the best other option is better than the order."""

    id: Id | None
    reason: Text
    operator: str
    policy: str
    confidence: float | None = None
    time: float = field(default_factory=time.time)


@dataclass(frozen=True, kw_only=True)
class Proposal(Reply):
    """A question. `differences` are the proposal's numeric features less the order's."""

    id: Id
    order: Text
    proposal: Text
    differences: dict[str, float]
    timeout: float
    deadline: float
    labels: dict[str, Text] = field(default_factory=dict)
    """What the order's `labels` call the options that are named here."""


@dataclass(frozen=True, kw_only=True)
class Action(Reply):
    """The option to carry out, and the one that was `proposed`. Clients tell a question by the key `proposal`."""

    order: Text
    action: Text
    obeyed: bool
    outcome: ActionOutcome
    proposed: Text | None
    answer: bool | None
    labels: dict[str, Text] = field(default_factory=dict)
    """What the order's `labels` call the options that are named here."""


@dataclass(frozen=True, kw_only=True)
class Refusal(Reply):
    """The refusal of an order, or the withdrawal of its proposal or action."""

    outcome: Literal["refused", "withdrawn"]
    action: None = None
    proposed: Text | None = None
    answer: None = None


@dataclass(frozen=True, kw_only=True)
class SupervisorSummary:
    """`supervisor/summary`. The four counts run from the node's start."""

    ready: bool
    halted: Text | None
    """Why orders are refused, if they are."""
    policy: Text
    operator: Text
    standing: Text
    """What the policy may do at present, in words."""
    asks: bool
    """Whether the policy makes proposals. `earned` and `may_act_unasked` mean nothing to one that does not."""
    earned: bool
    may_act_unasked: bool
    obeyed: Count
    overridden: Count
    asked: Count
    refused: Count
    features: tuple[str, ...]
