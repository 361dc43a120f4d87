"""Assisted reaching: infer which listed pose an arm's operator wants, and obey when it is none of them."""

from obedience_ros.control.modes import Cause, Mode
from obedience_ros.reach.reacher import Reacher
from obedience_ros.reach.report import ReachStep, ReachSummary
from obedience_ros.reach.settings import ReacherSettings

__all__ = ["Cause", "Mode", "ReachStep", "ReachSummary", "Reacher", "ReacherSettings"]
