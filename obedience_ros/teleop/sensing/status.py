"""What has been found out about each sensor, as plain data."""

import math
from dataclasses import dataclass, replace

import numpy as np

from obedience_ros.teleop.sensing.geometry import DEGREES, DIRECTIONS
from obedience_ros.teleop.sensing.source import Source
from obedience_ros.teleop.sensing.stamps import StampClock

PROBE = 1.0
"""Metres from the sensor at which its view is tried."""
NARROWEST = 5
"""Degrees under which a blind sector is not listed."""


@dataclass(frozen=True)
class SensorStatus:
    topic: str
    kind: str
    readings: int
    """The usable ones so far."""
    rate: float
    """In Hz; 0 until two messages have come."""
    delay: float | None
    """Seconds from measurement to arrival, if the stamps can tell."""
    offset: float | None
    """Seconds from stamp to arrival, however wrong the clock; None without stamps."""
    problem: str
    """Why it is distrusted; empty if it is not."""
    frame: str = ""
    position: tuple[float, ...] | None = None
    """x, y and z in the base frame."""
    own_returns: int = 0
    """Those of its last reading that came from the robot itself."""
    blind_sectors: tuple[tuple[float, float], ...] = ()
    """The spans of bearing, in radians of the base frame, that its last reading did not show."""
    warning: str = ""
    """What it cannot show, though it works."""

    @classmethod
    def of(cls, topic: str, kind: str, clock: StampClock, problem: str) -> "SensorStatus":
        """The row of a sensor, from the timing of its messages alone.

        Args:
            topic: As the settings name it.
            kind: Such as "lidar" or "odometry".
            clock: Has dated its messages.
            problem: Why it is distrusted, or an empty string.
        """
        rate = 1 / clock.interval if clock.interval > 0 else 0.0
        return cls(topic, kind, clock.count if kind == "odometry" else 0, rate, clock.delay, clock.offset, problem)

    def seeing(self, frame: str, mount: np.ndarray | None, source: Source) -> "SensorStatus":
        """The same row, with the sensor's place and what its readings show.

        Args:
            frame: The `frame_id` of its messages.
            mount: Its 4 × 4 pose in the base frame.
            source: Holds its last reading.
        """
        position = (0.0, 0.0, 0.0) if mount is None else tuple(mount[:3, 3].tolist())
        ring = complex(*position[:2]) + PROBE * DIRECTIONS
        seen = source.reading.sees(ring, 0.0) if source.reading.sees else np.ones(len(ring), bool)
        spans = np.flatnonzero(np.diff(np.r_[True, seen, True])).reshape(-1, 2) - DEGREES // 2
        sectors = tuple((math.radians(start), math.radians(end)) for start, end in spans if end - start >= NARROWEST)
        found = {"readings": source.count, "own_returns": source.own_returns, "blind_sectors": sectors}
        return replace(self, frame=frame, position=position, warning=source.reading.warning, **found)  # type: ignore[arg-type]
