"""Each recipe of docs/stock-robots.md, against stand-ins with the makers' node names, topics and priorities."""

import math
import time

import pytest
import rclpy
from geometry_msgs.msg import TwistStamped
from scenarios.scenarios import drive_from_neutral, open_space, wait_for_more, wait_for_nodes
from sensor_msgs.msg import Joy
from std_msgs.msg import Bool
from std_srvs.srv import Trigger

from obedience_ros.bringup.arguments import RobotLaunch
from obedience_ros.bringup.graph import NodeSpec
from obedience_ros.bringup.rewiring import Nav2Bringup, TurtleBot4Bringup
from obedience_ros.bringup.sections import merge, read_sections
from obedience_ros.ros.probe import Probe

JACKAL_MUX = {"rc_teleop/cmd_vel": 12, "joy_teleop/cmd_vel": 10, "twist_marker_server/cmd_vel": 8, "cmd_vel": 1}
# Each node of Nav2's navigation_launch.py that sends velocities: its topic, and that file's own remapping of it.
NAV2_HUMBLE = {
    "controller_server": ("cmd_vel", "cmd_vel_nav"),
    "velocity_smoother": ("cmd_vel_smoothed", "cmd_vel"),
    "behavior_server": ("cmd_vel", "cmd_vel"),
}
NAV2_JAZZY = {
    "controller_server": ("cmd_vel", "cmd_vel_nav"),
    "behavior_server": ("cmd_vel", "cmd_vel_nav"),
    "velocity_smoother": ("cmd_vel_smoothed", "cmd_vel_smoothed"),
    "collision_monitor": ("cmd_vel", "cmd_vel"),
    "docking_server": ("cmd_vel", "cmd_vel"),
}
NAV2_LYRICAL = {**NAV2_JAZZY, "following_server": ("cmd_vel", "cmd_vel")}


def forward(speed):
    message = TwistStamped()
    message.twist.linear.x = speed
    return message


def speed_of(message):
    return message.twist.linear.x


def pad(*pressed):
    return Joy(axes=[0.0] * 8, buttons=[int(button in pressed) for button in range(13)])


def makers_node(probe, name, *rules):
    """As launch_ros starts it: with each set of remappings in turn."""
    words = [word for one in rules for source, target in one.items() for word in ("-r", f"{source}:={target}")]
    namespace = probe.node.get_namespace()
    return rclpy.create_node(name, context=probe.context, namespace=namespace, cli_args=["--ros-args", *words])


def twist_mux(probe, priorities, send, timeout=0.5):
    """As twist_mux does, pass an input on unless one of higher priority has spoken within the timeout."""
    heard = dict.fromkeys(priorities, -math.inf)

    def hear(topic, message):
        heard[topic] = now = time.monotonic()
        if topic == max((one for one in heard if now - heard[one] <= timeout), key=priorities.get):
            send(message)

    for topic in priorities:
        probe.node.create_subscription(TwistStamped, topic, lambda message, topic=topic: hear(topic, message), 10)


@pytest.fixture
def launch(processes):
    """Starts robot.launch.py's nodes in a robot's namespace, and gives a probe there."""
    with Probe(processes.check, namespace="robot_0001") as probe:

        def start(**arguments):
            nodes = RobotLaunch(namespace="robot_0001", **arguments).nodes()
            for node in nodes:
                processes.start(node)
            wait_for_nodes(probe, nodes)
            return probe

        yield start


def assert_halted(probe, speeds):
    probe.wait(lambda: speeds[-1] == 0, "the stop")
    assert not any(wait_for_more(probe, speeds, 20))


def test_a_stop_on_a_jackal_halts_its_pad_its_marker_and_cmd_vel(launch):
    probe = launch(preset="jackal,joystick")
    probe.stream("sensors/lidar2d_0/scan", open_space(), rate=10)
    speeds = []
    twist_mux(probe, JACKAL_MUX, lambda message: speeds.append(speed_of(message)))
    buttons, stick = probe.stream("joy_teleop/joy", pad()), probe.stream("joy_teleop/cmd_vel", forward(0.0))
    drive_from_neutral(probe, stick, forward, speeds, 0.4)
    others = [probe.stream(topic, forward(1.0)) for topic in ("twist_marker_server/cmd_vel", "cmd_vel")]
    buttons.message = pad(1)
    assert_halted(probe, speeds)

    # Neither a resume nor an idle pad hands the base to the others.
    stick.message, buttons.message = None, pad()
    probe.wait(lambda: probe.call("off_switch/resume").success, "a resume")
    assert all(other.publisher.get_subscription_count() for other in others)
    assert not any(wait_for_more(probe, speeds, 20))

    probe.stream("platform/emergency_stop", Bool(data=True))
    probe.wait(lambda: "emergency_stop is held" in probe.call("off_switch/resume").message, "its own button to stop it")


def test_a_stop_on_a_turtlebot_4_halts_its_pad(launch):
    probe, rules = launch(preset="turtlebot4,joystick"), TurtleBot4Bringup().include().remappings
    probe.stream("scan", open_space(), rate=10)
    speeds = probe.listen(TwistStamped, "cmd_vel", read=speed_of)
    orders = makers_node(probe, "teleop_twist_joy_node", rules).resolve_topic_name("cmd_vel")
    buttons, stick = probe.stream("joy", pad()), probe.stream(orders, forward(0.0))
    drive_from_neutral(probe, stick, forward, speeds, 0.2)
    buttons.message = pad(2)
    assert_halted(probe, speeds)


def test_no_button_of_a_turtlebot_4_can_start_what_a_stop_cannot_halt(probe):
    node = makers_node(probe, "turtlebot4_node", TurtleBot4Bringup().include().remappings)
    for action in ("dock", "undock", "wall_follow"):
        assert node.resolve_service_name(f"{action}/_action/send_goal").startswith("/disabled/")
    assert node.create_client(Trigger, "e_stop").service_name == "/e_stop"
    assert node.resolve_topic_name("joy") == "/joy"


def test_our_buttons_are_ones_that_a_turtlebot_4s_own_bring_up_leaves_free():
    taken = {0: "select", 1: "e-stop", 3: "back", 4: "drive", 5: "turbo", 6: "follow", 7: "follow", 10: "dock"}
    values = merge(read_sections(*RobotLaunch(preset="joystick,turtlebot4").nodes()[0].files))
    ours = {name: int(value) for name, value in values.items() if name.endswith("_button")}
    assert len(set(ours.values()) - taken.keys()) == 3


def test_a_stop_on_a_turtlebot_3_halts_its_keyboard(launch):
    probe = launch(preset="turtlebot3,keyboard")
    probe.stream("scan", open_space(), rate=10)
    speeds = probe.listen(TwistStamped, "cmd_vel", read=speed_of)
    # Its teleop_keyboard repeats the last speed for ever.
    drive_from_neutral(probe, probe.stream("cmd_vel_teleop", forward(0.0), rate=10), forward, speeds, 0.2)
    assert probe.call("off_switch/stop").success
    assert_halted(probe, speeds)


@pytest.mark.parametrize(
    ("distribution", "nodes"),
    [("humble", NAV2_HUMBLE), ("jazzy", NAV2_JAZZY), ("kilted", NAV2_JAZZY), ("lyrical", NAV2_LYRICAL)],
)
def test_all_that_nav2_sent_to_the_base_goes_to_the_switch_and_nothing_else_moves(
    probe, monkeypatch, distribution, nodes
):
    monkeypatch.setenv("ROS_DISTRO", distribution)
    rules = Nav2Bringup().include().remappings
    for name, (topic, stock) in nodes.items():
        wired = makers_node(probe, name, rules, {topic: stock}).resolve_topic_name(topic)
        assert wired == ("/cmd_vel_assisted" if stock == "cmd_vel" else f"/{stock}")


def test_a_stop_halts_nav2s_docking(start, probe):
    start(NodeSpec("off_switch", {"stamped": True}))
    speeds = probe.listen(TwistStamped, "cmd_vel", read=speed_of)
    topic = makers_node(probe, "docking_server", Nav2Bringup().include().remappings).resolve_topic_name("cmd_vel")
    drive_from_neutral(probe, probe.stream(topic, forward(0.0)), forward, speeds, 0.15)
    assert probe.call("off_switch/stop").success
    assert_halted(probe, speeds)


def test_a_ros2_control_base_drives_on_orders_from_cmd_vel_until_a_stop(launch):
    probe = launch(preset="turtlebot3", cmd_vel_teleop_topic="cmd_vel", cmd_vel_topic="/diff_drive_controller/cmd_vel")
    probe.stream("scan", open_space(), rate=10)
    speeds = probe.listen(TwistStamped, "/diff_drive_controller/cmd_vel", read=speed_of)
    drive_from_neutral(probe, probe.stream("cmd_vel", forward(0.0)), forward, speeds, 0.2)
    assert probe.call("off_switch/stop").success
    assert_halted(probe, speeds)


def test_behind_a_mux_a_stop_halts_the_other_sources_too(launch):
    probe = launch(preset="turtlebot3", switch_input="cmd_vel_out")
    speeds = probe.listen(TwistStamped, "cmd_vel", read=speed_of)
    twist_mux(probe, {"nav_vel": 1}, probe.publisher(TwistStamped, "cmd_vel_out", listeners=0).publish)
    drive_from_neutral(probe, probe.stream("nav_vel", forward(0.0)), forward, speeds, 0.2)
    assert probe.call("off_switch/stop").success
    assert_halted(probe, speeds)
