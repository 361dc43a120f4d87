"""`obedience check`: exits with 1 if it finds a fault. It publishes nothing, so it can move nothing."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from importlib import import_module
from typing import Any

from obedience_ros.cli import stop
from obedience_ros.cli.output import default_picture, picture_path

LABELS = ("ok", "warning", "fault")
"""By diagnostic level."""


def configure(parser: ArgumentParser) -> None:
    stop.configure(parser)
    parser.add_argument(
        "--params", action="append", default=[], metavar="FILE", help="a file or preset, for nodes that are not running"
    )
    parser.add_argument("--seconds", type=stop.seconds, default=3.0, help="how long to listen (default: 3)")
    parser.add_argument("--json", action="store_true", help="print one JSON object, and write only the file named")
    parser.add_argument("--plot", type=picture_path, metavar="FILE", help="the coverage's picture (out/coverage.png)")


def run(arguments: Namespace) -> int:
    from obedience_ros.commissioning.check.inspection import inspect

    report = inspect(arguments.namespace, arguments.params, arguments.seconds, arguments.timeout)
    lines = [(LABELS[one.level], one.message) for one in sorted(report.findings, key=lambda one: one.level)]
    faults, warnings = (sum(label == wanted for label, _ in lines) for wanted in ("fault", "warning"))
    sights, plot = list(report.coverage.sights()) if report.coverage else [], arguments.plot
    if arguments.json:
        listed = [{"level": label, "message": message} for label, message in lines]
        coverage = [{**sight._asdict(), "verdict": sight.verdict} for sight in sights]
        extras = {"parameters": report.parameters, "record": report.record, "coverage": coverage}
        print(json.dumps({"passed": not faults, "findings": listed, **extras}, indent=2))
    else:
        if report.parameters:
            print(report.parameters)
        for label, message in lines:
            text = message if message.isprintable() else ascii(message)
            print(f"{label.upper() if label == 'fault' else label:8}", text)
        if report.coverage:
            print("", *_table(sights), sep="\n")
        if report.coverage and report.coverage.views:
            print(f"Look at the coverage in {(plot := plot or default_picture('coverage.png'))}.")
        if report.record:
            print(f"\nBraking shows only on the move. Record a drive for obedience calibrate with:\n{report.record}")
        print(f"\nFaults: {faults}. Warnings: {warnings}.")
    if plot and report.coverage:
        import_module("obedience_ros.commissioning.check.picture").draw(report.coverage, plot)
    return int(faults > 0)


def _table(sights: Sequence[Any]) -> Iterator[str]:
    """A row for each direction, and a column for each hazard."""
    rows = {"at top speed": ["room to stop", *dict.fromkeys(sight.hazard for sight in sights)]}
    for sight in sights:
        reach = f" ({sight.reach:.1f} m)" if sight.reach > 0 else ""
        rows.setdefault(sight.direction, [f"{sight.needed:.2f} m"]).append(sight.verdict + reach)
    return (f"{name:14}{''.join(f'{cell:18}' for cell in cells)}".rstrip() for name, cells in rows.items())
