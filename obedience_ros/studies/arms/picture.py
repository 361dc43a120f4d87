"""A picture of the comparison: the times, and what each policy does on a listed and an unlisted reach."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from obedience_ros.sim.arm_operators import TIME_LIMIT
from obedience_ros.sim.arm_tasks import KINDS
from obedience_ros.studies.arms.comparison import PRACTICE, ArmComparison
from obedience_ros.studies.arms.policies import ARM_POLICIES
from obedience_ros.studies.paths import COLOURS

SHOWN = "joystick"


def draw_comparison(comparison: ArmComparison, operators: Sequence[str], file: Path) -> None:
    """The mean times of these `operators`, and the paths of the joystick's first reaches."""
    figure = Figure(figsize=(14, 4.6), constrained_layout=True)
    times, *paths = figure.subplots(1, 3, gridspec_kw={"width_ratios": (1.5, 1, 1)})
    _draw_times(times, comparison, operators)
    for axes, kind in zip(paths, ("listed", "unlisted"), strict=True):
        _draw_paths(axes, comparison, kind)
    figure.savefig(file, dpi=110)


def _draw_times(axes: Axes, comparison: ArmComparison, operators: Sequence[str]) -> None:
    for index, (policy, colour) in enumerate(zip(ARM_POLICIES, COLOURS, strict=False)):
        found = [comparison.seconds(operators, policy, kind) for kind in KINDS]
        mean, low, high = np.array([(one.mean, one.low, one.high) for one in found]).T
        places = np.arange(len(KINDS)) + 0.2 * index - 0.3
        bars = axes.bar(places, mean, 0.2, yerr=(mean - low, high - mean), color=colour, ecolor="0.4", label=policy)
        axes.bar_label(bars, fmt="%.0f", fontsize="small")
    axes.set_xticks(range(len(KINDS)), list(KINDS))
    axes.set(title="Simulated imperfect operators", ylabel=f"Seconds a reach (given up at {TIME_LIMIT:g})")
    axes.legend()


def _draw_paths(axes: Axes, comparison: ArmComparison, kind: str) -> None:
    index = comparison.kinds.tolist().index(kind)
    _, task = comparison.study.tasks()[PRACTICE + index]
    for policy, colour in zip(ARM_POLICIES, COLOURS, strict=False):
        run = comparison.runs[SHOWN, policy][index]
        label = f"{policy}: {run.seconds:.1f} s" if run.finished else f"{policy}: never arrived"
        axes.plot(*run.path[:, :2].T, color=colour, marker="o", markevery=[-1], markersize=5, label=label)
    axes.plot(*task.goals[:, :2].T, "s", color="0.6", markersize=10, zorder=1, label="goals")
    axes.plot(*task.wanted[:2], "k*", markersize=16, zorder=1.5, label="wanted")
    axes.set_aspect("equal", "datalim")
    axes.set(title=f"{SHOWN.title()}, {kind} pose, from above", xlabel="x (m)", ylabel="y (m)")
    axes.legend(fontsize="small")
