"""Saves a simulated run as a GIF."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, cast

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from obedience_ros.sim.courses import PERIOD

Painter = Callable[[int], None]
"""Draws what moves in one panel, as it is after so many periods of the simulation."""
_FRAME_MS, _LAST_FRAME_MS, _MAX_FRAMES = 80, 2500, 200
_OCTREE, _NO_DITHER = cast(Any, (2, 0))  # Pillow names these only from 9.1 on.


def save_gif(figure: Figure, painters: Sequence[Painter], ticks: int, caption: str, file: Path) -> None:
    """Save an animation, sped up to last at most 16 s.

    Args:
        figure: Holds all that does not move, which is drawn only once.
        painters: Draw the rest, for each frame.
        ticks: The simulation's periods in all.
        caption: Stands under the picture, followed by the speed.
        file: Where to save it.
    """
    stride = max(2, math.ceil(ticks / _MAX_FRAMES))
    figure.supxlabel(f"{caption}, at {stride * PERIOD * 1000 / _FRAME_MS:.1f}× speed", size=9)
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    background = canvas.copy_from_bbox(figure.bbox)

    def frame(tick: int) -> Image.Image:
        canvas.restore_region(background)
        for paint in painters:
            paint(tick)
        return Image.fromarray(np.array(canvas.buffer_rgba())).convert("RGB")

    # One palette and no dithering, so that only what moves differs between frames.
    palette = frame(ticks).quantize(64, _OCTREE)
    frames = [frame(tick).quantize(palette=palette, dither=_NO_DITHER) for tick in range(0, ticks + stride, stride)]
    durations = [_FRAME_MS] * (len(frames) - 1) + [_LAST_FRAME_MS]
    frames[0].save(file, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0)
