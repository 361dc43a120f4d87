"""The assistant and the off switch in Gazebo, on our world and robot."""

from obedience_ros.bringup.arguments import GazeboLaunch
from obedience_ros.bringup.description import describe


def generate_launch_description():
    return describe(GazeboLaunch)
