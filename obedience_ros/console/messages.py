"""The JSON that the other nodes publish, as checked values. Anyone on the ROS domain may have written it."""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from obedience_ros.errors import InputError
from obedience_ros.switch.rules import Stop
from obedience_ros.switch.status import Status

MAX_CHARACTERS = 2**18
MAX_WORDS = 2000
"""Characters of a name or reason that are shown."""


@contextmanager
def reading(text: str, source: str) -> Iterator[Any]:
    """Parse `text`, and blame its source for whatever the block then finds missing or of the wrong kind."""
    try:
        if len(text) > MAX_CHARACTERS:
            raise ValueError(f"it is over {MAX_CHARACTERS} characters long")
        yield json.loads(text)
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError) as error:
        raise InputError(f"cannot use a message from {source}: {error!r:.200}") from None


def _words(value: Any) -> str:
    return str(value)[:MAX_WORDS]


def _number(value: Any, low: float = -math.inf) -> float:
    if not low <= (number := float(value)) or math.isinf(number):
        raise ValueError(f"{number} is out of range")
    return number


def _flag(value: Any) -> bool:
    if not isinstance(value, bool):
        raise TypeError(f"{value!r:.20} is neither true nor false")
    return value


def read_status(text: str) -> Status:
    status = Status.from_json(text)
    with reading(text, "off_switch/status"):
        stop = status.stop and Stop(_words(status.stop.source), _number(status.stop.time))
        blockers, problems = (list(map(_words, lines)) for lines in (status.blockers, status.problems))
        return replace(status, engaged=_flag(status.engaged), stop=stop, blockers=blockers, problems=problems)


@dataclass(frozen=True)
class SummaryMessage:
    operator: str
    burn_in: float
    in_doubt: bool
    steering: bool
    shadow: bool
    holds_orders: bool
    """Whether an order outlives its sender, as `order_heartbeat` lets it."""
    need: float
    obedience: float
    max_reverse: float
    max_speed: float
    max_turn: float
    footprint: tuple[tuple[float, float], ...]
    weights: tuple[tuple[str, float], ...]

    @classmethod
    def read(cls, text: str) -> "SummaryMessage":
        with reading(text, "assistant/summary") as content:
            fields: dict[str, Any] = {
                **{name: _flag(content[name]) for name in ("in_doubt", "steering", "shadow")},
                **{name: _number(content[name], 0) for name in ("burn_in", "need", "obedience")},
                **{name: _number(content[name], 1e-6) for name in ("max_speed", "max_turn")},
            }
            return cls(
                holds_orders=bool(content.get("holds_orders")),
                operator=_words(content["operator"]),
                max_reverse=_number(content["max_reverse"], 0),
                footprint=tuple((_number(x), _number(y)) for x, y in content["footprint"]),
                weights=tuple((_words(name), _number(weight)) for name, weight in content["weights"].items()),
                **fields,
            )


@dataclass(frozen=True)
class DecisionMessage:
    order: tuple[float, ...]
    """Speed, turn and sideways speed."""
    command: tuple[float, ...]
    mode: str
    obeyed: bool
    reason: str

    @classmethod
    def read(cls, text: str) -> "DecisionMessage":
        with reading(text, "assistant/decisions") as content:
            motions = zip((content["order"], content["command"]), content.get("sideways", (0, 0)), strict=True)
            order, command = (tuple(map(_number, (speed, turn, sideways))) for (speed, turn), sideways in motions)
            return cls(order, command, _words(content["mode"]), _flag(content["obeyed"]), _words(content["reason"]))


@dataclass(frozen=True)
class ProposalMessage:
    id: str
    """As JSON, since a browser would round a large number."""
    order: str
    proposal: str
    reason: str
    timeout: float

    @classmethod
    def read(cls, text: str) -> "ProposalMessage":
        with reading(text, "proposals") as content:
            order, proposal, reason = (_words(content[name]) for name in ("order", "proposal", "reason"))
            return cls(json.dumps(content["id"]), order, proposal, reason, _number(content.get("timeout", 60)))

    def answer(self, allow: bool) -> str:
        return json.dumps({"id": json.loads(self.id), "allow": allow})


def read_action_id(text: str) -> str:
    """The `ProposalMessage.id` that an action settles."""
    with reading(text, "actions") as content:
        return json.dumps(content["id"])
