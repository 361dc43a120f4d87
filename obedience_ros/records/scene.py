"""What a picture of an incident needs. It is kept in the description, so that a report reads no sensor's messages."""

from collections import deque
from collections.abc import Mapping
from typing import Any

from obedience_ros.records.decisions import HeardDecision

SHOWN = 8.0
"""Seconds before an incident that its picture shows."""


class SceneHistory:
    """Set `footprint` and `surroundings` as the assistant publishes them, and `add` each decision."""

    def __init__(self) -> None:
        self.footprint: list[Any] = []
        self.clear()

    def clear(self) -> None:
        self.surroundings: Mapping[str, Any] = {}
        self._decisions: deque[HeardDecision] = deque(maxlen=4000)

    def add(self, decision: HeardDecision) -> None:
        self._decisions.append(decision)

    def describe(self, now: float) -> dict[str, Any]:
        """At this time on the ROS clock: the `reason` and `gap`, the `path` in the base frame, and rows of `speeds`.

        Each row has the seconds from now, the speed that was ordered, and the robot's.
        """
        recent = [decision for decision in self._decisions if -1 <= now - decision.time <= SHOWN]
        recent = recent[:: -1 - len(recent) // 200][::-1]
        last = recent[-1] if recent and now - recent[-1].time < 1 else None
        poses = [decision.pose for decision in recent if decision.pose]
        path = [pose.seen_from(poses[-1]).position for pose in poses]
        return {
            "footprint": self.footprint,
            "surroundings": self.surroundings,
            "reason": last.reason if last else "",
            "gap": last and last.gap,
            "path": [(round(point.real, 3), round(point.imag, 3)) for point in path],
            "speeds": [[round(number, 3) for number in (one.time - now, one.ordered, one.speed)] for one in recent],
        }
