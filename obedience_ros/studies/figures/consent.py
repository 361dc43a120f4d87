"""The consent policy, beside the paper's Figure 5."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from obedience_ros.policy.consent import Consent
from obedience_ros.studies.figures.figure import Row, Run, Samples, error_bars, figure, summarise
from obedience_ros.studies.figures.obedience import label_features, with_detector
from obedience_ros.studies.repeated_game import Episodes, MleRobots

_SEEN = (1, 2, 3, 4, 6, 8, 10, 15, 20)
_SPANS = {"11-100": range(10, 100), "101-300": range(100, 300)}
_STRIDE = 10  # IRL-R is refitted at every tenth order.
_ROBOTS = {"irl": ("IRL-R", "C0"), "consent": ("consent", "C2")}


def _samples(run: Run) -> Samples:
    for count in run.batches(50, 5):
        episodes = Episodes.draw(run.rng, count, 300, irrelevant=10)
        for seen in _SEEN:
            played, robots = episodes.play(partial(Consent, seen), run.rng, seen), MleRobots(episodes)
            for name, span in _SPANS.items():
                steps = span[_STRIDE // 2 :: _STRIDE]
                plain = np.mean([episodes.outcome(robots.act(step, seen), step).advantage for step in steps], axis=0)
                yield {"orders": name, "policy": "irl", "seen": seen}, {"advantage": plain, "asked": np.zeros(count)}
                means = {"advantage": played.advantage[:, span].mean(1), "asked": played.asked[:, span].mean(1)}
                yield {"orders": name, "policy": "consent", "seen": seen}, means


def _compute(run: Run) -> list[Row]:
    """The rows of Fig. 5, which is at order 11 and never asks, with the same columns as ours; and then ours."""
    paper = with_detector.compute(replace(run, progress=lambda share: None))
    ours = summarise(_samples(run))
    return [{name: {"orders": "11", **row}.get(name, 0.0) for name in ours[0]} for row in paper] + ours


@figure("Consent: asking keeps the gain of a right model, without the loss of a wrong one", _compute, 3)
def consent(panels: Any, rows: list[Row]) -> None:
    paper, gains, questions = panels
    with_detector.draw([paper], [row for row in rows if row["orders"] == "11"])
    for span, line in zip(_SPANS, ("--", "-"), strict=True):
        for policy, (label, colour) in _ROBOTS.items():
            case, style = {"orders": span, "policy": policy}, {"color": colour, "linestyle": line}
            error_bars(gains, rows, "seen", "advantage", case, label=f"{label}, orders {span}", **style)
            if policy == "consent":
                error_bars(questions, rows, "seen", "asked", case, label=f"orders {span}", **style)
    gains.sharey(paper)
    gains.autoscale()
    label_features(gains, "mean autonomy advantage Δ")
    label_features(questions, "share of orders asked about")
    questions.legend(loc="upper right")
    for axes, title in zip(panels, ("The paper's Fig. 5", "Consent", "What it asks in return"), strict=True):
        axes.set_title(title)
