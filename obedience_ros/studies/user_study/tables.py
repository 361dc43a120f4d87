"""A participant's two tidy CSV files: one row for each trial, and one for each answer."""

import csv
import io
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from obedience_ros import storage
from obedience_ros.studies.sheets import MISSING, Sheet, open_sheet, read_sheet
from obedience_ros.supervisor.study_log import read_cell, write_cell

VERSION = 1
MEASURES = (
    *("finished", "seconds", "stops", "changed"),
    *("contacts", "falls", "spills", "switches", "regret", "order_regret", "asked"),
)
"""The numeric columns of a trial. A measure that the task or the robot cannot give is left empty."""
INTERRUPTED = "interrupted"
"""The outcome of a trial that a lost page or node cut short. Such a trial is run again, and is never analysed."""
OUTCOMES = ("finished", "gave_up", "timed_out", INTERRUPTED)
_PLACE = ("version", "participant", "sequence", "block", "condition", "time")
_TEXT = {"participant", "condition", "time", "task", "outcome", "question", "text"}
Row = dict[str, Any]


@dataclass(frozen=True)
class TidyTable:
    """A file's name in a participant's folder, its columns, and those of them that no row may leave empty."""

    name: str
    columns: tuple[str, ...]
    required: tuple[str, ...]

    def read(self, folder: Path) -> list[Row]:
        """The rows, with NaN for an empty number, and each row's file and line under "place". Raises `InputError`."""
        if not (path := folder / self.name).exists():
            return []
        with open_sheet(path, self.columns) as sheet:
            columns = [self._column(sheet, name) for name in self.columns]
        places = (f"{path}: line {line}" for line in sheet.lines)
        return [dict(zip(("place", *self.columns), row, strict=True)) for row in zip(places, *columns, strict=True)]

    def append(self, folder: Path, row: Mapping[str, Any]) -> None:
        """Add a row, and return when it is on the disk. A crash leaves the file with all of the row, or none of it.

        A spreadsheet may have saved the file meanwhile, so the row follows the file's own columns and separator.
        """
        path, text = folder / self.name, io.StringIO()
        if path.exists():
            sheet, earlier = read_sheet(path, self.columns), path.read_bytes().rstrip(b"\r\n")
            names, separator = sheet.names, sheet.separator
        else:
            names, separator, earlier = list(self.columns), ",", ",".join(self.columns).encode()
        cells = {name: _cell(name, value) for name, value in {"version": VERSION, **row}.items()}
        csv.DictWriter(text, names, delimiter=separator, lineterminator="\n").writerow(cells)
        storage.replace_file(path, earlier + b"\n" + text.getvalue().encode(errors="backslashreplace"))

    def _column(self, sheet: Sheet, name: str) -> list[Any]:
        """One column's text or numbers. Raises `InputError` for the first cell that cannot be right."""
        index = sheet.names.index(name)
        cells = [cell.strip() for cell in sheet.cells(index)]
        values = list(map(read_cell, cells)) if name in _TEXT else sheet.numbers(index).tolist()
        for row, (cell, value) in enumerate(zip(cells, values, strict=True)):
            if cell.lower() in MISSING:
                if name in self.required:
                    raise sheet.fault(row, index, "but it must have a value")
            elif name == "version" and value != VERSION:
                raise sheet.fault(row, index, f"but this release reads version {VERSION}")
            elif name not in _TEXT and not np.isfinite(value):
                raise sheet.fault(row, index, "which is not a number")
        return values


TRIALS = TidyTable(
    "trials.csv",
    columns=(*_PLACE, "trial", "task", "practice", "outcome", *MEASURES),
    required=("version", "participant", "sequence", "block", "condition", "trial", "practice", "outcome"),
)
ANSWERS = TidyTable(
    "answers.csv",
    columns=(*_PLACE, "question", "rating", "text"),
    required=("version", "participant", "block", "condition", "question"),
)


def _cell(name: str, value: Any) -> str:
    """No text may become a formula, a number or two cells in a spreadsheet."""
    if name == "time":
        return value.isoformat(timespec="seconds")
    if name == "text" and value:
        # A spreadsheet that splits at semicolons ignores quotes in the middle of a line, so none may be left.
        return json.dumps(value, ensure_ascii=False).replace(";", "\\u003b")
    # Three decimals would be ambiguous once a spreadsheet has changed the separator: 1.234 may then be a thousand.
    return write_cell(round(value, 2) if isinstance(value, float) else value)
