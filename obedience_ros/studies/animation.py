"""An animation of one operator on one course, under each policy at once."""

from collections.abc import Callable
from pathlib import Path
from statistics import median_low
from typing import Any, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from PIL import Image

from obedience_ros.sim.courses import PERIOD, Course
from obedience_ros.sim.runs import DriveResult
from obedience_ros.sim.walkers import RADIUS
from obedience_ros.studies.evaluation import Evaluation
from obedience_ros.studies.paths import colours, draw_course
from obedience_ros.teleop.base.kinematics import Pose
from obedience_ros.teleop.sensing.geometry import as_rows

_FRAME_MS, _LAST_FRAME_MS, _MAX_FRAMES = 80, 2500, 200
_OCTREE, _NO_DITHER = cast(Any, (2, 0))  # Pillow names these only from 9.1 on.
_TITLES = {
    "blind": "Unaided",
    "braking": "Braking only",
    "filtering": "Filter and braking",
    "assistant": "With the assistant",
}
_WALKER = RADIUS * np.exp(2j * np.pi * np.arange(16) / 16)


def animate(evaluation: Evaluation, file: Path) -> None:
    """Save a GIF of the study's first operator on the median course, sped up to last at most 16 s."""
    study, operator = evaluation.study, next(iter(evaluation.study.operators))
    number = _median_course(evaluation, operator)
    course = study.course(number, operator)
    runs = {name: evaluation.runs[operator, name][number] for name in study.policies}
    ticks = max(len(run.path) for run in runs.values())
    figure = Figure(figsize=(4.8 * len(runs), 2.45), dpi=100, constrained_layout=True)
    _, speed = frame_stride(ticks)
    caption = f"Simulated operator “{operator}”, the median of {study.worlds} courses, at {speed:.1f}× speed"
    figure.supxlabel(caption, size=9)
    panels = [
        _Panel(axes, course, runs[policy], _TITLES.get(policy, policy), colour)
        for axes, (policy, colour) in zip(
            figure.subplots(1, len(runs), squeeze=False)[0], colours(study).items(), strict=True
        )
    ]

    def draw(tick: int) -> None:
        for panel in panels:
            panel.draw(tick)

    save_gif(figure, draw, ticks, file)


def frame_stride(ticks: int) -> tuple[int, float]:
    """The simulation's periods in each frame of an animation of this many, and its speed against real time."""
    stride = max(2, -(-ticks // _MAX_FRAMES))
    return stride, stride * PERIOD * 1000 / _FRAME_MS


def save_gif(figure: Figure, draw: Callable[[int], object], ticks: int, file: Path) -> None:
    """Save an animation.

    Args:
        figure: Holds all that does not move.
        draw: Draws the moving artists as they are at a tick.
        ticks: The simulation's periods in all.
        file: Where to save it.
    """
    canvas, (stride, _) = FigureCanvasAgg(figure), frame_stride(ticks)
    canvas.draw()
    background = canvas.copy_from_bbox(figure.bbox)

    def frame(tick: int) -> Image.Image:
        canvas.restore_region(background)
        draw(tick)
        return Image.fromarray(np.array(canvas.buffer_rgba())).convert("RGB")

    # One palette and no dithering, so that only what moves differs between frames.
    palette = frame(ticks).quantize(64, _OCTREE)
    frames = [frame(tick).quantize(palette=palette, dither=_NO_DITHER) for tick in range(0, ticks + stride, stride)]
    durations = [_FRAME_MS] * (len(frames) - 1) + [_LAST_FRAME_MS]
    frames[0].save(file, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0)


def _median_course(evaluation: Evaluation, operator: str) -> int:
    """By the contacts, and then the seconds, that the last policy saves over the first."""
    names = list(evaluation.study.policies)
    pairs = zip(evaluation.runs[operator, names[0]], evaluation.runs[operator, names[-1]], strict=True)
    gains = [(first.bumps - last.bumps, first.seconds - last.seconds) for first, last in pairs]
    return gains.index(median_low(gains))


class _Panel:
    """One policy's run, in an animation.

    Args:
        axes: Where to draw.
        course: The world and the robot.
        run: What happened.
        title: Stands over the panel.
        colour: Of the robot and its path.
    """

    def __init__(self, axes: Axes, course: Course, run: DriveResult, title: str, colour: str) -> None:
        self._axes, self._run, self._corners = axes, run, course.body.corners
        draw_course(axes, course)
        axes.set_axis_off()
        axes.set_title(title, loc="left", color=colour, weight="bold", size=11)
        self._score = axes.text(1, 1.03, "", transform=axes.transAxes, ha="right", size=11, animated=True)
        (self._path,) = axes.plot([], [], color=colour, linewidth=1.2, animated=True)
        (self._marks,) = axes.plot([], [], "X", color="red", markeredgecolor="black", markersize=10, animated=True)
        self._bodies = PolyCollection(
            [], facecolors=[colour, *["0.15"] * (len(course.lanes) + course.companion)], animated=True
        )
        axes.add_collection(self._bodies)

    def draw(self, tick: int) -> None:
        run, tick = self._run, min(tick, len(self._run.path) - 1)
        seconds = (tick + 1) * PERIOD
        contacts = run.contacts[: sum(contact.time <= seconds + 1e-6 for contact in run.events)]
        robot = Pose(run.path[tick], run.facings[tick]).place(self._corners)
        self._path.set_data(*as_rows(run.path[: tick + 1]).T)
        self._bodies.set_verts([as_rows(robot), *as_rows(run.walkers[tick, :, None] + _WALKER)])
        self._marks.set_data(*as_rows(contacts).T)
        ending = "" if tick < len(run.path) - 1 else "arrived, " if run.finished else "gave up, "
        self._score.set_text(f"{ending}{seconds:.0f} s, {len(contacts)} contact{'s' * (len(contacts) != 1)}")
        for artist in (self._path, self._bodies, self._marks, self._score):
            self._axes.draw_artist(artist)
