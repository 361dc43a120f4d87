"""The report's pictures, as inline SVG whose colours are classes of its style sheet."""

import math
from collections.abc import Sequence
from datetime import date
from html import escape

import numpy as np

from obedience_ros.records.description import Description

WIDTH, HEIGHT, LEFT, TOP = 280, 90, 34, 10
"""The plot of a chart, and its margins, in the SVG's own units."""


def bars(title: str, days: Sequence[date], values: Sequence[float]) -> str:
    """A bar for each day, on a calendar that shows the days with no driving too.

    Args:
        title: The caption.
        days: The dates, oldest first.
        values: The height of each day's bar.
    """
    top, slots = _round_up(max(*values, 2)), max((days[-1] - days[0]).days + 1, 7)
    width, marks = WIDTH / slots, []
    for day, value in zip(days, values, strict=True):
        x, height = LEFT + width * (day - days[0]).days, HEIGHT * value / top
        box = f'x="{x + 0.12 * width:.1f}" y="{TOP + HEIGHT - height:.1f}" width="{0.76 * width:.2f}"'
        marks.append(f'<rect class="bar" {box} height="{height:.1f}"><title>{day:%d %b}: {value:.3g}</title></rect>')
    ends = [f"{days[0]:%d %b}", f"{days[-1]:%d %b}" if (days[-1] - days[0]).days >= 6 else ""]
    return f"<figure><figcaption>{escape(title)}</figcaption>{_chart(title, top, ends, marks)}</figure>"


def speeds(incident: Description) -> str:
    """The speed that was asked for and the robot's, from before the incident to its end."""
    if len(incident.speeds) < 2:
        return ""
    times, *series = incident.speeds.T
    top, before, after = _round_up(max(float(np.max(series)), 0.1)), max(-times[0], 1.0), max(times[-1], 0.0)
    began = LEFT + WIDTH * before / (before + after)
    x = began + WIDTH * times / (before + after)
    marks = [f'<path class="began" d="M{began:.0f},{TOP}v{HEIGHT}"/>'] + [
        f'<polyline class="{name}" points="{_pairs(x, TOP + HEIGHT * (1 - row / top))}"/>'
        for name, row in zip(("asked", "actual"), series, strict=True)
    ]
    caption = 'Speed in m/s<br><span class="key asked"></span> asked for <span class="key actual"></span> driven'
    ends = [f"{before:.0f} s before", f"{after:.0f} s after" if after >= 1 else "the moment"]
    return f"<figure><figcaption>{caption}</figcaption>{_chart('Speed around the incident', top, ends, marks)}</figure>"


def plan(incident: Description) -> str:
    """The scene from above, with the robot facing up the page. The units are centimetres."""
    if not len(incident.footprint):
        return ""
    half = round(100 * max(1.5, 2.6 * float(np.abs(incident.footprint).max())))

    def place(rows: np.ndarray, digits: int = 0) -> str:
        return _pairs(-100 * rows[:, 1], -100 * rows[:, 0], digits)

    def dots(name: str, rows: np.ndarray, width: float) -> str:
        moves = "".join(f"M{pair}h0" for pair in dict.fromkeys(place(rows[np.abs(rows).max(1) < half / 100]).split()))
        return f'<path class="dots {name}" stroke-width="{width:.1f}" d="{moves}"/>'

    front = float(incident.footprint[:, 0].max())
    arrow = np.array([(0.2, 0.3), (0.75, 0.0), (0.2, -0.3)]) * min(front, 0.4) + (front - min(front, 0.4), 0)
    foot, seen = 0.92 * half, incident.surroundings
    return (
        f'<svg class="plan" viewBox="{-half} {-half} {2 * half} {2 * half}" role="img" aria-label="Seen from above">'
        f'<polyline class="track" points="{place(incident.path)}"/>'
        f"{dots('drop', seen.drops, half / 14)}{dots('person', seen.people[:, :2], 45)}"
        f"{dots('obstacle', seen.points, half / 35)}"
        f'<polygon class="body" points="{place(incident.footprint, 1)}"/>'
        f'<polyline class="front" points="{place(arrow, 1)}"/><path class="scale" d="M{-foot},{foot}h100"/>'
        f'<text x="{-foot}" y="{0.96 * foot}" style="font-size:{half / 9:.0f}px">1 m</text></svg>'
    )


def _chart(label: str, top: float, ends: Sequence[str], marks: Sequence[str]) -> str:
    grid = [
        f'<path class="grid" d="M{LEFT},{y}h{WIDTH}"/>'
        f'<text x="{LEFT - 6}" y="{y + 4}" text-anchor="end">{value:g}</text>'
        for y, value in ((TOP, top), (TOP + HEIGHT / 2, top / 2), (TOP + HEIGHT, 0))
    ]
    foot = TOP + HEIGHT + 18
    return (
        f'<svg viewBox="0 0 {LEFT + WIDTH + 4} {foot + 4}" role="img" aria-label="{escape(label)}">{"".join(grid)}'
        f'{"".join(marks)}<text x="{LEFT}" y="{foot}">{ends[0]}</text>'
        f'<text x="{LEFT + WIDTH}" y="{foot}" text-anchor="end">{ends[1]}</text></svg>'
    )


def _round_up(value: float) -> float:
    """To 1, 2, 4 or 6 times a power of ten, so that half of it is a round number too."""
    unit = 10.0 ** math.floor(math.log10(value)) if value > 1e-3 else 1.0
    return next(unit * step for step in (1, 2, 4, 6, 10, 20) if unit * step >= value)


def _pairs(x: np.ndarray, y: np.ndarray, digits: int = 0) -> str:
    return " ".join(f"{a:.{digits}f},{b:.{digits}f}" for a, b in zip(x.tolist(), y.tolist(), strict=True))
