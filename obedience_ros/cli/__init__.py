"""The `obedience` command. Each subcommand is a module here, with `configure(parser)` and `run(arguments)`.

A command fails by raising an `ObedienceError`, or by returning an exit code. Only the module that was asked for is
imported, so that `obedience stop` never waits for SciPy.
"""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

from obedience_ros import __version__
from obedience_ros.errors import ObedienceError, explain_missing

COMMANDS = {
    "demo": "run the real nodes on the built-in simulator, and report what they gained",
    "drive": "drive the built-in simulator from a browser",
    "gazebo": "run a headless drive in Gazebo, and save a camera picture",
    "check": "listen to a live robot, and say what is unsafe or unwired",
    "calibrate": "measure braking and delays from a recorded drive",
    "report": "make a page about an operator's driving from the recorder's folder",
    "fit": "learn from a log of orders",
    "replay": "put a recorded drive to the assistant, or a log of orders to a policy",
    "evaluate": "compare policies on simulated operators and worlds",
    "study": "run a study with people in the browser, or analyse one",
    "reproduce": "draw the papers' figures, with their numbers",
    "stop": "stop the robot",
    "resume": "release a stop",
    "status": "show the switch, and explain why the robot is not moving",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run one subcommand, and return its exit code."""
    words = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(prog="obedience", description="Learn from orders, assist, and switch off.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    try:
        for name, summary in COMMANDS.items():
            subparser = commands.add_parser(name, help=summary, description=summary)
            if words[:1] == [name]:
                command = import_module(f"{__name__}.{name}")
                command.configure(subparser)
        arguments = parser.parse_args(words)
        return command.run(arguments) or 0
    except ModuleNotFoundError as error:
        print(f"obedience: {explain_missing(error)}", file=sys.stderr)
    except (ObedienceError, OSError) as error:
        print(f"obedience: {error}", file=sys.stderr)
    except MemoryError:
        print("obedience: there is too little memory for this input", file=sys.stderr)
    except KeyboardInterrupt:
        return 130
    return 1
