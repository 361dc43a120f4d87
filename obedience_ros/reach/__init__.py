"""Assisted reaching: infer which listed pose an arm's operator wants, and obey when it is none of them."""

from obedience_ros.reach.reacher import Reacher
from obedience_ros.reach.report import ReachMode, ReachStep, ReachSummary
from obedience_ros.reach.settings import ReacherSettings

__all__ = ["ReachMode", "ReachStep", "ReachSummary", "Reacher", "ReacherSettings"]
