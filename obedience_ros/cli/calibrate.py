"""`obedience calibrate`: exits with 0 if the bag could be read, however little it showed."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

from obedience_ros.bringup.parameter_files import Robot, read_values
from obedience_ros.cli.options import add_shared
from obedience_ros.cli.output import default_picture, remark
from obedience_ros.commissioning.calibration.calibration import calibrate
from obedience_ros.commissioning.calibration.result import UNITS, Calibration
from obedience_ros.commissioning.stopping import WALKING, narrowest_door, stopping_distance
from obedience_ros.errors import StorageError

HEADING = "# Measured by obedience calibrate, on one floor and with one load.\n"
USUAL_NOISE = 0.01
"""The metres of noise that a lidar is taken to have if it could not be measured."""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("bag", type=Path, metavar="BAG", help="a drive, recorded as `obedience check` says")
    parser.add_argument("--allow-higher", action="store_true", help="let the braking rise above that of --params")
    parser.add_argument("--output", type=Path, metavar="FILE", help="the parameter file (out/calibration.yaml)")
    parser.add_argument("--commands", metavar="TOPIC", help="what the base was sent, if it is not found")
    add_shared(
        parser,
        odometry="the odometry, if it is not found",
        params="your parameter file or preset; may be repeated",
        json="print one JSON object, and write only the files named",
        plot="the picture (out/calibration.png)",
    )


def run(arguments: Namespace) -> None:
    own = read_values(arguments.params)
    result = calibrate(arguments.bag, own, arguments.commands, arguments.odometry, arguments.allow_higher)
    rider = _for_the_rider(result, own)
    output, plot = arguments.output, arguments.plot
    if arguments.json:
        content = {
            **dict.fromkeys(UNITS),  # A setting that could not be measured is null.
            **result.settings,
            **result.poses,
            **rider,
            "measured": result.measured,
            "sensors": {topic: placement._asdict() for topic, placement in result.sensors.items()},
            "notes": result.notes,
        }
        print(json.dumps(content, indent=2))
    else:
        print(*_describe(result, rider), *result.notes, sep="\n")
        output, plot = output or default_picture("calibration.yaml"), plot or default_picture("calibration.png")
    if output and (result.settings or result.poses):
        _write(result, output.expanduser())
        remark(arguments, f"Wrote {output}. Give it after your own file, or copy its lines there.")
    if plot and result.motion:
        import_module("obedience_ros.commissioning.calibration.picture").draw(result, plot)
        remark(arguments, f"Look at the fit in {plot}.")


def _for_the_rider(result: Calibration, own: dict[str, Any]) -> dict[str, float]:
    """The stopping distance and the narrowest door, with their speeds. They need the robot's size and its braking."""
    if not ((own.get("footprint") or own.get("radius")) and "max_accel" in result.settings):
        return {}
    settings = Robot.of(own | result.settings).assistant
    pace = min(WALKING, settings.max_speed)
    noise = max((one.noise for one in result.sensors.values() if one.height is None), default=USUAL_NOISE)
    return {
        "top_speed": settings.max_speed,
        "stopping_distance": stopping_distance(settings, settings.max_speed),
        "door_speed": pace,
        "narrowest_door": narrowest_door(settings, pace, noise),
    }


def _describe(result: Calibration, rider: dict[str, float]) -> Iterator[str]:
    for name, value in result.settings.items():
        yield f"{name:15} {value:<6g} {UNITS.get(name, ''):7} (best estimate {result.measured[name]:.3g})"
    for topic, found in result.sensors.items():
        place = "at x {:.3f}, y {:.3f} m, yaw {:.3f} rad".format(*found.pose[:2], found.pose[5])
        if found.height is not None:
            place = f"{found.height:.3f} m above the floor, tilted {found.tilt:.1f}° down"
        out = f"; {100 * found.shift:.1f} cm and {found.twist:.1f}° from its given pose" if found.shift else ""
        yield f"{topic}: {place}, noise {1000 * found.noise:.0f} mm{out}"
    if result.odometry_misleads and result.settings:
        yield "The odometry would mislead the guard, so odom_topic is set to none. Do not give it at launch."
    if rider:
        yield "From {top_speed:g} m/s it stops in {stopping_distance:.2f} m.".format(**rider)
        yield "At {door_speed:g} m/s, well aimed, it takes a door of {narrowest_door:.2f} m unslowed.".format(**rider)


def _write(result: Calibration, path: Path) -> None:
    if path.is_file() and path.stat().st_size and not path.read_bytes().startswith(HEADING.encode()):
        raise StorageError(f"{path} is not an earlier calibration, so it is left alone: give --output a new name")
    lines = [f"    {name}: {value:.3f}  # {UNITS.get(name, 'no unit')}\n" for name, value in result.settings.items()]
    for name, numbers in result.poses.items():
        lines.append(f"    {name}: [{', '.join(f'{one:.4f}' for one in numbers)}]  # This overrides TF.\n")
    if result.odometry_misleads:
        lines.append("/**/robot_launch:\n  ros__parameters:\n    odom_topic: none  # It shows a stop too early.\n")
    path.write_text(f"{HEADING}/**/assistant:\n  ros__parameters:\n{''.join(lines)}", encoding="utf-8")
