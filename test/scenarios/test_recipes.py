"""The manual's recipes for chairs and ros2_control, as written, against stand-ins of the makers' source."""

import math
import re
import shlex
import time
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import pytest
from geometry_msgs.msg import Twist, TwistStamped, Vector3
from nav_msgs.msg import Odometry
from rclpy.qos import qos_profile_sensor_data
from scenarios.scenarios import drive_from_neutral, open_space, wait_for_more, wait_for_nodes

from obedience_ros.bringup.arguments import RobotLaunch

PAGE = (Path(__file__).parents[2] / "docs" / "stock-robots.md").read_text("utf-8")
COMMANDS = [
    shlex.split(one, comments=True) for one in re.findall(r"^ros2 (?:[^'\n]|'[^']*')*", PAGE.replace("\\\n", ""), re.M)
]


def message_type(**defaults):
    """Like a generated class, it refuses a field that it lacks, or a number of the wrong type."""

    def make(**fields):
        assert all(defaults[name] is None or type(value) is type(defaults[name]) for name, value in fields.items())
        return SimpleNamespace(**defaults | fields)

    return make


LUCI_JOYSTICK = message_type(forward_back=0, left_right=0, joystick_zone=0, input_source=0)
MAKERS_MESSAGES = {
    "luci_messages": {"LuciJoystick": LUCI_JOYSTICK},
    "ackermann_msgs": {
        "AckermannDrive": message_type(speed=0.0, steering_angle=0.0),
        "AckermannDriveStamped": message_type(header=None, drive=None),
    },
}


def transform(source, target):
    """As topic_tools does: the expression becomes the body of a function of `m`, over the modules that it imports."""
    (words,) = [one for one in COMMANDS if one[2:6] == ["topic_tools", "transform", source, target]]
    modules = {
        name: SimpleNamespace(msg=SimpleNamespace(**MAKERS_MESSAGES[name]))
        if name in MAKERS_MESSAGES
        else import_module(name)
        for name in words[words.index("--import") + 1 : words.index("--wait-for-start")]
    }
    return eval(f"lambda m: {words[7]}", modules)


@pytest.fixture
def launch(processes, probe, tmp_path, monkeypatch):
    """Starts the nodes of the manual's launch line for a preset, in open space."""

    def start(preset, own=""):
        monkeypatch.chdir(tmp_path)
        Path("my_robot.yaml").write_text(f"/**/assistant: {{ros__parameters: {{radius: 0.4, {own}}}}}")
        (words,) = [one for one in COMMANDS if f"preset:={preset}" in one]
        nodes = RobotLaunch.parse(dict(word.split(":=") for word in words[4:])).nodes()
        for node in nodes:
            processes.start(node)
        wait_for_nodes(probe, nodes)
        probe.stream("scan", open_space(), rate=10)

    return start


def assert_zeros_keep_coming_and_a_stop_halts(probe, stick, order, heard, moving):
    """For a chair that needs a command all the time. `heard` has its forward and rightward values."""
    stick.message = order(0)
    probe.wait(lambda: not any(heard[-1]), "rest")
    assert not any(map(any, wait_for_more(probe, heard, 30)))
    stick.message = order(50)
    probe.wait(lambda: heard[-1] == moving, "motion")
    assert probe.call("off_switch/stop").success
    probe.wait(lambda: not any(heard[-1]), "the stop")
    assert not any(map(any, wait_for_more(probe, heard, 10)))


def test_a_whill_follows_its_own_stick_with_no_odometry_until_a_stop(launch, probe):
    launch("whill")
    convert = transform("/whill/states/model_cr2", "/cmd_vel_teleop")

    def order(percent):
        return convert(SimpleNamespace(joy_front=int(percent), joy_side=int(percent) // 2))

    # The driver sends the chair whole units of 0.004 km/h, with the turn positive to the right.
    units = probe.listen(
        Twist,
        "/whill/controller/cmd_vel",
        read=lambda twist: (int(twist.linear.x * 900), int(twist.angular.z * -446.4)),
    )
    drive_from_neutral(probe, stick := probe.stream("/cmd_vel_teleop", order(0)), order, units, 50, expect=(360, 89))
    assert_zeros_keep_coming_and_a_stop_halts(probe, stick, order, units, (360, 89))


def test_luci_gets_back_its_own_percentages_from_the_shared_remote_source_until_a_stop(launch, probe):
    launch("luci")
    inward, outward = (
        transform("/luci/joystick_position", "/cmd_vel_teleop"),
        transform("/cmd_vel", "/luci/remote_joystick"),
    )

    def order(percent):
        return inward(LUCI_JOYSTICK(forward_back=int(percent), left_right=-int(percent) // 2))

    def obey(twist):
        stick = outward(twist)
        return (stick.forward_back, stick.left_right) if stick.input_source == 5 else None

    assert order(50).angular.z > 0, "LUCI's left is negative"
    assert obey(Twist(linear=Vector3(x=-9.0), angular=Vector3(z=-9.0))) == (-100, 100)
    percents = probe.listen(Twist, "/cmd_vel", read=obey)
    drive_from_neutral(probe, stick := probe.stream("/cmd_vel_teleop", order(0)), order, percents, 50, expect=(50, -25))
    assert_zeros_keep_coming_and_a_stop_halts(probe, stick, order, percents, (50, -25))


@pytest.mark.parametrize(
    ("preset", "own", "controller", "sideways"),
    [
        ("steering", "min_turn_radius: 0.7", "ackermann_steering_controller", 0.0),
        ("mecanum", "", "mecanum_drive_controller", 0.2),
    ],
)
def test_a_ros2_control_reference_is_fresh_and_its_odometry_is_read(launch, probe, preset, own, controller, sideways):
    launch(preset, own)

    def reference(message):
        """The controllers listen best effort, and ignore a command whose stamp is older than reference_timeout."""
        age = time.time() - message.header.stamp.sec - message.header.stamp.nanosec / 1e9
        return (message.twist.linear.x, message.twist.linear.y) if age < 0.3 else (0, 0)

    def order(speed):
        return Twist(linear=Vector3(x=speed, y=sideways * bool(speed)))

    moves = probe.listen(TwistStamped, f"/{controller}/reference", qos_profile_sensor_data, read=reference)
    drive_from_neutral(probe, probe.stream("/cmd_vel_teleop", order(0.0)), order, moves, 0.2, expect=(0.2, sideways))
    probe.publisher(Odometry, f"/{controller}/odometry", listeners=2)
    assert probe.call("off_switch/stop").success
    probe.wait(lambda: not any(moves[-1]), "the stop")
    assert not any(map(any, wait_for_more(probe, moves, 10)))


@pytest.mark.parametrize(("speed", "turn"), [(0.5, 0.4), (-0.5, 0.4), (0.0, 0.0)])
def test_an_ackermann_base_turns_at_the_commanded_rate(speed, turn):
    command = TwistStamped(twist=Twist(linear=Vector3(x=speed), angular=Vector3(z=turn)))
    drive = transform("/cmd_vel", "/drive")(command).drive
    assert (drive.speed, drive.speed * math.tan(drive.steering_angle) / 0.4) == pytest.approx((speed, turn))
