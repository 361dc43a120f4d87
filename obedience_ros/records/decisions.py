"""The assistant's decisions as the recorder hears them, and the rule for a near miss."""

import cmath
import math
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from obedience_ros.teleop.base.kinematics import Pose

MAX_GAP = 0.5
"""Seconds between decisions beyond which the robot was not being driven."""
HELP = {
    "person": ("braking", "someone"),
    "drop": ("braking", "drop"),
    "obstacle": ("braking", ""),
    "steering": ("assisting", "clear"),
    "steadying": ("assisting", ""),
    "no_scan": ("no_scan", ""),
    "insisting": ("insisting", ""),
    "limit": ("", ""),
}
"""Each kind of help, with the mode and a word of the reason that show it. The first that fits counts."""


def read_pose(pose: Any) -> Pose | None:
    """From x, y and yaw, if there are any."""
    return Pose(complex(pose[0], pose[1]), cmath.rect(1, pose[2])) if pose else None


@dataclass(frozen=True)
class HeardDecision:
    time: float
    ordered: float
    """The speed that was ordered, in m/s."""
    speed: float
    """The robot's: by odometry, or else as it was sent."""
    driving: bool
    """Whether the operator asked for motion, and no stop stood in the way."""
    help: str
    """One of `HELP`, or `shadow`; empty if the order was obeyed."""
    braking: bool
    reason: str
    vetoed: bool
    pose: Pose | None
    gap: float | None

    @classmethod
    def of(cls, content: Mapping[str, Any]) -> "HeardDecision":
        """From the JSON of `assistant/decisions`. Anything else raises a ValueError, LookupError or TypeError."""
        mode, reason, pose, velocity = content["mode"], str(content["reason"]), content["pose"], content["velocity"]
        ordered, sent = (
            math.hypot(content[key][0], content["sideways"][at]) for at, key in enumerate(("order", "command"))
        )
        driving = bool(ordered or content["order"][1]) and not content["blocked"]
        sent = ordered if content["shadow"] and driving else sent
        time, speed = float(content["time"]), math.hypot(velocity[0], velocity[2]) if velocity else sent
        if not math.isfinite(time + speed):
            raise ValueError("its time and speed must be finite")
        kind = next(kind for kind, (wanted, word) in HELP.items() if wanted in (mode, "") and word in reason)
        kind = "shadow" if content["shadow"] else "" if content["obeyed"] else kind
        place = read_pose(pose)
        gap = None if content["gap"] is None else float(content["gap"])
        braking = mode in ("braking", "no_scan")
        return cls(time, ordered, speed, driving, kind, braking, reason, bool(content["vetoed"]), place, gap)

    def count(self, seconds: float) -> dict[str, float]:
        """What it adds to the day if it stood for so long: `metres`, `seconds`, and those of its kind of help."""
        if not 0 < seconds < MAX_GAP:
            return {}
        timed = filter(None, ("seconds", self.help)) if self.driving else ()
        return {"metres": self.speed * seconds, **dict.fromkeys(timed, seconds)}


class HardBrakeDetector:
    """A hard brake takes away a third of the top speed, against the order, at over half of the rated braking."""

    def __init__(self, max_speed: float, max_accel: float) -> None:
        self._drop = max_speed / 3
        self._window = max(2 * self._drop / max_accel, MAX_GAP)
        self._braking: deque[HeardDecision] = deque()
        """Only those in which the guard was braking, so that the operator's own slowing does not count."""
        self._braked = -math.inf

    def observe(self, decision: HeardDecision) -> bool:
        """True once for each hard brake."""
        if not decision.braking or decision.ordered < 0.9 * decision.speed:
            return False
        while self._braking and not 0 <= decision.time - self._braking[0].time <= self._window:
            self._braking.popleft()
        self._braking.append(decision)
        if min(max(one.speed for one in self._braking), decision.ordered) - decision.speed < self._drop:
            return False
        before, self._braked = self._braked, decision.time
        return not 0 <= decision.time - before <= self._window
