"""What a picture of an incident needs. It is kept in the description, so that a report reads no sensor's messages."""

from collections import deque
from typing import Any, NamedTuple

from obedience_ros.records.decisions import HeardDecision, read_pose, read_speed
from obedience_ros.records.description import Scene, Sight
from obedience_ros.schema import read
from obedience_ros.teleop.base.kinematics import Pose
from obedience_ros.teleop.messages import SurroundingsMessage

SHOWN = 8.0
"""Seconds before an incident's first cause that its chart shows."""
AT_REST = 0.02
"""The speed, in m/s, below which the robot has stopped."""
SAME_GAP = 0.005
"""The closest approach is timed when the gap first came within this many metres of its least."""
MAX_SAMPLES, MAX_ROWS = 50_000, 200


class _Sample(NamedTuple):
    time: float
    ordered: float
    speed: float
    pose: Pose | None
    gap: float | None
    surroundings: Sight


class SceneHistory:
    """The robot's recent motion, and what it saw. Times are seconds on the ROS clock.

    Set `footprint` as the assistant publishes it, and pass each decision to `add` and each view to `see`.
    """

    def __init__(self) -> None:
        self.footprint: list[Any] = []
        self.clear()

    def clear(self) -> None:
        self._samples: deque[_Sample] = deque(maxlen=MAX_SAMPLES)
        self._surroundings = Sight()

    def add(self, decision: HeardDecision) -> None:
        motion = decision.ordered, decision.speed, decision.pose, decision.gap
        self._append(_Sample(decision.time, *motion, self._surroundings))

    def see(self, time: float, view: SurroundingsMessage) -> None:
        """Take in `assistant/surroundings`, which goes on when the orders, and so the decisions, have ended."""
        self._surroundings = read(Sight, vars(view), "the surroundings")  # As arrays, it takes a quarter of the memory.
        ordered, speed = self._samples[-1][1:3] if self._samples else (0.0, 0.0)
        self._append(_Sample(time, ordered, read_speed(view, speed), read_pose(view), view.gap, self._surroundings))

    def _append(self, sample: _Sample) -> None:
        if self._samples and sample.time < self._samples[-1].time - 1:  # The clock was set back.
            self._samples.clear()
        self._samples.append(sample)

    def drop_before(self, time: float) -> None:
        """Keep only what an incident that begins at this time would show."""
        while self._samples and self._samples[0].time < time - SHOWN:
            self._samples.popleft()

    def describe(self, began: float, look_back: float = 0.0) -> Scene:
        """The scene of an incident so far, at its closest approach.

        Args:
            began: The time of the first cause.
            look_back: How many seconds before that the closest approach may be. Time spent parked does not count.
        """
        shown = sorted((one for one in self._samples if one.time >= began - SHOWN), key=lambda one: one.time)
        since = [one for one in shown if one.time <= began][-1:] + [one for one in shown if one.time > began]
        recent = [one for one in shown if began - look_back < one.time < began and one.speed >= AT_REST]
        gaps = [(one.gap, one) for one in (*recent, *since) if one.gap is not None]
        least = min((gap for gap, _ in gaps), default=0.0)
        closest = next((one for gap, one in gaps if gap <= least + SAME_GAP), None)
        pictured = closest or next(iter(since), None)
        thinned = shown[:: -1 - len(shown) // MAX_ROWS][::-1]
        origin = pictured and pictured.pose
        driven = [one.pose for one in thinned if pictured and one.pose and one.time <= pictured.time]
        path = [pose.seen_from(origin).position for pose in driven if origin]
        return Scene(
            footprint=self.footprint,
            surroundings=pictured.surroundings if pictured else self._surroundings,
            path=[(round(point.real, 3), round(point.imag, 3)) for point in path],
            gap=least if closest else None,
            speeds=[[round(number, 3) for number in (one.time - began, one.ordered, one.speed)] for one in thinned],
            closest=closest.time - began if closest else None,
            halted=next((max(one.time - began, 0.0) for one in since if one.speed < AT_REST), None),
        )
