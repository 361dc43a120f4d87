"""How the rows of a log form rounds, each with one order."""

import re

import numpy as np

from obedience_ros.errors import InputError
from obedience_ros.irl.checks import LARGEST, Array
from obedience_ros.studies.sheets import MAX_LABEL, MISSING, Sheet
from obedience_ros.supervisor.study_log import FACTS, KEYS, VERSION, read_cell

_YES = re.compile(r"1([.,]0*)?|true|yes|[txy]|wahr|vrai")
_NO = re.compile(r"0([.,]0*)?|false|no|[fn]|falsch|faux|")
_QUANTITY = re.compile(r'(?!")\W*\d|[-+]?inf(inity)?$|#', re.IGNORECASE)  # Such as "12 min", "$5" or "#DIV/0!".


class OrderSheet:
    """A sheet whose rows, which may be in any order, have been grouped into rounds.

    Attributes:
        by_round: The sheet's rows, sorted by round.
        sizes: The number of rows in each round.
        starts: Where each round starts in `by_round`.
        firsts: The sheet's first row of each round.
        orders: The place of each round's order among its rows.
        features: The name of each feature, by its column's index.
    """

    def __init__(self, sheet: Sheet, decimal: str | None) -> None:
        self.sheet, self._decimal, rounds = sheet, decimal, _rounds(sheet)
        self.by_round, self.sizes = np.argsort(rounds, kind="stable"), np.bincount(rounds)
        self.starts = np.cumsum(self.sizes) - self.sizes
        self.firsts = self.by_round[self.starts]
        self.orders = np.flatnonzero(_ordered(sheet, rounds)[self.by_round]) - self.starts
        _refuse_repeats(sheet, rounds)
        self.by_supervisor = "round.version" in sheet.names
        """Whether the supervisor node wrote it, and so its columns are known to be features."""
        if self.by_supervisor and (sheet.numbers(sheet.names.index("round.version")) > VERSION).any():
            raise InputError(f"its round.version is above {VERSION}, the latest that this release reads")
        known = {*KEYS, *(f"round.{fact}" for fact in FACTS)}
        self.features = {index: read_cell(name) for index, name in enumerate(sheet.names) if name and name not in known}

    def texts(self, name: str, rows: Array) -> list[str]:
        """The text of some rows, in the column of this name."""
        cells = self.sheet.cells(self.sheet.names.index(name))
        return [read_cell(cells[row].strip()) for row in rows]

    def varies(self, values: Array) -> bool:
        """Whether any round has two of these values, which are in the order of `by_round`."""
        return bool((values != np.repeat(values[self.starts], self.sizes)).any())

    def differs(self, index: int) -> bool:
        """Whether any round has two texts in this column."""
        return self.varies(_codes(self.sheet.cells(index))[0][self.by_round])

    def column(self, index: int) -> tuple[Array, Array, list[str]]:
        """Each row's number or NaN, and the index of its category or -1, as in `by_round`; then the categories.

        Text among numbers is more likely a slip than a category, so it is refused.
        """
        numbers, places = self.sheet.numbers(index, self._decimal), np.full(len(self.by_round), -1)
        categories: list[str] = []
        if len(rows := np.flatnonzero(~(np.abs(numbers) <= LARGEST))):
            cells, mixed = self.sheet.cells(index), len(rows) < len(numbers) and not self.by_supervisor
            codes, labels = _codes([cells[row] for row in rows])
            texts = [code for code, label in enumerate(labels) if label.lower() not in MISSING]
            for code in texts:
                if mixed or _QUANTITY.match(labels[code]):
                    raise self.sheet.fault(rows[np.argmax(codes == code)], index, "which is not a finite number")
            numbering = np.full(len(labels), -1)
            numbering[texts] = range(len(texts))
            places[rows], categories = numbering[codes], [read_cell(labels[code]) for code in texts]
        return numbers[self.by_round], places[self.by_round], categories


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
    if len(longest := max(labels, key=len)) > MAX_LABEL:
        row = int(np.argmax(codes == labels.index(longest)))
        raise sheet.fault(row, index, f"which is over {MAX_LABEL:,} characters long")
    try:
        keys: list = list(map(float, labels))
    except ValueError:
        if len({re.sub(r"\d+", "0", label) for label in labels}) > 1:
            return codes
        keys = [re.sub(r"\d+", lambda digits: digits[0].zfill(20), label) for label in labels]
    return np.argsort(sorted(range(len(keys)), key=keys.__getitem__))[codes]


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
