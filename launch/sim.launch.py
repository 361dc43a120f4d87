"""The assistant and the off switch on the built-in simulator."""

from obedience_ros.bringup.arguments import SimLaunch
from obedience_ros.bringup.description import describe


def generate_launch_description():
    return describe(SimLaunch)
