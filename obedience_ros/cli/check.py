"""`obedience check`: exits with 1 if it finds a fault. It publishes nothing, so it can move nothing."""

import json
from argparse import ArgumentParser, Namespace

from obedience_ros.cli import stop

LABELS = ("ok", "warning", "fault")
"""By diagnostic level."""


def configure(parser: ArgumentParser) -> None:
    stop.configure(parser)
    parser.add_argument(
        "--params", action="append", default=[], metavar="FILE", help="a file or preset, for nodes that are not running"
    )
    parser.add_argument("--seconds", type=stop.seconds, default=3.0, help="how long to listen (default: 3)")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(arguments: Namespace) -> int:
    from obedience_ros.commissioning.check.inspection import inspect

    findings, first_file = inspect(arguments.namespace, arguments.params, arguments.seconds, arguments.timeout)
    lines = [(LABELS[one.level], one.message) for one in sorted(findings, key=lambda one: one.level)]
    faults, warnings = (sum(label == wanted for label, _ in lines) for wanted in ("fault", "warning"))
    if arguments.json:
        listed = [{"level": label, "message": message} for label, message in lines]
        print(json.dumps({"passed": not faults, "findings": listed, "parameters": first_file}, indent=2))
    else:
        if first_file:
            print(first_file)
        for label, message in lines:
            print(
                f"{label.upper() if label == 'fault' else label:8}",
                message if message.isprintable() else ascii(message),
            )
        print(f"\nFaults: {faults}. Warnings: {warnings}. Braking shows only on the move: see obedience calibrate.")
    return int(faults > 0)
