"""The tally of one operator's day: seconds, metres, the seconds of each kind of help, and each kind of incident."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from obedience_ros import storage
from obedience_ros.errors import InputError, StorageError
from obedience_ros.profiles import spare_path
from obedience_ros.schema import Within, read

FORMAT, VERSION = "obedience_ros day", 1


@dataclass(frozen=True)
class Day:
    totals: dict[str, Annotated[int | float, Within(0, 1e9)]]
    operator: str = ""


def read_day(path: Path) -> tuple[str, Counter[str]]:
    """The operator and the totals; none if there is no such file. Raises `StorageError` or `InputError`."""
    day = read(Day, storage.load(path, FORMAT, VERSION) or {"totals": {}}, str(path))
    return day.operator, Counter(day.totals)


def add_to_day(path: Path, operator: str, added: Counter[str]) -> None:
    """Add to a day's file, or raise `OSError` or `StorageError` and add nothing. One that is unreadable is set aside.

    Args:
        path: The day's file.
        operator: Whose day it is.
        added: The amounts, by name.
    """
    try:
        totals = read_day(path)[1]
    except (StorageError, InputError):
        path.rename(spare_path(path))
        totals = Counter()
    storage.save(path, FORMAT, VERSION, vars(Day(dict(totals + added), operator)))
