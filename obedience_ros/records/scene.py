"""What a picture of an incident needs. It is kept in the description, so that a report reads no sensor's messages."""

import cmath
from collections import deque
from collections.abc import Mapping
from typing import Any

from obedience_ros.records.days import speed_of

SHOWN = 8.0
"""Seconds before an incident that its picture shows."""


class SceneHistory:
    """Set `footprint` and `surroundings` as the assistant publishes them, and `add` each decision."""

    def __init__(self) -> None:
        self.footprint: list[Any] = []
        self.clear()

    def clear(self) -> None:
        self.surroundings: Mapping[str, Any] = {}
        self._decisions: deque[Mapping[str, Any]] = deque(maxlen=4000)

    def add(self, decision: Mapping[str, Any]) -> None:
        self._decisions.append(decision)
        while not 0 <= decision["time"] - self._decisions[0]["time"] <= SHOWN:
            self._decisions.popleft()

    def describe(self, now: float) -> dict[str, Any]:
        """At this time on the ROS clock: the last `decision`, the `path` in the base frame, and rows of `speeds`.

        Each row has the seconds from now, the speed that was ordered, and the robot's.
        """
        recent = [decision for decision in self._decisions if 0 <= now - decision["time"] + 1 <= SHOWN + 1]
        recent = recent[:: -1 - len(recent) // 200][::-1]
        poses = [decision["pose"] for decision in recent if decision["pose"]]
        path = [complex(x - poses[-1][0], y - poses[-1][1]) * cmath.rect(1, -poses[-1][2]) for x, y, _ in poses]
        speeds = [
            (one["time"] - now, abs(complex(one["order"][0], one["sideways"][0])), speed_of(one)) for one in recent
        ]
        return {
            "footprint": self.footprint,
            "surroundings": self.surroundings,
            "decision": recent[-1] if recent and now - recent[-1]["time"] < 1 else None,
            "path": [(round(point.real, 3), round(point.imag, 3)) for point in path],
            "speeds": [[round(number, 3) for number in row] for row in speeds],
        }
