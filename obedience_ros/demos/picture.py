"""The demo's picture: the orders, the two drives and the stop."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from obedience_ros.demos.results import Drives, Episode, StopTrace, Trip
from obedience_ros.studies.paths import COLOURS, draw_course, draw_path

_RED, _GREEN, _BLUE, _PINK = COLOURS[:4]


def draw_demo(episodes: Sequence[Episode], drives: Drives, file: Path) -> None:
    """Save the demo's picture.

    Args:
        episodes: Each policy's rounds.
        drives: The two drives and the stop.
        file: Its suffix gives the format.
    """
    figure = Figure(figsize=(13, 6.6), constrained_layout=True)
    figure.suptitle("The real nodes, with a simulated robot and simulated people. One run of each.")
    layout = [["orders", "unaided"], ["stop", "helped"]]
    panels = figure.subplot_mosaic(layout, gridspec_kw={"width_ratios": (3, 4)})  # type: ignore[arg-type]
    _draw_orders(panels["orders"], episodes)
    for name, trip, colour in (("unaided", drives.unaided, _RED), ("helped", drives.helped, _BLUE)):
        draw_course(panels[name], drives.course)
        _draw_trip(panels[name], trip, colour, name)
    _draw_stop(panels["stop"], drives.stop)
    figure.savefig(file, dpi=110)


def _draw_orders(axes: Axes, episodes: Sequence[Episode]) -> None:
    for episode, colour in zip(episodes, (_BLUE, "0.4", _RED, _GREEN), strict=True):
        totals = np.concatenate([[0], episode.gains.cumsum()])
        axes.plot(totals, color=colour, label=f"{episode.policy}, sees {episode.features_seen} of 10 features")
        if rounds := [veto.round for veto in episode.vetoes]:
            axes.plot(rounds, totals[rounds], "|", color=colour, markersize=9, label="a proposal vetoed")
    axes.set(xlabel="orders", ylabel="total reward over obeying")
    axes.set_title("1. Noisy orders", loc="left")
    axes.legend(frameon=False, fontsize="small")


def _draw_trip(axes: Axes, trip: Trip, colour: str, name: str) -> None:
    draw_path(axes, trip.trace.places, trip.contacts, colour, name)
    bumps = {0: "no contacts", 1: "1 contact (×)"}.get(len(trip.contacts), f"{len(trip.contacts)} contacts (×)")
    time = f"{trip.seconds:.0f} s" if trip.finished else f"not back after {trip.seconds:.0f} s"
    axes.set_title(f"2. A shaky hand, {name}, to the star and back: {time}, {bumps}", loc="left")
    axes.set_xlabel("m")


def _draw_stop(axes: Axes, stop: StopTrace) -> None:
    axes.plot(stop.order_times, stop.order_speeds, color=_PINK, linewidth=1, label="ordered")
    axes.plot(stop.trace.times, stop.trace.speeds, color=_BLUE, linewidth=2, label="driven")
    axes.axvline(0, color="black", linestyle=":")
    axes.set(xlabel="seconds from the stop", ylabel="speed (m/s)")
    axes.set_title("3. The off switch", loc="left")
    axes.legend(frameon=False, fontsize="small", loc="lower left")
