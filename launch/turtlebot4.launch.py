"""The TurtleBot 4's own bring-up, rewired so that its pad gives orders and starts nothing that a stop cannot halt."""

from obedience_ros.bringup.description import describe_rewired
from obedience_ros.bringup.rewiring import TurtleBot4Bringup


def generate_launch_description():
    return describe_rewired(TurtleBot4Bringup)
