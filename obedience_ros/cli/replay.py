"""`obedience replay`: the arguments for a bag, an incident or a study's log. Only a bag needs `rosbags`."""

from argparse import ArgumentParser, Namespace
from importlib import import_module
from pathlib import Path

from obedience_ros.cli.options import add_shared
from obedience_ros.records.replay import role
from obedience_ros.teleop.sensing.sensors import SensorSettings


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("bag", type=Path, metavar="BAG", help="a bag's folder or file, an incident, or a study's log")
    add_shared(
        parser,
        params="the assistant's parameter file, or a preset; may be repeated",
        json="print one JSON object instead of a report",
        plot="draw the drive, as .png, .svg or .pdf",
        decimal="a log's decimal mark, if it is in doubt",
        odometry="the odometry, if it is not found",
    )
    parser.add_argument("--orders", metavar="TOPIC", help="the operator's orders, if they are not found")
    for kind in SensorSettings.kinds():
        option, meaning = f"--{role(kind.topics)}", f"instead of {kind.topics}; may be repeated"
        parser.add_argument(option, action="append", dest=kind.topics, metavar="TOPIC", help=meaning)
    parser.add_argument("--profile", type=Path, metavar="FILE", help="a stored profile to start from")
    log = parser.add_argument_group("for a log of orders (.csv)")
    log.add_argument("--policy", action="append", metavar="NAME", help="default: as logged; may be repeated")
    log.add_argument("--set", action="append", default=[], metavar="NAME=VALUE", help="change a policy's setting")


def run(arguments: Namespace) -> None:
    is_log = arguments.bag.suffix.lower() in (".csv", ".tsv", ".txt") and not arguments.bag.is_dir()
    import_module("obedience_ros.cli.replay_log" if is_log else "obedience_ros.cli.replay_bag").run(arguments)
