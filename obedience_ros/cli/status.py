"""`obedience status`: exits with 0 if the switch answers, whether it is stopped or not."""

import json
from argparse import ArgumentParser, Namespace

from obedience_ros.cli import stop
from obedience_ros.switch.goals import describe_reach


def configure(parser: ArgumentParser) -> None:
    """Say which switch, and how to print."""
    stop.configure(parser)
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(arguments: Namespace) -> None:
    """Show the switch, and why the robot is not moving."""
    from obedience_ros.ros.remote import RemoteSwitch, hidden_node

    with hidden_node(arguments.namespace) as node:
        survey = RemoteSwitch(node, arguments.timeout).survey()
    status = survey.status
    if arguments.json:
        print(json.dumps(json.loads(status.to_json()) | {"reasons": survey.reasons, "problems": survey.problems}))
        return
    print(f"The off switch is {status.headline}{'' if survey.reasons else ', and is passing commands on'}.")
    if status.engaged:
        print(f"{status.confirmation[0].upper()}{status.confirmation[1:]}.")
    cancels, leaves = describe_reach(status.cancels, status.leaves)
    for heading, lines in (
        ("It passes no motion on:", survey.reasons),
        ("Actions:", cancels + leaves),
        ("Problems:", survey.problems),
    ):
        if lines:
            print(heading, *lines, sep="\n  - ")
