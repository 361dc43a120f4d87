"""A log of orders: a row for each option, with the columns round, action and ordered, and then features."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from obedience_ros.errors import InputError
from obedience_ros.irl.checks import Array
from obedience_ros.studies.sheets import Sheet, read_sheet

_KEYS = ("round", "action", "ordered")
_YES = re.compile(r"1([.,]0*)?|true|yes|[txy]|wahr|vrai")
_NO = re.compile(r"0([.,]0*)?|false|no|[fn]|falsch|faux|")


@dataclass(frozen=True)
class Log:
    """Rounds that follow one another in `rows`, with their `sizes` and the ordered row of each.

    `left_out` says why each other column is no feature.
    """

    names: tuple[str, ...]
    rows: Array
    sizes: Array
    orders: Array
    left_out: dict[str, str]

    def tables(self) -> Iterator[Array]:
        """Each round's rows."""
        for end, size in zip(np.cumsum(self.sizes), self.sizes, strict=True):
            yield self.rows[end - size : end]


def read_log(path: Path | str, decimal: str | None = None) -> Log:
    """Read a CSV file whose rows may be in any order. Raises InputError with the cause and the line."""
    try:
        return _as_log(read_sheet(Path(path), _KEYS), decimal)
    except UnicodeDecodeError:
        raise InputError(f"{path}: the file is not UTF-8 text: save it as CSV UTF-8") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _as_log(sheet: Sheet, decimal: str | None) -> Log:
    rounds = _rounds(sheet)
    by_round, sizes = np.argsort(rounds, kind="stable"), np.bincount(rounds)
    starts = np.cumsum(sizes) - sizes
    orders = np.flatnonzero(_ordered(sheet, rounds)[by_round]) - starts
    _refuse_repeats(sheet, rounds)
    first = by_round[starts][rounds]  # For each row, the first of its round.
    features, left_out = {}, {}
    for index, name in enumerate(sheet.names):
        if not name:
            if any(map(str.strip, sheet.cells(index))):
                left_out[f"column {index + 1}"] = "has no name"
        elif name not in _KEYS:
            try:
                values = sheet.numbers(index, decimal)
            except InputError:
                values = _codes(sheet.cells(index))[0]
                if (values != values[first]).any():
                    raise
            if (values == values[first]).all():
                left_out[name] = "is constant within every round"
            else:
                features[name] = values[by_round]
    if not features:
        raise InputError("no column differs between the options of a round, so there is nothing to learn")
    return Log(tuple(features), np.stack(list(features.values()), 1), sizes, orders, left_out)


def _codes(cells: list[str]) -> tuple[Array, list[str]]:
    """The distinct labels in order of appearance, and which of them each cell has."""
    labels: dict[str, int] = {}
    codes = {cell: labels.setdefault(cell.strip(), len(labels)) for cell in dict.fromkeys(cells)}
    return np.fromiter(map(codes.get, cells), int, len(cells)), list(labels)


def _rounds(sheet: Sheet) -> Array:
    """Each row's round, from 0. Labels that differ only in their numbers count up; others keep their order."""
    index = sheet.names.index("round")
    codes, labels = _codes(sheet.cells(index))
    if "" in labels:
        raise sheet.fault(int(np.argmax(codes == labels.index(""))), index, "but every row needs one")
    try:
        keys: list = list(map(float, labels))
    except ValueError:
        if len({re.sub(r"\d+", "0", label) for label in labels}) > 1:
            return codes
        keys = [re.sub(r"\d+", lambda digits: digits[0].zfill(20), label) for label in labels]
    return np.argsort(np.argsort(keys, kind="stable"))[codes]


def _ordered(sheet: Sheet, rounds: Array) -> Array:
    """Which rows were ordered: exactly one in each round."""
    index = sheet.names.index("ordered")
    codes, labels = _codes(sheet.cells(index))
    for code, label in enumerate(labels):
        if not (_YES.fullmatch(label.lower()) or _NO.fullmatch(label.lower())):
            raise sheet.fault(int(np.argmax(codes == code)), index, "but must be 1 or 0, or true or false")
    ordered = np.array([bool(_YES.fullmatch(label.lower())) for label in labels])[codes]
    counts = np.bincount(rounds, ordered).astype(int)
    if len(faults := np.flatnonzero((counts != 1)[rounds])):
        row, count = faults[0], counts[rounds[faults[0]]]
        lines = ", ".join(map(str, sheet.lines[ordered & (rounds == rounds[row])][:5]))
        found = f"{count} ordered rows (lines {lines})" if count else "no ordered row"
        label = sheet.cells(sheet.names.index("round"))[row]
        raise InputError(f"line {sheet.lines[row]}: round {label!r:.40} has {found}, but needs exactly one")
    return ordered


def _refuse_repeats(sheet: Sheet, rounds: Array) -> None:
    """A row that was pasted twice would quietly change the weights."""
    index = sheet.names.index("action")
    actions, labels = _codes(sheet.cells(index))
    repeated = np.array([bool(label) for label in labels])[actions]
    repeated[np.unique(rounds * len(labels) + actions, return_index=True)[1]] = False
    if repeated.any():
        raise sheet.fault(int(repeated.argmax()), index, "which its round already has")
