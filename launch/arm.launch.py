"""The reacher and the off switch, respawned, for an arm."""

from obedience_ros.bringup.arm import ArmLaunch
from obedience_ros.bringup.description import describe


def generate_launch_description():
    return describe(ArmLaunch)
