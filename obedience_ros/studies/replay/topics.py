"""Which of a bag's topics to replay, and where its lidars are mounted."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from obedience_ros.errors import InputError, UnknownNameError
from obedience_ros.records.bag import TRANSFORMS, Bag
from obedience_ros.teleop.sensing.lidars import Lidars
from obedience_ros.teleop.sensing.transforms import read_link

ORDERS = ("geometry_msgs/msg/Twist", "geometry_msgs/msg/TwistStamped")
SCANS, ODOMETRY, INSIST = "sensor_msgs/msg/LaserScan", "nav_msgs/msg/Odometry", "std_msgs/msg/Bool"


@dataclass(frozen=True)
class Topics:
    orders: str
    scans: tuple[str, ...]
    odometry: str | None
    insist: str | None


def find_topics(bag: Bag, orders: str | None = None, scans: Sequence[str] = (), odometry: str | None = None) -> Topics:
    """Those that are not named are found by type and then, among several of a type, by the usual names."""
    offered = {"orders": bag.topics(*ORDERS), "scans": bag.topics(SCANS), "odometry": bag.topics(ODOMETRY)}
    for role, kind in (("orders", "Twist or TwistStamped"), ("scans", "LaserScan")):
        if not offered[role]:
            raise InputError(f"{bag.path} has no {role}: no topic holds {kind} messages")
    orders = choose_topic("orders", orders, offered["orders"], "cmd_vel_teleop", "teleop", "joy", "key", "cmd_vel")
    scans = scans or find_lidars(bag, orders)
    if odometry or offered["odometry"]:
        candidates = offered["odometry"] if odometry else in_namespace(orders, offered["odometry"])
        odometry = choose_topic("odometry", odometry, candidates, "odom", "filtered")
    insist = in_namespace(orders, [topic for topic in bag.topics(INSIST) if topic.rpartition("/")[2] == "insist"])
    named = tuple(choose_topic("scans", topic, offered["scans"]) for topic in scans)
    return Topics(orders, named, odometry, next(iter(insist), None))


def find_lidars(bag: Bag, orders: str) -> list[str]:
    """One `LaserScan` topic for each frame."""
    by_frame: dict[str, list[str]] = {}
    for topic in in_namespace(orders, bag.topics(SCANS)):
        by_frame.setdefault(first_frame(bag, topic), []).append(topic)
    return [choose_topic("scans", None, same_frame, "scan") for same_frame in by_frame.values()]


def choose_topic(role: str, name: str | None, topics: list[str], *hints: str) -> str:
    if name:
        whole = [topic for topic in topics if topic.strip("/") == name.strip("/")]
        if not (matches := whole or [topic for topic in topics if topic.endswith(f"/{name}")]):
            raise UnknownNameError(f"topic of {role}", name, topics)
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


def first_frame(bag: Bag, topic: str) -> str:
    """The frame of a topic's first scan."""
    return next((scan.header.frame_id for _, _, scan in bag.messages([topic], SCANS)), "")


def place_lidars(bag: Bag, lidars: Lidars, orders: str) -> None:
    """By /tf_static or, failing that, by the transforms on /tf that never change, which is how ROS 1 often did it."""
    frames = {topic: first_frame(bag, topic) for topic in lidars.settings.scan_topics}
    for static in (True, False):
        if any(lidars.mount(*lidar) is None for lidar in frames.items()):
            topics = [topic for topic in bag.topics(TRANSFORMS) if topic.endswith("_static") == static]
            lidars.place(_transforms(bag, in_namespace(orders, topics), unchanging=not static))
    for lidar in frames.items():
        lidars.find(*lidar)


def _transforms(bag: Bag, topics: list[str], unchanging: bool) -> list[Any]:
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
