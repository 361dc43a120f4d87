"""What the assistant must know about the robot. Nothing here depends on the operator."""

from dataclasses import dataclass

from obedience_ros.settings import setting
from obedience_ros.teleop.sensing.settings import GuardSettings


@dataclass(frozen=True, kw_only=True)
class AssistantSettings(GuardSettings):
    learn: bool = setting(True, "If false, stay at the prior and steer from the start.")
