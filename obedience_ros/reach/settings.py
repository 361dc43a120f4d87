"""What the reacher must know about the arm."""

from dataclasses import dataclass

from obedience_ros.control.preferences import SteeringSettings
from obedience_ros.settings import setting


@dataclass(frozen=True, kw_only=True)
class ReacherSettings(SteeringSettings):
    max_speed: float = setting(0.2, "A full order along one axis.", unit="m/s", low=0.001, high=10)
    max_turn: float = setting(0.8, "A full order about one axis.", unit="rad/s", low=0.001, high=20)
    floor_height: float = setting(0.0, "The table top, in the base frame. Help stays above it.", unit="m")
    reaction_time: float = setting(0.2, "From a command until the tool's pose shows it.", unit="s", low=0.01, high=2)
