"""Measures all that a bag shows of a robot."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from obedience_ros.bringup.parameter_files import Robot
from obedience_ros.commissioning.calibration.cameras import measure_camera
from obedience_ros.commissioning.calibration.dynamics import AXES, measure_dynamics
from obedience_ros.commissioning.calibration.lidars import measure_lidars
from obedience_ros.commissioning.calibration.motion import Clock, read_commands, read_odometry
from obedience_ros.commissioning.calibration.mounts import Mount, find_mounts, pose_numbers, read_transforms
from obedience_ros.commissioning.calibration.result import Calibration
from obedience_ros.errors import InputError
from obedience_ros.records.bag import Bag
from obedience_ros.records.replay.topics import ODOMETRY, ORDERS, SCANS, choose_topic, find_odometry

MISPLACED = (0.01, 0.3)
"""The metres, and the degrees, by which a sensor must be out for its pose to be written."""


def calibrate(
    path: Path,
    values: Mapping[str, Any] | None = None,
    commands: str | None = None,
    odometry: str | None = None,
    allow_higher: bool = False,
) -> Calibration:
    """Measure a base and its sensors from a bag.

    Args:
        path: The bag.
        values: The assistant's parameters so far, by name. They need not give a size.
        commands: The topic of what the base was sent. By default it is found.
        odometry: The topic of its odometry. By default it is found, if there is one.
        allow_higher: Whether the braking may be set above its value in `values`.

    Raises:
        InputError: If the bag cannot be read, or has nothing to measure by.
    """
    values, result = values or {}, Calibration()
    robot = Robot.of({**values, "radius": 1.0, "footprint": None, "upper_footprint": None, "upper_height": None})
    with Bag(path) as bag:
        offered = bag.topics(*ORDERS)
        commands = choose_topic("commands", commands, offered, "cmd_vel", "cmd_vel_assisted") if offered else ""
        odometry = find_odometry(bag, commands, odometry) if odometry or bag.topics(ODOMETRY) else None
        transforms = read_transforms(bag, commands)
        mounts = list(find_mounts(bag, robot.sensors, transforms, commands, result.notes))
        lidars = [mount for mount in mounts if mount.kind.name == "lidar"]
        if commands and (odometry or lidars):
            ceilings = {name: getattr(robot.assistant, name) for name in AXES.values() if name in values}
            _measure_drive(result, bag, (commands, odometry), lidars, {} if allow_higher else ceilings)
        else:
            missing = "odometry or scans" if commands else "commands"
            why = f"{bag.path} has no {missing}, so it cannot show braking: record cmd_vel, odom and scan"
            if len(mounts) == len(lidars):
                raise InputError(why)
            result.notes.append(why)
        floor, ground = robot.assistant.floor_height, transforms.find("base_footprint", robot.sensors.base_frame)
        floor = (0.0 if ground is None else float(ground[2, 3])) if floor is None else floor
        for mount in [mount for mount in mounts if mount.kind.name != "lidar"]:
            try:
                result.sensors[mount.topic] = measure_camera(bag, mount, floor)
            except InputError as error:
                result.notes.append(f"No pose for {mount.topic}: {error}")
        result.notes += bag.notes
    for kind in robot.sensors.kinds():
        listed = [mount for mount in mounts if mount.kind == kind and mount.listed]
        if len(listed) == len(getattr(robot.sensors, kind.topics)) and (poses := _new_poses(result, listed)):
            result.poses[kind.poses] = poses
    return result


def _measure_drive(
    result: Calibration, bag: Bag, topics: tuple[str, str | None], lidars: list[Mount], ceilings: Mapping[str, float]
) -> None:
    """Add the braking, the delays and the lidars' poses. `topics` are those of the commands and of any odometry."""
    commands, odometry = topics
    clock = Clock(*(Clock.read(bag, odometry, ODOMETRY) if odometry else Clock.read(bag, lidars[0].topic, SCANS)))
    if clock.pace != 1:
        result.notes.append(f"The stamps ran at {clock.pace:.2f} times the recorder's clock. Times are theirs.")
    result.motion["commands"] = read_commands(bag, commands, clock)
    try:
        if odometry:
            result.motion["odometry"] = read_odometry(bag, odometry, clock, result.notes)
    except InputError as error:
        if not lidars:
            raise
        result.notes.append(f"{error}, so only the scans were used.")
    measure_dynamics(result, measure_lidars(result, bag, lidars, clock), ceilings)
    if not lidars:
        result.notes.append("No scan_latency: the bag has no LaserScan")


def _new_poses(result: Calibration, mounts: Sequence[Mount]) -> list[float]:
    """Six numbers for each of these sensors, if all are placed and one is misplaced. Otherwise TF stays in charge."""
    poses, misplaced = list[float](), False
    for mount in mounts:
        if mount.pose is None:
            return []
        found = result.sensors.get(mount.topic)
        poses += found.pose if found else pose_numbers(mount.pose)
        misplaced |= bool(found and ((found.shift or 0) > MISPLACED[0] or (found.twist or 0) > MISPLACED[1]))
    return poses if misplaced else []
