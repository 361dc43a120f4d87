"""What a figure is: a table of numbers, and a way to draw it."""

import csv
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from obedience_ros.irl.checks import Array

Row = dict[str, Any]
Samples = Iterator[tuple[Row, Mapping[str, Array]]]
_STYLE: Any = {"axes.spines.top": False, "axes.spines.right": False, "legend.frameon": False, "font.size": 10}


@dataclass(frozen=True)
class Run:
    """One computation of a figure. `episodes` replaces the figure's own sample size."""

    rng: np.random.Generator
    episodes: int | None = None
    progress: Callable[[float], None] = lambda share: None

    def batches(self, episodes: int, size: int) -> Iterator[int]:
        """The sizes of batches that add up to the sample size. Progress is reported after each."""
        total = self.episodes or episodes
        for done in range(0, total, size):
            yield min(size, total - done)
            self.progress(min(done + size, total) / total)


@dataclass(frozen=True)
class Figure:
    """`draw` gets a row of `panels` Matplotlib axes, and the rows that `compute` returned."""

    title: str
    compute: Callable[[Run], list[Row]]
    draw: Callable[[Any, list[Row]], None]
    panels: int = 1

    def save(self, rows: list[Row], stem: Path) -> None:
        """Write the numbers to `stem`.csv, and the picture to `stem`.png."""
        import matplotlib.figure

        with stem.with_suffix(".csv").open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows({k: f"{v:.10g}" if isinstance(v, float) else v for k, v in row.items()} for row in rows)
        with matplotlib.rc_context(_STYLE):
            width = max(4.6 * self.panels, 7.0)
            picture = matplotlib.figure.Figure(figsize=(width, 4.2))
            margins = {"left": 0.85 / width, "right": 1 - 0.35 / width, "bottom": 0.13, "top": 0.83, "wspace": 0.28}
            self.draw(picture.subplots(1, self.panels, squeeze=False, gridspec_kw=margins)[0], rows)
            picture.suptitle(self.title)
            picture.savefig(stem.with_suffix(".png"), dpi=110)


def figure(title: str, compute: Callable[[Run], list[Row]], panels: int = 1) -> Callable[[Any], Figure]:
    """Decorate a `draw` function, to make it a `Figure`.

    Args:
        title: Stands over the picture.
        compute: Gives the rows of numbers.
        panels: The number of axes, side by side.
    """
    return lambda draw: Figure(title, compute, draw, panels)


def pooled(sample: Callable[[Run], Samples]) -> Callable[[Run], list[Row]]:
    """The `compute` function that summarises these samples."""
    return lambda run: summarise(sample(run))


def summarise(samples: Samples) -> list[Row]:
    """Pool the batches of each case, such as `({"step": 10}, {"advantage": values})`, into one row.

    It has the case, each statistic's mean, its standard error as NAME_error, and the number of episodes.
    """
    cases: dict[tuple[Any, ...], list[Mapping[str, Array]]] = {}
    for case, statistics in samples:
        cases.setdefault(tuple(case.items()), []).append(statistics)
    rows = []
    for key, batches in cases.items():
        row = dict(key)
        for name in batches[0]:
            values = np.concatenate([batch[name] for batch in batches])
            row |= {name: float(values.mean()), f"{name}_error": float(values.std() / max(len(values) - 1, 1) ** 0.5)}
        rows.append(row | {"episodes": len(values)})
    return rows


def column(rows: list[Row], name: str, **case: Any) -> Array:
    """One column, of the rows that match the `case`."""
    return np.array([row[name] for row in rows if case.items() <= row.items()])


def error_bars(axes: Any, rows: list[Row], x: str, y: str, case: Row | None = None, **style: Any) -> None:
    """A line through the means of `y`, with one standard error either side.

    Args:
        axes: Where to draw.
        rows: From `summarise`.
        x: The column for the horizontal axis.
        y: The column of the means.
        case: The values that a row must have to be drawn.
        style: Keywords for Matplotlib's `errorbar`.
    """
    xs, ys, errors = (column(rows, name, **case or {}) for name in (x, y, f"{y}_error"))
    axes.errorbar(xs, ys, errors, **{"marker": "o", "markersize": 3, "capsize": 2, **style})
