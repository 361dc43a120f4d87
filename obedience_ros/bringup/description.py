"""Turns a `Launch` into a description for `ros2 launch`."""

from typing import Any, cast

from ament_index_python import get_packages_with_prefixes
from launch.actions import DeclareLaunchArgument, ExecuteProcess, OpaqueFunction, Shutdown
from launch.launch_context import LaunchContext
from launch.launch_description import LaunchDescription
from launch_ros.actions import Node

from obedience_ros.bringup.arguments import Launch
from obedience_ros.bringup.graph import NodeSpec
from obedience_ros.gazebo.topics import TOPICS
from obedience_ros.settings import Spec, specs

RESPAWN_DELAYS = {"off_switch": 0.0, "assistant": 1.0, "supervisor": 1.0, "console": 5.0}
"""Seconds. A base that holds its last command rolls on until the switch is back, so the switch does not wait."""


def describe(kind: type[Launch]) -> LaunchDescription:
    """Declare the arguments of `kind`, and start what they ask for."""

    arguments = specs(cast(type, kind))

    def start(context: LaunchContext) -> list[Any]:
        chosen = kind.parse({name: context.launch_configurations[name] for name in arguments})
        programs = [
            ExecuteProcess(cmd=command, name=name, output="screen", on_exit=Shutdown())
            for name, command in chosen.programs().items()
        ]
        return [*programs, *map(_node, chosen.nodes())]

    return LaunchDescription([*map(_argument, arguments.values()), OpaqueFunction(function=start)])


def _argument(spec: Spec) -> DeclareLaunchArgument:
    default = "" if spec.default in (None, ()) else str(spec.default).lower()
    return DeclareLaunchArgument(spec.name, default_value=default, description=spec.doc)


def _node(node: NodeSpec) -> Node:
    program: dict[str, Any] = {"package": "obedience_ros", "executable": node.name}
    if node.name == "gazebo_bridge" and "ros_gz_bridge" in get_packages_with_prefixes():
        program = {"package": "ros_gz_bridge", "executable": "parameter_bridge", "arguments": [*map(str, TOPICS)]}
    return Node(
        **program,
        namespace=node.namespace or None,
        ros_arguments=node.ros_arguments(),
        respawn=node.name in RESPAWN_DELAYS,
        respawn_delay=RESPAWN_DELAYS.get(node.name),
        output="screen",
    )
