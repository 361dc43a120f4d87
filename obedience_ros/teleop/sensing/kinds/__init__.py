"""The kinds of sensor. Each module has a reader, which turns a message into a `Reading`, and its settings."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

from obedience_ros.teleop.sensing.mounting import Mounting
from obedience_ros.teleop.sensing.reading import Reading


class Reader(Protocol):
    def read(self, message: Any, mounting: Mounting) -> Reading:
        """What the message shows. The mounting is the same object for as long as the sensor stays where it is.

        Raises:
            InputError: If the message is malformed, or the sensor is mounted in a way that makes no sense.
            Unusable: If the message says nothing.
        """


class Kind(NamedTuple):
    name: str
    message: str
    """The ROS type."""
    topics: str
    """The name of the setting that lists its topics."""
    poses: str
    """The name of the setting that places them without TF."""
    reader: Callable[[], Reader]
