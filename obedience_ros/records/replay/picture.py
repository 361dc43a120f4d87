"""A picture of where and why the assistant would have stepped in."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from obedience_ros.records.replay.playback import Replay
from obedience_ros.teleop import Mode

COLOURS = ("#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")


def draw(replay: Replay, path: Path) -> None:
    """The path by odometry, and the orders and commands over time. The file's suffix gives the format."""
    tally = replay.tally
    figure = Figure(figsize=(12, 5), layout="constrained")
    axes = figure.subplot_mosaic([["path", "speed", "speed"], ["path", "turn", "turn"]])
    colours = dict(zip(sorted(tally.departures), COLOURS, strict=False))
    times = [sample.time for sample in tally.trace]
    without_scans = [sample.decision.step.mode is Mode.NO_SCAN for sample in tally.trace]
    for index, (name, unit) in enumerate((("speed", "m/s"), ("turn", "rad/s"))):
        orders = [sample.decision.request.order[index] for sample in tally.trace]
        commands = [sample.decision.step.command[index] for sample in tally.trace]
        axes[name].step(times, np.clip(orders, -20, 20), where="post", color="0.75", linewidth=3, label="order")
        axes[name].step(times, commands, where="post", color="0.1", linewidth=0.8, label="command")
        height = axes[name].get_xaxis_transform()
        axes[name].fill_between(times, 0, 1, where=without_scans, color="#e3e9f2", transform=height, label="no scan")
        axes[name].set(ylabel=f"{name} ({unit})", xlim=(0, max(replay.seconds, 1)))
    axes["turn"].set_xlabel("seconds into the bag")
    poses = np.array([sample.pose or (np.nan,) * 3 for sample in tally.trace]).reshape(-1, 3)
    axes["path"].plot(poses[:, 0], poses[:, 1], color="0.6")
    axes["path"].set(
        xlabel="x (m)", ylabel="y (m)", title="Odometry" if "odom" in replay.topics.sensors else "No odometry"
    )
    axes["path"].set_aspect("equal", adjustable="datalim")
    for event in tally.interventions():
        colour = colours[event.mode]
        for name in ("speed", "turn"):
            axes[name].axvspan(event.start, event.start + event.seconds, color=colour, alpha=0.3)
        if event.pose:
            axes["path"].plot(*event.pose[:2], "o", color=colour)
    patches = [Patch(color=colour, label=mode.replace("_", " ")) for mode, colour in colours.items()]
    handles = axes["speed"].get_legend_handles_labels()[0] + patches
    figure.legend(handles=handles, loc="upper right", ncol=len(handles), frameon=False)
    figure.suptitle("Nothing to judge" if tally.obeyed is None else f"Obeyed {tally.obeyed:.1%}", x=0.01, ha="left")
    figure.savefig(path, dpi=110)
