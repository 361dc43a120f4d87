"""The reacher's JSON topics. The node writes these classes, and the console reads them."""

from dataclasses import dataclass
from typing import Annotated

from obedience_ros.control.modes import Cause, Mode
from obedience_ros.reach.poses import MAX_GOALS
from obedience_ros.reach.report import ReachSummary
from obedience_ros.schema import Length, Text, Within

Six = Annotated[tuple[float, ...], Length(6, 6)]
PoseRow = Annotated[tuple[float, ...], Length(7, 7)]
"""x, y, z, and a quaternion's x, y, z, w, in the base frame."""


@dataclass(frozen=True, kw_only=True)
class ReachDecisionMessage:
    """`reacher/decisions`: the fields of a `ReachStep`. In shadow mode, `command` is what would have been sent."""

    order: Six
    command: Six
    frame: str
    mode: Mode
    obeyed: bool
    reason: Text
    cause: Cause | None
    goal: int | None
    belief: tuple[float, ...]
    unlisted: float


@dataclass(frozen=True, kw_only=True)
class ReachSummaryMessage(ReachSummary):
    """`reacher/summary`: what has been learnt, and all that a display needs."""

    operator: str
    max_speed: float
    max_turn: float
    holds_orders: bool
    shadow: bool
    mode: Mode
    reason: Text
    tool: PoseRow | None
    holding: bool | None
    goals: tuple[PoseRow, ...]
    """The grasps or, while something is held, the places."""
    belief: tuple[float, ...]
    objects: tuple[Annotated[int, Within(0, MAX_GOALS)], ...]
    unlisted: float
    joy_mode: Text
    """The mode of `joy_modes` that is on; empty if there are none."""

    def __post_init__(self) -> None:
        if not len(self.goals) == len(self.belief) == len(self.objects):
            raise ValueError("goals, belief and objects must be equally long")
