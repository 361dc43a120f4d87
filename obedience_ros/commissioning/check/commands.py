"""Findings about what can drive the base, and what can stop it."""

from collections.abc import Iterator
from typing import Any

from rclpy.node import Node

from obedience_ros.commissioning.check.robot_setup import ODOMETRY, TWISTS, Setup
from obedience_ros.ros import wiring
from obedience_ros.ros.diagnostics import ERROR, OK, WARN, Health, full_name
from obedience_ros.switch.goals import choose_actions, describe_reach
from obedience_ros.switch.settings import SwitchSettings
from obedience_ros.switch.status import Status

BOOL, JOY = "std_msgs/msg/Bool", "sensor_msgs/msg/Joy"


def switch_findings(node: Node, setup: Setup, status: Status | None, offset: float | None) -> list[Health]:
    """A running switch reports its own faults. Before that, the same functions are asked here.

    Args:
        node: A hidden node in the robot's namespace.
        setup: The switch's settings and topics.
        status: That of the running switch, if there is one.
        offset: The seconds by which the odometry's stamps trail our clock, if it has any.
    """
    output = setup.topic(node, "cmd_vel")
    if status:
        faults = [*status.problems, *status.rivals]
        found = [Health(WARN if status.engaged else OK, f"the off switch is {status.headline}")]
    else:
        faults = [one.message for one in _before_start(node, setup, output, offset)]
        found = [Health(WARN, "the off switch is not running, so nothing of ours can stop the robot yet")]
    found += [Health(ERROR, fault) for fault in dict.fromkeys(faults)]
    found += [*_bypasses(node, setup, output, {output}), *_stop_sources(node, setup)]
    bases = {f"{wiring.node_of(one)} ({one.topic_type.rpartition('/')[2]})" for one in wiring.listeners(node, output)}
    if bases:
        found.append(Health(OK, f"commands on {output} go to {', '.join(sorted(bases))}"))
    elif not any("nothing listens" in fault for fault in faults):
        found.append(Health(ERROR, f"nothing listens on {output}: start the robot's base, or set cmd_vel_topic"))
    return found + _actions(node, setup, status)


def _actions(node: Node, setup: Setup, status: Status | None) -> list[Health]:
    """What a stop cancels, and the actions that it leaves running."""
    services = dict(node.get_service_names_and_types())
    chosen = choose_actions(services, node.get_namespace(), setup.switch.cancel_actions)
    cancels, leaves = describe_reach(*((status.cancels, status.leaves) if status else chosen))
    return [Health(OK, line) for line in cancels] + [Health(WARN, line) for line in leaves]


def _before_start(node: Node, setup: Setup, output: str, offset: float | None) -> list[Health]:
    switch, listeners = setup.switch, wiring.listeners(node, output)
    found = wiring.rivals(node, output, full_name(node.get_namespace(), "off_switch"), switch.rival_topics)
    stamped = {one.topic_type for one in listeners} == {TWISTS[1]} if switch.stamped is None else switch.stamped
    found += wiring.type_mismatches(node, output, TWISTS[stamped])
    if stamped:
        found += wiring.clock_faults(node, bool(node.get_parameter("use_sim_time").value), offset)
    for name in switch.e_stops:
        required = name not in SwitchSettings.e_stops or name in setup.topics
        found += wiring.source_faults(node, setup.topic(node, name), [BOOL], "the e-stop", required=required)
    if switch.stop_button >= 0:
        found += wiring.source_faults(node, setup.topic(node, "joy"), [JOY], "stop_button")
    for name in switch.heartbeats:
        found += wiring.source_faults(node, name, (), "the heartbeat")
    return found


def _stop_sources(node: Node, setup: Setup) -> Iterator[Health]:
    for topic in (setup.topic(node, name) for name in setup.switch.e_stops):
        senders = [wiring.node_of(one) for one in node.get_publishers_info_by_topic(topic)]
        if any("cliff" in name.lower() for name in (topic, *senders)):
            yield Health(WARN, f"a cliff sensor on the e-stop {topic} bars backing away too: list it in cliff_topics")
        elif len(senders) > 1:
            yield Health(WARN, f"{' and '.join(senders)} share the e-stop {topic}: give each a topic in e_stops")
        elif senders:
            yield Health(OK, f"{senders[0]} publishes on the e-stop {topic}")


def _bypasses(node: Node, setup: Setup, topic: str, visited: set[str]) -> Iterator[Health]:
    """Follow commands from `topic` through any mux to the base, and name each other way in."""
    upstream = {setup.topic(node, name) for name in ("cmd_vel_teleop", "cmd_vel_assisted")}
    for listener in wiring.listeners(node, topic):
        name, who = wiring.node_of(listener), (listener.node_name, listener.node_namespace)
        try:
            inputs = node.get_subscriber_names_and_types_by_node(*who)
            outputs = node.get_publisher_names_and_types_by_node(*who)
        except RuntimeError:  # It has left, or is a bare DDS participant.
            continue
        onward = _of(outputs, TWISTS) - upstream - visited
        if not (onward or _of(outputs, [ODOMETRY])):
            continue
        visited |= onward
        level, cure = ERROR, "send it through the switch, or give the switch the top priority and hold_mux"
        if setup.switch.hold_mux and onward:
            level, cure = WARN, f"{topic} must have the mux's top priority, so try a stop with it driving"
        for other in sorted(_of(inputs, TWISTS) - upstream - visited):
            for sender in sorted({*map(wiring.node_of, node.get_publishers_info_by_topic(other))}):
                yield Health(level, f"{sender} reaches {name} on {other}, past the off switch: {cure}")
        for next_topic in sorted(onward):
            yield from wiring.rivals(node, next_topic, name)
            yield from _bypasses(node, setup, next_topic, visited)


def _of(topics: list[tuple[str, list[str]]], kinds: Any) -> set[str]:
    return {topic for topic, types in topics if {*types} & {*kinds}}
