"""Assisted driving."""

from obedience_ros.control.modes import Cause, Mode
from obedience_ros.teleop.assistant import Assistant
from obedience_ros.teleop.base.footprint import Footprint
from obedience_ros.teleop.base.settings import BodySettings
from obedience_ros.teleop.report import Step, Summary
from obedience_ros.teleop.settings import AssistantSettings
from obedience_ros.teleop.steering.steering import PARTS

__all__ = ["PARTS", "Assistant", "AssistantSettings", "BodySettings", "Cause", "Footprint", "Mode", "Step", "Summary"]
