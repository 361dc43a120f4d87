import json
import math
import sys
import time
from itertools import count

import numpy as np
import pytest
import rclpy
from action_msgs.srv import CancelGoal
from geometry_msgs.msg import TransformStamped, Twist, TwistStamped
from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock
from scan_shapes import scan_fields
from sensor_msgs.msg import Image, LaserScan, PointCloud2
from std_msgs.msg import Bool, UInt8

from obedience_ros.bringup import graph
from obedience_ros.bringup.parameter_files import Robot, read_robot
from obedience_ros.commissioning.check.robot_setup import ODOMETRY, SCAN, Setup
from obedience_ros.commissioning.check.sensors import SensorSurvey
from obedience_ros.ros.qos import LATCHED
from obedience_ros.sim.lidar import ScanSettings
from obedience_ros.sim.simulation import Simulation, SimulationSettings
from obedience_ros.switch.settings import SwitchSettings

EPOCH = 1.7e9


def stamped(message, stamp, frame="base_link"):
    message.header.frame_id = frame
    message.header.stamp.sec, message.header.stamp.nanosec = divmod(round(stamp * 1e9), 10**9)
    return message


def scan(tick, stamp, change=lambda ranges, tick: None, frame="base_link", **fields):
    ranges = np.random.default_rng(tick).normal(3, 0.01, 360)
    change(ranges, tick)
    return stamped(LaserScan(**scan_fields(ranges.tolist(), **{"range_min": 0.1, **fields})), stamp, frame)


def odometry(stamp, x=0.0, speed=0.0):
    message = stamped(Odometry(), stamp, "odom")
    message.pose.pose.position.x, message.twist.twist.linear.x = float(x), speed
    return message


def fill(beams, value, when=lambda tick: True):
    return lambda ranges, tick: when(tick) and ranges.__setitem__(beams, value)


def dust(ranges, tick):
    ranges[37 * tick % 360] = 0.8


FAULTS = {
    "0.25 s late": (lambda tick, now: scan(tick, now - 0.25), odometry),
    "synchronise": (lambda tick, now: scan(tick, now + 3600), odometry),
    "no stamps": (lambda tick, now: scan(tick, 0), odometry),
    "repeats one message": (lambda tick, now: scan(0, EPOCH), odometry),
    "read NaN, 0": (lambda tick, now: scan(tick, now, fill(slice(150, 210), 0, lambda tick: tick % 3 == 0)), odometry),
    "nan_is_free": (lambda tick, now: scan(tick, now, fill(slice(None), math.nan)), odometry),
    "range_min 0": (lambda tick, now: scan(tick, now, range_min=0.0), odometry),
    "range_min hides": (lambda tick, now: scan(tick, now, range_min=0.4), odometry),
    "inside the footprint": (lambda tick, now: scan(tick, now, fill(slice(10, 13), 0.15)), odometry),
    "from the outline": (lambda tick, now: scan(tick, now, fill(slice(170, 190), 0.215)), odometry),
    "false returns": (lambda tick, now: scan(tick, now, dust), odometry),
    "frame_id varies": (lambda tick, now: scan(tick, now, frame="laser" if tick == 5 else "base_link"), odometry),
    "no transform joins": (lambda tick, now: scan(tick, now, frame="laser"), odometry),
    "no sensor sees": (lambda tick, now: scan(tick, now, angle_min=-2.0, angle_increment=4 / 360), odometry),
    "older than scan_timeout": (lambda tick, now: tick % 8 == 0 and scan(tick, now), odometry),
    "pose jumps": (scan, lambda now: odometry(now, x=0.2 * (now % 2 > 1))),
    "twist and its pose": (scan, lambda now: odometry(now, x=0.3 * (now - EPOCH))),
    "no odometry": (scan, lambda now: None),
    "": (scan, odometry),
}


@pytest.mark.parametrize("words", FAULTS)
def test_each_fault_of_a_sensor_is_named_and_a_good_one_has_none(words):
    survey = SensorSurvey(Setup(Robot.of({"radius": 0.2}), SwitchSettings(), {}), "/{}".format)
    make_scan, make_odometry = FAULTS[words]
    for tick in range(30):
        now = EPOCH + tick / 10
        for name, kind, message in (("odom", ODOMETRY, make_odometry(now)), ("scan", SCAN, make_scan(tick, now))):
            if message:
                survey.hear(tick / 10, name, kind, message, now)
        survey.sample(tick / 10)
    complaints = [finding.message for finding in survey.findings(2.9) if finding.level]
    assert words in " ".join(complaints) if words else not complaints


def survey_of_a_chair(tilt, **changes):
    """It has a lidar, and a depth camera 1.2 m up that sees 35° above and below its axis."""
    chair = {"footprint": [0.8, 0.3, -0.3, 0.3, -0.3, -0.3, 0.8, -0.3], "height": 1.4, "max_speed": 0.8}
    camera = {"depth_topics": ["depth"], "depth_pose": [0.3, 0, 1.2, -math.radians(90 + tilt), 0, -math.pi / 2]}
    robot = Robot.of({**chair, **camera, "max_accel": 1.0, **changes})
    survey = SensorSurvey(Setup(robot, SwitchSettings(), {}), "/{}".format)
    simulation = Simulation(SimulationSettings(world="empty"), robot.assistant, ScanSettings(), robot.sensors)
    for tick in range(10):
        simulation.advance(0.1)
        for one in simulation.rig.poll(simulation.robot):
            for name, message in one.messages(EPOCH + tick / 10):
                survey.hear(tick / 10, name, survey.sensors.topics[name], message, EPOCH + tick / 10)
        survey.sample(tick / 10)
    warnings = " ".join(finding.message for finding in survey.findings(0.9) if finding.level)
    return {(one.direction, one.hazard): one for one in survey.coverage.sights()}, warnings


def test_coverage_follows_a_cameras_tilt_and_the_speed():
    sights, warnings = survey_of_a_chair(tilt=20)
    assert {one.verdict for one in sights.values() if one.direction == "ahead"} == {"in time"}
    assert {one.verdict for one in sights.values() if one.direction != "ahead"} == {"not seen"}
    assert "a stop takes" not in warnings

    sights, warnings = survey_of_a_chair(tilt=60, max_speed=2.0)
    farthest_floor = 1.2 / math.tan(math.radians(60 - 35.2)) + 0.3 - 0.8
    assert sights["ahead", "drops"].reach == pytest.approx(farthest_floor, abs=0.1)
    assert sights["ahead", "head height"].verdict == "not seen" and "drops ahead: seen to 2." in warnings


@pytest.fixture
def check(processes):
    def run(*words):
        command = [sys.executable, "-m", "obedience_ros", "check", "--json", "--seconds", "1", "--timeout", "30"]
        process = processes.run("check", [*command, *map(str, words)])
        code, report = process.wait(), json.loads(process.output[process.output.index("{") :])
        assert code == (not report["passed"])
        levels = ("ok", "warning", "fault")
        said = {one: "\n".join(row["message"] for row in report["findings"] if row["level"] == one) for one in levels}
        return said | report

    return run


def test_the_simulator_passes_and_a_rival_does_not(start, probe, check):
    assistant, *others = graph.simulation({"radius": 0.2})
    for node in (assistant.having(scan_timeout=2.0), *others):
        start(node)
    probe.client("off_switch/stop")
    probe.client("assistant/forget")
    probe.client("simulator/reset")
    report = check()
    assert (report["fault"], report["parameters"]) == ("", None) and "/scan: lidar at" in report["ok"]
    probe.publisher(Twist, "cmd_vel")
    probe.publisher(UInt8, "e_stop", listeners=0)
    assert "/probe also publishes on /cmd_vel" in (fault := check()["fault"]) and "UInt8" in fault


def test_before_the_start_it_finds_a_mux_dead_stops_and_a_first_file(probe, check, tmp_path):
    mux, base, pad = (rclpy.create_node(name, context=probe.context) for name in ("mux", "base", "pad"))
    heard = []
    for node, topic in ((mux, "cmd_vel"), (mux, "pad/vel"), (base, "wheels")):
        node.create_subscription(TwistStamped, f"/r1/{topic}", heard.append, 1)
    mux.create_publisher(TwistStamped, "/r1/wheels", 1)
    pad.create_publisher(TwistStamped, "/r1/pad/vel", 1)
    pad.create_publisher(Bool, "/r1/cliff", 1)
    ticks = count()
    probe.stream("/clock", lambda: Clock(clock=stamped(Odometry(), time.monotonic()).header.stamp), rate=100)
    probe.stream("/r1/front/scan", lambda: scan(next(ticks), time.monotonic()))
    probe.stream("/r1/base/odom", lambda: odometry(time.monotonic() - 100))

    report = check("-n", "r1")
    assert "/pad reaches /mux on /r1/pad/vel" in report["fault"] and "set use_sim_time alike" in report["fault"]
    assert "odom: its stamps are 100." in report["warning"] and "scan: its stamps" not in report["warning"]
    (file := tmp_path / "robot.yaml").write_text(report["parameters"].replace("# radius", "radius"))
    assert read_robot([str(file)]).sensors.scan_topics == ("/r1/front/scan",)
    assert "odom_topic: /r1/base/odom" in report["parameters"]

    switch = "off_switch:\n  ros__parameters:\n    stop_button: 1\n    e_stops: [cliff]\n    stamped: false\n"
    (more := tmp_path / "more.yaml").write_text(file.read_text() + switch + "    hold_mux: true\n")
    report = check("-n", "r1", "--params", more)
    assert "stop_button cannot work" in report["fault"] and "set the parameter stamped to true" in report["fault"]
    assert "cliff_topics" in report["warning"] and "top priority" in report["warning"] and not heard


def test_it_names_twins_a_shared_e_stop_and_a_dock(start, probe, check):
    start("assistant", radius=0.2)
    probe.client("assistant/forget")
    twins = [rclpy.create_node(name, context=probe.context) for name in ("assistant", "off_switch", "off_switch")]
    for twin in twins[1:]:
        twin.create_publisher(Twist, "cmd_vel", 1)
        twin.create_publisher(Bool, "e_stop", 1)
    for action in ("dock", "gripper_cmd"):
        probe.node.create_service(CancelGoal, f"{action}/_action/cancel_goal", print)
    report = check("--timeout", "10")
    assert "two assistants run" in report["fault"] and "a second /off_switch" in report["fault"]
    assert "share the e-stop /e_stop" in report["warning"] and "does not cancel /gripper_cmd" in report["warning"]
    assert "a stop cancels the goals of /dock" in report["ok"]


def test_an_arm_needs_no_sensors(start, probe, check):
    for name in ("reacher", "off_switch"):
        start(name)
    probe.listen(TwistStamped, "cmd_vel")
    probe.client("reacher/forget")
    probe.client("off_switch/stop")
    report = check()
    assert (report["fault"], report["parameters"]) == ("", None) and "go to /probe" in report["ok"]
    assert "the reacher says" in report["warning"] and "tool_pose" in report["warning"]


def test_a_lidar_is_placed_by_the_transforms_of_its_namespace(probe, check):
    messages = pytest.importorskip("tf2_msgs.msg", reason="the ROS wheels have no tf2_msgs")
    link, ticks = stamped(TransformStamped(child_frame_id="laser"), 0), count()
    link.transform.translation.x = 0.25
    transforms = probe.publisher(messages.TFMessage, "/r1/tf_static", LATCHED, listeners=0)
    transforms.publish(messages.TFMessage(transforms=[link]))
    probe.stream("/r1/scan", lambda: scan(next(ticks), time.time(), frame="laser"))
    probe.publisher(PointCloud2, "/r1/camera/points", listeners=0)
    probe.stream("/r1/unfiltered", lambda: scan(next(ticks), time.time(), frame="laser"))
    probe.stream("/r1/rear", lambda: scan(next(ticks), time.time(), frame="rear_laser"))
    probe.publisher(Image, "/r1/camera/color/image_raw", listeners=0)
    report = check("-n", "r1")
    assert "at x 0.25" in report["ok"] and "/r1/camera/points: to use it, list it in cloud_topics" in report["warning"]
    assert "/r1/unfiltered" in report["ok"] and "/r1/rear" in report["warning"] and "color" not in str(report)
    assert report["record"] == "ros2 bag record -o drive /r1/cmd_vel /r1/scan /r1/tf_static"
