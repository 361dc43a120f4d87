"""`obedience calibrate`: exits with 0 if the bag could be read, however little it showed."""

import json
from argparse import ArgumentParser, Namespace
from importlib import import_module
from pathlib import Path

from obedience_ros.bringup.parameter_files import read_values
from obedience_ros.cli.output import default_picture, picture_path
from obedience_ros.commissioning.calibration.calibration import UNITS, Calibration, calibrate
from obedience_ros.errors import StorageError

HEADING = "# Measured by obedience calibrate, on one floor and with one load.\n"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("bag", type=Path, metavar="BAG", help="a drive with cmd_vel, odom and scan")
    parser.add_argument(
        "--params", action="append", default=[], metavar="FILE", help="your parameter file or preset; may be repeated"
    )
    parser.add_argument("--allow-higher", action="store_true", help="let the braking rise above that of --params")
    parser.add_argument("--json", action="store_true", help="print one JSON object, and write only the files named")
    parser.add_argument("--output", type=Path, metavar="FILE", help="the parameter file (out/calibration.yaml)")
    parser.add_argument("--plot", type=picture_path, metavar="FILE", help="the picture (out/calibration.png)")
    parser.add_argument("--commands", metavar="TOPIC", help="what the base was sent, if it is not found")
    parser.add_argument("--odometry", metavar="TOPIC", help="the odometry, if it is not found")


def run(arguments: Namespace) -> int:
    own = read_values(arguments.params)
    result = calibrate(arguments.bag, {} if arguments.allow_higher else own, arguments.commands, arguments.odometry)
    output, plot = arguments.output, arguments.plot
    if arguments.json:
        content = {**dict.fromkeys(UNITS), **result.settings, "measured": result.measured, "notes": result.notes}
        print(json.dumps(content, indent=2))
    else:
        for name, value in result.settings.items():
            print(f"{name:15} {value:<6g} {UNITS[name]:7} (best estimate {result.measured[name]:.3g})")
        print(*result.notes, sep="\n")
        output, plot = output or default_picture("calibration.yaml"), plot or default_picture("calibration.png")
    if output and result.settings:
        _write(result, output.expanduser())
        if not arguments.json:
            print(f"Wrote {output}. Give it after your own file, or copy its lines there.")
    if plot:
        import_module("obedience_ros.commissioning.calibration.picture").draw(result, plot)
        if not arguments.json:
            print(f"Look at the fit in {plot}.")
    return 0


def _write(result: Calibration, path: Path) -> None:
    if path.is_file() and path.stat().st_size and not path.read_bytes().startswith(HEADING.encode()):
        raise StorageError(f"{path} is not an earlier calibration, so it is left alone: give --output a new name")
    lines = (f"    {name}: {value:.3f}  # {UNITS[name]}\n" for name, value in result.settings.items())
    path.write_text(f"{HEADING}/**/assistant:\n  ros__parameters:\n{''.join(lines)}", encoding="utf-8")
