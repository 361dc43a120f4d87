"""A log of orders: a row for each option, with the columns round, action and ordered, and then features."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from obedience_ros.errors import InputError
from obedience_ros.irl.checks import Array
from obedience_ros.studies.logs.order_sheet import OrderSheet
from obedience_ros.studies.sheets import MAX_COLUMNS, MAX_LABEL, open_sheet
from obedience_ros.supervisor.features import MAX_CATEGORIES, category_name, fill_gaps
from obedience_ros.supervisor.study_log import KEYS

OPERATOR_COLUMNS = ("round.operator", "operator", "participant")


@dataclass(frozen=True)
class Log:
    """Rounds that follow one another in `rows`, with their `sizes` and the ordered row of each.

    `left_out` says why each other column is no feature, and `missing` counts each feature's empty cells.
    `operators` has the name of each round's operator, or is empty if the log does not say.
    """

    names: tuple[str, ...]
    rows: Array
    sizes: Array
    orders: Array
    left_out: dict[str, str]
    missing: dict[str, int]
    operators: tuple[str, ...] = ()

    def tables(self) -> Iterator[Array]:
        """Each round's rows."""
        for end, size in zip(np.cumsum(self.sizes), self.sizes, strict=True):
            yield self.rows[end - size : end]

    def of(self, operator: str) -> "Log":
        """The rounds of one operator."""
        theirs = np.array([name == operator for name in self.operators])
        rows = self.rows[np.repeat(theirs, self.sizes)]
        return replace(self, rows=rows, sizes=self.sizes[theirs], orders=self.orders[theirs], operators=())


def read_log(path: Path | str, decimal: str | None = None) -> Log:
    """The features that can be learnt from, with gaps filled. Raises InputError with the cause and the line."""
    with open_sheet(Path(path), KEYS) as sheet:
        log = OrderSheet(sheet, decimal)
        missing: dict[str, int] = {}
        features: dict[str, Array] = {}
        nameless = [index for index, name in enumerate(sheet.names) if not name and "".join(sheet.cells(index)).strip()]
        left_out = {f"column {index + 1}": "has no name" for index in nameless}
        for index, name in log.features.items():
            columns, gaps, cause = _expand(log, index, name)
            features |= columns
            left_out |= {} if columns else {name: cause}
            missing |= {name: gaps} if columns and gaps else {}
            if len(features) > MAX_COLUMNS:
                raise InputError(f"with its categories it has more than {MAX_COLUMNS} features")
        if not features:
            raise InputError("no column differs between the options of a round, so there is nothing to learn")
        rows = np.stack(list(features.values()), 1)
        return Log(tuple(features), rows, log.sizes, log.orders, left_out, missing, _operators(log))


def _operators(log: OrderSheet) -> tuple[str, ...]:
    """Each round's operator, from the first of `OPERATOR_COLUMNS` that the log has and that is no feature."""
    for name in OPERATOR_COLUMNS:
        if name in log.sheet.names and not log.differs(log.sheet.names.index(name)):
            return tuple(log.texts(name, log.firsts))
    return ()


def _expand(log: OrderSheet, index: int, name: str) -> tuple[dict[str, Array], int, str]:
    """A column's features, its number of gaps, and why it may have no features. The first category is the baseline."""
    constant = "is constant within every round"
    try:
        numbers, places, categories = log.column(index)
    except InputError:
        if log.differs(index):
            raise
        return {}, 0, constant
    if len(categories) > MAX_CATEGORIES:
        return {}, 0, f"has more than {MAX_CATEGORIES} categories" if log.varies(places) else constant
    if len(longest := max(categories, key=len, default="")) > MAX_LABEL and log.varies(places):
        raise InputError(f"{name!r:.40} has the category {longest!r:.40}, which is over {MAX_LABEL:,} characters long")
    gaps, columns = np.isnan(numbers) & (places < 0), {name: numbers}
    for place, category in list(enumerate(categories))[1:]:
        columns[category_name(name, category)] = np.where(gaps, np.nan, places == place)
    filled = {name: fill_gaps(values, log.sizes) for name, values in columns.items()}
    return {name: values for name, values in filled.items() if log.varies(values)}, int(gaps.sum()), constant
