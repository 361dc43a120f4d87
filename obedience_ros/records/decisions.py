"""The assistant's decisions as the recorder hears them, and the rule for a near miss."""

import cmath
import math
from collections import deque
from dataclasses import dataclass

from obedience_ros.control.modes import Cause, Mode
from obedience_ros.teleop.base.kinematics import Pose
from obedience_ros.teleop.messages import DecisionMessage, Measured

MAX_GAP = 0.5
"""Seconds between decisions beyond which the robot was not being driven."""
HELP = {
    Cause.OBSTACLE: "obstacle",
    Cause.DROP: "drop",
    Cause.PERSON: "person",
    Cause.SENSOR_LOST: "no_scan",
    Cause.STEADYING: "steadying",
}
"""The name under which a day's tally stores each cause's seconds."""


def kind_of_help(message: DecisionMessage) -> str:
    """One of `HELP`, `steering`, `insisting`, `limit` or `shadow`; empty if the order was obeyed."""
    if message.shadow or message.obeyed:
        return "shadow" if message.shadow else ""
    if message.mode is Mode.INSISTING:
        return "insisting"
    if message.mode is Mode.ASSISTING and message.cause in (Cause.OBSTACLE, Cause.DROP, Cause.PERSON):
        return "steering"
    return HELP.get(message.cause or Cause.LIMIT, "limit")


def read_pose(message: Measured) -> Pose | None:
    """The odometry's pose, if it is known."""
    return Pose(complex(*message.pose[:2]), cmath.rect(1, message.pose[2])) if message.pose else None


def read_speed(message: Measured, otherwise: float) -> float:
    """The odometry's speed over the ground in m/s, or `otherwise` if it is unknown."""
    return math.hypot(*message.velocity[::2]) if message.velocity else otherwise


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
    """From `kind_of_help`."""
    braking: bool
    reason: str
    vetoed: bool
    pose: Pose | None
    gap: float | None

    @classmethod
    def of(cls, message: DecisionMessage) -> "HeardDecision":
        ordered = math.hypot(message.order[0], message.sideways[0])
        driving = message.ordered and not message.blocked
        sent = ordered if message.shadow and driving else math.hypot(message.command[0], message.sideways[1])
        return cls(
            time=message.time,
            ordered=ordered,
            speed=read_speed(message, sent),
            driving=driving,
            help=kind_of_help(message),
            braking=message.mode in (Mode.BRAKING, Mode.NO_SCAN),
            reason=message.reason,
            vetoed=message.vetoed,
            pose=read_pose(message),
            gap=message.gap,
        )

    def count(self, seconds: float) -> dict[str, float]:
        """What it adds to the day if it stood for so long: `metres`, `seconds`, and those of its kind of help."""
        if not 0 < seconds < MAX_GAP:
            return {}
        timed = filter(None, ("seconds", self.help)) if self.driving else ()
        return {"metres": self.speed * seconds, **dict.fromkeys(timed, seconds)}


class HardBrakeDetector:
    """In a hard brake, the guard takes a third of `max_speed`, against the order, at over half of `max_accel`."""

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
