"""Pictures of the paths that were driven, and an animation of one course under each policy at once."""

from pathlib import Path
from statistics import median_low
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.transforms import Affine2D

from obedience_ros.sim.courses import PERIOD, Course
from obedience_ros.sim.runs import DriveResult
from obedience_ros.sim.walkers import RADIUS
from obedience_ros.studies.animation import Painter, save_gif
from obedience_ros.studies.evaluation import POLICIES, Evaluation, Study
from obedience_ros.teleop.base.kinematics import Pose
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
_TITLES = {
    "blind": "Unaided",
    "braking": "Braking only",
    "filtering": "Filter and braking",
    "assistant": "With the assistant",
}
_WALKER = RADIUS * np.exp(2j * np.pi * np.arange(16) / 16)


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


def draw(evaluation: Evaluation, file: Path) -> None:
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


def animate(evaluation: Evaluation, file: Path) -> None:
    """Save a GIF of the study's first operator on the median course."""
    study, operator = evaluation.study, next(iter(evaluation.study.operators))
    number = _median_course(evaluation, operator)
    course = study.course(number, operator)
    runs = {name: evaluation.runs[operator, name][number] for name in study.policies}
    figure = Figure(figsize=(4.8 * len(runs), 2.45), dpi=100, constrained_layout=True)
    painters = [
        _painter(figure.add_subplot(1, len(runs), place), course, runs[policy], _TITLES.get(policy, policy), colour)
        for place, (policy, colour) in enumerate(colours(study).items(), 1)
    ]
    caption = f"Simulated operator “{operator}”, the median of {study.worlds} courses"
    save_gif(figure, painters, max(len(run.path) for run in runs.values()), caption, file)


def _median_course(evaluation: Evaluation, operator: str) -> int:
    """By the contacts, and then the seconds, that the last policy saves over the first."""
    names = list(evaluation.study.policies)
    pairs = zip(evaluation.runs[operator, names[0]], evaluation.runs[operator, names[-1]], strict=True)
    gains = [(first.bumps - last.bumps, first.seconds - last.seconds) for first, last in pairs]
    return gains.index(median_low(gains))


def _painter(axes: Axes, course: Course, run: DriveResult, title: str, colour: str) -> Painter:
    """Draw the course, and give the function that draws one policy's run on it."""
    draw_course(axes, course)
    axes.set_axis_off()
    axes.set_title(title, loc="left", color=colour, weight="bold", size=11)
    score = axes.text(1, 1.03, "", transform=axes.transAxes, ha="right", size=11, animated=True)
    (path,) = axes.plot([], [], color=colour, linewidth=1.2, animated=True)
    (marks,) = axes.plot([], [], "X", color="red", markeredgecolor="black", markersize=10, animated=True)
    bodies = PolyCollection([], facecolors=[colour, *["0.15"] * run.walkers.shape[1]], animated=True)
    axes.add_collection(bodies)

    def paint(tick: int) -> None:
        tick = min(tick, len(run.path) - 1)
        seconds = (tick + 1) * PERIOD
        contacts = run.contacts[: sum(contact.time <= seconds + 1e-6 for contact in run.events)]
        robot = Pose(run.path[tick], run.facings[tick]).place(course.body.corners)
        path.set_data(*as_rows(run.path[: tick + 1]).T)
        bodies.set_verts([as_rows(robot), *as_rows(run.walkers[tick, :, None] + _WALKER)])
        marks.set_data(*as_rows(contacts).T)
        ending = "arrived, " if run.finished else "gave up, "
        count = f"{len(contacts)} contact{'' if len(contacts) == 1 else 's'}"
        score.set_text(f"{ending if tick == len(run.path) - 1 else ''}{seconds:.0f} s, {count}")
        for artist in (path, bodies, marks, score):
            axes.draw_artist(artist)

    return paint
