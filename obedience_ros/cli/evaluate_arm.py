"""`obedience evaluate --arm`: direct control, blending, hindsight optimisation and the reacher, in simulation."""

import json
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Column, Table

from obedience_ros.cli.evaluate import CAVEAT, IMPERFECT, configure
from obedience_ros.cli.output import default_picture, progress
from obedience_ros.errors import SettingError
from obedience_ros.sim.arm_operators import ARM_HANDS, TIME_LIMIT
from obedience_ros.sim.arm_tasks import KINDS
from obedience_ros.studies.arms.comparison import ArmComparison, ArmStudy, compare
from obedience_ros.studies.arms.policies import ARM_POLICIES

OPTIONS = ("arm", "worlds", "seed", "jobs", "plot", "no_plot", "json")
GROUPS = {name: [name] for name in ARM_HANDS} | {IMPERFECT: [name for name in ARM_HANDS if name != "steady"]}


def run(arguments: Namespace) -> int:
    _refuse_driving_options(arguments)
    study = ArmStudy(arguments.worlds, arguments.seed)
    if picture := None if arguments.no_plot else arguments.plot or default_picture("arm.png"):
        from obedience_ros.studies.arms.picture import draw_comparison  # If Matplotlib is missing, say so first.
    with progress("Reaching") as show:
        comparison = compare(study, arguments.jobs, show)
    if arguments.json:
        print(json.dumps(_as_json(comparison), indent=2))
    else:
        _report(comparison, Console(markup=False, highlight=False))
    if picture:
        draw_comparison(comparison, GROUPS[IMPERFECT], picture)
        Console(stderr=arguments.json, markup=False, highlight=False).print(f"Picture: {picture}", soft_wrap=True)
    return 0


def _refuse_driving_options(arguments: Namespace) -> None:
    configure(parser := ArgumentParser())
    for name, default in vars(parser.parse_args([])).items():
        if name not in OPTIONS and getattr(arguments, name) != default:
            raise SettingError(f"--{name.replace('_', '-')} is for driving, and cannot be used with --arm")


def _as_json(comparison: ArmComparison) -> dict[str, Any]:
    def score(members: list[str], policy: str) -> dict[str, Any]:
        seconds = {kind: asdict(comparison.seconds(members, policy, kind)) for kind in KINDS}
        return {"seconds": seconds, "finished": comparison.finished(members, policy)}

    scores = {name: {policy: score(members, policy) for policy in ARM_POLICIES} for name, members in GROUPS.items()}
    return {"worlds": comparison.study.sets, "seed": comparison.study.seed, "scores": scores, "note": CAVEAT}


def _report(comparison: ArmComparison, console: Console) -> None:
    numbers = (Column(title.title(), justify="right") for title in (*KINDS, "finish"))
    table = Table("Operator", "Policy", *numbers, box=box.SIMPLE_HEAD, padding=0)
    for name, members in GROUPS.items():
        for row, policy in enumerate(ARM_POLICIES):
            cells = [f"{comparison.seconds(members, policy, kind).mean:.1f}" for kind in KINDS]
            cells.append(f"{comparison.finished(members, policy):.0%}")
            style, is_last = "bold" if name == IMPERFECT else None, row == len(ARM_POLICIES) - 1
            table.add_row("" if row else name, policy, *cells, style=style, end_section=is_last)
    console.print(f"Mean seconds over {len(comparison.kinds)} reaches, each given up at {TIME_LIMIT:g} s:", table)
    console.print(*(f"{kind.title()}: {meaning}." for kind, meaning in KINDS.items()), CAVEAT, sep="\n")
