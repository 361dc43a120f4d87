"""One participant's way through a plan. Its place is read from the rows on the disk, so a crash loses no step.

FOLDER/study.json           the plan, which every participant in the folder follows
FOLDER/P01/session.json     the participant's sequence of conditions, and how the nodes are started
FOLDER/P01/trials.csv
FOLDER/P01/answers.csv
FOLDER/P01/learnt/          the nodes' profiles, in a folder for each condition
"""

from collections import Counter
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar

from obedience_ros import storage
from obedience_ros.errors import InputError, SettingError
from obedience_ros.schema import dumps, plain, read
from obedience_ros.studies.user_study.plan import StudyPlan, check_name
from obedience_ros.studies.user_study.schedule import StudyStep, schedule, sequences
from obedience_ros.studies.user_study.tables import ANSWERS, INTERRUPTED, TRIALS

T = TypeVar("T")
VERSION = 1


@dataclass(frozen=True)
class StudyRecord:
    """The content of study.json."""

    plan: StudyPlan
    simulated: bool


@dataclass(frozen=True)
class SessionRecord:
    """The content of session.json. `robot` holds a real robot's launch arguments, and maps lie beside `plan_file`."""

    plan_file: str
    robot: dict[str, str] | None
    sequence: int = 0


def read_study(folder: Path) -> StudyRecord:
    """What a study's folder was begun with. Raises `InputError` for any other folder."""
    return _load(StudyRecord, folder / "study.json")


def enrol(folder: Path, participant: str, plan: StudyPlan, record: SessionRecord) -> Path:
    """Make a participant's folder, or find it again, and return it. Raises `SettingError` if the plan has changed.

    Args:
        folder: The study's folder, which is made if need be.
        participant: A code, such as P01.
        plan: It must be the plan that the folder was begun with.
        record: How the nodes are started. With a `sequence` of 0, a new participant gets the least used one.
    """
    own, study = folder / check_name(participant), StudyRecord(plan, simulated=record.robot is None)
    if record.sequence not in (0, *sequences(plan)):
        raise SettingError(f"sequence must be from 1 to {len(sequences(plan))}, not {record.sequence}")
    with storage.locked(folder):
        if not (folder / "study.json").exists():
            _save(folder / "study.json", study)
        elif dumps(read_study(folder)) != dumps(study):  # Unlike equality, the text also has the conditions' order.
            raise SettingError(f"{folder} was begun with another plan, or another robot: choose a new --folder")
        taken = {path.parent: _load(SessionRecord, path).sequence for path in folder.glob("*/session.json")}
        sequence = taken.get(own) or record.sequence or min(sequences(plan), key=Counter(taken.values()).__getitem__)
        if record.sequence not in (0, sequence):
            raise SettingError(f"{participant} has already begun sequence {sequence}")
        _save(own / "session.json", replace(record, sequence=sequence))
    return own


class StudySession:
    """The session in a participant's `folder`. `remaining` holds the steps that have no row yet, in order."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.record = folder, _load(SessionRecord, folder / "session.json")
        self.plan, self.simulated = read_study(folder.parent).plan, self.record.robot is None
        self.steps = schedule(self.plan, self.record.sequence)
        done = {(row["block"], row["trial"]) for row in TRIALS.read(folder) if row["outcome"] != INTERRUPTED}
        done |= {(row["block"], row["question"]) for row in ANSWERS.read(folder)}
        self.remaining = [
            one for one in self.steps if (one.block, one.number if one.is_trial else one.name) not in done
        ]

    @property
    def step(self) -> StudyStep | None:
        """The step to do now, or None at the end."""
        return self.remaining[0] if self.remaining else None

    def write(self, **cells: Any) -> None:
        """Write the present step's row, and go on to the next step unless the trial was interrupted.

        Raises `OSError` or `InputError` if the file cannot be written, and then stays at this step.
        """
        step = self.remaining[0]
        cells |= {"participant": self.folder.name, "sequence": self.record.sequence, "block": step.block}
        cells |= {"condition": step.condition, "time": datetime.now().astimezone()}
        if step.is_trial:
            TRIALS.append(self.folder, {**cells, "trial": step.number, "task": step.name, "practice": step.practice})
        else:
            ANSWERS.append(self.folder, {**cells, "question": step.name})
        if cells.get("outcome") != INTERRUPTED:
            self.remaining.pop(0)


def _save(path: Path, record: Any) -> None:
    storage.save(path, f"obedience_ros {path.stem}", VERSION, plain(record))


def _load(kind: type[T], path: Path) -> T:
    if (content := storage.load(path, f"obedience_ros {path.stem}", VERSION)) is None:
        raise InputError(f"{path.parent} has no {path.name}, so it is not a {path.stem}'s folder")
    return read(kind, content, str(path))
