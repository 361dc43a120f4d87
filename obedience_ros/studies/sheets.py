"""Tables as spreadsheets and people save them: any separator, a title, empty rows, decimal commas."""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path
from typing import TextIO

import numpy as np

from obedience_ros.errors import InputError
from obedience_ros.irl.checks import Array

MAX_BYTES, MAX_COLUMNS, MAX_LABEL = 2**31, 2048, 2500
MISSING = ("", "na", "n/a", "#n/a", "null", "nan")
"""What people and programs write in a cell that has no value, in lower case."""
_TITLE_LINES, _LINE_LENGTH, _ROWS_AT_ONCE = 100, 2**20, 256
_END = "\x1f"  # A column is kept as one string, with this between its cells: a tenth of the memory of a list.
_TRUTH = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
_DOUBTFUL = r"[-+]?[1-9]\d{0,2}[.,]\d{3}"  # 1,234 is a thousand in one country and one in another.


@dataclass(frozen=True)
class Sheet:
    """Columns of text under their `names`, and the line of the file that each row came from."""

    names: list[str]
    columns: list[str]
    lines: Array
    separator: str

    def cells(self, index: int) -> list[str]:
        """One column's text."""
        return self.columns[index].split(_END)

    def numbers(self, index: int, decimal: str | None = None) -> Array:
        """One column's values, with NaN for any other text. The `decimal` mark is found unless it is given."""
        text, decimal = self.columns[index].replace("−", "-"), decimal or self._decimal_mark(index)
        marks = f"{'.' if decimal == ',' else ','}'’ \xa0\u202f"
        if any(mark in text for mark in marks):
            grouped = rf"(?<![^{_END} ])[-+]?[1-9]\d{{0,2}}([{marks}]\d{{3}})+(?!\d)"
            text = re.sub(grouped, lambda match: re.sub(f"[{marks}]", "", match[0]), text)
        cells = (text.translate(str.maketrans(",.", ".,")) if decimal == "," else text).split(_END)
        try:
            return np.fromiter(map(float, cells), float, len(cells))
        except ValueError:
            return np.fromiter(map(cache(_number), cells), float, len(cells))

    def fault(self, row: int, index: int, cause: str) -> InputError:
        """An error that gives a cell's line, column and text.

        Args:
            row: Its index among the rows.
            index: Its column's index.
            cause: The end of the sentence, such as "which is not a number".
        """
        name, cell = self.names[index], self.cells(index)[row]
        return InputError(f"line {self.lines[row]}: {name!r:.40} is {cell!r:.40}, {cause}")

    def _decimal_mark(self, index: int) -> str:
        text = self.columns[index]
        if "," not in text and (self.separator == "," or "." not in text):
            return "."
        for columns in [text], self.columns:
            if len(marks := [mark for mark in ".," if any(_shows(mark, column) for column in columns)]) == 1:
                return marks[0]
        doubtful = re.search(rf"(?<![^{_END}]) *{_DOUBTFUL} *(?![^{_END}])", text)
        if doubtful and ("," in text or self.separator == ";"):
            cause = "whose mark could be a decimal point or for thousands: pass --decimal . or --decimal ,"
            raise self.fault(text.count(_END, 0, doubtful.start()), index, cause)
        return "." if "." in text else ","


@contextmanager
def open_sheet(path: Path, required: Sequence[str]) -> Iterator[Sheet]:
    """Give what `read_sheet` does. Any `InputError`, here or in the block, gains the file's name."""
    try:
        yield read_sheet(path, required)
    except UnicodeDecodeError:
        raise InputError(f"{path}: the file is not UTF-8 text: save it as CSV UTF-8") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def read_sheet(path: Path, required: Sequence[str]) -> Sheet:
    """Read the table whose header has the `required` names. Those are matched in any letter case."""
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"the file is larger than {MAX_BYTES // 2**30} GiB")
    with path.open(encoding="utf-8-sig", newline="") as file:
        line, separator, names = _find_header(file, required)
        rows, blocks = _rows(file, line, separator, names), []
        while block := list(islice(rows, _ROWS_AT_ONCE)):
            numbers, cells = zip(*block, strict=True)
            blocks.append([np.array(numbers), *map(_END.join, zip(*cells, strict=True))])
    if not blocks:
        raise InputError(f"there are no rows under the header on line {line}")
    lines, *columns = zip(*blocks, strict=True)
    sheet = Sheet(names, list(map(_END.join, columns)), np.concatenate(lines), separator)
    if any(column.count(_END) >= len(sheet.lines) for column in sheet.columns):
        raise InputError("the file has control characters in its cells")
    return sheet


def _find_header(file: TextIO, required: Sequence[str]) -> tuple[int, str, list[str]]:
    """`csv.Sniffer` is misled by titles and decimal commas, so take the separator that reveals the required names."""
    missing = list(required)
    for line in range(1, _TITLE_LINES + 1):
        text = file.readline(_LINE_LENGTH)[: csv.field_size_limit()].replace("\0", "")
        for separator in ",;\t|":
            cells = map(str.split, next(csv.reader([text], delimiter=separator, skipinitialspace=True)))
            names = [name.lower() if name.lower() in required else name for name in map(" ".join, cells)]
            if len(names) > MAX_COLUMNS:
                raise InputError(f"line {line} has more than {MAX_COLUMNS} columns")
            if not (missing := min(missing, [name for name in required if name not in names], key=len)):
                if repeated := [name for place, name in enumerate(names) if name and name in names[:place]]:
                    raise InputError(f"line {line}: there are two columns named {repeated[0]!r:.40}")
                if len(longest := max(names, key=len)) > MAX_LABEL:
                    raise InputError(f"line {line}: the name {longest!r:.40} is over {MAX_LABEL:,} characters long")
                return line, separator, names
    raise InputError(f"the header needs the columns {', '.join(required)}, but lacks {', '.join(missing)}")


def _rows(file: TextIO, offset: int, separator: str, names: list[str]) -> Iterator[tuple[int, list[str]]]:
    """Each row that has something in it and is not the header again, with its line."""
    reader, width = csv.reader(file, delimiter=separator, skipinitialspace=True), len(names)
    header = [name.lower() for name in names]
    try:
        for cells in reader:
            if len(cells) != width or cells[0].strip().lower() in ("", header[0]):
                if not "".join(cells).strip() or [cell.strip().lower() for cell in cells] == header:
                    continue
                if "".join(cells[width:]).strip():
                    raise csv.Error(f"there are {len(cells)} cells, but the header has {width}")
                cells = (cells + [""] * width)[:width]
            yield offset + reader.line_num, cells
    except csv.Error as error:
        raise InputError(f"line {offset + reader.line_num}: {error}") from None


def _shows(mark: str, text: str) -> bool:
    """Whether some cell can only be read with this decimal mark."""
    other = ".,".replace(mark, "")
    number = rf"[-+−]?[\d{other}]*[{mark}]\d+([eE][-+]?\d+)?|[-+−]?[1-9]\d{{0,2}}([{other}]\d{{3}}){{2,}}"
    pattern = rf"(?<![^{_END}])(?!{_DOUBTFUL} *(?![^{_END}]))({number}) *(?![^{_END}])"
    return (mark in text or other in text) and re.search(pattern, text) is not None


def _number(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        return _TRUTH.get(cell.strip().lower(), np.nan)
