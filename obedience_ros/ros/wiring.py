"""Faults in the wiring, as plain functions of a node's view of the graph.

Each `topic` is a name as the node would subscribe to it. rclpy's graph queries remap it, so it must not be resolved.
"""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from rclpy.node import Node, NodeNameNonExistentError

from obedience_ros.ros.diagnostics import ERROR, WARN, Health, full_name
from obedience_ros.ros.transport import profile_files

CLOCK_TOLERANCE = 0.5  # s: diff_drive_controller's default cmd_vel_timeout.
JOINT_JOG, POSE = "control_msgs/msg/JointJog", "geometry_msgs/msg/PoseStamped"


def rivals(node: Node, topic: str, owner: str, other_inputs: Collection[str] = ()) -> list[Health]:
    """Publishers whose commands reach the robot without passing through `owner`.

    Args:
        node: Whose view of the graph to use.
        topic: Where the owner sends commands.
        owner: A node's full name.
        other_inputs: The robot's other command topics. Those of a MoveIt Servo that listens on `topic` are added.
    """
    names, where = Counter(map(node_of, node.get_publishers_info_by_topic(topic))), node.resolve_topic_name(topic)
    bypasses = {(name, where) for name in names.keys() - {owner}}
    for other in {*other_inputs, *_servo_inputs(node, topic)}:
        senders = {*map(node_of, node.get_publishers_info_by_topic(other))} - {owner}
        bypasses |= {(name, node.resolve_topic_name(other)) for name in senders}
    found = [
        Health(ERROR, f"{name} also publishes on {route}, and so bypasses {owner}: remap its output")
        for name, route in sorted(bypasses)
    ]
    if names[owner] > 1:
        found.append(Health(ERROR, f"a second {owner} also publishes on {where}: end one of them"))
    if profile := _client_profile():
        cure = f"change CLIENT to SUPER_CLIENT in {profile}"
        found.append(Health(ERROR, f"the discovery server hides other publishers on {where}, and heartbeats: {cure}"))
    return found


def source_faults(node: Node, topic: str, types: Collection[str], role: str, *, required: bool = True) -> list[Health]:
    """Why an input cannot work.

    Args:
        node: Whose view of the graph to use.
        topic: The input.
        types: The full names of the types that it takes; if empty, any.
        role: What depends on it, such as "the heartbeat".
        required: Whether having no publisher is a fault.
    """
    publishers, where = node.get_publishers_info_by_topic(topic), node.resolve_topic_name(topic)
    if required and not publishers:
        return [Health(WARN, f"nothing publishes on {where}, so {role} cannot work: start its node, or remap it")]
    wrong = {(node_of(one), one.topic_type) for one in publishers if types and one.topic_type not in types}
    return [
        Health(ERROR, f"{name} publishes {kind} on {where}, so {role} cannot work: send {' or '.join(types)}")
        for name, kind in sorted(wrong)
    ]


def listeners(node: Node, topic: str) -> list[Any]:
    """The subscribers that may be a robot. Recorders and hidden nodes, such as `ros2 topic echo`, copy any type."""
    found = [one for one in node.get_subscriptions_info_by_topic(topic) if not one.node_name.endswith("recorder")]
    return [one for one in found if not one.node_name.startswith("_")] or found


def type_mismatches(node: Node, topic: str, sent_type: str) -> list[Health]:
    """Listeners that cannot hear the commands.

    Args:
        node: Whose view of the graph to use.
        topic: Where commands are sent.
        sent_type: The full name of `Twist` or `TwistStamped`.
    """
    cure = f"if it is the robot, set the parameter stamped to {str(not sent_type.endswith('Stamped')).lower()}"
    where = node.resolve_topic_name(topic)
    return [
        Health(ERROR, f"{node_of(one)} listens on {where} for {one.topic_type}, but {sent_type} is sent: {cure}")
        for one in listeners(node, topic)
        if one.topic_type != sent_type
    ]


def clock_faults(node: Node, use_sim_time: bool, offset: float | None = None) -> list[Health]:
    """Why a base that times commands out by their stamps would not.

    Args:
        node: Whose view of the graph to use.
        use_sim_time: Whether commands are stamped by `/clock`.
        offset: The commands' stamps less the odometry's, in seconds; None if unknown.
    """
    simulated = node.count_publishers("/clock") > 0
    harm = "a base that goes by stamps may never time out, or never move"
    if use_sim_time and not simulated:
        return [Health(ERROR, f"use_sim_time is true, but nothing publishes on /clock, so {harm}: set it to false")]
    if offset is not None and abs(offset) > CLOCK_TOLERANCE:
        cure = "set use_sim_time alike on both" if simulated else "synchronise the two computers' clocks"
        side = "ahead of" if offset > 0 else "behind"
        return [Health(ERROR, f"the clock that stamps commands is {side} the odometry's, so {harm}: {cure}")]
    if offset is None and simulated and not use_sim_time:
        return [Health(WARN, f"/clock is published, but use_sim_time is false, so {harm}: set it to true")]
    return []


def refuse_other_robot(node: Node, topic: str) -> None:
    """End a simulator if a second node publishes this topic of a robot's state. Unlike above, give its full name."""
    if node.count_publishers(topic) > 1:
        raise SystemExit(f"error: another robot publishes {topic}, and would be driven too: change ROS_DOMAIN_ID")


def _servo_inputs(node: Node, topic: str) -> Iterator[str]:
    """The joint and pose inputs of each listener that takes a `JointJog`, however they were remapped."""
    for one in listeners(node, topic):
        with suppress(RuntimeError, NodeNameNonExistentError):  # It has left, or is a bare DDS participant.
            inputs = node.get_subscriber_names_and_types_by_node(one.node_name, one.node_namespace)
            if any(JOINT_JOG in types for _, types in inputs):
                yield from (name for name, types in inputs if {JOINT_JOG, POSE} & {*types})


def node_of(endpoint: Any) -> str:
    """The full name of the node that a publisher or a subscriber belongs to."""
    return full_name(endpoint.node_namespace, endpoint.node_name)


def _client_profile() -> Path | None:
    """The Fast DDS profile, if any, that makes this node a plain client, which is told only of its own topics."""
    for path in profile_files(os.environ):
        with suppress(OSError):
            if re.search(rb"<discoveryProtocol>\s*CLIENT", path.read_bytes()):
                return path
    return None
