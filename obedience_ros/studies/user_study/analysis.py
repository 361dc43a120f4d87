"""Each condition's mean, and the paired differences between conditions. The participant is the unit of analysis."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import numpy as np

from obedience_ros.errors import InputError, UnknownNameError
from obedience_ros.irl.checks import Array
from obedience_ros.studies.intervals import Interval, interval
from obedience_ros.studies.user_study.plan import StudyPlan
from obedience_ros.studies.user_study.questions import RAW_TLX, TLX
from obedience_ros.studies.user_study.schedule import sequences
from obedience_ros.studies.user_study.session import read_study
from obedience_ros.studies.user_study.tables import ANSWERS, INTERRUPTED, MEASURES, OUTCOMES, TRIALS, Row, TidyTable


@dataclass(frozen=True)
class PairedDifference:
    """The mean over participants of their score in `condition` less their score in `baseline`.

    `interval` is Student's at 95%. It is None if the differences have no spread to estimate it from.
    """

    condition: str
    baseline: str
    mean: float
    interval: Interval | None


@dataclass(frozen=True)
class MeasureSummary:
    """One measure, over the participants who have it in every condition. `scores` has a row for each of them."""

    participants: list[str]
    scores: Array
    means: dict[str, float]
    differences: list[PairedDifference]


@dataclass(frozen=True)
class StudyAnalysis:
    """`sequences` counts the participants in each order of conditions. The `unfinished` ones are left out."""

    simulated: bool
    conditions: list[str]
    sequences: dict[int, int]
    unfinished: list[str]
    interrupted: int
    measures: dict[str, MeasureSummary]


def analyse(folder: Path) -> StudyAnalysis:
    """Analyse a study's folder. Raises `InputError` for a row that cannot be right, and if nobody has finished.

    A participant's score in a condition is their mean over its trials, without practice and interrupted trials.
    """
    study = read_study(folder)
    plan, conditions = study.plan, list(study.plan.conditions)
    attempts = _rows(folder, TRIALS, plan)
    trials = _distinct([row for row in attempts if row["outcome"] != INTERRUPTED and not row["practice"]], "trial")
    counts = Counter(row["participant"] for row in trials)
    finished = sorted(name for name in counts if counts[name] >= len(conditions) * len(plan.tasks) * plan.repeats)
    if not finished:
        raise InputError(f"nobody in {folder} has finished every trial yet")

    values = defaultdict[tuple[str, str, str], list[float]](list)
    for row in trials:
        for measure in MEASURES:
            values[measure, row["participant"], row["condition"]].append(row[measure])
    for row in _distinct(_rows(folder, ANSWERS, plan), "question"):
        values[row["question"], row["participant"], row["condition"]].append(row["rating"])
    scores = {
        measure: np.array([[np.mean(values[measure, name, one] or np.nan) for one in conditions] for name in finished])
        for measure in (*MEASURES, RAW_TLX, *plan.all_questions)
    }
    scores[RAW_TLX] = np.mean([scores[subscale] for subscale in TLX], axis=0)

    followed = Counter({row["participant"]: row["sequence"] for row in trials}[name] for name in finished)
    summaries = {measure: _summarise(table, finished, conditions) for measure, table in scores.items()}
    return StudyAnalysis(
        simulated=study.simulated,
        conditions=conditions,
        sequences={number: followed[number] for number in sequences(plan)},
        unfinished=sorted({row["participant"] for row in attempts}.difference(finished)),
        interrupted=sum(row["outcome"] == INTERRUPTED for row in attempts),
        measures={measure: summary for measure, summary in summaries.items() if summary},
    )


def _rows(folder: Path, table: TidyTable, plan: StudyPlan) -> list[Row]:
    """Every participant's rows of one table."""
    rows = [row for path in sorted(folder.glob(f"*/{table.name}")) for row in table.read(path.parent)]
    for row in rows:
        for column, names in ("condition", plan.conditions), ("question", plan.all_questions), ("outcome", OUTCOMES):
            if column in row and row[column] not in names:
                raise InputError(f"{row['place']}: {UnknownNameError(column, row[column][:60], names)}")
    return rows


def _distinct(rows: list[Row], column: str) -> list[Row]:
    """Refuse a row that would count twice, as one in a copied folder would."""
    first: dict[tuple[object, ...], Row] = {}
    for row in rows:
        if (earlier := first.setdefault((row["participant"], row["condition"], row[column]), row)) is not row:
            raise InputError(f"{row['place']} has the same participant, condition and {column} as {earlier['place']}")
    return rows


def _summarise(scores: Array, participants: list[str], conditions: list[str]) -> MeasureSummary | None:
    """Summarise a table of participants by conditions, in which NaN is missing."""
    complete = ~np.isnan(scores).any(axis=1)
    if not complete.any():
        return None
    columns, differences = dict(zip(conditions, scores[complete].T, strict=True)), []
    for baseline, condition in combinations(conditions, 2):
        paired = columns[condition] - columns[baseline]
        found = None if np.allclose(paired, paired[0]) else interval(paired)
        differences.append(PairedDifference(condition, baseline, float(paired.mean()), found))
    means = {condition: float(column.mean()) for condition, column in columns.items()}
    return MeasureSummary(np.array(participants)[complete].tolist(), scores[complete], means, differences)
