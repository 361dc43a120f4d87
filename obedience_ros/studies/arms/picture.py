"""Pictures of the comparison: the times and the paths, and an animation of one task under each policy."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from obedience_ros.reach.poses import rotation
from obedience_ros.sim.arm_operators import PERIOD
from obedience_ros.sim.arm_runs import TIME_LIMIT
from obedience_ros.sim.arm_tasks import ArmTask, cup_at
from obedience_ros.studies.animation import frame_stride, save_gif
from obedience_ros.studies.arms.comparison import PRACTICE, ArmComparison

SHOWN = 1
"""The task whose paths are drawn: the first with a bottle in the way."""
VIEWS = {"From above": [0, 1], "From the side": [0, 2]}
_HAND = np.array([(0, -0.055, 0), (0, -0.055, -0.07), (0, 0, -0.07), (0, 0, -0.2), (0, 0, -0.07), (0, 0.055, -0.07),
                  (0, 0.055, 0)])  # fmt: skip


def draw_comparison(comparison: ArmComparison, operators: Sequence[str], file: Path) -> None:
    """Save the mean times, and the paths of one task.

    Args:
        comparison: The results.
        operators: Those whose times are averaged. The paths are the last one's.
        file: Where to save it.
    """
    study, figure = comparison.study, Figure(figsize=(15, 4.6), constrained_layout=True)
    times, *views = figure.subplots(1, 3, gridspec_kw={"width_ratios": (1.6, 1, 1)})
    for axes, (title, shown) in zip(views, VIEWS.items(), strict=True):
        _draw_task(axes, study.tasks()[PRACTICE + SHOWN], shown)
        axes.set(title=f"{title}: {operators[-1]}, bottle", xlabel="x (m)", ylabel=f"{'xyz'[shown[1]]} (m)")
    for index, policy in enumerate(study.policies):
        by_task, width = comparison.score(operators, policy).seconds_by_task, 0.8 / len(study.policies)
        places = np.arange(len(by_task)) + width * (index + 0.5) - 0.4
        times.bar(places, list(by_task.values()), width, color=f"C{index}", label=policy)
        for axes, shown in zip(views, VIEWS.values(), strict=True):
            axes.plot(*comparison.runs[operators[-1], policy][SHOWN].path[:, shown].T, color=f"C{index}")
    times.set_xticks(range(len(by_task)), list(by_task))
    times.set(title="Simulated operators", ylabel=f"Seconds a task (given up at {TIME_LIMIT:g})")
    times.legend()
    figure.savefig(file, dpi=110)


def animate_comparison(comparison: ArmComparison, file: Path) -> None:
    """Save a GIF of the study's first operator at one task, under each policy at once."""
    study, operator = comparison.study, comparison.study.operators[0]
    runs = [comparison.runs[operator, policy][SHOWN] for policy in study.policies]
    ticks, figure = (
        max(len(run.path) for run in runs),
        Figure(figsize=(max(2.6 * len(runs), 5), 5.2), constrained_layout=True),
    )
    grid, drawn = figure.subplots(2, len(runs), squeeze=False), []
    figure.supxlabel(f"Simulated operator “{operator}”, at {frame_stride(ticks)[1]:.1f}× speed", size=9)
    for column, policy, run in zip(grid.T, study.policies, runs, strict=True):
        column[0].set_title(f"{policy}\n", weight="bold", size=11)
        score = column[0].text(0.5, 1.02, "", transform=column[0].transAxes, ha="center", animated=True)
        for axes, shown in zip(column, VIEWS.values(), strict=True):
            _draw_task(axes, study.tasks()[PRACTICE + SHOWN], shown)
            axes.set_axis_off()
            lines = LineCollection([], linewidths=(1, 3), animated=True)
            axes.add_collection(lines)
            drawn.append((run, shown, lines, score))

    def draw(tick: int) -> None:
        for run, shown, lines, score in drawn:
            *pose, holding, touching = (path := run.path[: tick + 1])[-1]
            hand = pose[:3] + _HAND @ rotation(np.array(pose)).T
            lines.set_segments([path[:, shown], hand[:, shown]])
            lines.set_color(["0.5", "red" if touching else "C1" if holding else "black"])
            ending = "" if len(path) < len(run.path) else "done, " if run.finished else "gave up, "
            score.set_text(f"{ending}{len(path) * PERIOD:.0f} s, touches: {(np.diff(path[:, 8]) > 0).sum()}")
            figure.draw_artist(lines)
            if shown[1] == 1:
                figure.draw_artist(score)

    save_gif(figure, draw, ticks, file)


def _draw_task(axes: Axes, task: ArmTask, shown: list[int]) -> None:
    for solid, colour in [
        *((solid, "0.4") for solid in task.solids),
        (cup_at(task.grasp), "C1"),
        (cup_at(task.place), "C2"),
    ]:
        centre, half = solid[:3][shown], solid[3:][shown]
        axes.add_patch(
            Rectangle(
                tuple(centre - half), *2 * half, color=colour, alpha=0.25 if colour == "0.4" else 0.8, linewidth=0
            )
        )
    axes.set(xlim=(0, 0.95), ylim=(-0.55, 0.55) if shown[1] == 1 else (-0.05, 0.7), aspect="equal")
