"""What must outlive the switch's process."""

from dataclasses import dataclass
from typing import Annotated

from obedience_ros.schema import Within


@dataclass(frozen=True)
class Stop:
    """Who stopped the robot, and when. The calendar `time` is only ever shown."""

    source: str
    time: Annotated[float, Within(0, 1e11)]


@dataclass(frozen=True)
class State:
    """The stop in force, the buttons that hold it, and each button's publishers that must speak after a restart."""

    stop: Stop | None = None
    held: frozenset[str] = frozenset()
    heard: frozenset[tuple[str, str]] = frozenset()
    """Pairs of a button's name and a publisher's id in the graph."""
