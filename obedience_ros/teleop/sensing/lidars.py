"""All of a robot's lidars: where each is mounted, and their latest scans as one view."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from obedience_ros.errors import InputError, SettingError
from obedience_ros.settings import Settings, setting
from obedience_ros.teleop.base.footprint import Footprint
from obedience_ros.teleop.base.kinematics import STILL, Motion, Pose
from obedience_ros.teleop.sensing.scans import Lidar, Sweep
from obedience_ros.teleop.sensing.transforms import Link, compose, frame_name, pose_from_angles, read_link

MAX_LIDARS = 16
MAX_FRAMES = 10_000


@dataclass(frozen=True, kw_only=True)
class LidarSettings(Settings):
    scan_topics: tuple[str, ...] = setting(("scan",), "A `LaserScan` topic for each lidar. All must keep arriving.")
    base_frame: str = setting("base_link", "The frame of the footprint and of the commands.")
    lidar_pose: tuple[float, ...] | None = setting(
        None, "x, y, z, roll, pitch and yaw in the base frame, for each scan topic; instead of TF.", low=-10, high=10
    )
    floor_height: float | None = setting(
        None, "The floor's z in the base frame. If set, a tilted lidar ignores the floor.", unit="m", low=-10, high=10
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 1 <= len(set(self.scan_topics)) == len(self.scan_topics) <= MAX_LIDARS:
            raise SettingError(f"scan_topics must be 1 to {MAX_LIDARS} different topics")
        if self.lidar_pose and len(self.lidar_pose) != 6 * len(self.scan_topics):
            raise SettingError(
                f"lidar_pose must be x, y, z, roll, pitch, yaw for each of {', '.join(self.scan_topics)}"
            )


class View(NamedTuple):
    """Rows of x, y in the base frame as it was at `time`, when the oldest of the `sweeps` came."""

    time: float
    points: np.ndarray
    sweeps: tuple[Sweep, ...]

    def sees(self, points: np.ndarray) -> np.ndarray:
        """Which of some complex points are in a lidar's view."""
        return np.logical_or.reduce([sweep.sees(points) for sweep in self.sweeps])


class Lidars:
    """`view` is None until every topic has given a scan, and goes stale as soon as any one lidar falls silent."""

    def __init__(self, settings: LidarSettings, footprint: Footprint) -> None:
        self.settings, self._footprint = settings, footprint
        self.view: View | None = None
        self._links: dict[str, Link] = {}
        self._lidars: dict[tuple[str, str], Lidar] = {}
        self._latest: dict[tuple[str, str], tuple[float, Sweep]] = {}

    def place(self, transforms: Iterable[Any]) -> None:
        """Take in static `TransformStamped` messages. A bad one is reported once the good ones are in."""
        self._lidars.clear()
        problem = None
        for transform in transforms:
            try:
                child, link = read_link(transform)
                if len(self._links) >= MAX_FRAMES and child not in self._links:
                    raise InputError(f"TF may have at most {MAX_FRAMES} static frames")
                self._links[child] = link
            except InputError as error:
                problem = error
        if problem:
            raise problem

    def mount(self, topic: str, frame_id: str) -> np.ndarray | None:
        """The lidar's pose in the base frame, if it is known."""
        if self.settings.lidar_pose:
            start = 6 * self.settings.scan_topics.index(topic)
            return pose_from_angles(*self.settings.lidar_pose[start : start + 6])
        return compose(self._links, frame_name(frame_id), frame_name(self.settings.base_frame))

    def scan(self, time: float, topic: str, scan: Any, velocity: Motion = STILL) -> None:
        """Take in a `LaserScan` that arrived at `time`. Lidars that share a topic are told apart by their frames."""
        key = (topic, "" if self.settings.lidar_pose else frame_name(scan.header.frame_id))
        if key not in self._lidars:
            self._lidars[key] = self.find(*key)
        if sweep := self._lidars[key].read(scan):
            self._latest[key] = (time, sweep)
            if len({heard for heard, _ in self._latest}) == len(self.settings.scan_topics):
                self.view = self._merge(velocity)

    def silent(self, since: float) -> list[str]:
        """The topics on which some lidar has shown nothing since this time."""
        stale = {topic for (topic, _), (time, _) in self._latest.items() if time < since}
        heard = {topic for topic, _ in self._latest}
        return [topic for topic in self.settings.scan_topics if topic in stale or topic not in heard]

    def find(self, topic: str, frame: str) -> Lidar:
        """The lidar that sends this frame, or an error that says why it cannot be used."""
        if (mount := self.mount(topic, frame)) is None:
            raise InputError(
                f"no static transform joins the frame {frame!r:.60} of {topic} to {self.settings.base_frame!r}: "
                "publish one on /tf_static, or set lidar_pose or base_frame"
            )
        if len({*self._lidars, *self._latest, (topic, frame)}) > MAX_LIDARS:
            raise InputError(f"scans may come from at most {MAX_LIDARS} lidars")
        return Lidar(mount, self._footprint, self.settings.floor_height)

    def _merge(self, velocity: Motion) -> View:
        oldest = min(time for time, _ in self._latest.values())
        moved = [Pose().after(velocity, time - oldest).place(sweep.points) for time, sweep in self._latest.values()]
        sweeps = tuple(sweep for _, sweep in self._latest.values())
        return View(oldest, np.concatenate(moved).view(float).reshape(-1, 2), sweeps)
