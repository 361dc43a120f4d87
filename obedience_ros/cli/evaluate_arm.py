"""`obedience evaluate --arm`: direct control, blending, hindsight optimisation and the reacher, in simulation."""

import json
from argparse import Namespace
from dataclasses import asdict
from typing import Any

from rich.console import Console

from obedience_ros.cli.output import default_picture, progress
from obedience_ros.cli.scores import CAVEAT, operator_groups, score_table
from obedience_ros.sim.arm_runs import TIME_LIMIT
from obedience_ros.studies.arms.comparison import ArmComparison, ArmScore, ArmStudy, compare

OPTIONS = ("arm", "worlds", "operators", "policies", "seed", "jobs", "plot", "animate", "no_plot", "json")
"""Those of `obedience evaluate` that apply to an arm."""


def run(arguments: Namespace) -> None:
    chosen = {
        name: tuple(dict.fromkeys(names)) for name in ("operators", "policies") if (names := vars(arguments)[name])
    }
    study = ArmStudy(arguments.worlds, arguments.seed, **chosen)
    picture = None if arguments.no_plot else arguments.plot or default_picture("arm.png")
    if picture or arguments.animate:  # If Matplotlib is missing, say so before the work.
        from obedience_ros.studies.arms.picture import animate_comparison, draw_comparison
    with progress("Reaching") as show:
        comparison = compare(study, arguments.jobs, show)
    if arguments.json:
        print(json.dumps(_as_json(comparison), indent=2))
    else:
        _report(comparison, Console(markup=False, highlight=False, width=max(Console().width, 90)))
    if picture:
        draw_comparison(comparison, [*operator_groups(study.operators).values()][-1], picture)
        Console(stderr=arguments.json, markup=False, highlight=False).print(f"Picture: {picture}", soft_wrap=True)
    if arguments.animate:
        animate_comparison(comparison, arguments.animate)


def _as_json(comparison: ArmComparison) -> dict[str, Any]:
    study = comparison.study
    scores = {
        name: {policy: asdict(comparison.score(members, policy)) for policy in study.policies}
        for name, members in operator_groups(study.operators).items()
    }
    return {"worlds": study.worlds, "seed": study.seed, "scores": scores, "note": CAVEAT}


def _report(comparison: ArmComparison, console: Console) -> None:
    study = comparison.study
    cells = {
        name: {policy: _cells(comparison.score(members, policy)) for policy in study.policies}
        for name, members in operator_groups(study.operators).items()
    }
    table = score_table(["Seconds"], ["Switches", "Touches", "Spills", "Finish"], cells)
    console.print(f"Means over {study.worlds} tasks, each given up at {TIME_LIMIT:g} s, with 95% intervals:", table)
    console.print(f"A task is a grasp, a carry and a release: {', '.join(dict.fromkeys(study.kinds))}.")
    console.print(f"A switch is a press of the mode button. A spill is a tilt of over 15°. {CAVEAT}")


def _cells(score: ArmScore) -> list[str]:
    return [
        score.seconds.text(1),
        f"{score.switches:.1f}",
        f"{score.touches:.2f}",
        f"{score.spills:.2f}",
        f"{score.finished:.0%}",
    ]
