"""The assistant and the off switch, respawned, for a real robot."""

from obedience_ros.bringup.arguments import RobotLaunch
from obedience_ros.bringup.description import describe


def generate_launch_description():
    return describe(RobotLaunch)
