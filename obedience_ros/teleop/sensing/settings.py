"""What the guard must know beyond the base itself."""

from dataclasses import dataclass

from obedience_ros.settings import setting
from obedience_ros.teleop.base.settings import BodySettings


@dataclass(frozen=True, kw_only=True)
class GuardSettings(BodySettings):
    margin: float = setting(0.022, "The gap that the guard keeps to what it sees.", unit="m", low=0.005, high=1)
    reaction_time: float = setting(0.05, "Delay from a command to the wheels.", unit="s", low=0, high=2)
    speed_gain: float = setting(1.0, "With no odometry, the base's speed over its command.", low=0.1, high=10)
    turn_gain: float = setting(1.0, "The same for turning.", low=0.1, high=10)
    scan_timeout: float = setting(
        0.5, "A sensor whose last measurement is older than this is lost.", unit="s", low=0.05, high=5
    )
    creep_speed: float = setting(0.15, "Top speed when insisting or without scans.", unit="m/s", low=0, high=1)
    creep_turn: float = setting(0.3, "Top turn rate when insisting or without scans.", unit="rad/s", low=0, high=3)
    latch_crosses_drops: bool = setting(
        False, "Whether a latched `insist`, pressed while a drop blocks the way, may override that drop."
    )
