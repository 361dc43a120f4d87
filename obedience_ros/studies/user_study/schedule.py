"""The order in which a participant meets the conditions, the trials and the questions."""

from dataclasses import dataclass

from obedience_ros.studies.user_study.plan import StudyPlan, StudyTask
from obedience_ros.studies.user_study.questions import StudyQuestion


@dataclass(frozen=True)
class StudyStep:
    """A trial of a task, or a question. Blocks count from 1, and so do the trials and the questions of each block."""

    block: int
    condition: str
    number: int
    name: str
    content: StudyTask | StudyQuestion
    practice: bool = False

    @property
    def is_trial(self) -> bool:
        return isinstance(self.content, StudyTask)


def balanced_square(size: int) -> list[list[int]]:
    """Williams's Latin square: each condition is equally often in each place, and equally often after each other one.

    The first row is 0, 1, n - 1, 2, n - 2 and so on, and each later row adds 1 modulo n. With an odd `size` that leaves
    the neighbours unbalanced, so the mirrored rows follow, which makes 2n.
    """
    first = [(place + 1) // 2 if place % 2 else -place // 2 for place in range(size)]
    rows = [[(condition + shift) % size for condition in first] for shift in range(size)]
    return rows + [row[::-1] for row in rows] if size % 2 else rows


def sequences(plan: StudyPlan) -> dict[int, list[str]]:
    """Each order of the plan's conditions, by its number from 1."""
    names = list(plan.conditions)
    return {number: [names[index] for index in row] for number, row in enumerate(balanced_square(len(names)), 1)}


def schedule(plan: StudyPlan, sequence: int) -> list[StudyStep]:
    """Every step of a session that follows this sequence. Each block has the same tasks in the same order."""
    trials, steps = [*plan.practice.items(), *list(plan.tasks.items()) * plan.repeats], list[StudyStep]()
    for block, condition in enumerate(sequences(plan)[sequence], 1):
        for number, (name, task) in enumerate(trials, 1):
            steps.append(StudyStep(block, condition, number, name, task, practice=number <= len(plan.practice)))
        for number, (name, question) in enumerate(plan.all_questions.items(), 1):
            steps.append(StudyStep(block, condition, number, name, question))
    return steps
