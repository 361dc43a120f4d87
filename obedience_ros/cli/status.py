"""`obedience status`: exits with 0 if the switch answers, whether it is stopped or not."""

import json
from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from obedience_ros.cli import stop


def configure(parser: ArgumentParser) -> None:
    """Say which switch, and how to print."""
    stop.configure(parser)
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(arguments: Namespace) -> int:
    """Show the switch, and why the robot is not moving."""
    from obedience_ros.ros.remote import connect

    with connect(arguments.namespace, arguments.timeout) as switch:
        survey = switch.survey()
    if arguments.json:
        print(json.dumps(asdict(survey.status) | {"reasons": survey.reasons, "problems": survey.problems}))
        return 0
    print(f"The off switch is {survey.status.headline}{'' if survey.reasons else ', and is passing commands on'}.")
    for heading, lines in (("The robot is not moving:", survey.reasons), ("Problems:", survey.problems)):
        if lines:
            print(heading, *lines, sep="\n  - ")
    return 0
