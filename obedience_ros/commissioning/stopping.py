"""What a robot's braking and delays mean for its rider."""

from obedience_ros.teleop import AssistantSettings, Footprint
from obedience_ros.teleop.clearance import DRIFT, LATENESS

WALKING = 1.0
"""An indoor walking pace, in m/s."""
PERIOD = 0.05
"""The seconds for which one command usually stands."""


def stopping_distance(settings: AssistantSettings, speed: float, delay: float = 0.0) -> float:
    """The metres from a zero command to rest: v·(delay + reaction_time) + v² / (2·max_accel).

    Args:
        settings: The robot's.
        speed: In m/s.
        delay: Any further seconds before the command is sent, such as a sensor's.
    """
    return speed * (delay + settings.reaction_time) + speed**2 / (2 * settings.max_accel)


def narrowest_door(settings: AssistantSettings, speed: float, noise: float) -> float:
    """The metres between the jambs through which the guard lets a well-aimed robot drive without slowing it.

    On each side the guard keeps `margin`, and a share of the distance in which it could stop, from the nearest return.

    Args:
        settings: The robot's.
        speed: In m/s.
        noise: The standard deviation of the lidar's ranges, in metres.
    """
    room = settings.margin + DRIFT * stopping_distance(settings, speed, PERIOD + LATENESS) + 2 * noise
    return Footprint(settings).width + 2 * room
