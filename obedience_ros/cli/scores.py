"""What the two kinds of `obedience evaluate` do alike: they run a study, print its scores and draw it."""

import json
from argparse import Namespace
from collections.abc import Callable, Mapping
from dataclasses import asdict
from importlib import import_module
from typing import Any, TypeVar

from rich import box
from rich.console import Console
from rich.table import Column, Table

from obedience_ros.cli.output import default_picture, plain_console, progress, remark
from obedience_ros.studies.arms.comparison import ArmComparison
from obedience_ros.studies.evaluation import IMPERFECT, Evaluation, operator_groups

CAVEAT = "These operators are models, not people."
Result = TypeVar("Result", Evaluation, ArmComparison)


def run_and_show(
    arguments: Namespace,
    work: Callable[[int, Callable[[float], None]], Result],
    as_json: Callable[[Result], dict[str, Any]],
    report: Callable[[Result, Console], None],
) -> None:
    """Run a study, and print and draw what the options ask for.

    Args:
        arguments: Those of `obedience evaluate`.
        work: Runs the study, given the number of processes and a function that takes the share done.
        as_json: Gives what `--json` prints.
        report: Prints the result for a person.
    """
    default = "arm.png" if arguments.arm else "evaluate.png"
    picture = None if arguments.no_plot else arguments.plot or default_picture(default)
    if picture or arguments.animate:  # If Matplotlib is missing, say so before the work.
        drawing = import_module(f"obedience_ros.studies.{'arms.picture' if arguments.arm else 'paths'}")
    with progress("Reaching" if arguments.arm else "Driving") as show:
        result = work(arguments.jobs, show)
    if arguments.json:
        print(json.dumps(as_json(result), indent=2))
    else:
        report(result, plain_console(width=max(Console().width, 100)))
    if picture:
        drawing.draw(result, picture)
        remark(arguments, f"Picture: {picture}")
    if arguments.animate:
        drawing.animate(result, arguments.animate)


def scores_as_json(result: Evaluation | ArmComparison) -> dict[str, Any]:
    """Every figure, by group of operators and then by policy."""
    return {
        group: {policy: asdict(result.score(members, policy)) for policy in result.study.policies}
        for group, members in operator_groups(result.study.operators).items()
    }


def score_table(result: Evaluation | ArmComparison, columns: Mapping[str, Callable[[Any], str]]) -> Table:
    """A section for each group of operators, with a row for each policy. Each column turns a score into text."""
    headings = (Column(heading, justify="right") for heading in columns)
    table = Table("Operator", "Policy", *headings, box=box.SIMPLE_HEAD, padding=0)
    for group, members in operator_groups(result.study.operators).items():
        for number, policy in enumerate(result.study.policies, 1):
            score = result.score(members, policy)
            table.add_row(
                group if number == 1 else "",
                policy,
                *(cell(score) for cell in columns.values()),
                style="bold" if group == IMPERFECT else None,
                end_section=number == len(result.study.policies),
            )
    return table
