"""Findings about a lidar's beams, from a few seconds of its scans."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from obedience_ros.ros.diagnostics import WARN
from obedience_ros.teleop.sensing.sensors import Sensors, SensorStatus

SPIKE = 0.3
"""Metres by which a false return is nearer than its neighbours, in its own scan and in those before and after."""


def beam_findings(
    scans: Sequence[Any], row: SensorStatus, sensors: Sensors, has_size: bool
) -> Iterator[tuple[int, str]]:
    """Each finding is a diagnostic level and its words.

    Args:
        scans: One lidar's latest `LaserScan` messages.
        row: Its status.
        sensors: All of the robot's.
        has_size: Whether the robot's outline is known.
    """
    if len(scans) < 3 or len({len(scan.ranges) for scan in scans}) > 1 or len(scans[0].ranges) < 3:
        return
    ranges, nearest = np.array([scan.ranges for scan in scans], float), scans[-1].range_min
    if nearest == 0:
        yield WARN, "it reports range_min 0, but every lidar is blind up close: set the true one in its driver"
    elif row.position and has_size:
        ring = complex(*row.position[:2]) + nearest * np.exp(1j * np.linspace(0, math.tau, 36))
        if (beyond := sensors.perception.footprint.gap(ring).max()) > sensors.perception.settings.margin:
            yield WARN, f"range_min hides things up to {beyond:.2f} m from the body: raise margin to that"
    empty = ~(ranges > max(nearest - 1e-6, 0))
    if empty.mean() > 0.02 and row.topic not in sensors.settings.nan_is_free:
        cure = "list it in nan_is_free if that means nothing in range, or else look for glass or dirt"
        yield WARN, f"{empty.mean():.0%} of its beams read NaN, 0 or under range_min: {cure}"
    far = np.where(empty, np.inf, ranges)
    around = np.minimum.reduce([far[1:-1, :-2], far[1:-1, 2:], far[:-2, 1:-1], far[2:, 1:-1]])
    usual = np.median(far, axis=0)
    expected = np.minimum.reduce([usual[:-2], usual[1:-1], usual[2:]]).clip(max=0.8 * scans[-1].range_max)
    if (spikes := (far[1:-1, 1:-1] + SPIKE < np.minimum(around, expected)).sum(axis=1).mean()) > 0.3:
        yield WARN, f"it has {spikes:.1f} false returns a scan, as from sun or dust: clean or shade it"
