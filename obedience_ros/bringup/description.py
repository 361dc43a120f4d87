"""Turns a `Launch` into a description for `ros2 launch`."""

from collections.abc import Callable
from typing import Any

from ament_index_python import get_package_share_path, get_packages_with_prefixes
from launch.actions import (
    DeclareLaunchArgument,
    ExecuteProcess,
    GroupAction,
    IncludeLaunchDescription,
    OpaqueFunction,
    Shutdown,
)
from launch.launch_context import LaunchContext
from launch.launch_description import LaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch_ros.actions import Node, SetRemap

from obedience_ros.bringup.arguments import Launch
from obedience_ros.bringup.graph import NodeSpec
from obedience_ros.bringup.rewiring import Nav2Bringup, TurtleBot4Bringup
from obedience_ros.gazebo.topics import TOPICS
from obedience_ros.settings import Spec, specs

RESPAWN_DELAYS = {
    "off_switch": 0.0,
    "assistant": 1.0,
    "reacher": 1.0,
    "supervisor": 1.0,
    "recorder": 1.0,
    "console": 5.0,
}
"""Seconds. A base that holds its last command rolls on until the switch is back, so the switch does not wait."""


def describe(kind: type[Launch]) -> LaunchDescription:
    """Declare the arguments of `kind`, and start what they ask for."""

    def start(chosen: Launch) -> list[Any]:
        programs = [
            ExecuteProcess(cmd=command, name=name, output="screen", on_exit=Shutdown())
            for name, command in chosen.programs().items()
        ]
        return [*programs, *(action for node in chosen.nodes() for action in _actions(node))]

    return _with_arguments(kind, start)


def describe_rewired(kind: type[TurtleBot4Bringup] | type[Nav2Bringup]) -> LaunchDescription:
    """Include another package's launch file under our remappings. It gets every argument that we were given."""

    def start(chosen: TurtleBot4Bringup | Nav2Bringup) -> list[Any]:
        package, file, remappings = chosen.include()
        source = PythonLaunchDescriptionSource(str(get_package_share_path(package) / "launch" / file))
        return [GroupAction([*(SetRemap(*rule) for rule in remappings.items()), IncludeLaunchDescription(source)])]

    return _with_arguments(kind, start)


def _with_arguments(kind: Any, start: Callable[[Any], list[Any]]) -> LaunchDescription:
    def parse_and_start(context: LaunchContext) -> list[Any]:
        return start(kind.parse({name: context.launch_configurations[name] for name in specs(kind)}))

    return LaunchDescription([*map(_argument, specs(kind).values()), OpaqueFunction(function=parse_and_start)])


def _argument(spec: Spec) -> DeclareLaunchArgument:
    default = "" if spec.default in (None, ()) else str(spec.default).lower()
    return DeclareLaunchArgument(spec.name, default_value=default, description=spec.doc)


def _actions(node: NodeSpec) -> list[Node]:
    """Where ros_gz_bridge is installed it carries the topics, and our bridge only makes the ranges."""
    if node.name != "gazebo_bridge" or "ros_gz_bridge" not in get_packages_with_prefixes():
        return [_action(node, package="obedience_ros", executable=node.name)]
    return [
        _action(node, package="ros_gz_bridge", executable="parameter_bridge", arguments=[*map(str, TOPICS)]),
        _action(node.having(relay=False), package="obedience_ros", executable=node.name),
    ]


def _action(node: NodeSpec, **program: Any) -> Node:
    return Node(
        **program,
        namespace=node.namespace or None,
        ros_arguments=node.ros_arguments(),
        respawn=node.name in RESPAWN_DELAYS,
        respawn_delay=RESPAWN_DELAYS.get(node.name),
        on_exit=Shutdown() if node.name == "simulator" else None,  # It may have found a real robot.
        output="screen",
    )
