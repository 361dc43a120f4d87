"""The launch files that include a maker's own, under the real launch system, around a stand-in for the maker's."""

import os
import sys
from pathlib import Path

import pytest

pytest.importorskip("launch_ros", reason="ROS's launch system is absent: no wheel of it exists")

ROOT = Path(__file__).parents[2]
MAKERS_FILE = """
import sys
from launch import LaunchDescription
from launch.actions import GroupAction
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node, PushRosNamespace

NODE = "import rclpy; rclpy.init(); print('sends on', rclpy.create_node('any').resolve_topic_name('cmd_vel'))"

def generate_launch_description():
    node = Node(executable=sys.executable, arguments=["-c", NODE], name={name!r}, remappings={own!r}, output="screen")
    return LaunchDescription([GroupAction([PushRosNamespace(LaunchConfiguration("robot")), node])])
"""
LAUNCH = """
import sys
from launch import LaunchDescription, LaunchService
from launch.actions import IncludeLaunchDescription

service = LaunchService()
include = IncludeLaunchDescription(sys.argv[1], launch_arguments=[word.split(":=") for word in sys.argv[2:]])
service.include_launch_description(LaunchDescription([include]))
sys.exit(service.run())
"""


@pytest.mark.parametrize(
    ("ours", "theirs", "name", "own", "topic"),
    [
        ("turtlebot4 model:=lite", "turtlebot4_bringup/lite.launch", "teleop_twist_joy_node", [], "cmd_vel_teleop"),
        ("nav2 nav_topic:=nav_vel", "nav2_bringup/navigation_launch", "docking_server", [], "nav_vel"),
        ("nav2", "nav2_bringup/navigation_launch", "controller_server", [("cmd_vel", "cmd_vel_nav")], "cmd_vel_nav"),
    ],
)
def test_the_makers_node_is_rewired_and_gets_its_own_arguments(processes, ours, theirs, name, own, topic):
    (file, *arguments), (package, stem), share = ours.split(), theirs.split("/"), processes.home / "share"
    for path, text in {
        share / "ament_index/resource_index/packages" / package: "",
        share / package / "launch" / f"{stem}.py": MAKERS_FILE,
    }.items():
        path.parent.mkdir(parents=True)
        path.write_text(text.format(name=name, own=own))
    command = [sys.executable, "-c", LAUNCH, str(ROOT / "launch" / f"{file}.launch.py"), "robot:=r1", *arguments]
    launch = processes.run(
        "launch", command, {**os.environ, "AMENT_PREFIX_PATH": str(processes.home), "ROS_DISTRO": ""}
    )
    assert launch.wait() == 0
    assert f"sends on /r1/{topic}\n" in launch.output
