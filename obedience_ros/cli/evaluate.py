"""`obedience evaluate`: blind obedience, two simple peers and the assistant, on simulated operators."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Collection
from dataclasses import asdict
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

from rich.console import Console

from obedience_ros.bringup.parameter_files import Robot, read_robot
from obedience_ros.cli import evaluate_arm
from obedience_ros.cli.options import add_shared, picture_path
from obedience_ros.cli.scores import CAVEAT, run_and_show, score_table, scores_as_json
from obedience_ros.errors import SettingError
from obedience_ros.sim.arm_operators import ARM_HANDS
from obedience_ros.sim.layouts import LAYOUTS
from obedience_ros.sim.lidar import ScanSettings
from obedience_ros.sim.maps import read_map
from obedience_ros.sim.rig import full_rig
from obedience_ros.studies.arms.policies import ARM_POLICIES
from obedience_ros.studies.evaluation import (
    EXAMPLE_ROBOT,
    FAULTS,
    OPERATORS,
    POLICIES,
    VARIANTS,
    Evaluation,
    Score,
    Study,
    evaluate,
    operator_groups,
)
from obedience_ros.studies.workers import cores
from obedience_ros.teleop.sensing.sensors import SensorSettings

_COLUMNS: dict[str, Callable[[Score], str]] = {
    "Contacts": lambda score: score.contacts.text(2),
    "Late (s)": lambda score: score.late.text(1),
    "Falls": lambda score: f"{score.falls.mean:.2f}",
    "People": lambda score: f"{score.people.mean:.2f}",
    "Finish": lambda score: f"{score.finished.mean:.0%}",
    "Obeyed": lambda score: f"{score.obeyed.mean:.0%}",
    "Jerk": lambda score: f"{score.jerk.mean:.1f}",
    "Stray": lambda score: f"{100 * score.stray.mean:.0f}",
}


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add_shared(
        parser,
        params="the assistant's parameter file, or a preset; may be repeated",
        plot="where to draw the paths (default: out/evaluate.png)",
        json="print one JSON object instead of a table",
    )
    place = parser.add_mutually_exclusive_group().add_argument
    place("--map", type=Path, metavar="YAML", help="drive between random places on this map_server map")
    _add_names(place, "--layout", LAYOUTS, "worlds to generate, in turn (default: clutter rooms)")
    add("--walkers", type=int, default=0, metavar="N", help="people who walk across each course")
    add("--bystanders", type=int, default=0, metavar="N", help="people who stand beside each route")
    add("--companion", action="store_true", help="someone walks along with the robot")
    add("--camera", action="store_true", help="use a lidar, a depth camera, a sonar and cliff sensors, not your own")
    add("--lidar-view", type=float, default=360, metavar="DEGREES", help="each lidar's field of view (default: 360)")
    _add_names(add, "--faults", FAULTS, "faults of every sensor")
    _add_names(add, "--policies", POLICIES | VARIANTS | ARM_POLICIES, "ways of helping (default: the first four)")
    add("--ablate", action="store_true", help="add the assistant without each of its parts")
    add("--arm", action="store_true", help="compare ways to assist an arm's whole tasks instead")
    add(
        "--worlds",
        type=int,
        default=Study.worlds,
        metavar="N",
        help="courses, or an arm's tasks (default: %(default)s)",
    )
    _add_names(add, "--operators", OPERATORS | ARM_HANDS, "simulated operators (default: all)")
    add("--practice", type=float, default=Study.practice, metavar="S", help="seconds to learn first (default: 60)")
    add("--seed", type=int, default=0, help="chooses the courses and the slips")
    add("--jobs", type=int, default=cores(), metavar="N", help="processes (default: one for each core)")
    gif = partial(picture_path, suffixes=(".gif",))
    add("--animate", type=gif, metavar="GIF", help="also animate the first operator on the median course")
    add("--no-plot", action="store_true", help="draw nothing")


def _add_names(add: Callable[..., object], option: str, names: Collection[str], meaning: str) -> None:
    add(option, type=str.lower, nargs="+", choices=names, metavar="NAME", help=f"{meaning}: {' '.join(names)}")


def run(arguments: Namespace) -> None:
    if not 1 <= arguments.jobs <= 1024:
        raise SettingError(f"jobs must be from 1 to 1024, not {arguments.jobs}")
    if arguments.arm:
        _refuse_driving_options(arguments)
        evaluate_arm.run(arguments)
    else:
        report = partial(_report, is_example=not arguments.params)
        run_and_show(arguments, partial(evaluate, _study(arguments)), _as_json, report)


def _refuse_driving_options(arguments: Namespace) -> None:
    configure(parser := ArgumentParser())
    for name, default in vars(parser.parse_args([])).items():
        if name not in evaluate_arm.OPTIONS and getattr(arguments, name) != default:
            raise SettingError(f"--{name.replace('_', '-')} is for driving, and cannot be used with --arm")


def _study(arguments: Namespace) -> Study:
    for name in (*(arguments.operators or ()), *(arguments.policies or ())):
        if name not in OPERATORS | POLICIES | VARIANTS:
            raise SettingError(f"{name} is for an arm, and needs --arm")
    robot = read_robot(arguments.params) if arguments.params else Robot.of(EXAMPLE_ROBOT)
    faults = {name: value for fault in arguments.faults or () for name, value in FAULTS[fault].items()}
    ablations = [name for name in VARIANTS if arguments.ablate and name.startswith("without_")]
    return Study(
        robot=robot.assistant,
        places=[read_map(arguments.map)] if arguments.map else arguments.layout or Study.places,
        worlds=arguments.worlds,
        operators={name: OPERATORS[name] for name in arguments.operators or OPERATORS},
        policies={name: (POLICIES | VARIANTS)[name] for name in (*(arguments.policies or POLICIES), *ablations)},
        practice=arguments.practice,
        seed=arguments.seed,
        walkers=arguments.walkers,
        bystanders=arguments.bystanders,
        companion=arguments.companion,
        sensors=SensorSettings(**full_rig(robot.assistant)) if arguments.camera else robot.sensors,
        quality=ScanSettings.parse({"field_of_view": arguments.lidar_view, **faults}),
    )


def _rivals(study: Study) -> list[str]:
    """The policies that the assistant, if it takes part, is compared with."""
    return [name for name in study.policies if name != "assistant" and "assistant" in study.policies]


def _as_json(evaluation: Evaluation) -> dict[str, Any]:
    study = evaluation.study
    return {
        "worlds": study.worlds,
        "seed": study.seed,
        "practice": study.practice,
        "walkers": study.walkers,
        "bystanders": study.bystanders,
        "companion": study.companion,
        "robot": asdict(study.robot),
        "sensors": asdict(study.sensors) | asdict(study.quality),
        "scores": scores_as_json(evaluation),
        "seconds_saved": {
            name: {other: asdict(evaluation.seconds_saved(members, "assistant", other)) for other in _rivals(study)}
            for name, members in operator_groups(study.operators).items()
        },
        "note": CAVEAT,
    }


def _report(evaluation: Evaluation, console: Console, is_example: bool) -> None:
    study = evaluation.study
    runs = [run for runs in evaluation.runs.values() for run in runs]
    absent = [heading for heading in ("Falls", "People") if not any(getattr(run, heading.lower()) for run in runs)]
    table = score_table(evaluation, {heading: cell for heading, cell in _COLUMNS.items() if heading not in absent})
    if is_example:
        console.print("An example robot, 0.55 by 0.44 m at 1 m/s. Give yours with --params.")
    if (people := fmean(run.walkers.shape[1] for run in runs)) < study.walkers + study.bystanders + study.companion:
        console.print(f"These courses had room for only {people:.1f} people on average.")
    console.print(f"Means a run over {study.worlds} courses, with 95% intervals:", table)
    name, members = operator_groups(study.operators).popitem()
    for other in _rivals(study):
        saved = evaluation.seconds_saved(members, "assistant", other)
        verdict = "" if saved.low > 0 else ", so it is slower" if saved.high < 0 else ", no clear difference"
        console.print(f"Against {other}, the assistant saves {saved.text(1)} s ({name}){verdict}.")
    console.print("Contacts include any falls and people. Late is against the steady operator unaided.")
    console.print(f"Jerk is in m/s³. Stray is the farthest from the route, in cm. {CAVEAT}")
