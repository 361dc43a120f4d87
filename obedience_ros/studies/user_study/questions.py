"""What a participant is asked after each block."""

from dataclasses import dataclass
from typing import Annotated

from obedience_ros.schema import Length, Within

MAX_ANSWER = 1000
"""The most characters of an answer in words."""
Anchor = Annotated[str, Length(1, 40)]


@dataclass(frozen=True)
class StudyQuestion:
    """A rating from 1 to `points`, whose ends are labelled `low` and `high`. With 0 points, the answer is in words."""

    text: Annotated[str, Length(1, 500)]
    points: Annotated[int, Within(0, 11)] = 7
    low: Anchor = "Strongly disagree"
    high: Anchor = "Strongly agree"

    @property
    def scale(self) -> range:
        """The ratings that can be given."""
        return range(1, self.points + 1)


class WorkloadQuestion(StudyQuestion):
    """A subscale of the NASA Task Load Index, which has 21 marks from 0 to 100."""

    @property
    def scale(self) -> range:
        return range(0, 101, 5)


def _subscale(text: str, low: str = "Very Low", high: str = "Very High") -> StudyQuestion:
    return WorkloadQuestion(text, low=low, high=high)


# The wording is that of NASA's own form (Hart and Staveland, 1988), so that scores compare with other studies'.
TLX = {
    "tlx_mental": _subscale("Mental Demand: How mentally demanding was the task?"),
    "tlx_physical": _subscale("Physical Demand: How physically demanding was the task?"),
    "tlx_temporal": _subscale("Temporal Demand: How hurried or rushed was the pace of the task?"),
    "tlx_performance": _subscale(
        "Performance: How successful were you in accomplishing what you were asked to do?", "Perfect", "Failure"
    ),
    "tlx_effort": _subscale("Effort: How hard did you have to work to accomplish your level of performance?"),
    "tlx_frustration": _subscale("Frustration: How insecure, discouraged, irritated, stressed, and annoyed were you?"),
}
RAW_TLX = "tlx"
"""The name of the raw score, which is the unweighted mean of the six subscales. Lower is less workload."""
