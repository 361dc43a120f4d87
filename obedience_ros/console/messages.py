"""The parts of the other nodes' JSON messages that the console uses. Lengths are metres, and times seconds."""

from dataclasses import dataclass

Pose7 = tuple[float, float, float, float, float, float, float]


@dataclass(frozen=True)
class ReacherMessage:
    steering: str
    shadow: bool
    goals: tuple[Pose7, ...]
    tool: Pose7 | None
    belief: tuple[float, ...]
    unlisted: float


@dataclass(frozen=True)
class ReachDecisionMessage:
    order: tuple[float, ...]
    mode: str
    obeyed: bool
    reason: str
    belief: tuple[float, ...]
    unlisted: float
