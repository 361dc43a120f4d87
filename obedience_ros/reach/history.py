"""One reach so far: where the tool was, what was ordered, and what was commanded.

Orders are shares of the limits. A distance is the seconds that it takes at full speed, on each axis.
"""

import math
from bisect import bisect_right
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from obedience_ros.irl.checks import Array
from obedience_ros.reach.approach import withdraws
from obedience_ros.reach.poses import twists_to

ROUND = 0.1
"""Seconds between rounds of inference, whatever the rate of messages."""
RECENT = 0.5
"""Seconds for which an order limits the speed of help."""
KEPT = 40.0
"""Seconds of a reach that are kept to learn from."""
REST_NOISE = 0.15
"""A hand's noise is in proportion to its deflection plus this."""
STALL_TRAVEL, STALL_MOTION = 0.2, 0.04
"""The tool has stalled once it is commanded this far, beyond what may be in flight, and moves less than this."""
_EARLY = 1e-3


class ReachRound(NamedTuple):
    time: float
    order: Array
    axes: Array
    """The `from_base` of the order's axes."""
    seconds: float
    """The time that it stands for."""
    noise_scale: float
    released: Array
    """The axes that were worked in the last round, and are not in this one."""
    fresh: bool
    """Whether none of its axes was worked in the last round."""
    withdraws: bool
    """Whether the order lifts the tool or backs it out. People do that on the way to any goal."""


class RecentOrders:
    """The largest share of the limits in each order of the last `RECENT` seconds."""

    def __init__(self) -> None:
        self._times: deque[float] = deque()
        self.peaks: deque[float] = deque()

    def add(self, time: float, peak: float) -> float:
        """Note an order, and return the fastest axis of any recent one."""
        self._times.append(time)
        self.peaks.append(peak)
        while not 0 <= time - self._times[0] <= RECENT:
            self._times.popleft()
            self.peaks.popleft()
        return max(self.peaks)


class ReachHistory:
    """The rounds of a reach and the tool's poses. `reaction_time` is the seconds until a pose shows a command."""

    def __init__(self, reaction_time: float) -> None:
        self.rounds: deque[ReachRound] = deque()
        self.times: list[float] = []
        self.tools: list[Array] = []
        self.ordered = -math.inf
        """When the last order other than zero came."""
        self.in_flight = np.zeros(6)
        """The base-frame motion that has been commanded, and that the tool's pose does not show yet."""
        self.period, self.stalled = 0.0, False
        self._reaction_time, self._time = reaction_time, math.inf
        self.record_command((0.0,) * 6, np.eye(6))
        self.top_share = 0.0
        """The fastest axis ordered in the last `RECENT` seconds."""
        self._recent = RecentOrders()
        self._travel = 0.0
        self._anchor: Array | None = None

    def tool_at(self, time: float) -> Array:
        """The last pose known by then, or the first of all."""
        return self.tools[max(bisect_right(self.times, time + _EARLY) - 1, 0)]

    def record(self, time: float, order: Array, tool: Array, axes: Array) -> ReachRound | None:
        """Note an order and the tool's pose, and return a new round if one is due.

        Args:
            time: Seconds.
            order: Shares of the limits.
            tool: Its pose in the base frame.
            axes: The `from_base` of the order's axes.
        """
        self.period, self._time = min(max(time - self._time, 0.0), RECENT), time
        kept = math.exp(-self.period / self._reaction_time)
        self.in_flight = kept * self.in_flight + (1 - kept) * self._reaction_time * (self._to_base @ self._command)
        self._travel += self.period * max(map(abs, self._command))
        if not self.times or time - self.times[-1] >= ROUND / 2 - _EARLY:
            self.times.append(time)
            self.tools.append(tool)
            self._forget(time - KEPT)
        if not (peak := max(map(abs, order.tolist()))):
            return None
        self.ordered, self.top_share = time, self._recent.add(time, peak)
        return self._open_round(time, order, tool, axes)

    def record_command(self, command: Sequence[float], to_base: Array) -> None:
        """Note the answer to the last order, and the `to_base` of its axes."""
        self._command, self._to_base = command, to_base

    def _forget(self, before: float) -> None:
        old = bisect_right(self.times, before)
        del self.times[:old], self.tools[:old]
        while self.rounds and self.rounds[0].time < before:
            self.rounds.popleft()

    def _open_round(self, time: float, order: Array, tool: Array, axes: Array) -> ReachRound | None:
        worked, before, seconds = order != 0, np.zeros(6, bool), ROUND
        if self.rounds:
            before, seconds = self.rounds[-1].order != 0, min(time - self.rounds[-1].time, 2 * ROUND)
        if seconds < (ROUND if worked.tolist() == before.tolist() else ROUND / 2) - _EARLY:
            return None
        self._check_stall(tool, axes)
        scale = REST_NOISE + sum(self._recent.peaks) / len(self._recent.peaks)
        # Where a withdrawal ends says nothing of the goal either.
        released = before & ~worked & bool(self.rounds and not self.rounds[-1].withdraws)
        fresh, leaves = not (before & worked).any(), withdraws(order @ axes, tool)
        self.rounds.append(ReachRound(time, order, axes, seconds, scale, released, fresh, leaves))
        return self.rounds[-1]

    def _check_stall(self, tool: Array, axes: Array) -> None:
        """A frozen pose, or an arm that is held up, would otherwise have help push on without end."""
        if self._anchor is None or np.abs(axes @ twists_to(tool[None], self._anchor)).max() > STALL_MOTION:
            self._anchor, self._travel = tool, 0.0
        self.stalled = self._travel > STALL_TRAVEL + self._reaction_time
