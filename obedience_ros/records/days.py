"""The tally of one operator's day: seconds, metres, the seconds of each kind of help, and each kind of incident."""

from collections import Counter
from pathlib import Path

from obedience_ros import storage
from obedience_ros.errors import StorageError
from obedience_ros.profiles import spare_path

FORMAT, VERSION = "obedience_ros day", 1


def read_day(path: Path) -> tuple[str, Counter[str]]:
    """The operator and the totals; none if there is no such file. Raises `StorageError`."""
    content = storage.load(path, FORMAT, VERSION) or {"totals": {}}
    totals = content.get("totals")
    if not isinstance(totals, dict) or not all(type(n) in (int, float) and 0 <= n < 1e9 for n in totals.values()):
        raise StorageError(f"{path} is damaged: its totals are not numbers")
    return str(content.get("operator", "")), Counter(totals)


def add_to_day(path: Path, operator: str, added: Counter[str]) -> None:
    """Add to a day's file, or raise `OSError` or `StorageError` and add nothing. One that is unreadable is set aside.

    Args:
        path: The day's file.
        operator: Whose day it is.
        added: The amounts, by name.
    """
    try:
        totals = read_day(path)[1]
    except StorageError:
        path.rename(spare_path(path))
        totals = Counter()
    storage.save(path, FORMAT, VERSION, {"operator": operator, "totals": totals + added})
