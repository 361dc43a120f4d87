"""From features as orders give them (numbers, booleans, categories and gaps) to the columns that a policy learns."""

from collections.abc import Mapping, Sequence

import numpy as np

from obedience_ros.irl.checks import Array

MAX_CATEGORIES = 32
"""The values of one feature that get a weight each. Any others count as alike."""
Cell = float | bool | str | None
Columns = dict[str, tuple[str, str | None]]
"""For each column's name, its feature, and its category or None."""


def category_name(feature: str, value: str) -> str:
    """The name of the column that is 1 where the feature has this value."""
    return f"{feature}={value}"


def find_columns(values: Mapping[str, Sequence[Cell]]) -> Columns:
    """A column for each feature that has a number, and one for each category that sets an option apart."""
    columns: Columns = {}
    for feature, cells in values.items():
        if (kinds := set(map(type, cells))) - {str, type(None)}:
            columns[feature] = feature, None
        if str in kinds and len(distinct := dict.fromkeys(cells)) > 1:
            columns |= {category_name(feature, cell): (feature, cell) for cell in distinct if isinstance(cell, str)}
    return columns


def tabulate(values: Mapping[str, Sequence[Cell]], columns: Columns, names: Sequence[str], options: int) -> Array:
    """The table that a policy sees. A column that this order lacks favours no option.

    Args:
        values: Each feature's cell for each option.
        columns: What `find_columns` gives for those values.
        names: The policy's columns, in its order.
        options: The number of rows.
    """
    table = np.zeros((options, len(names)))
    for place, name in enumerate(names):
        if name in columns:
            feature, category = columns[name]
            cells = values[feature]
            if category is not None:
                cells = [None if cell is None else cell == category for cell in cells]
            elif str in map(type, cells):
                cells = [None if isinstance(cell, str) else cell for cell in cells]
            table[:, place] = cells
    return fill_gaps(table, np.array([options]))


def fill_gaps(rows: Array, sizes: Array) -> Array:
    """Put each NaN midway between its round's least and greatest known value. Rounds of `sizes` follow one another."""
    if not (gaps := np.isnan(rows)).any():
        return rows
    starts = np.cumsum(sizes) - sizes
    middles = np.nan_to_num((np.fmin.reduceat(rows, starts) + np.fmax.reduceat(rows, starts)) / 2)
    return np.where(gaps, np.repeat(middles, sizes, 0), rows)
