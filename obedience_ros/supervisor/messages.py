"""What the supervisor hears: orders and answers, each one JSON object."""

import json
import math
import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from obedience_ros.errors import InputError
from obedience_ros.supervisor.features import Cell
from obedience_ros.supervisor.options import MAX_NAME, NUMBERS, read_values, read_words

MAX_ORDER_BYTES, MAX_ANSWER_BYTES = 8_000_000, 100_000
MAX_OPTIONS, MAX_DEPTH = 5000, 16
Id = int | float | str
_ID = r'"id"\s*:\s*(0|-?[1-9][0-9]{0,17}|"[ !#-\[\]-~]{0,200}")\s*'


class MessageError(InputError):
    """A message that cannot be used.

    Args:
        kind: Either "order" or "answer".
        cause: What is wrong with it.
        id: The message's own id, if that much could be read.
    """

    def __init__(self, kind: str, cause: str, id: Id | None = None) -> None:
        self.id = id
        super().__init__(f"bad {kind}{'' if id is None else f' {id!r}'}: {cause}")


@dataclass(frozen=True)
class Order:
    """A round. `values` has each feature, sorted by name, with a cell for each of the `options`. None is unknown."""

    id: Id
    options: tuple[str, ...]
    values: dict[str, list[Cell]]
    index: int
    insist: bool = False
    labels: dict[str, Any] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)

    @classmethod
    def read(cls, text: str) -> "Order":
        """Parse an order. Raises `MessageError`, which names the cause and the place."""
        id, content = _open("order", text, MAX_ORDER_BYTES, body="options")
        options, order, insist = content.get("options"), content.get("order"), content.get("insist")
        try:
            if not isinstance(options, dict) or not 1 <= len(options) <= MAX_OPTIONS:
                raise InputError(f'"options" must be an object of 1 to {MAX_OPTIONS} named options')
            if not isinstance(order, str) or order not in options:
                raise InputError(f'"order" must name one of the options {list(options)!r:.120}, not {order!r:.60}')
            if not isinstance(insist, bool | None):
                raise InputError(f'"insist" must be true or false, not {insist!r:.60}')
            labels, units = read_words(content.get("labels"), nested=True), read_words(content.get("units"))
            return cls(
                id, tuple(options), read_values(options), list(options).index(order), bool(insist), labels, units
            )
        except InputError as error:
            raise MessageError("order", str(error), id) from None

    @property
    def name(self) -> str:
        """The option that was ordered."""
        return self.options[self.index]

    def differences(self, option: str) -> dict[str, float]:
        """An option's numeric features less the order's, where both are known and they differ."""
        row = self.options.index(option)
        pairs: dict[str, Any] = {name: (cells[row], cells[self.index]) for name, cells in self.values.items()}
        return {name: float(a - b) for name, (a, b) in pairs.items() if {type(a), type(b)} <= NUMBERS and a != b}

    def likeness(self, earlier: "Order", rival: str) -> float:
        """From 0 to 1: how far this order repeats an earlier one, for which the robot had preferred `rival`.

        It is the share of the features, among those in which the rival differed from the order, whose difference has
        changed by at most 50%. It is 0 if another option is ordered, or if the rival is no longer offered.
        """
        if self.name != earlier.name or rival not in self.options:
            return 0.0
        old, new = earlier.differences(rival), self.differences(rival)
        return sum(abs(new.get(name, 0) / old[name] - 1) <= 0.5 for name in old) / len(old) if old else 1.0


@dataclass(frozen=True)
class Answer:
    """A person's answer to the proposal of the same `id`."""

    id: Id
    allow: bool

    @classmethod
    def read(cls, text: str) -> "Answer":
        """Parse an answer, or raise `MessageError`. Only `true` is consent: neither 1 nor "false" is."""
        id, content = _open("answer", text, MAX_ANSWER_BYTES)
        if not isinstance(allow := content.get("allow"), bool):
            raise MessageError("answer", f'"allow" must be true or false, not {allow!r:.60}', id)
        return cls(id, allow)


def _open(kind: str, text: str, limit: int, body: str | None = None) -> tuple[Id, dict[str, Any]]:
    """A message's id and content. The caller checks the shape of its `body`."""
    if len(text) > limit or (len(text) > limit // 4 and len(text.encode(errors="replace")) > limit):
        # It is not parsed, so that a flood drains quickly. An id that comes first or last is still found.
        found = re.match(rf"\s*\{{\s*{_ID},", text[:1000]) or re.search(rf",\s*{_ID}\}}\s*$", text[-1000:])
        raise MessageError(kind, f"it is over the limit of {limit:,} bytes", json.loads(found[1]) if found else None)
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
