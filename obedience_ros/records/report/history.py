"""What a recorder's folder holds about one operator."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from pathlib import Path
from typing import Any

import numpy as np

from obedience_ros.errors import InputError, ObedienceError, UnknownNameError
from obedience_ros.profiles import file_stem
from obedience_ros.records.bag import Bag, printable
from obedience_ros.records.days import read_day
from obedience_ros.records.folder import DAYS, INCIDENTS, SET_ASIDE
from obedience_ros.records.incident import read_description


@dataclass(frozen=True)
class Incident:
    """The arrays hold rows of x, y in the base frame, but `speeds`, whose rows are seconds, order and speed."""

    file: str
    time: datetime
    causes: list[tuple[str, str]]
    after: list[float]
    gap: float | None
    closest: float | None
    halted: float | None
    footprint: np.ndarray
    path: np.ndarray
    points: np.ndarray
    drops: np.ndarray
    people: np.ndarray
    speeds: np.ndarray

    @classmethod
    def of(cls, file: str, description: Mapping[str, Any]) -> "Incident":
        seen = description["surroundings"]
        return cls(
            file,
            datetime.fromisoformat(description["time"]),
            [(str(cause["kind"]), str(cause["detail"])) for cause in description["causes"]],
            [float(cause["after"]) for cause in description["causes"]],
            gap=description["gap"] and float(description["gap"]),
            closest=description.get("closest"),
            halted=description.get("halted"),
            footprint=_rows(description["footprint"], 2),
            path=_rows(description["path"], 2),
            points=_rows(seen.get("points", ()), 2),
            drops=_rows(seen.get("drops", ()), 2),
            people=_rows(seen.get("people", ()), 4)[:, :2],
            speeds=_rows(description["speeds"], 3),
        )


@dataclass
class History:
    operator: str = ""
    days: dict[date, Counter[str]] = field(default_factory=dict)
    incidents: list[Incident] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """The files that could not be read."""


def read_history(folder: Path, operator: str | None = None) -> History:
    """`folder` is the recorder's, or one operator's in it.

    Raises:
        InputError: If it has no records that can be read, or those of several operators and none is named.
    """
    folder, history = _operator_folder(folder, operator), History()
    for file in sorted((*folder.glob(DAYS), *folder.glob(INCIDENTS))):
        try:
            if file.suffix == ".json":
                history.operator, history.days[date.fromisoformat(file.stem)] = read_day(file)
                continue
            with Bag(file) as bag:
                description = read_description(bag) or {}
            history.incidents.append(Incident.of(file.name, description))
            history.operator = str(description["operator"])
        except ObedienceError as error:
            history.notes.append(printable(str(error).replace(f"{folder}/", "")))
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError):
            history.notes.append(f"{printable(file.name)} is not one of the recorder's files, or is damaged")
    history.notes += [f"{printable(file.name)} is damaged, and is set aside" for file in sorted(folder.glob(SET_ASIDE))]
    if not (history.days or history.incidents):
        raise InputError(f"no record in {folder} can be read: {history.notes[0]}")
    return history


def _operator_folder(folder: Path, operator: str | None) -> Path:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder")
    found = {file.parent for name in (DAYS, INCIDENTS) for depth in ("", "*/") for file in folder.glob(depth + name)}
    if not found:
        raise InputError(f"{folder} holds no records: launch with record:=true, and drive")
    named = {one.resolve().name: one for one in sorted(found)}
    if operator is None and len(named) > 1:
        raise InputError(f"{folder} has records of {printable(', '.join(named))}: choose with --operator")
    if operator is None:
        return found.pop()
    if (chosen := named.get(file_stem(operator)) or named.get(operator)) is None:
        raise UnknownNameError("operator", operator, map(printable, named))
    return chosen


def _rows(numbers: Any, width: int) -> np.ndarray:
    rows = np.array(numbers, float).reshape(-1, width)
    return rows[(np.abs(rows) < 1e6).all(axis=1)]
