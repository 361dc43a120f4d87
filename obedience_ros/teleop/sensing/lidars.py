"""Old names, until their users have moved to `sensors`."""

from obedience_ros.teleop.sensing.sensors import SensorSettings as LidarSettings

__all__ = ["LidarSettings", "Lidars"]


class Lidars:
    view = None

    def __init__(self, *_: object) -> None:
        pass
