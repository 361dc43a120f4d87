"""`obedience evaluate --arm`: direct control, blending, hindsight optimisation and the reacher, in simulation."""

from argparse import Namespace
from collections.abc import Callable
from functools import partial
from typing import Any

from rich.console import Console

from obedience_ros.cli.scores import CAVEAT, run_and_show, score_table, scores_as_json
from obedience_ros.sim.arm_runs import TIME_LIMIT
from obedience_ros.studies.arms.comparison import ArmComparison, ArmScore, ArmStudy, compare

OPTIONS = ("arm", "worlds", "operators", "policies", "seed", "jobs", "plot", "animate", "no_plot", "json")
"""Those of `obedience evaluate` that apply to an arm."""
_COLUMNS: dict[str, Callable[[ArmScore], str]] = {
    "Seconds": lambda score: score.seconds.text(1),
    "Switches": lambda score: f"{score.switches:.1f}",
    "Touches": lambda score: f"{score.touches:.2f}",
    "Spills": lambda score: f"{score.spills:.2f}",
    "Finish": lambda score: f"{score.finished:.0%}",
}


def run(arguments: Namespace) -> None:
    study = ArmStudy(
        arguments.worlds,
        arguments.seed,
        operators=tuple(dict.fromkeys(arguments.operators or ArmStudy.operators)),
        policies=tuple(dict.fromkeys(arguments.policies or ArmStudy.policies)),
    )
    run_and_show(arguments, partial(compare, study), _as_json, _report)


def _as_json(comparison: ArmComparison) -> dict[str, Any]:
    study = comparison.study
    return {"worlds": study.worlds, "seed": study.seed, "scores": scores_as_json(comparison), "note": CAVEAT}


def _report(comparison: ArmComparison, console: Console) -> None:
    study = comparison.study
    console.print(
        f"Means over {study.worlds} tasks, each given up at {TIME_LIMIT:g} s, with 95% intervals:",
        score_table(comparison, _COLUMNS),
        f"A task is a grasp, a carry and a release: {', '.join(dict.fromkeys(study.kinds))}.\n"
        f"A switch is a press of the mode button. A spill is a tilt of over 15°. {CAVEAT}",
    )
