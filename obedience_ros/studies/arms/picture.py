"""Pictures of the comparison: the times and the paths, and an animation of one task under each policy."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from obedience_ros.reach.poses import rotation
from obedience_ros.sim.arm_operators import PERIOD
from obedience_ros.sim.arm_runs import TIME_LIMIT, ArmRun
from obedience_ros.sim.arm_tasks import ArmTask, cup_at
from obedience_ros.studies.animation import Painter, save_gif
from obedience_ros.studies.arms.comparison import PRACTICE, ArmComparison
from obedience_ros.studies.evaluation import operator_groups

SHOWN = 1
"""The task whose paths are drawn: the first with a bottle in the way."""
ABOVE, SIDE = [0, 1], [0, 2]
"""The two of x, y and z that each view shows."""
VIEWS = {"From above": ABOVE, "From the side": SIDE}
_HAND = np.array([(0, -0.055, 0), (0, -0.055, -0.07), (0, 0, -0.07), (0, 0, -0.2), (0, 0, -0.07), (0, 0.055, -0.07),
                  (0, 0.055, 0)])  # fmt: skip


def draw(comparison: ArmComparison, file: Path) -> None:
    """Save the mean times of the last group of operators, and the paths of its last member at one task."""
    study, figure = comparison.study, Figure(figsize=(15, 4.6), constrained_layout=True)
    _, operators = operator_groups(study.operators).popitem()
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


def animate(comparison: ArmComparison, file: Path) -> None:
    """Save a GIF of the study's first operator at one task, under each policy at once."""
    study, operator = comparison.study, comparison.study.operators[0]
    runs = {policy: comparison.runs[operator, policy][SHOWN] for policy in study.policies}
    figure = Figure(figsize=(max(2.6 * len(runs), 5), 5.2), constrained_layout=True)
    painters = [
        _painter(axes, study.tasks()[PRACTICE + SHOWN], shown, policy, runs[policy])
        for row, shown in zip(figure.subplots(2, len(runs), squeeze=False), VIEWS.values(), strict=True)
        for axes, policy in zip(row, runs, strict=True)
    ]
    save_gif(figure, painters, max(len(run.path) for run in runs.values()), f"Simulated operator “{operator}”", file)


def _painter(axes: Axes, task: ArmTask, shown: list[int], policy: str, run: ArmRun) -> Painter:
    """Draw one view of the task, and give the function that draws a run on it. The upper view has the words."""
    _draw_task(axes, task, shown)
    axes.set_axis_off()
    axes.set_title(f"{policy}\n", weight="bold", size=11, visible=shown == ABOVE)
    score = axes.text(0.5, 1.02, "", transform=axes.transAxes, ha="center", animated=True, visible=shown == ABOVE)
    lines = LineCollection([], linewidths=(1, 3), animated=True)
    axes.add_collection(lines)

    def paint(tick: int) -> None:
        path = run.path[: tick + 1]
        *pose, holding, touching = path[-1]
        hand = pose[:3] + _HAND @ rotation(np.array(pose)).T
        lines.set_segments([path[:, shown], hand[:, shown]])
        lines.set_color(["0.5", "red" if touching else "C1" if holding else "black"])
        ending = "" if len(path) < len(run.path) else "done, " if run.finished else "gave up, "
        score.set_text(f"{ending}{len(path) * PERIOD:.0f} s, touches: {(np.diff(path[:, 8]) > 0).sum()}")
        axes.draw_artist(lines)
        axes.draw_artist(score)

    return paint


def _draw_task(axes: Axes, task: ArmTask, shown: list[int]) -> None:
    """The furniture in grey, the cup in orange, and its place in green."""
    solids = [(solid, "0.4", 0.25) for solid in task.solids]
    for solid, colour, alpha in [*solids, (cup_at(task.grasp), "C1", 0.8), (cup_at(task.place), "C2", 0.8)]:
        centre, half = solid[:3][shown], solid[3:][shown]
        axes.add_patch(Rectangle(tuple(centre - half), *2 * half, color=colour, alpha=alpha, linewidth=0))
    axes.set(xlim=(0, 0.95), ylim=(-0.55, 0.55) if shown == ABOVE else (-0.05, 0.7), aspect="equal")
