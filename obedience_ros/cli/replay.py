"""`obedience replay`: what the assistant would have done on a recorded drive."""

import json
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from importlib import import_module
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.table import Table

from obedience_ros.bringup.parameter_files import read_robot
from obedience_ros.cli.output import picture_path, progress
from obedience_ros.studies.replay.playback import Replay, replay

SHOWN = 10


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("bag", type=Path, metavar="BAG", help="a ROS 2 bag's folder, or a .mcap, .db3 or .bag file")
    parser.add_argument(
        "--params", action="append", metavar="FILE", help="the assistant's parameter file, or a preset; may be repeated"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object instead of a report")
    parser.add_argument("--plot", type=picture_path, metavar="FILE", help="draw the drive, as .png, .svg or .pdf")
    parser.add_argument("--orders", metavar="TOPIC", help="the operator's orders, if they are not found")
    parser.add_argument("--scans", action="append", default=[], metavar="TOPIC", help="a lidar; may be repeated")
    parser.add_argument("--odometry", metavar="TOPIC", help="the odometry, if it is not found")


def run(arguments: Namespace) -> int:
    robot = read_robot(arguments.params) if arguments.params else None
    # Imported first, so that a missing Matplotlib is reported before an hour's bag is played.
    picture = import_module("obedience_ros.studies.replay.picture") if arguments.plot else None
    topics = {"orders": arguments.orders, "scans": arguments.scans, "odometry": arguments.odometry}
    if arguments.json:
        result = replay(arguments.bag, robot, **topics)
        print(json.dumps(_as_json(result), indent=2))
    else:
        with progress("Replaying") as show:
            result = replay(arguments.bag, robot, **topics, progress=show)
        _report(result, Console(markup=False, highlight=False, emoji=False))
    if picture:
        picture.draw(result, arguments.plot)
    return 0


def _as_json(result: Replay) -> dict[str, Any]:
    tally = result.tally
    return {
        "obeyed": tally.obeyed,
        "seconds": {"bag": result.seconds, "judged": tally.judged, "without_scans": tally.without_scans},
        "departures": tally.departures,
        "intervention_count": tally.count,
        "interventions": [asdict(intervention) for intervention in tally.interventions()],
        "topics": asdict(result.topics),
        "learnt": asdict(result.learnt),
        "notes": result.notes,
    }


def _report(result: Replay, console: Console) -> None:
    tally, topics = result.tally, result.topics
    console.print(f"Orders {topics.orders}, scans {' '.join(topics.scans)}, odometry {topics.odometry or 'none'}")
    if tally.obeyed is None:
        console.print("Nothing to judge: no moving order had a fresh scan.", style="bold")
    else:
        console.print(f"Obeyed {tally.obeyed:.1%} of {tally.judged:.1f} s of driving.", style="bold")
    if tally.without_scans:
        console.print(f"For {tally.without_scans:.1f} s more scans were missing, and it would have stopped or crept.")
    if longest := sorted(tally.interventions(), key=lambda event: -event.seconds)[:SHOWN]:
        table = Table("At (s)", "For (s)", "Order", "Command", "Why", box=None)
        for event in sorted(longest, key=lambda event: event.start):
            motions = (f"{speed + 0.0:.3g}, {turn + 0.0:.3g}" for speed, turn in (event.order, event.command))
            table.add_row(f"{event.start:.1f}", f"{event.seconds:.1f}", *motions, event.reason)
        console.print(f"Interventions: {tally.count}. The longest, in m/s and rad/s:", table)
    for note in result.notes:
        console.print(note)
