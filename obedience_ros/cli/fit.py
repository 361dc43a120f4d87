"""`obedience fit`: learn from a log of orders."""

import argparse
import json
from dataclasses import asdict
from pathlib import Path

from obedience_ros.cli.options import add_shared
from obedience_ros.policy import PolicySettings
from obedience_ros.settings import specs
from obedience_ros.studies.logs.report import FitReport, study
from obedience_ros.studies.logs.table import read_log

_OPTIONS = ("estimator", "beta", "prior_mean", "prior_std", "burn_in", "tolerance")
_TRIPPED = "tripped, so features seem to be missing and the robot would stay obedient"


def configure(parser: argparse.ArgumentParser) -> None:
    """Declare the arguments."""
    parser.add_argument("file", type=Path, metavar="FILE.csv", help="columns: round, action, ordered, then features")
    add_shared(parser, json="print the result as JSON", decimal="the decimal mark, if it is in doubt")
    for name in _OPTIONS:
        spec = specs(PolicySettings)[name]
        shown = "" if spec.many else f" (default: {spec.default})"
        parser.add_argument(f"--{name.replace('_', '-')}", default=spec.default, help=spec.doc + shown)


def run(arguments: argparse.Namespace) -> None:
    """Print the weights, the obedience and the detector's verdict."""
    settings = PolicySettings(**{name: getattr(arguments, name) for name in _OPTIONS})
    report = study(read_log(arguments.file, arguments.decimal), settings)
    if arguments.json:
        print(json.dumps(asdict(report), indent=2))
    else:
        _show(report, settings.burn_in)


def _show(report: FitReport, burn_in: int) -> None:
    for name, own in report.operators.items():
        print(f"Operator {name!r}")
        _show_fit(own, burn_in)
        print()
    if report.pooled > 1:
        print(f"All {report.pooled} operators, pooled as if they wanted the same")
    _show_fit(report, burn_in)
    for name, why in report.left_out.items():
        print(f"Left out: {_printable(name)} {why}.")
    for name, count in report.missing.items():
        print(f"Missing: {count} values of {_printable(name)}, each taken to be midway between its round's others.")
    if any(fit.undetermined for fit in (report, *report.operators.values())):
        print("Undetermined weights are collinear, or never contradicted by an order: try --estimator map.")


def _show_fit(report: FitReport, burn_in: int) -> None:
    width = max(len(_printable(name)) for name in ("feature", *report.weights))
    print(f"{'feature':{width}} {'weight':>12} {'standard error':>15}")
    for name, weight in report.weights.items():
        error = "undetermined" if name in report.undetermined else f"{report.standard_errors[name]:.5g}"
        print(f"{_printable(name):{width}} {weight:12.5g} {error:>15}")
    print(f"\n{report.rounds} rounds, log-likelihood {report.log_likelihood:.3f}")
    print(f"Obedience: with these weights, IRL-R would follow {report.obedience:.1%} of the orders.")
    if report.pooled == 1:  # The detector judges one person's first orders.
        verdict, checked = _TRIPPED if report.detector == "tripped" else report.detector, min(burn_in, report.rounds)
        print(f"Detector: {verdict} ({report.undominated:.0%} of the first {checked} orders undominated).")


def _printable(name: str) -> str:
    return name if name.isprintable() else repr(name)
