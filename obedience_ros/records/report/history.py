"""What a recorder's folder holds about one operator."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from obedience_ros.errors import InputError, ObedienceError, UnknownNameError
from obedience_ros.profiles import file_stem
from obedience_ros.records.bag import Bag, printable
from obedience_ros.records.days import read_day
from obedience_ros.records.description import Description
from obedience_ros.records.folder import DAYS, INCIDENTS, SET_ASIDE
from obedience_ros.records.incident import read_description


@dataclass
class History:
    operator: str = ""
    days: dict[date, Counter[str]] = field(default_factory=dict)
    incidents: list[Description] = field(default_factory=list)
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
                if (description := read_description(bag)) is None:
                    raise InputError(f"{file} is not an incident")
            history.incidents.append(description)
            history.operator = description.operator
        except ObedienceError as error:
            history.notes.append(printable(str(error).replace(f"{folder}/", "")))
        except ValueError:  # Its name is no date.
            history.notes.append(f"{printable(file.name)} is not one of the recorder's files")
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
