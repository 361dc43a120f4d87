"""Our Gazebo world and robot, and how to start them."""

import os
import shutil
from pathlib import Path
from typing import Any

from obedience_ros.errors import SettingError
from obedience_ros.teleop.base.settings import BodySettings

WORLD = Path(__file__).with_name("world.sdf")
HAZARDS = Path(__file__).with_name("hazards.sdf")
ROBOT = Path(__file__).with_name("robot.sdf")
BODY = BodySettings(
    footprint=(0.25, 0.2, -0.25, 0.2, -0.25, -0.2, 0.25, -0.2),
    max_speed=0.8,
    max_turn=1.5,
    max_accel=1.0,
    max_turn_accel=3.0,
)
SENSORS: dict[str, Any] = {
    "base_frame": "base_link",
    "scan_topics": ["scan"],
    "lidar_pose": [0.1, 0, 0.3, 0, 0, 0],
    "cloud_topics": ["depth/points"],
    "cloud_pose": [0.2, 0, 0.58, 0, 0.5, 0],
    "range_topics": ["sonar"],
    "range_pose": [-0.26, 0, 0.15, 0, 0, 3.1416],
    "cliff_topics": ["cliff"],
    "cliff_pose": [-0.26, 0, 0.22, 0, 0.6, 3.1416],
}


def server(world: Path, gui: bool = False) -> list[str]:
    """The command that runs a world, in which `<uri>robot.sdf</uri>` is our robot."""
    if not shutil.which("gz"):
        raise SettingError("this needs Gazebo Harmonic or later, but there is no `gz`: ./run gazebo installs it")
    if not world.is_file():  # Gazebo would look for it on the internet.
        raise SettingError(f"world {world} is not a file")
    resources = os.pathsep.join(filter(None, [str(ROBOT.parent), os.environ.get("GZ_SIM_RESOURCE_PATH")]))
    options = [] if gui else ["-s", "--headless-rendering"]
    return ["env", f"GZ_SIM_RESOURCE_PATH={resources}", "gz", "sim", "-r", *options, str(world.absolute())]
