"""The sums, the longest interventions and a thinned trace of a drive, in memory that does not grow with it."""

import heapq
import math
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from obedience_ros.control.modes import Mode
from obedience_ros.control.orders import TICK
from obedience_ros.control.outcome import Outcome
from obedience_ros.teleop.base.kinematics import STILL
from obedience_ros.teleop.sensing.sensors import Sensors

MAX_INTERVENTIONS = 200
MAX_SAMPLES = 4000
PAUSE = 0.5
"""Seconds of obedience that part one intervention from the next."""


class Sample(NamedTuple):
    time: float
    decision: Outcome
    pose: tuple[float, float, float] | None = None
    gap: float | None = None


@dataclass
class Intervention:
    """A stretch of departures from the order, with the first of them."""

    start: float
    seconds: float
    mode: str
    reason: str
    order: tuple[float, float]
    command: tuple[float, float]
    pose: tuple[float, float, float] | None
    gap: float | None


class Tally:
    """A decision stands until the next, and is judged if its order moves and its scan is fresh."""

    def __init__(self) -> None:
        self.judged = self.without_scans = 0.0
        self.departures = defaultdict[str, float](float)
        """Seconds, by mode."""
        self.count = 0
        self.trace: list[Sample] = []
        self._longest: list[tuple[float, float, Intervention]] = []
        self._open: Intervention | None = None
        self._last: Sample | None = None
        self._seen, self._stride = 0, 1

    @property
    def obeyed(self) -> float | None:
        """The share of the judged time in which the command was the order, to within 5% of the limits."""
        return max(0.0, 1 - sum(self.departures.values()) / self.judged) if self.judged else None

    def interventions(self) -> list[Intervention]:
        """The longest, in order of time."""
        found = [entry[2] for entry in self._longest] + ([self._open] if self._open else [])
        return sorted(found, key=lambda intervention: intervention.start)

    def add(self, time: float, decision: Outcome, sensors: Sensors) -> None:
        """Count a decision that has just been made.

        Args:
            time: Seconds into the bag.
            decision: The order and its command.
            sensors: Give the robot's pose, and the gap to the nearest obstacle.
        """
        if self._last:
            self._judge(self._last, min(max(time - self._last.time, 0), TICK))
        self._last, traced = Sample(time, decision), self._seen % self._stride == 0
        if traced or not (decision.step.obeyed or self._continues(time)):
            gap = sensors.perception.gap()
            self._last = Sample(time, decision, sensors.pose(decision.request.time), gap if gap < math.inf else None)
        if traced:
            self.trace.append(self._last)
        self._seen += 1
        if len(self.trace) > MAX_SAMPLES:
            self.trace, self._stride = self.trace[::2], self._stride * 2

    def _continues(self, time: float) -> bool:
        return self._open is not None and time <= self._open.start + self._open.seconds + PAUSE

    def _judge(self, sample: Sample, seconds: float) -> None:
        order, step = sample.decision.request.order, sample.decision.step
        if order == STILL or step.mode is Mode.BAD_ORDER or sample.decision.request.blocked or not seconds:
            return
        if step.mode is Mode.NO_SCAN:
            self.without_scans += seconds
            return
        self.judged += seconds
        if step.obeyed:
            return
        self.departures[step.mode.value] += seconds
        if self._open and self._continues(sample.time):
            self._open.seconds = sample.time + seconds - self._open.start
            return
        if self._open:
            keep = heapq.heappush if len(self._longest) < MAX_INTERVENTIONS - 1 else heapq.heappushpop
            keep(self._longest, (self._open.seconds, self.count, self._open))
        self.count += 1
        self._open = Intervention(
            sample.time, seconds, step.mode.value, step.reason, order[:2], step.command, sample.pose, sample.gap
        )
