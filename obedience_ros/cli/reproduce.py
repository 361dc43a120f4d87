"""`obedience reproduce`: draw the papers' figures, with their numbers."""

import argparse
from importlib import import_module
from pathlib import Path

import numpy as np

from obedience_ros.cli.options import add_shared
from obedience_ros.cli.output import progress
from obedience_ros.errors import SettingError, check_names
from obedience_ros.studies.figures import FIGURES, PAPERS
from obedience_ros.studies.figures.figure import Run


def configure(parser: argparse.ArgumentParser) -> None:
    """Declare the arguments."""
    choices = f"any of {', '.join(FIGURES)} (default: the papers' seven)"
    parser.add_argument("figures", nargs="*", metavar="FIGURE", help=choices)
    parser.add_argument("--out", type=Path, default=Path("figures"), metavar="DIR", help="default: figures")
    add_shared(parser, seed="default: 0")
    parser.add_argument("--episodes", type=int, help="for each point (default: as in the paper)")


def run(arguments: argparse.Namespace) -> None:
    """Write NAME.png and NAME.csv for each figure."""
    names = dict.fromkeys(name.lower() for name in arguments.figures or PAPERS)
    check_names("figure", names, FIGURES)
    if arguments.episodes is not None and arguments.episodes < 2:
        raise SettingError("--episodes must be at least 2")
    import_module("matplotlib")  # If it is missing, say so before the work.
    arguments.out.mkdir(parents=True, exist_ok=True)
    for name in names:
        figure, stem = FIGURES[name], arguments.out / name
        rng = np.random.default_rng([arguments.seed, *name.encode()])  # A figure is the same alone or among others.
        with progress(name) as show:
            figure.save(figure.compute(Run(rng, arguments.episodes, show)), stem)
        print(f"{stem}.png and .csv  {figure.title}", flush=True)
