"""JSON values as frozen dataclasses: a format is declared once, and its writer and all its readers share the class.

    @dataclass(frozen=True)
    class Trial:
        course: Annotated[str, Length(1, 80)]
        seconds: Annotated[float, Within(0, 3600)]
        contacts: tuple[Contact, ...] = ()

    trial = loads(Trial, dumps(trial), "the last trial")

A field may be `bool`, `int`, `float`, `str`, an `Enum`, a `Literal`, another dataclass, `tuple[X, ...]`, `tuple[X, Y]`,
`list[X]`, `dict[str, X]`, a union such as `X | None`, or `Any`. Numbers must be finite, and nothing is coerced: 1 is
not true, and "1" is not a number. A field with a default may be missing, and one with `init=False` is only written.

`Annotated[X, check]` passes the value through `check`, which returns it, perhaps converted, or raises `ValueError`.
A rule that spans several fields raises `ValueError` from `__post_init__`.
"""

import json
import math
from collections.abc import Callable
from dataclasses import MISSING, dataclass, fields, is_dataclass
from enum import Enum
from functools import cache, partial, reduce
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from obedience_ros.errors import InputError, UnknownNameError

T = TypeVar("T")
Reader = Callable[[Any], Any]
MAX_CHARACTERS = 2**21
_NOUNS = {
    bool: "true or false",
    int: "a whole number",
    float: "a finite number",
    str: "text",
    list: "a list",
    dict: "an object",
    NoneType: "null",
}


@dataclass(frozen=True)
class Within:
    """Inclusive bounds on a number."""

    low: float = -math.inf
    high: float = math.inf

    def __call__(self, number: float) -> float:
        if not self.low <= number <= self.high:
            raise ValueError(f"must be from {self.low:g} to {self.high:g}, not {number!r:.40}")
        return number


@dataclass(frozen=True)
class Length:
    """Inclusive bounds on the characters of a text, or on the items of a list or an object."""

    low: int
    high: int

    def __call__(self, value: Any) -> Any:
        if not self.low <= len(value) <= self.high:
            raise ValueError(f"must have a length from {self.low} to {self.high}, not {len(value)}")
        return value


Chance = Annotated[float, Within(0, 1)]
Count = Annotated[int, Within(0)]
NonNegative = Annotated[float, Within(0)]
Text = Annotated[str, lambda text: text[:2000]]
"""Words to show to a person. A reader keeps the first 2,000 characters."""


def read(kind: type[T], value: Any, source: str, *, closed: bool = False) -> T:
    """Check a value that came from JSON or YAML, and build a `kind` from it.

    Args:
        kind: A dataclass, or any other annotation that a field may have.
        value: Dicts, lists, text, numbers, booleans and None.
        source: What to call the value in an error, such as "a message from the assistant".
        closed: Whether to refuse unknown keys, as in a file that people type. Otherwise they are ignored, so that a
            later release may add some.

    Raises:
        InputError: For example, "cannot use the plan: blocks: 2: seconds: must be from 0 to 3600, not -1.0".
    """
    try:
        return _reader(kind, closed)(value)  # type: ignore[arg-type]
    except ValueError as error:
        raise InputError(f"cannot use {source}: {error}") from None


def loads(kind: type[T], text: str | bytes, source: str, *, limit: int = MAX_CHARACTERS) -> T:
    """Parse JSON, and `read` it.

    Args:
        kind: As for `read`.
        text: One JSON value.
        source: As for `read`.
        limit: The most characters. Longer text is refused before it is parsed.
    """
    if len(text) > limit:
        raise InputError(f"cannot use {source}: it is over {limit:,} characters long")
    try:
        value = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"cannot use {source}: it is not valid JSON: {error}") from None
    return read(kind, value, source)


def dumps(value: Any, *, compact: bool = False) -> str:
    """JSON text, in which a dataclass is an object, an enum is its value, and a NumPy array is a list."""
    return json.dumps(value, default=_simplify, separators=(",", ":") if compact else None)


def plain(value: Any) -> Any:
    """What `dumps` writes, as dicts and lists: the inverse of `read`."""
    if isinstance(value, dict) or is_dataclass(value):
        return {key: plain(item) for key, item in (value if isinstance(value, dict) else vars(value)).items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return value if type(value) in _NOUNS else _simplify(value)


def _simplify(value: Any) -> Any:
    if isinstance(value, Enum):
        return value.value
    return value.tolist() if hasattr(value, "tolist") else vars(value)


@cache
def _reader(kind: Any, closed: bool) -> Reader:
    """The function that reads one annotation. It is built once, so that no message pays for reflection."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Annotated:
        first = _reader(arguments[0], closed)
        return lambda value: reduce(lambda checked, check: check(checked), arguments[1:], first(value))
    if origin is Literal:
        return _choice_reader({choice: choice for choice in arguments})
    if origin is None and isinstance(kind, type) and issubclass(kind, Enum):
        return _choice_reader({member.value: member for member in kind})
    if is_dataclass(kind):
        return _object_reader(kind, closed)
    if kind is float:
        return _number
    if origin not in (Union, UnionType, dict, list, tuple):
        return partial(_expect, kind) if kind in _NOUNS else lambda value: value
    parts = [_reader(part, closed) for part in arguments if part is not ...]
    if origin is dict:
        return lambda value: {parts[0](key): _at(key, parts[1], item) for key, item in _expect(dict, value).items()}
    if origin is list or ... in arguments:
        return lambda value: origin([_at(index, parts[0], item) for index, item in enumerate(_expect(list, value))])
    if origin is tuple:
        exact = Length(len(parts), len(parts))
        return lambda value: tuple(map(_at, range(len(parts)), parts, exact(_expect(list, value))))
    return lambda value: None if value is None and NoneType in arguments else _first_that_fits(parts, value)


def _object_reader(kind: Any, closed: bool) -> Reader:
    hints, declared = get_type_hints(kind, include_extras=True), [field for field in fields(kind) if field.init]
    readers = {field.name: _reader(hints[field.name], closed) for field in declared}
    required = {field.name for field in declared if field.default is field.default_factory is MISSING}

    def read_object(value: Any) -> Any:
        keys = _expect(dict, value).keys()
        if closed and (unknown := keys - readers.keys()):
            raise UnknownNameError("key", min(unknown, key=str), readers)
        if missing := required - keys:
            raise ValueError(f"missing {', '.join(sorted(missing))}")
        return kind(**{name: _at(name, readers[name], item) for name, item in value.items() if name in readers})

    return read_object


def _choice_reader(choices: dict[Any, Any]) -> Reader:
    def read_choice(value: Any) -> Any:
        for key, choice in choices.items():
            if key == value and isinstance(value, type(key)):
                return choice
        raise ValueError(f"must be one of {', '.join(map(str, choices))}, not {value!r:.40}")

    return read_choice


def _first_that_fits(readers: list[Reader], value: Any) -> Any:
    """Read a union. If no member fits, the first one's complaint is the one to show."""
    errors = []
    for reader in readers:
        try:
            return reader(value)
        except ValueError as error:
            errors.append(error)
    raise errors[0]


def _at(key: str | int, reader: Reader, value: Any) -> Any:
    """Read one part of an object or a list, and say which part in any error."""
    try:
        return reader(value)
    except ValueError as error:
        raise ValueError(f"{key!s:.60}: {error}") from None


def _expect(kind: type, value: Any) -> Any:
    """A tuple counts as a list, so that what Python code builds can be read without a trip through JSON."""
    if type(value) is kind or (kind is list and type(value) is tuple):
        return value
    raise ValueError(f"must be {_NOUNS[kind]}, not {value!r:.40}")


def _number(value: Any) -> float:
    # The comparison is false for NaN, and for an integer that is too large to be a float.
    if (isinstance(value, float) or type(value) is int) and abs(value) < 1e308:
        return float(value)
    raise ValueError(f"must be {_NOUNS[float]}, not {value!r:.40}")
