"""Figures 2 to 5 of "Should Robots be Obedient?"."""

from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from obedience_ros.irl.dominance import are_undominated
from obedience_ros.irl.people import noisy
from obedience_ros.policy import Detector
from obedience_ros.studies.figures.figure import Row, Run, Samples, error_bars, figure, pooled
from obedience_ros.studies.repeated_game import Episodes, MleRobots

_ADVANTAGE, _OBEDIENCE = "autonomy advantage Δ", "obedience O"
_LIMIT: Row = {"color": "grey", "linestyle": "--"}
_SEEN = range(1, 21)
_BY_BETA_STEPS, _BY_FEATURES_STEPS = (0, 10, 100, 500), (0, 10, 100)


def _over_time(run: Run) -> Samples:
    for count in run.batches(5000, 100):
        episodes = Episodes.draw(run.rng, count, 101)
        robots = MleRobots(episodes)
        for step in range(0, 101, 10):
            yield {"step": step}, vars(episodes.outcome(robots.act(step), step))


def _by_beta(run: Run) -> Samples:
    for count in run.batches(1000, 25):
        drawn = Episodes.draw(run.rng, count, 501)
        for beta in 1, 2, 5, 10:
            episodes = replace(drawn, orders=noisy(beta)(drawn.values, run.rng), person=noisy(beta))
            robots = MleRobots(episodes)
            for step in _BY_BETA_STEPS:
                yield {"beta": beta, "step": step}, vars(episodes.outcome(robots.act(step), step))


def _by_features(run: Run) -> Samples:
    for count in run.batches(1000, 60):
        episodes = Episodes.draw(run.rng, count, 101, irrelevant=10)
        robots = MleRobots(episodes)
        for step in _BY_FEATURES_STEPS:
            for seen in _SEEN:
                yield {"step": step, "seen": seen}, vars(episodes.outcome(robots.act(step, seen), step))


def _with_detector(run: Run) -> Samples:
    for count in run.batches(1000, 250):
        episodes = Episodes.draw(run.rng, count, 11, irrelevant=10)
        robots, undominated = MleRobots(episodes), np.zeros((count, 10), bool)
        for seen in _SEEN:
            unsure = np.nonzero(~undominated)  # A further feature never makes an order dominated.
            undominated[unsure] = are_undominated(episodes.features[..., :seen][unsure], episodes.orders[unsure])
            free = robots.act(10, seen)
            checked = np.where([_trusted(*checks) for checks in undominated.tolist()], free, episodes.orders[:, 10])
            for policy, actions in ("irl", free), ("burn_in", checked):
                yield {"policy": policy, "seen": seen}, vars(episodes.outcome(actions, 10))


@cache
def _trusted(*checks: bool) -> bool:
    detector = Detector()
    for passed in checks:
        detector.observe(passed)
    return detector.trusted


@figure("Obedience, Fig. 2: as it learns, a robot gains more and obeys less", pooled(_over_time), 2)
def over_time(panels: Any, rows: list[Row]) -> None:
    for axes, name, label, limit, meaning in (
        (panels[0], "advantage", _ADVANTAGE, "max_advantage", "limit: always the best action"),
        (panels[1], "obedience", _OBEDIENCE, "order_is_best", "limit: the order is the best action"),
    ):
        error_bars(axes, rows, "step", name, label="IRL-R")
        error_bars(axes, rows, "step", limit, label=meaning, **_LIMIT)
        axes.set(xlabel="step", ylabel=label)
        axes.legend()


@figure("Obedience, Fig. 3: a noisier person leaves more to gain, more slowly", pooled(_by_beta))
def by_beta(panels: Any, rows: list[Row]) -> None:
    for step in _BY_BETA_STEPS:
        error_bars(panels[0], rows, "beta", "advantage", {"step": step}, label=f"step {step}")
    error_bars(panels[0], rows, "beta", "max_advantage", {"step": _BY_BETA_STEPS[-1]}, label="limit", **_LIMIT)
    panels[0].set(xlabel="the person's noise β", ylabel=_ADVANTAGE, xticks=[1, 2, 5, 10])
    panels[0].legend()


@figure("Obedience, Fig. 4: missing features do harm, irrelevant ones only slow", pooled(_by_features), 2)
def by_features(panels: Any, rows: list[Row]) -> None:
    for axes, name, label in (panels[0], "advantage", _ADVANTAGE), (panels[1], "obedience", _OBEDIENCE):
        for step in _BY_FEATURES_STEPS:
            error_bars(axes, rows, "seen", name, {"step": step}, label=f"step {step}")
        label_features(axes, label)


@figure("Obedience, Fig. 5: the detector catches only the worst models", pooled(_with_detector))
def with_detector(panels: Any, rows: list[Row]) -> None:
    for policy, label in ("irl", "IRL-R"), ("burn_in", "with the detector (Eq. 3)"):
        error_bars(panels[0], rows, "seen", "advantage", {"policy": policy}, label=label)
    label_features(panels[0], f"{_ADVANTAGE} at step 10")


def label_features(axes: Any, ylabel: str) -> None:
    """Finish a plot against the number of features that the robot sees."""
    axes.axvline(10, color="grey", linewidth=0.6, linestyle=":")
    axes.axhline(0, color="grey", linewidth=0.6)
    axes.set(xlabel="features seen (10 matter; the rest are irrelevant)", ylabel=ylabel, xticks=[1, 5, 10, 15, 20])
    axes.legend(loc="lower right", borderaxespad=1.5)
