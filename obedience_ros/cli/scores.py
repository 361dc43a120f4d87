"""What the two kinds of `obedience evaluate` print alike."""

from collections.abc import Collection, Mapping, Sequence

from rich import box
from rich.table import Column, Table

from obedience_ros.sim.purposes import PURPOSES

IMPERFECT = "imperfect"
CAVEAT = "These operators are models, not people."


def operator_groups(operators: Collection[str]) -> dict[str, list[str]]:
    """Each operator alone, and then together all whose hand is imperfect and who have no purpose of their own."""
    imperfect = [name for name in operators if name != "steady" and name not in PURPOSES]
    return {name: [name] for name in operators} | ({IMPERFECT: imperfect} if len(imperfect) > 1 else {})


def score_table(
    intervals: Sequence[str], numbers: Sequence[str], cells: Mapping[str, Mapping[str, Sequence[str]]]
) -> Table:
    """A table with a section for each group of operators, and in it a row for each policy.

    Args:
        intervals: The headings of the first columns, whose cells are intervals.
        numbers: The headings of the other columns, which are aligned to the right.
        cells: Each row's text, by group and then by policy.
    """
    columns = (Column(heading, justify="right") for heading in numbers)
    table = Table("Operator", "Policy", *intervals, *columns, box=box.SIMPLE_HEAD, padding=0)
    for group, rows in cells.items():
        style = "bold" if group == IMPERFECT else None
        for index, (policy, row) in enumerate(rows.items(), 1):
            table.add_row(group if index == 1 else "", policy, *row, style=style, end_section=index == len(rows))
    return table
