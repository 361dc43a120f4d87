"""Read JSON into dataclasses, checked by their annotations. Anyone on the ROS domain may have written it."""

import json
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import is_dataclass
from functools import cache
from types import UnionType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

from obedience_ros.errors import InputError

T = TypeVar("T")
MAX_CHARACTERS = 2**21
MAX_TEXT = 2000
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


def parse(kind: type[T], text: str, source: str) -> T:
    """Read a dataclass. Unknown keys are ignored, and a field with a default may be missing."""
    with reading(text, source) as content:
        return _converter(kind)(content)  # type: ignore[arg-type]


@cache
def _converter(kind: Any) -> Callable[[Any], Any]:
    if isinstance(kind, type) and is_dataclass(kind):
        fields = {name: _converter(hint) for name, hint in get_type_hints(kind).items()}
        return lambda value: kind(**{name: fields[name](item) for name, item in value.items() if name in fields})
    origin, parts = get_origin(kind), [_converter(part) for part in get_args(kind) if part not in (..., type(None))]
    if origin is UnionType:
        return lambda value: None if value is None else parts[0](value)
    if origin is dict:
        return lambda value: {parts[0](key): parts[1](item) for key, item in value.items()}
    if len(parts) == 1:
        return lambda value: origin(map(parts[0], value))
    if parts:
        return lambda value: tuple(convert(item) for convert, item in zip(parts, value, strict=True))
    return _SCALARS[kind]


def _number(value: Any) -> float:
    if not math.isfinite(number := float(value)):
        raise ValueError(f"{number} is not finite")
    return number


def _flag(value: Any) -> bool:
    if not isinstance(value, bool):
        raise TypeError(f"{value!r:.20} is neither true nor false")
    return value


_SCALARS: dict[type, Callable[[Any], Any]] = {
    float: _number,
    int: int,
    bool: _flag,
    str: lambda value: str(value)[:MAX_TEXT],
    object: lambda value: value,
}
