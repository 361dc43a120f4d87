"""`obedience check`: exits with 1 if it finds a fault. It publishes nothing, so it can move nothing."""

import json
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator, Sequence
from importlib import import_module
from typing import Any

from obedience_ros.cli import stop
from obedience_ros.cli.options import add_shared
from obedience_ros.cli.output import default_picture

LABELS = ("ok", "warning", "fault")
"""By diagnostic level."""


def configure(parser: ArgumentParser) -> None:
    stop.configure(parser)
    parser.add_argument("--seconds", type=stop.seconds, default=3.0, help="how long to listen (default: 3)")
    add_shared(
        parser,
        params="a file or preset, for nodes that are not running",
        json="print one JSON object, and write only the file named",
        plot="the coverage's picture (out/coverage.png)",
    )


def run(arguments: Namespace) -> int:
    from obedience_ros.commissioning.check.inspection import inspect

    report = inspect(arguments.namespace, arguments.params, arguments.seconds, arguments.timeout)
    findings = [(LABELS[one.level], one.message) for one in sorted(report.findings, key=lambda one: one.level)]
    counts = Counter(label for label, _ in findings)
    sights = list(report.coverage.sights()) if report.coverage else []
    plot = arguments.plot
    if arguments.json:
        content = {
            "passed": not counts["fault"],
            "findings": [{"level": label, "message": message} for label, message in findings],
            "parameters": report.parameters,
            "record": report.record,
            "coverage": [{**sight._asdict(), "verdict": sight.verdict} for sight in sights],
        }
        print(json.dumps(content, indent=2))
    else:
        if report.parameters:
            print(report.parameters)
        for label, message in findings:
            print(f"{label.replace('fault', 'FAULT'):8}", message if message.isprintable() else ascii(message))
        if sights:
            print("", *_table(sights), sep="\n")
        if report.coverage and report.coverage.views:
            plot = plot or default_picture("coverage.png")
            print(f"Look at the coverage in {plot}.")
        if report.record:
            print(f"\nBraking shows only on the move. Record a drive for obedience calibrate with:\n{report.record}")
        print(f"\nFaults: {counts['fault']}. Warnings: {counts['warning']}.")
    if plot and report.coverage:
        import_module("obedience_ros.commissioning.check.picture").draw(report.coverage, plot)
    return 1 if counts["fault"] else 0


def _table(sights: Sequence[Any]) -> Iterator[str]:
    """A row for each direction, and a column for each hazard."""
    rows = {"at top speed": ["room to stop", *dict.fromkeys(sight.hazard for sight in sights)]}
    for sight in sights:
        reach = f" ({sight.reach:.1f} m)" if sight.reach > 0 else ""
        rows.setdefault(sight.direction, [f"{sight.needed:.2f} m"]).append(sight.verdict + reach)
    return (f"{name:14}{''.join(f'{cell:18}' for cell in cells)}".rstrip() for name, cells in rows.items())
