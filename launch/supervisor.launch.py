"""The supervisor of discrete tasks and the off switch, respawned."""

from obedience_ros.bringup.arguments import SupervisorLaunch
from obedience_ros.bringup.description import describe


def generate_launch_description():
    return describe(SupervisorLaunch)
