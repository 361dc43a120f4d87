"""`obedience replay BAG`: what the assistant would have done on a recorded drive."""

import json
from argparse import Namespace
from dataclasses import asdict
from importlib import import_module
from typing import Any

from rich.console import Console
from rich.table import Table

from obedience_ros.bringup.parameter_files import read_values
from obedience_ros.cli.output import plain_console, progress
from obedience_ros.records.bag import printable
from obedience_ros.records.replay.playback import Replay, replay
from obedience_ros.teleop.sensing.sensors import SensorSettings

SHOWN = 10


def run(arguments: Namespace) -> None:
    named = {kind.topics: topics for kind in SensorSettings.kinds() if (topics := getattr(arguments, kind.topics))}
    values = read_values(arguments.params) | named
    # Imported first, so that a missing Matplotlib is reported before an hour's bag is played.
    picture = import_module("obedience_ros.records.replay.picture") if arguments.plot else None
    options = {"profile": arguments.profile, "orders": arguments.orders, "odometry": arguments.odometry}
    if arguments.json:
        result = replay(arguments.bag, values, **options)
        print(json.dumps(_as_json(result), indent=2))
    else:
        with progress("Replaying") as show:
            result = replay(arguments.bag, values, **options, progress=show)
        _report(result, plain_console())
    if picture:
        picture.draw(result, arguments.plot)


def _as_json(result: Replay) -> dict[str, Any]:
    tally = result.tally
    return {
        "obeyed": tally.obeyed,
        "matches": result.matches,
        "incident": result.incident,
        "seconds": {"bag": result.seconds, "judged": tally.judged, "without_scans": tally.without_scans},
        "departures": tally.departures,
        "intervention_count": tally.count,
        "interventions": [asdict(intervention) for intervention in tally.interventions()],
        "topics": result.topics.describe(),
        "learnt": asdict(result.learnt),
        "notes": result.notes,
    }


def _report(result: Replay, console: Console) -> None:
    tally, topics = result.tally, result.topics.describe()
    used = {role: " ".join(names) if isinstance(names, list) else names for role, names in topics.items() if names}
    console.print(", ".join(f"{role} {names}" for role, names in used.items()).replace("orders", "Orders", 1))
    if result.incident:
        console.print(
            printable(f"An incident of {result.incident['time']}, with {result.incident['operator']!r} driving.")
        )
    if result.matches is not None:
        console.print(f"Reproduced {result.matches:.1%} of the recorded commands.", style="bold")
    if tally.obeyed is None:
        console.print("Nothing to judge: no moving order had a fresh scan.", style="bold")
    else:
        console.print(f"Obeyed {tally.obeyed:.1%} of {tally.judged:.1f} s of driving.", style="bold")
    if tally.without_scans >= 0.1:
        console.print(f"For {tally.without_scans:.1f} s more scans were missing, and it would have stopped or crept.")
    if longest := sorted(tally.interventions(), key=lambda event: -event.seconds)[:SHOWN]:
        table = Table("At (s)", "For (s)", "Order", "Command", "Gap (m)", "Why", box=None)
        for event in sorted(longest, key=lambda event: event.start):
            motions = (f"{speed + 0.0:.3g}, {turn + 0.0:.3g}" for speed, turn in (event.order, event.command))
            gap = "" if event.gap is None else f"{event.gap:.2f}"
            table.add_row(f"{event.start:.1f}", f"{event.seconds:.1f}", *motions, gap, event.reason)
        console.print(f"Interventions: {tally.count}. The longest, in m/s and rad/s:", table)
    for note in result.notes:
        console.print(printable(note))
