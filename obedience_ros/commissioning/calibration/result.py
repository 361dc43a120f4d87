"""What a calibration found."""

from dataclasses import dataclass, field
from typing import NamedTuple

from obedience_ros.commissioning.calibration.alignment import Alignment
from obedience_ros.commissioning.calibration.response import Response
from obedience_ros.commissioning.calibration.windows import Series

UNITS = {"max_accel": "m/s²", "max_turn_accel": "rad/s²", "reaction_time": "s", "scan_latency": "s"}
"""The settings that every calibration tries to give."""
Axes = tuple[Series, Series]
"""The speed and the turn rate."""


class Placement(NamedTuple):
    """Where a sensor was found to be.

    Attributes:
        pose: Its x, y, z, roll, pitch and yaw in the base frame, in metres and radians.
        shift: The metres from where its settings or TF put it; None if nothing places it.
        twist: The same in degrees.
        height: A camera's metres above the floor.
        tilt: The degrees by which a camera looks down.
        noise: The standard deviation of a range, in metres. A camera's is at 2 m.
    """

    pose: list[float]
    shift: float | None
    twist: float | None
    noise: float
    height: float | None = None
    tilt: float | None = None


@dataclass
class Calibration:
    """What the drive did not show is left out, and `notes` say why.

    Attributes:
        settings: The safe values of the parameters in `UNITS`, and the gains of a base that has no real odometry.
        measured: Their best estimates.
        sensors: By the bag's topic.
        poses: New values for `lidar_pose` and the like, where a sensor is not where it was said to be.
        odometry_misleads: Whether the nodes are safer with no odometry than with the robot's.
        motion: For the picture: the `commands`, and what the `odometry` and the `scans` measured.
        responses: For the picture: the fit of the `speed` and of the `turn`.
        latencies: For the picture: how each lidar trails the odometry.
    """

    settings: dict[str, float] = field(default_factory=dict)
    measured: dict[str, float] = field(default_factory=dict)
    sensors: dict[str, Placement] = field(default_factory=dict)
    poses: dict[str, list[float]] = field(default_factory=dict)
    odometry_misleads: bool = False
    motion: dict[str, Axes] = field(default_factory=dict)
    responses: dict[str, Response] = field(default_factory=dict)
    latencies: dict[str, Alignment] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def add(self, name: str, best: float, safe: float) -> None:
        """Record a setting.

        Args:
            name: The parameter.
            best: Its best estimate.
            safe: The value to use, which is rounded to three digits.
        """
        self.measured[name], self.settings[name] = best, round(float(safe), 2 if safe > 1 else 3)
