"""Assisted driving."""

from obedience_ros.teleop.assistant import Assistant
from obedience_ros.teleop.base.footprint import Footprint
from obedience_ros.teleop.base.settings import BodySettings
from obedience_ros.teleop.report import Mode, Step, Summary
from obedience_ros.teleop.settings import AssistantSettings

__all__ = ["Assistant", "AssistantSettings", "BodySettings", "Footprint", "Mode", "Step", "Summary"]
