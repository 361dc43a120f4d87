"""`obedience evaluate`: blind obedience, braking only and the assistant, on simulated operators."""

import json
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Column, Table

from obedience_ros.bringup.parameter_files import read_robot
from obedience_ros.cli.output import default_picture, picture_path, progress
from obedience_ros.errors import SettingError
from obedience_ros.sim.hands import HANDS
from obedience_ros.sim.layouts import LAYOUTS
from obedience_ros.sim.maps import read_map
from obedience_ros.studies.evaluation import EXAMPLE_ROBOT, Evaluation, Study, evaluate
from obedience_ros.studies.intervals import Interval
from obedience_ros.studies.workers import cores
from obedience_ros.teleop import AssistantSettings

IMPERFECT = "imperfect"
CAVEAT = "These operators are models, not people, and do not adapt to being helped."


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--params", action="append", metavar="FILE", help="the assistant's parameter file, or a preset; may be repeated"
    )
    place = parser.add_mutually_exclusive_group().add_argument
    place("--map", type=Path, metavar="YAML", help="drive between random places on this map_server map")
    place("--layout", type=str.lower, choices=LAYOUTS, help="generate only this kind (default: clutter and rooms)")
    add("--worlds", type=int, default=Study.worlds, metavar="N", help="courses to drive (default: %(default)s)")
    add("--operators", type=str.lower, nargs="+", choices=HANDS, metavar="NAME", help=f"some of: {' '.join(HANDS)}")
    add("--practice", type=float, default=Study.practice, metavar="S", help="seconds to learn first (default: 60)")
    add("--seed", type=int, default=0, help="chooses the courses and the slips")
    add("--jobs", type=int, default=cores(), metavar="N", help="processes (default: one for each core)")
    add("--plot", type=picture_path, metavar="FILE", help="where to draw the paths (default: out/evaluate.png)")
    add("--no-plot", action="store_true", help="draw nothing")
    add("--json", action="store_true", help="print one JSON object instead of a table")


def run(arguments: Namespace) -> int:
    if not 1 <= arguments.jobs <= 1024:
        raise SettingError(f"jobs must be from 1 to 1024, not {arguments.jobs}")
    place = read_map(arguments.map) if arguments.map else arguments.layout
    study = Study(
        robot=read_robot(arguments.params).assistant if arguments.params else AssistantSettings(**EXAMPLE_ROBOT),
        places=[place] if place else Study.places,
        worlds=arguments.worlds,
        operators={name: name for name in arguments.operators or HANDS},
        practice=arguments.practice,
        seed=arguments.seed,
    )
    if picture := None if arguments.no_plot else arguments.plot or default_picture("evaluate.png"):
        from obedience_ros.studies.paths import draw_evaluation  # If Matplotlib is missing, say so before the work.
    with progress("Driving") as show:
        evaluation = evaluate(study, arguments.jobs, show)
    if arguments.json:
        print(json.dumps(_as_json(evaluation), indent=2))
    else:
        _report(evaluation, Console(markup=False, highlight=False), is_example=not arguments.params)
    if picture:
        draw_evaluation(evaluation, picture)
        Console(stderr=arguments.json, markup=False, highlight=False).print(f"Paths: {picture}", soft_wrap=True)
    return 0


def _groups(study: Study) -> dict[str, list[str]]:
    """Each operator, then all but the steady one together."""
    imperfect = [name for name in study.operators if name != "steady"]
    return {name: [name] for name in study.operators} | ({IMPERFECT: imperfect} if len(imperfect) > 1 else {})


def _as_json(evaluation: Evaluation) -> dict[str, Any]:
    study, groups = evaluation.study, _groups(evaluation.study).items()
    return {
        "worlds": study.worlds,
        "seed": study.seed,
        "practice": study.practice,
        "robot": asdict(study.robot),
        "scores": {
            name: {policy: asdict(evaluation.score(members, policy)) for policy in study.policies}
            for name, members in groups
        },
        "seconds_saved": {
            name: {
                other: asdict(evaluation.seconds_saved(members, "assistant", other)) for other in ("blind", "braking")
            }
            for name, members in groups
        },
        "note": CAVEAT,
    }


def _report(evaluation: Evaluation, console: Console, is_example: bool) -> None:
    study, groups = evaluation.study, _groups(evaluation.study)
    shares = (Column(title, justify="right") for title in ("Finish", "Obeyed", "Jerk"))
    table = Table("Operator", "Policy", "Contacts", "Late (s)", *shares, box=box.SIMPLE_HEAD, padding=0)
    for name, members in groups.items():
        for row, policy in enumerate(study.policies):
            score = evaluation.score(members, policy)
            cells = [_cell(score.contacts, 2), _cell(score.late, 1), f"{score.finished.mean:.0%}"]
            cells += [f"{score.obeyed.mean:.0%}", f"{score.jerk.mean:.1f}"]
            style, is_last = "bold" if name == IMPERFECT else None, row == len(study.policies) - 1
            table.add_row("" if row else name, policy, *cells, style=style, end_section=is_last)
    if is_example:
        console.print("An example robot, 0.55 by 0.44 m at 1 m/s. Give yours with --params.")
    console.print(f"Means a run over {study.worlds} courses, with 95% intervals:", table)
    name, members = list(groups.items())[-1]
    saved = evaluation.seconds_saved(members, "assistant", "braking")
    verdict = "" if saved.low > 0 else "\nIt is slower." if saved.high < 0 else "\nThat is no clear difference."
    console.print(f"Seconds a run that the assistant saves over braking ({name}): {_cell(saved, 1)}{verdict}")
    console.print(f"Late is against the steady operator unaided; jerk is in m/s³.\n{CAVEAT}")


def _cell(value: Interval, places: int) -> str:
    mean, low, high = (f"{round(number, places) + 0:.{places}f}" for number in (value.mean, value.low, value.high))
    return f"{mean} [{low}, {high}]"
