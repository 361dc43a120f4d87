"""How the robot is set up: by its running nodes, or else by the user's files, or else as the graph suggests."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rclpy.node import Node

from obedience_ros.bringup.parameter_files import Robot, parameter_paths, read_values
from obedience_ros.bringup.sections import merge, read_sections
from obedience_ros.ros import twists, wiring
from obedience_ros.settings import specs
from obedience_ros.switch.settings import SwitchSettings
from obedience_ros.teleop.sensing.sensors import ODOM, SensorSettings

TWISTS = (twists.TYPES[False], twists.TYPES[True])
SCAN, CLOUD, ODOMETRY = "sensor_msgs/msg/LaserScan", "sensor_msgs/msg/PointCloud2", "nav_msgs/msg/Odometry"
IMAGE = "sensor_msgs/msg/Image"
NO_SIZE = 0.01
"""The radius that stands for a size that is not known."""


@dataclass(frozen=True)
class Setup:
    """The assistant's and the switch's settings, and where their topics are."""

    robot: Robot
    switch: SwitchSettings
    topics: Mapping[str, str]
    """The full name of each topic that is not where our nodes would look for it by default."""

    @property
    def has_size(self) -> bool:
        return self.robot.assistant.radius != NO_SIZE

    def topic(self, node: Node, name: str) -> str:
        """The full name of one of our topics, such as `cmd_vel`."""
        return str(node.resolve_topic_name(self.topics.get(name, name)))


def published(node: Node, *kinds: str) -> list[str]:
    """The topics in the node's namespace on which these types are published."""
    return [topic for topic in _topics(node, kinds) if node.count_publishers(topic)]


def offered(node: Node, kind: str) -> list[str]:
    """The published topics of a sensor's type. Of images, only those whose names say that they are of depth."""
    return [topic for topic in published(node, kind) if kind != IMAGE or "depth" in topic]


def read_files(sources: Sequence[str]) -> tuple[dict[str, Any], SwitchSettings, dict[str, str]]:
    """The assistant's values, the switch's settings, and the topics that a `robot_launch` section gives."""
    sections = read_sections(*parameter_paths(sources))
    switch = merge(section for section in sections if section.applies_to("off_switch"))
    launch = merge(section for section in sections if section.applies_to("robot_launch"))
    topics = {name.removesuffix("_topic"): topic for name, topic in launch.items() if name.endswith("_topic")}
    known = {name: switch[name] for name in specs(SwitchSettings) if name in switch}
    return read_values(sources), SwitchSettings.parse(known), topics


def guess(node: Node, values: Mapping[str, Any], switch: SwitchSettings, topics: Mapping[str, str]) -> Setup:
    """Until a file gives the size, take the sensors, odometry and base that are there, if the usual names are not.

    Args:
        node: A node in the robot's namespace.
        values: The assistant's parameters, from the user's files.
        switch: The switch's settings, from the same.
        topics: The topics that those files move, by their usual names.
    """
    values, topics = dict(values), dict(topics)
    if not (values.get("footprint") or values.get("radius")):
        values["radius"] = NO_SIZE
        scans, usual = published(node, SCAN), node.resolve_topic_name(topics.get("scan", "scan"))
        cameras = (
            {"depth_topics": offered(node, IMAGE)[:1]}
            if offered(node, IMAGE)
            else {"cloud_topics": published(node, CLOUD)}
        )
        if usual not in scans and (scans or any(cameras.values())):
            values = {"scan_topics": scans, **({} if scans else cameras), **values}
        bases = [
            topic for topic in _topics(node, TWISTS) if topic.endswith("cmd_vel") and wiring.listeners(node, topic)
        ]
        for name, found in ((ODOM, published(node, ODOMETRY)), ("cmd_vel", bases)):
            if len(found) == 1 and found[0] != node.resolve_topic_name(name):
                topics.setdefault(name, found[0])
    return Setup(Robot.of(values), switch, topics)


def first_file(node: Node, setup: Setup, unplaced: Sequence[str]) -> str:
    """A parameter file that lacks only the robot's size.

    Args:
        node: A node in the robot's namespace.
        setup: As `guess` gives it.
        unplaced: The sensors that TF does not place.
    """
    sensors, defaults = setup.robot.sensors, setup.robot.assistant
    limits = [f"    {name}: {getattr(defaults, name)}" for name in ("max_speed", "max_turn")]
    lines = [
        "# A first parameter file. Measure the robot, with its rider, and give one of the first two lines.",
        "/**/assistant:",
        "  ros__parameters:",
        "    # radius: 0.3",
        '    # footprint: "[[0.35, 0.25], [-0.25, 0.25], [-0.25, -0.25], [0.35, -0.25]]"',
        *limits,
    ]
    if offered(node, CLOUD) or offered(node, IMAGE):
        lines.append(f"    height: {defaults.height}  # The top of the robot and its rider, for a camera.")
    for kind in SensorSettings.kinds():
        listed = list(getattr(sensors, kind.topics))
        if listed or kind.message == SCAN:
            lines.append(f"    {kind.topics}: {listed or ['']}")
        elif topics := offered(node, kind.message):
            lines.append(f"    # {kind.topics}: {topics}")
        if {*listed} & {*unplaced}:
            lines.append(f"    # {kind.poses}: {[0.0] * 6 * len(listed)}  # x, y, z, roll, pitch, yaw: TF does not say")
    lines += ["", "/**/off_switch:", "  ros__parameters:", *limits]
    if setup.topics:
        lines += ["", "/**/robot_launch:", "  ros__parameters:"]
        lines += [f"    {name}_topic: {topic}" for name, topic in setup.topics.items()]
    return "\n".join(lines) + "\n"


def _topics(node: Node, kinds: Sequence[str]) -> list[str]:
    prefix = node.get_namespace().rstrip("/") + "/"
    return sorted(
        name for name, types in node.get_topic_names_and_types() if name.startswith(prefix) and {*types} & {*kinds}
    )
