"""Settings, declared once. The check, the ROS parameter and the table in the docs all come from the declaration."""

import math
from collections.abc import Callable, Mapping
from dataclasses import MISSING, dataclass, field, fields
from functools import cache
from inspect import cleandoc
from numbers import Real
from typing import Any, TypeVar, cast, get_args, get_origin, get_type_hints

from obedience_ros.errors import SettingError, check_names

S = TypeVar("S", bound="Settings")
T = TypeVar("T")
_TRUTH = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}
_NOUNS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}
_LIST_MARKS = str.maketrans("[](),'\"", "       ")


@dataclass(frozen=True)
class Spec:
    """One setting: a `kind` of value, or a list of them if `many`. An `optional` one may be left as None."""

    name: str
    kind: type
    many: bool
    optional: bool
    default: Any
    doc: str
    unit: str = ""
    low: float = -math.inf
    high: float = math.inf
    choices: tuple[str, ...] = ()

    @property
    def allowed(self) -> str:
        """What a value must be, in words."""
        words = f"one of {', '.join(self.choices)}" if self.choices else _NOUNS[self.kind]
        if math.isfinite(self.high):
            words += f" from {self.low:g} to {self.high:g} {self.unit}".rstrip()
        elif math.isfinite(self.low):
            words += f" of at least {self.low:g} {self.unit}".rstrip()
        return f"a list, each item {words}" if self.many else words

    def read(self, value: Any) -> Any:
        """Accept a value as people type it: 1 for 1.0, "True" for true, "[[1, 2], [3, 4]]" for a list of numbers."""
        if self.optional and (value is None or (isinstance(value, str) and not value.strip())):
            return None
        try:
            return tuple(map(self._read_one, _items(value))) if self.many else self._read_one(value)
        except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
            raise SettingError(f"{self.name} must be {self.allowed}, not {value!r:.80}".replace("\n", "")) from None

    def _read_one(self, value: Any) -> Any:
        text = str(value).strip()
        if self.kind is bool:
            return _TRUTH[text.lower()]
        if self.choices:
            return {choice.lower(): choice for choice in self.choices}[text.lower()]
        if self.kind is str:
            if value is None or isinstance(value, list | tuple | dict):
                raise TypeError
            return text
        number = float(text)
        if not (math.isfinite(number) and self.low <= number <= self.high and self.kind(number) == number):
            raise ValueError
        return self.kind(number)


def _items(value: Any) -> list[Any]:
    """Flatten a list, nested or written as text."""
    if isinstance(value, str):
        return value.translate(_LIST_MARKS).split()
    return [value] if isinstance(value, Real) else [item for part in value for item in _items(part)]


def setting(
    default: Any,
    doc: str,
    *,
    unit: str = "",
    low: float = -math.inf,
    high: float = math.inf,
    choices: tuple[str, ...] = (),
) -> Any:
    """Declare a field of a `Settings` dataclass.

    Args:
        default: Its value if none is given. `MISSING` makes it required.
        doc: What it means, in a sentence or two.
        unit: Such as "m/s".
        low: The least value, inclusive.
        high: The greatest value, inclusive.
        choices: The only values that a text may have.
    """
    return field(default=default, metadata={"doc": doc, "unit": unit, "low": low, "high": high, "choices": choices})


@cache
def specs(settings: type) -> dict[str, Spec]:
    """The declarations of a `Settings` dataclass, by name."""
    hints, found = get_type_hints(settings), {}
    for item in fields(settings):
        hint = hints[item.name]
        optional = type(None) in get_args(hint)
        hint = get_args(hint)[0] if optional else hint
        many = get_origin(hint) is tuple
        kind = get_args(hint)[0] if many else hint
        found[item.name] = Spec(item.name, kind, many, optional, item.default, **item.metadata)
    return found


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Subclass as a frozen, keyword-only dataclass whose fields are all made by `setting`.

    A field is a `bool`, `int`, `float` or `str`, a `tuple[X, ...]` of one of those, or any of these `| None`.
    """

    def __post_init__(self) -> None:
        for name, spec in specs(cast(type, type(self))).items():
            object.__setattr__(self, name, spec.read(getattr(self, name)))

    @classmethod
    def parse(cls: type[S], values: Mapping[str, Any]) -> S:
        """Build from users' values, refusing misspelt and missing names."""
        known = specs(cast(type, cls))
        check_names("setting", values, known)
        for name, spec in known.items():
            if spec.default is MISSING and name not in values:
                raise SettingError(f"{name} must be set to {spec.allowed}")
        return cls(**values)


def takes_settings(settings: type) -> Callable[[T], T]:
    """Decorate a class or a function that takes these settings as keywords, so that `help()` explains each."""

    def document(target: T) -> T:
        lines = [
            f"    {name}: {spec.doc} It is {spec.allowed}. The default is `{spec.default!r}`."
            for name, spec in specs(settings).items()
        ]
        target.__doc__ = "\n".join([cleandoc(target.__doc__ or ""), "", "Keyword Args:", *lines])
        return target

    return document
