"""`obedience replay LOG.csv`: what each policy would have done with a log of orders."""

import json
import sys
from argparse import Namespace

from obedience_ros.errors import SettingError
from obedience_ros.studies.logs.replay import read_rounds, replay_log

_OUTCOMES = ("obeyed", "overridden", "allowed", "vetoed", "unanswered")


def run(arguments: Namespace) -> None:
    """Print each policy's outcomes, and how many of the logged actions it took too."""
    if malformed := [change for change in arguments.set if "=" not in change]:
        raise SettingError(f"--set takes a policy's setting as NAME=VALUE, not {malformed[0]!r:.60}")
    settings = dict(change.split("=", 1) for change in arguments.set)
    rounds = list(read_rounds(arguments.bag, arguments.decimal))
    if lost := [round.start for round in rounds if round.start and not round.start.exists()]:
        print(f"{lost[0]} is missing, so its rounds start from no profile and default settings.", file=sys.stderr)
    results = [replay_log(rounds, policy, **settings) for policy in arguments.policy or [None]]
    if arguments.json:
        counts = [{outcome: result.outcomes[outcome] for outcome in _OUTCOMES} for result in results]
        replays = [vars(result) | {"outcomes": count} for result, count in zip(results, counts, strict=True)]
        print(json.dumps({"replays": replays}, indent=2))
        return
    print(f"{'policy':12}", *(f"{heading:>10}" for heading in ("rounds", *_OUTCOMES, "as logged")))
    for result in results:
        matches = "-" if result.matches is None else f"{result.matches:.1%}"
        cells = result.rounds, *(result.outcomes[outcome] for outcome in _OUTCOMES), matches
        print(f"{result.policy:12}", *(f"{cell:>10}" for cell in cells))
    if any(result.outcomes["unanswered"] for result in results):
        print("A question that the log never answered counts as unanswered, and its order is obeyed.")
