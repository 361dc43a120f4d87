"""Which of a bag's topics to replay, and where its sensors are mounted."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import Any

import numpy as np

from obedience_ros.control.transforms import read_link
from obedience_ros.errors import InputError, UnknownNameError
from obedience_ros.records.bag import TRANSFORMS, Bag
from obedience_ros.records.replay import role
from obedience_ros.teleop.sensing.kinds.depth import CAMERA_INFO, info_topic
from obedience_ros.teleop.sensing.sensors import ODOM, Sensors, SensorSettings

ORDERS = ("geometry_msgs/msg/Twist", "geometry_msgs/msg/TwistStamped")
SCANS, ODOMETRY, INSIST = "sensor_msgs/msg/LaserScan", "nav_msgs/msg/Odometry", "std_msgs/msg/Bool"
CLOUDS = "sensor_msgs/msg/PointCloud2"
SENSORS = tuple({kind.message for kind in SensorSettings.kinds()})


@dataclass(frozen=True)
class Topics:
    orders: str
    sensors: Mapping[str, str]
    """The bag's topic for each one in the `settings`, and for `odom` if it has any."""
    settings: SensorSettings
    insist: str | None = None

    def describe(self) -> dict[str, Any]:
        """The bag's topics by role. Any kind of sensor but `scans` is left out if it has none."""
        roles = {role(kind.topics): getattr(self.settings, kind.topics) for kind in self.settings.kinds()}
        used = {name: [self.sensors[key] for key in keys] for name, keys in roles.items() if keys or name == "scans"}
        return {"orders": self.orders, **used, "odometry": self.sensors.get(ODOM), "insist": self.insist}


def find_topics(bag: Bag, settings: SensorSettings, orders: str | None = None, odometry: str | None = None) -> Topics:
    """Choose the topics to play. One that is not named is found by its type, and then by the usual names.

    Args:
        bag: An open bag.
        settings: The sensors that the user named.
        orders: The topic of the orders, if the user named it.
        odometry: The topic of the odometry, if the user named it.
    """
    if not bag.topics(*ORDERS):
        raise InputError(f"{bag.path} has no orders: no topic holds Twist or TwistStamped messages")
    orders = choose_topic("orders", orders, bag.topics(*ORDERS), "cmd_vel_teleop", "teleop", "joy", "key", "cmd_vel")
    found: dict[str, str] = {}
    if settings.scan_topics == SensorSettings.scan_topics:
        settings, found = _find_sensors(bag, settings, orders)
    for name, (kind, _) in settings.wiring().items():
        found[name] = found.get(name) or choose_topic(role(kind.topics), name, bag.topics(kind.message))
    for name in settings.depth_topics:
        found[info_topic(name)] = choose_topic("camera_info", info_topic(found[name]), bag.topics(CAMERA_INFO))
    if odometry or bag.topics(ODOMETRY):
        found[ODOM] = find_odometry(bag, orders, odometry)
    insist = in_namespace(orders, [topic for topic in bag.topics(INSIST) if topic.rpartition("/")[2] == "insist"])
    return Topics(orders, found, settings, next(iter(insist), None))


def _find_sensors(bag: Bag, settings: SensorSettings, orders: str) -> tuple[SensorSettings, dict[str, str]]:
    """The bag's lidars or, if it has none and no other sensor is named, its clouds."""
    if len(lidars := find_lidars(bag, orders)) == 1:
        return settings, {"scan": lidars[0]}
    if lidars or len(settings.wiring()) > 1:
        return replace(settings, scan_topics=tuple(lidars)), {}
    if clouds := in_namespace(orders, bag.topics(CLOUDS)):
        return replace(settings, scan_topics=(), cloud_topics=tuple(clouds)), {}
    raise InputError(f"{bag.path} has no scans: no topic holds LaserScan or PointCloud2 messages")


def find_lidars(bag: Bag, orders: str) -> list[str]:
    """One `LaserScan` topic for each frame."""
    by_frame: dict[str, list[str]] = {}
    for topic in in_namespace(orders, bag.topics(SCANS)):
        by_frame.setdefault(first_frame(bag, topic), []).append(topic)
    return [choose_topic("scans", None, same_frame, "scan") for same_frame in by_frame.values()]


def find_odometry(bag: Bag, orders: str, name: str | None) -> str:
    """Choose the topic of the odometry.

    Args:
        bag: An open bag.
        orders: The topic of the orders, whose namespace is preferred.
        name: The topic that the user named, or None.
    """
    offered = bag.topics(ODOMETRY) if name else in_namespace(orders, bag.topics(ODOMETRY))
    return choose_topic("odometry", name, offered, "odom", "filtered")


def choose_topic(role: str, name: str | None, topics: Sequence[str], *hints: str) -> str:
    """Choose exactly one topic, or raise an `ObedienceError` that lists the candidates.

    Args:
        role: What the topic is for, as its option calls it, such as "orders".
        name: The topic that the user named, or the end of its name; or None.
        topics: The bag's topics of the right type.
        hints: Words that the usual names have, best first.
    """
    if name:
        whole = [topic for topic in topics if topic.strip("/") == name.strip("/")]
        if not (matches := whole or [topic for topic in topics if topic.endswith("/" + name.strip("/"))]):
            raise UnknownNameError(f"topic of {role}", name, topics or ["none: the bag has none"])
        topics = matches
    for hint in hints:
        exact = [topic for topic in topics if topic.rpartition("/")[2] == hint]
        if likely := exact or [topic for topic in topics if hint in topic]:
            topics = [topic for topic in likely if topic.strip("/") == hint] or likely
            break
    if len(topics) > 1:
        raise InputError(f"the {role} could be on {' or '.join(topics)}: choose with --{role}")
    return topics[0]


def in_namespace(orders: str, topics: list[str]) -> list[str]:
    """Those in the same namespace as the orders, if there are any: a bag may hold several robots."""
    namespace = orders.strip("/").split("/")[0]
    return [topic for topic in topics if topic.lstrip("/").startswith(f"{namespace}/")] or topics


def place_sensors(bag: Bag, sensors: Sensors, topics: Topics) -> list[str]:
    """Place the sensors by /tf_static, or else by the links on /tf that never change, as was usual in ROS 1.

    Returns the topics of /tf that must be played, for the sensors that are still unplaced.

    Args:
        bag: An open bag.
        sensors: Is given the transforms.
        topics: What will be played.
    """
    heard = bag.topics(*SENSORS)
    frames = {name: first_frame(bag, topic) for name, topic in topics.sensors.items() if topic in heard}
    for static in (True, False):
        if static or any(sensors.mount(*sensor) is None for sensor in frames.items()):
            names = [topic for topic in bag.topics(TRANSFORMS) if topic.endswith("_static") == static]
            sensors.place(last_transforms(bag, in_namespace(topics.orders, names), unchanging=not static))
    return in_namespace(topics.orders, names) if any(sensors.mount(*one) is None for one in frames.items()) else []


def transform_message(parent: str, child: str, pose: np.ndarray) -> Any:
    """A stand-in for the `TransformStamped` of a 4 × 4 pose.

    Args:
        parent: The frame that the pose is in.
        child: The frame that it places.
        pose: Its translation is in metres.
    """
    from scipy.spatial.transform import Rotation  # Slow to import, and few robots have a sensor on /tf.

    parts = pose[:3, 3], Rotation.from_matrix(pose[:3, :3]).as_quat()
    shift, turn = (SimpleNamespace(**dict(zip("xyzw", part.tolist(), strict=False))) for part in parts)
    transform = SimpleNamespace(translation=shift, rotation=turn)
    return SimpleNamespace(header=SimpleNamespace(frame_id=parent), child_frame_id=child, transform=transform)


def first_frame(bag: Bag, topic: str) -> str:
    return next((message.header.frame_id for _, _, message in bag.messages([topic], *SENSORS)), "")


def last_transforms(bag: Bag, topics: list[str], unchanging: bool) -> list[Any]:
    """The last `TransformStamped` of each frame.

    Args:
        bag: An open bag.
        topics: Its TF topics.
        unchanging: Whether to leave out each frame that moves.
    """
    latest: dict[str, tuple[Any, np.ndarray]] = {}
    moving = set()
    for _, _, message in bag.messages(topics, TRANSFORMS):
        for transform in message.transforms:
            if transform.child_frame_id not in moving:
                with suppress(InputError):
                    _, link = read_link(transform)
                    child = transform.child_frame_id
                    if unchanging and child in latest and np.abs(latest[child][1] - link.pose).max() > 1e-6:
                        moving.add(child)
                    latest[child] = (transform, link.pose)
    return [transform for child, (transform, _) in latest.items() if child not in moving]
