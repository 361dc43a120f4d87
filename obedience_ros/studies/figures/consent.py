"""The consent policy, beside the paper's Figure 5."""

from dataclasses import replace
from typing import Any

from obedience_ros.studies.consent_game import Case, play_consent, play_irl
from obedience_ros.studies.figures.figure import Row, Run, Samples, error_bars, figure, summarise
from obedience_ros.studies.figures.obedience import label_features, with_detector

_SEEN = (1, 2, 3, 4, 6, 8, 10, 15, 20)
_SPANS = {"11-100": range(10, 100), "101-300": range(100, 300)}
_STRIDE = 10  # IRL-R is refitted at every tenth order.
_ROBOTS = {"irl": ("IRL-R", "C0"), "consent": ("consent", "C2")}


def _samples(run: Run) -> Samples:
    for count in run.batches(50, 5):
        for seen in _SEEN:
            episodes = Case(seen).draw(run.rng, count, 300)
            advantage, asked = play_consent(episodes, run.rng)
            for name, span in _SPANS.items():
                plain = play_irl(episodes, span[_STRIDE // 2 :: _STRIDE]).mean(1)
                found = {"irl": (plain, 0 * plain), "consent": (advantage[:, span].mean(1), asked[:, span].mean(1))}
                for policy, (gained, share) in found.items():
                    yield {"orders": name, "policy": policy, "seen": seen}, {"advantage": gained, "asked": share}


def _compute(run: Run) -> list[Row]:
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
