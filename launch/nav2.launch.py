"""Nav2's own navigation, rewired so that a stop halts all of it."""

from obedience_ros.bringup.description import describe_rewired
from obedience_ros.bringup.rewiring import Nav2Bringup


def generate_launch_description():
    return describe_rewired(Nav2Bringup)
