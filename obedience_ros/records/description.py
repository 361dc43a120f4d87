"""What an incident says of itself, in its first message. The report needs nothing else of the file."""

from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from typing import Annotated, Any

import numpy as np

from obedience_ros.schema import Within

LASTING = ("stop", "request")
"""The causes that are saved at once, and whose incidents are the last to be deleted."""


def _rows(width: int, numbers: Any) -> np.ndarray:
    """Numbers as an array with so many columns. A row that is too far out to draw is left out."""
    try:
        rows = np.array(numbers, float).reshape(-1, width)
    except (TypeError, OverflowError):
        raise ValueError("must be a list of numbers") from None
    return rows[(np.abs(rows) < 1e6).all(axis=1)]


Points = Annotated[Any, partial(_rows, 2)]
"""Rows of x and y in metres, in the base frame. Like the other rows, they are an array once they have been read."""
Seconds = Annotated[float, Within(-1e6, 1e6)]
"""A time, from the incident's first cause."""


@dataclass(frozen=True)
class IncidentCause:
    kind: str
    """`stop`, `request`, `hard_brake` or `veto`."""
    detail: str
    """The source of a stop, or the assistant's reason for braking."""
    after: Seconds


@dataclass(frozen=True)
class Sight:
    """What the assistant saw. Each row of `people` has x, y and their two velocities."""

    points: Points = field(default_factory=partial(_rows, 2, ()))
    drops: Points = field(default_factory=partial(_rows, 2, ()))
    people: Annotated[Any, partial(_rows, 4)] = field(default_factory=partial(_rows, 4, ()))


@dataclass(frozen=True, kw_only=True)
class Scene:
    """How the robot moved. The points and `gap` are at the time `closest`, or at the first cause if that is None."""

    footprint: Points
    surroundings: Sight
    path: Points
    gap: float | None
    """Metres from the outline to the nearest obstacle, if there was any."""
    speeds: Annotated[Any, partial(_rows, 3)]
    """Rows of a time, the speed that was ordered and the robot's speed, in m/s."""
    closest: Seconds | None = None
    halted: Seconds | None = None
    """When the robot came to rest, if it did."""


@dataclass(frozen=True, kw_only=True)
class Description(Scene):
    operator: str
    time: Annotated[str, lambda text: datetime.fromisoformat(text) and text]
    """Of the first cause, in ISO 8601."""
    causes: tuple[IncidentCause, ...]
    reason: str = ""
    """The assistant's, at the first cause."""

    @property
    def began(self) -> datetime:
        return datetime.fromisoformat(self.time)

    @property
    def is_lasting(self) -> bool:
        """Whether any cause is one of `LASTING`."""
        return any(cause.kind in LASTING for cause in self.causes)
