"""A picture of a calibration's fits."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from obedience_ros.commissioning.calibration.alignment import DELAYS
from obedience_ros.commissioning.calibration.result import UNITS, Calibration

SHOWN = 30.0
"""Seconds of each axis that are drawn: those in which its command changed most."""
COLOURS = {"odometry": "#56b4e9", "scans": "#000000"}


def draw(result: Calibration, path: Path) -> None:
    """The commands, the measured motion and the model, and how well each delay fits. The suffix gives the format."""
    figure = Figure(figsize=(12, 5.5), layout="constrained")
    axes = figure.subplot_mosaic([["speed", "delay"], ["turn", "delay"]], gridspec_kw={"width_ratios": (3, 1)})
    for axis, (name, unit) in enumerate({"speed": "m/s", "turn": "rad/s"}.items()):
        times, told = result.motion["commands"][axis]
        change = np.append(0, np.abs(np.diff(told)).cumsum())
        start = times[(np.interp(times + SHOWN, times, change) - change).argmax()]
        axes[name].step(times, told, where="post", color="0.8", linewidth=2.5, label="command")
        for source in [source for source in COLOURS if source in result.motion]:
            axes[name].plot(*result.motion[source][axis], ".", color=COLOURS[source], markersize=3, label=source)
        if fit := result.responses.get(name):
            when, values = fit.fitted
            axes[name].plot(when, np.where(np.diff(when, append=0) < 1, values, np.nan), "#d55e00", label="model")
        axes[name].set(ylabel=f"{name} ({unit})", xlim=(start, min(start + SHOWN, times[-1] + 2)))
    axes["speed"].legend(loc="lower right", bbox_to_anchor=(1, 1), ncol=4, frameon=False)
    axes["turn"].set_xlabel("seconds into the bag")
    for latency in result.latencies.values():
        axes["delay"].plot(DELAYS, latency.costs)
        axes["delay"].axvline(latency.delay, color="0.5", linestyle=":")
    axes["delay"].set(xlabel="scans' delay beyond their stamps (s)", ylabel="misfit with odometry")
    axes["delay"].set_visible(bool(result.latencies))
    title = ", ".join(f"{name} {value:g} {UNITS[name]}" for name, value in result.settings.items() if name in UNITS)
    figure.suptitle(title or "Nothing could be measured", x=0.01, ha="left")
    figure.savefig(path, dpi=110)
