"""A picture of a calibration's fits."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from obedience_ros.commissioning.calibration.calibration import UNITS, Calibration
from obedience_ros.commissioning.calibration.latency import DELAYS

SHOWN = 30.0
"""Seconds of each axis that are drawn: those in which it changed most."""


def draw(result: Calibration, path: Path) -> None:
    """Commands, odometry and the model, and how well each delay fits the scans. The suffix gives the format."""
    figure = Figure(figsize=(12, 5.5), layout="constrained")
    axes = figure.subplot_mosaic([["speed", "scans"], ["turn", "scans"]], gridspec_kw={"width_ratios": (3, 1)})
    for name, unit, commands, measured in zip(
        ("speed", "turn"), ("m/s", "rad/s"), result.motion.commands, result.motion.measured, strict=True
    ):
        change = np.append(0, np.abs(np.diff(measured.values)).cumsum())
        start = measured.times[(np.interp(measured.times + SHOWN, measured.times, change) - change).argmax()]
        axes[name].step(*commands, where="post", color="0.75", linewidth=2.5, label="command")
        axes[name].plot(*measured, ".", color="#0072b2", markersize=4, label="odometry")
        if fit := result.responses.get(name):
            times, values = fit.fitted
            axes[name].plot(times, np.where(np.diff(times, append=0) < 1, values, np.nan), "#d55e00", label="model")
        axes[name].set(ylabel=f"{name} ({unit})", xlim=(start, min(start + SHOWN, measured.times[-1])))
    axes["speed"].legend(loc="lower right", bbox_to_anchor=(1, 1), ncol=3, frameon=False)
    axes["turn"].set_xlabel("seconds into the bag")
    for latency in result.latencies.values():
        axes["scans"].plot(DELAYS, latency.costs)
        axes["scans"].axvline(latency.best, color="0.5", linestyle=":")
    axes["scans"].set(xlabel="scan latency (s)", ylabel="misfit with odometry" if result.latencies else "not measured")
    title = ", ".join(f"{name} {value:g} {UNITS[name]}" for name, value in result.settings.items())
    figure.suptitle(title or "Nothing could be measured", x=0.01, ha="left")
    figure.savefig(path, dpi=110)
