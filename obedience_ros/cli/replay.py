"""`obedience replay`: the arguments for a bag, an incident or a study's log. Only a bag needs `rosbags`."""

from argparse import ArgumentParser, Namespace
from importlib import import_module
from pathlib import Path

from obedience_ros.cli import replay_log
from obedience_ros.cli.output import picture_path
from obedience_ros.records.replay import role
from obedience_ros.teleop.sensing.sensors import SensorSettings


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("bag", type=Path, metavar="BAG", help="a bag's folder or file, an incident, or a study's log")
    parser.add_argument(
        "--params", action="append", metavar="FILE", help="the assistant's parameter file, or a preset; may be repeated"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object instead of a report")
    parser.add_argument("--plot", type=picture_path, metavar="FILE", help="draw the drive, as .png, .svg or .pdf")
    parser.add_argument("--orders", metavar="TOPIC", help="the operator's orders, if they are not found")
    for kind in SensorSettings.kinds():
        option, meaning = f"--{role(kind.topics)}", f"instead of {kind.topics}; may be repeated"
        parser.add_argument(option, action="append", dest=kind.topics, metavar="TOPIC", help=meaning)
    parser.add_argument("--odometry", metavar="TOPIC", help="the odometry, if it is not found")
    parser.add_argument("--profile", type=Path, metavar="FILE", help="a stored profile to start from")
    replay_log.add_arguments(parser)


def run(arguments: Namespace) -> None:
    command = replay_log if replay_log.is_log(arguments.bag) else import_module("obedience_ros.cli.replay_bag")
    command.run(arguments)
