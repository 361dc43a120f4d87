"""Pictures of the paths that were driven."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.transforms import Affine2D

from obedience_ros.sim.courses import Course
from obedience_ros.studies.evaluation import POLICIES, Evaluation, Study
from obedience_ros.teleop.sensing.geometry import as_rows

COLOURS = ("#D55E00", "#009E73", "#0072B2", "#CC79A7", "#E69F00", "#56B4E9")
"""Told apart with any colour vision."""
_SOLID = "0.55"
STYLES: dict[str, dict[str, Any]] = {
    "ramp": {"facecolor": "0.93", "edgecolor": "0.8"},
    "drop": {"facecolor": "#3B3355", "edgecolor": "white", "hatch": "///", "linewidth": 0},
    "table": {"color": "#D9BC8C"},
    "solid": {"color": _SOLID},
}


def colours(study: Study) -> dict[str, str]:
    """A colour for each policy. The usual ones keep theirs in every study."""
    names = list(dict.fromkeys(["blind", "braking", "assistant", *POLICIES, *study.policies]))
    return {name: COLOURS[names.index(name) % len(COLOURS)] for name in study.policies}


def draw_course(axes: Axes, course: Course) -> None:
    """The walls about the route, the robot at the start, and the goal."""
    world, route, size = course.world, course.route.points, course.body.size
    if world.shapes:
        for kind, style in STYLES.items():
            axes.add_collection(PolyCollection([as_rows(shape.corners) for shape in world.all(kind)], **style))
        view = world.walls.ravel()
    else:
        grid = world.grid.around(complex(route.mean()), course.route.length + 4 * size)
        placed = Affine2D().scale(grid.resolution).rotate(np.angle(grid.step)).translate(*as_rows(grid.origin))
        extent = (0, grid.solid.shape[1], 0, grid.solid.shape[0])
        shades = np.where(grid.solid, float(_SOLID), 1.0)
        axes.imshow(shades, "gray", vmin=0, vmax=1, origin="lower", extent=extent, transform=placed + axes.transData)
        view = np.concatenate([route - 3 * size * (1 + 1j), route + 3 * size * (1 + 1j)])
    axes.fill(*as_rows(course.start.place(course.body.corners)).T, fill=False, color="black", zorder=3)
    axes.plot(*as_rows(route[-1]), "k*", markersize=12)
    axes.set(xlim=(view.real.min(), view.real.max()), ylim=(view.imag.min(), view.imag.max()), aspect="equal")
    axes.tick_params(labelsize="small")


def draw_path(axes: Axes, path: np.ndarray, contacts: np.ndarray, colour: str, label: str) -> None:
    """A line, with a cross where the base was at each contact.

    Args:
        axes: Where to draw.
        path: Complex positions, in metres.
        contacts: Complex positions of the contacts.
        colour: As Matplotlib names it.
        label: For the legend.
    """
    axes.plot(path.real, path.imag, color=colour, linewidth=1.3, label=label)
    axes.plot(contacts.real, contacts.imag, "X", color=colour, markeredgecolor="black", markersize=9, zorder=4)


def draw_evaluation(evaluation: Evaluation, file: Path) -> None:
    """Each operator on the first two courses."""
    study = evaluation.study
    figure = Figure(figsize=(13, 0.6 + 2.9 * len(study.operators)), constrained_layout=True)
    key = "Cross: contact. Star: goal. Hatched: drop. Brown: table top. Dotted: a walker's way."
    figure.suptitle(f"Simulated operators on the first two courses, in metres. {key}")
    for row, operator in enumerate(study.operators):
        for number, course in enumerate((study.course(0, operator), study.course(1, operator))):
            axes = figure.add_subplot(len(study.operators), 2, 2 * row + number + 1)
            draw_course(axes, course)
            for lane in course.lanes:
                axes.plot(*as_rows(np.array([lane.start, lane.end])).T, ":", color="0.3", linewidth=1)
            for policy, colour in colours(study).items():
                run = evaluation.runs[operator, policy][number]
                label = f"{policy} {run.seconds:.0f} s" if run.finished else f"{policy} gave up"
                draw_path(axes, run.path, run.contacts, colour, label)
            axes.set_ylabel(operator, fontweight="bold")
            axes.legend(loc="lower center", bbox_to_anchor=(0.5, 0.98), ncol=4, frameon=False, fontsize="small")
    figure.savefig(file, dpi=100)
