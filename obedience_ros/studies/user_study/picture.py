"""A picture of a study: for each measure, every participant's scores, and below them the paired differences."""

import math
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from obedience_ros.studies.user_study.analysis import MeasureSummary, StudyAnalysis
from obedience_ros.studies.user_study.questions import TLX

_COLUMNS = 4
_COLOUR = "#0072B2"


def draw_study(analysis: StudyAnalysis, file: Path) -> None:
    """Draw the times, and each other measure that varied, except the subscales of the TLX."""
    measures = {
        name: summary
        for name, summary in analysis.measures.items()
        if name == "seconds" or (name not in TLX and summary.scores.max() > summary.scores.min())
    }
    rows, pairs = math.ceil(len(measures) / _COLUMNS) or 1, math.comb(len(analysis.conditions), 2)
    heights = (2.0, 0.3 * pairs + 0.2)
    figure = Figure(figsize=(4.2 * _COLUMNS, (sum(heights) + 1.2) * rows + 0.5), constrained_layout=True)
    grid = figure.add_gridspec(2 * rows, _COLUMNS, height_ratios=heights * rows)
    for index, (name, summary) in enumerate(measures.items()):
        row, column = divmod(index, _COLUMNS)
        _draw_scores(figure.add_subplot(grid[2 * row, column]), name, summary)
        _draw_differences(figure.add_subplot(grid[2 * row + 1, column]), summary)
    figure.suptitle("Grey: each participant. Blue: the mean, and each paired difference with its 95% interval.")
    figure.savefig(file, dpi=100)


def _draw_scores(axes: Axes, name: str, summary: MeasureSummary) -> None:
    axes.plot(summary.scores.T, color="0.7", linewidth=0.8, marker=".")
    axes.plot(list(summary.means.values()), color=_COLOUR, linewidth=2.5, marker="o")
    axes.set_xticks(range(len(summary.means)), list(summary.means), rotation=30 if len(summary.means) > 3 else 0)
    axes.set_title(f"{name} (n = {len(summary.participants)})")


def _draw_differences(axes: Axes, summary: MeasureSummary) -> None:
    axes.axvline(0, color="0.3", linewidth=0.8)
    for place, difference in enumerate(summary.differences):
        half_width = difference.interval.high - difference.mean if difference.interval else None
        axes.errorbar(difference.mean, place, xerr=half_width, color=_COLOUR, marker="o", capsize=3)
    labels = [f"{difference.condition} − {difference.baseline}" for difference in summary.differences]
    axes.set_yticks(range(len(labels)), labels, fontsize="small")
    axes.set_ylim(len(labels) - 0.5, -0.5)
