"""What the assistant must know about the robot, and what an operator may choose."""

from dataclasses import dataclass

from obedience_ros.settings import Settings, setting
from obedience_ros.teleop.sensing.settings import GuardSettings


@dataclass(frozen=True, kw_only=True)
class SteeringSettings(Settings):
    steering: str = setting(
        "auto", "When help may add to an order. Live, and kept for each operator.", choices=("auto", "never", "always")
    )


@dataclass(frozen=True, kw_only=True)
class AssistantSettings(SteeringSettings, GuardSettings):
    learn: bool = setting(True, "If false, stay at the prior and steer from the start.")
