"""Which of a bag's topics are lidars and cameras, and where the settings or TF say that they are."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from obedience_ros.commissioning.calibration.result import Placement
from obedience_ros.control.transforms import Transforms, pose_from_angles
from obedience_ros.errors import UnknownNameError
from obedience_ros.records.bag import TRANSFORMS, Bag
from obedience_ros.records.replay import role
from obedience_ros.records.replay.topics import choose_topic, find_lidars, first_frame, in_namespace, last_transforms
from obedience_ros.teleop.sensing.kinds import Kind
from obedience_ros.teleop.sensing.sensors import SensorSettings

MEASURED = ("lidar", "cloud", "depth")
"""The kinds of sensor whose poses a drive can show."""


class Mount(NamedTuple):
    """A sensor in a bag.

    Attributes:
        topic: In the bag.
        kind: What it is.
        pose: Its supposed 4 × 4 pose in the base frame; None if nothing places it.
        listed: Whether the settings name it.
    """

    topic: str
    kind: Kind
    pose: np.ndarray | None
    listed: bool

    def found_at(self, pose: np.ndarray, noise: float) -> Placement:
        """This sensor's placement, given its measured 4 × 4 pose and its noise in metres."""
        if self.pose is None:
            return Placement(pose_numbers(pose), None, None, noise)
        twist = math.degrees(Rotation.from_matrix(pose[:3, :3] @ self.pose[:3, :3].T).magnitude())
        return Placement(pose_numbers(pose), math.dist(pose[:3, 3], self.pose[:3, 3]), twist, noise)


def pose_numbers(pose: np.ndarray) -> list[float]:
    """The x, y, z, roll, pitch and yaw of a 4 × 4 pose, as the settings take them."""
    yaw, pitch = math.atan2(pose[1, 0], pose[0, 0]), math.atan2(-pose[2, 0], math.hypot(*pose[:2, 0]))
    rolled = pose_from_angles(0, 0, 0, 0, pitch, yaw).T @ pose
    return (np.round([*pose[:3, 3], math.atan2(rolled[2, 1], rolled[1, 1]), pitch, yaw], 4) + 0.0).tolist()


def read_transforms(bag: Bag, orders: str) -> Transforms:
    """The links of `/tf_static` and those of `/tf` that never change, for the robot that takes these orders."""
    transforms = Transforms()
    for static in (False, True):
        topics = [topic for topic in bag.topics(TRANSFORMS) if topic.endswith("_static") == static]
        transforms.add(last_transforms(bag, in_namespace(orders, topics), unchanging=not static))
    return transforms


def find_mounts(
    bag: Bag, settings: SensorSettings, transforms: Transforms, orders: str, notes: list[str]
) -> Iterator[Mount]:
    """Of each kind, the sensors that the settings list or, if they list none, all that the bag has.

    Args:
        bag: An open bag.
        settings: The robot's sensors.
        transforms: Places those that the settings do not.
        orders: The topic of the robot's commands, which gives its namespace.
        notes: A listed sensor that is not in the bag is added to it.
    """
    for kind in [kind for kind in settings.kinds() if kind.name in MEASURED]:
        offered, names = bag.topics(kind.message), getattr(settings, kind.topics)
        if names == getattr(SensorSettings, kind.topics):
            topics = find_lidars(bag, orders) if kind.name == "lidar" else in_namespace(orders, offered)
            found = dict(zip(names if len(names) == len(topics) else topics, topics, strict=True))
        else:
            found = {}
            for name in names:
                try:
                    found[name] = choose_topic(role(kind.topics), name, offered)
                except UnknownNameError:
                    notes.append(f"The bag has no {name}: obedience check prints the command that records it all.")
        for name, topic in found.items():
            given = settings.wiring().get(name, (kind, None))[1]
            pose = pose_from_angles(*given) if given else transforms.find(first_frame(bag, topic), settings.base_frame)
            yield Mount(topic, kind, pose, name in names)
