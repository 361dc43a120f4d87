"""A picture of a robot's coverage, from above and from the side."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from obedience_ros.commissioning.check.coverage import DIRECTIONS, RANGE, Coverage

SEEN, NEEDED = "#a6d8f5", "#d55e00"


def draw(coverage: Coverage, path: Path) -> None:
    """A plan for each hazard, over a section along the robot's middle. The suffix gives the format."""
    figure, hazards = Figure(figsize=(11, 6.6), layout="constrained"), coverage.hazards
    axes = figure.subplot_mosaic([list(hazards), ["side"] * len(hazards)], gridspec_kw={"height_ratios": (4, 3)})
    ticks, heights = np.linspace(-RANGE, RANGE, 401), np.linspace(0, max(hazards.values()) + 0.4, 120)
    grid, side = ticks + 1j * ticks[:, None], axes["side"]
    ahead, left, behind, right = map(coverage.needed, DIRECTIONS)
    for name, height in hazards.items():
        outline, plan = coverage.outline(height), axes[name]
        low, size = outline.middle - outline.half_size - complex(behind, right), 2 * outline.half_size
        size += complex(ahead + behind, left + right)
        plan.contourf(ticks, ticks, coverage.sees(grid, height), (0.5, 2), colors=SEEN)
        plan.contourf(ticks, ticks, outline.gap(grid.ravel()).reshape(grid.shape) < 0, (0.5, 2), colors="0.4")
        plan.add_patch(Rectangle((low.real, low.imag), size.real, size.imag, fill=False, color=NEEDED))
        plan.set(title=f"{name}, from above", aspect="equal", xlabel="metres ahead")
        side.plot((low.real, low.real + size.real), (height, height), "|-", color=NEEDED, clip_on=False)
        side.annotate(name, (low.real - 0.1, height), ha="right", va="bottom")
    inside = [coverage.outline(height).gap(ticks + 0j) < 0 for height in (0.0, np.inf)]
    body = np.where(
        heights[:, None] + coverage.floor > (coverage.settings.upper_height or np.inf), inside[1], inside[0]
    )
    side.contourf(ticks, heights, coverage.sees(ticks + 0j, heights[:, None]), (0.5, 2), colors=SEEN)
    side.contourf(ticks, heights, body & (heights[:, None] <= max(hazards.values())), (0.5, 2), colors="0.4")
    side.set(title="from the side", aspect="equal", xlabel="metres ahead", ylabel="metres up")
    figure.suptitle("Blue is in view of a camera or a 3-D lidar. Orange is the room to stop from top speed.")
    figure.savefig(path, dpi=90)
