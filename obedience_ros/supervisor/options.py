"""Check the parts of an order that describe its options: their features, labels and units."""

import json
import re
from itertools import chain
from typing import Any

from obedience_ros.errors import InputError
from obedience_ros.irl.checks import LARGEST
from obedience_ros.supervisor.features import Cell

MAX_FEATURES, MAX_NAME = 500, 200
NUMBERS = {int, float, bool}
_NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?")


def read_values(options: dict[str, Any]) -> dict[str, list[Cell]]:
    """Each feature that any option has a value for, sorted by name, with a cell for each option."""
    for name, row in options.items():
        if not isinstance(row, dict):
            raise InputError(f"option {name!r:.60} must be an object of named features")
    if len(features := set(chain.from_iterable(options.values()))) > MAX_FEATURES:
        raise InputError(f"the options may have up to {MAX_FEATURES} named features between them")
    _check_length(max([*options, *features], key=len))
    values = {}
    for feature in sorted(features):
        cells = [row.get(feature) for row in options.values()]
        if not all(type(cell) in NUMBERS and -LARGEST <= cell <= LARGEST for cell in cells if cell is not None):
            cells = [_cell(cell, feature, name) for cell, name in zip(cells, options, strict=True)]
        if cells.count(None) < len(cells):
            values[feature] = cells
    return values


def _cell(value: Any, feature: str, option: str) -> Cell:
    """Text is a category, unless it is empty or spells a number."""
    if isinstance(value, str):
        _check_length(value)
        if not _NUMBER.fullmatch(value.strip()):
            return value if value.strip() else None
        value = float(value)
    if value is None or (type(value) in NUMBERS and -LARGEST <= value <= LARGEST):
        return value
    shown = type(value).__name__ if isinstance(value, dict | list) else json.dumps(value)[:40]
    allowed = f"a number within ±{LARGEST:g}, true, false, text or null"
    raise InputError(f"{feature!r:.60} of option {option!r:.60} must be {allowed}, not {shown}")


def read_words(given: Any, nested: bool = False) -> dict[str, Any]:
    """The entries of `labels` or `units` that are text. Whatever else a sender keeps under those keys is ignored."""
    words: dict[str, Any] = {}
    for name, value in given.items() if isinstance(given, dict) else ():
        if isinstance(value, str):
            _check_length(value)
            words[name] = value
        elif nested:
            words[name] = read_words(value)
    return words


def _check_length(text: str) -> None:
    if len(text) > MAX_NAME:
        raise InputError(f"the text {text!r:.60} is over {MAX_NAME} characters long")
