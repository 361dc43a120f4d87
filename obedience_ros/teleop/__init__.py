"""Assisted driving."""

from obedience_ros.teleop.assistant import Assistant
from obedience_ros.teleop.base.footprint import Footprint
from obedience_ros.teleop.base.settings import BodySettings
from obedience_ros.teleop.report import Mode, Step, Summary
from obedience_ros.teleop.settings import AssistantSettings
from obedience_ros.teleop.steering.steering import PARTS

__all__ = ["PARTS", "Assistant", "AssistantSettings", "BodySettings", "Footprint", "Mode", "Step", "Summary"]
