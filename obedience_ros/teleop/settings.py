"""What the assistant must know about the robot, and what an operator may choose."""

from dataclasses import dataclass
from typing import Any, ClassVar

from obedience_ros.control.preferences import SteeringSettings
from obedience_ros.settings import setting
from obedience_ros.teleop.sensing.settings import GuardSettings
from obedience_ros.teleop.sensing.wiring import SensorSettings


@dataclass(frozen=True, kw_only=True)
class AssistantSettings(SteeringSettings, GuardSettings):
    """The robot's size and limits, and how it is helped."""

    preferences: ClassVar[tuple[str, ...]] = ("steering", "max_speed", "max_reverse", "max_turn")

    learn: bool = setting(True, "If false, stay at the prior and steer from the start.")

    def preference(self, name: str) -> Any:
        return self.reverse_speed if name == "max_reverse" else super().preference(name)


@dataclass(frozen=True, kw_only=True)
class AssistantKeywords(SensorSettings, AssistantSettings):
    """Every setting that `Assistant` takes: those of the robot, and those of its sensors."""
