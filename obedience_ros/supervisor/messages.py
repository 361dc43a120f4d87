"""The supervisor's four messages, each one JSON object."""

import json
import math
from collections import Counter
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

import numpy as np

from obedience_ros.errors import InputError
from obedience_ros.irl.checks import LARGEST, Array

MAX_CHARACTERS, MAX_ANSWER_CHARACTERS = 16_000_000, 100_000
MAX_OPTIONS, MAX_FEATURES, MAX_NAME, MAX_DEPTH = 5000, 500, 200, 16
Id = int | float | str
_NUMBERS = {int, float}


class MessageError(InputError):
    """A message that cannot be used. `id` is its own, if that much could be read."""

    def __init__(self, kind: str, cause: str, id: Id | None = None) -> None:
        self.id = id
        super().__init__(f"bad {kind}{'' if id is None else f' {id!r}'}: {cause}")


@dataclass(frozen=True)
class Order:
    """A round. `table` has a row for each of the `options`, and a column for each of the `features`, sorted by name."""

    id: Id
    options: tuple[str, ...]
    features: tuple[str, ...]
    table: Array
    index: int

    @classmethod
    def read(cls, text: str) -> "Order":
        """Raises `MessageError`, naming the cause and the place."""
        id, content = _open("order", text, MAX_CHARACTERS, body="options")
        options, order = content.get("options"), content.get("order")
        try:
            if not isinstance(options, dict) or not 1 <= len(options) <= MAX_OPTIONS:
                raise InputError(f'"options" must be an object of 1 to {MAX_OPTIONS} named options')
            if not isinstance(order, str) or order not in options:
                raise InputError(f'"order" must name one of the options {list(options)!r:.120}, not {order!r:.60}')
            return cls(id, tuple(options), *_tabulate(options), list(options).index(order))
        except InputError as error:
            raise MessageError("order", str(error), id) from None


@dataclass(frozen=True)
class Answer:
    id: Id
    allow: bool

    @classmethod
    def read(cls, text: str) -> "Answer":
        """Raises `MessageError`. Only `true` is consent: neither 1 nor "false" is."""
        id, content = _open("answer", text, MAX_ANSWER_CHARACTERS)
        if not isinstance(allow := content.get("allow"), bool):
            raise MessageError("answer", f'"allow" must be true or false, not {allow!r:.60}', id)
        return cls(id, allow)


@dataclass(frozen=True)
class Proposal:
    id: Id
    order: str
    proposal: str
    reason: str
    timeout: float


@dataclass(frozen=True)
class Action:
    id: Id
    order: str
    action: str
    obeyed: bool
    reason: str


@dataclass(frozen=True, kw_only=True)
class Refusal:
    """The refusal of an order, or the withdrawal of its action."""

    id: Id | None
    action: None = None
    reason: str


Reply = Proposal | Action | Refusal


def _open(kind: str, text: str, limit: int, body: str | None = None) -> tuple[Id, dict[str, Any]]:
    """A message's id and content. The caller checks the shape of its `body`."""
    if len(text) > limit:
        raise MessageError(kind, f"it has {len(text):,} characters, and the limit is {limit:,}")
    too_deep = f"it is nested more than {MAX_DEPTH} deep"
    try:
        content = json.loads(text, object_pairs_hook=_without_repeats)
    except RecursionError:
        raise MessageError(kind, too_deep) from None
    except ValueError as error:
        raise MessageError(kind, f"it is not valid JSON: {error}") from None
    if not isinstance(content, dict):
        raise MessageError(kind, f"it must be a JSON object, not {text!r:.60}")
    id: Any = content.get("id")
    if type(id) not in (int, float, str) or len(str(id)) > MAX_NAME or (type(id) is float and not math.isfinite(id)):
        raise MessageError(kind, f'"id" must be a number, or text of up to {MAX_NAME} characters')
    level = [value for name, value in content.items() if name != body]
    for _ in range(MAX_DEPTH - 1):
        level = [inner for value in level for inner in _contents(value)]
    if any(isinstance(value, dict | list) for value in level):
        raise MessageError(kind, too_deep, id)
    return id, content


def _contents(value: Any) -> Any:
    return value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(content := dict(pairs)) < len(pairs):
        raise ValueError(f"the name {Counter(name for name, _ in pairs).most_common(1)[0][0]!r:.60} appears twice")
    return content


def _tabulate(options: dict[str, Any]) -> tuple[tuple[str, ...], Array]:
    first_name, first = next(iter(options.items()))
    for name, row in options.items():
        if not isinstance(row, dict) or not 1 <= len(row) <= MAX_FEATURES:
            raise InputError(f"option {name!r:.60} must be an object of 1 to {MAX_FEATURES} named features")
        if row.keys() != first.keys():
            odd = min(row.keys() ^ first.keys())
            raise InputError(f"option {first_name if odd in row else name!r:.60} lacks the feature {odd!r:.60}")
    if len(longest := max([*options, *first], key=len)) > MAX_NAME:
        raise InputError(f"the name {longest!r:.60} is over {MAX_NAME} characters long")
    features = tuple(sorted(first))
    for name, row in options.items():
        for feature, value in row.items():
            if type(value) not in _NUMBERS or not -LARGEST <= value <= LARGEST:
                shown = type(value).__name__ if isinstance(value, dict | list) else json.dumps(value)[:40]
                raise InputError(f"{feature!r} of option {name!r} must be a number within ±{LARGEST:g}, not {shown}")
    table = np.array(list(map(itemgetter(*features), options.values())), dtype=float)
    return features, table.reshape(len(options), -1)
