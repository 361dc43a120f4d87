"""The wheelchair guide's commands, as written, on a simulated chair whose camera is mounted 4° out."""

import cmath
import math
import re
import shlex
import sys
import time
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import pytest
from geometry_msgs.msg import Twist, Vector3
from scenarios.scenarios import wait_for_nodes
from sensor_msgs.msg import Joy
from std_msgs.msg import Bool

from obedience_ros.bringup.arguments import RobotLaunch
from obedience_ros.bringup.parameter_files import read_robot
from obedience_ros.sim.lidar import ScanSettings
from obedience_ros.sim.rig import Rig, odometry
from obedience_ros.sim.robot import Body, SimulatedRobot
from obedience_ros.sim.world import Shape, World
from obedience_ros.teleop.base.kinematics import Motion, Pose

pytestmark = pytest.mark.slow
GUIDE = (Path(__file__).parents[2] / "docs" / "wheelchair.md").read_text("utf-8")
BRAKING, TURN_BRAKING, DELAY, TILT_ERROR = 1.3, 2.5, 0.12, math.radians(4)

# A room, a door of 0.8 m at x = 3, and then a ramp of 1 in 12 that rises through the lidars' plane, to x = 11.5.
HOME = World.of(
    [
        *(Shape(5.5 + side * 2.5j, 17, 0.1) for side in (-1, 1)),
        *(Shape(x, 0.1, 5) for x in (-3, 14)),
        *(Shape(3 + side * 1.45j, 0.12, 2.1) for side in (-1, 1)),
        Shape(6, 3, 1.2, kind="ramp", top=0.125, slope=1 / 12),
        Shape(8, 1, 1.2, kind="ramp", top=0.25),
        Shape(10, 3, 1.2, kind="ramp", top=0.125, slope=-1 / 12),
    ],
    0.05,
)


def message_type(name):
    packages = ("builtin_interfaces", "std_msgs", "geometry_msgs", "nav_msgs", "sensor_msgs")
    return next(filter(None, (getattr(import_module(f"{one}.msg"), name.split("/")[-1], None) for one in packages)))


def make_message(name, /, **fields):
    return message_type(name)(**fields)


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", GUIDE, re.DOTALL | re.MULTILINE)


class Chair:
    """Its drivers and controls. `rider` gives the stick's speed and turn for each pose."""

    def __init__(self, probe):
        told = read_robot(["wheelchair", "chair.yaml"])
        depth_pose = list(told.sensors.depth_pose)
        depth_pose[3] -= TILT_ERROR
        sensors = replace(told.sensors, depth_pose=depth_pose)
        body = Body(replace(told.assistant, max_accel=BRAKING, max_turn_accel=TURN_BRAKING))
        quality = ScanSettings(beams=540, field_of_view=270, sensor_delay=0.04, range_noise=0.005)
        self.robot, self._rig = SimulatedRobot(HOME, body, Pose(), DELAY), Rig(HOME, body, sensors, quality)
        self._probe, self._time, self.rider = probe, time.time(), lambda pose: (0, 0)
        self._publishers = {
            topic: probe.publisher(message_type(kind), topic, 5, listeners=0)
            for topic, kind in {**sensors.message_types(), "odom": "Odometry"}.items()
        }
        probe.node.create_subscription(Twist, "cmd_vel", self._obey, 10)
        probe.node.create_timer(0.05, self._sense)
        probe.stream("cmd_vel_teleop", self._stick)
        probe.stream("joy", Joy(axes=[0.0] * 8, buttons=[0] * 11))
        probe.stream("e_stop", Bool(data=False), rate=10)

    def hold(self, speed, turn, seconds):
        self.rider, end = lambda pose: (speed, turn), self.robot.time + seconds
        self._probe.wait(lambda: self.robot.time > end)

    def _stick(self):
        speed, turn = map(float, self.rider(self.robot.pose))
        return Twist(linear=Vector3(x=speed), angular=Vector3(z=turn))

    def _advance(self):
        before, self._time = self._time, time.time()
        self.robot.advance(self._time - before)

    def _obey(self, twist):
        self._advance()
        self.robot.command = Motion(twist.linear.x, twist.angular.z)

    def _sense(self):
        self._advance()
        robot = self.robot
        self._publishers["odom"].publish(odometry(robot.pose, robot.velocity, self._time, "base_link", make_message))
        for one in self._rig.poll(robot):
            for topic, message in one.messages(self._time - (robot.time - one.time), make_message):
                self._publishers[topic].publish(message)


@contextmanager
def bag_record(probe, folder, *topics):
    """A stand-in for `ros2 bag record`, which writes each message's bytes at the time of its arrival."""
    from rosbags.rosbag2 import Writer

    from obedience_ros.records.bag import message_types

    kinds, heard = dict(probe.node.get_topic_names_and_types()), []
    subscriptions = [
        probe.node.create_subscription(
            message_type(kinds[topic][0]),
            topic,
            lambda data, topic=topic: heard.append((topic, time.time_ns(), data)),
            100,
            raw=True,
        )
        for topic in topics
    ]
    yield
    for subscription in subscriptions:
        probe.node.destroy_subscription(subscription)
    with Writer(Path(folder), version=9) as bag:
        connections = {one: bag.add_connection(one, kinds[one][0], typestore=message_types()) for one in topics}
        for topic, arrival, data in list(heard):
            bag.write(connections[topic], arrival, data)


def test_a_chair_that_is_fitted_by_the_guide_passes_a_door_and_a_ramp(processes, probe, tmp_path, monkeypatch):
    pytest.importorskip("rosbags")
    monkeypatch.chdir(tmp_path)
    Path("chair.yaml").write_text(blocks("yaml")[0])
    lines = "".join(blocks("bash")).replace("\\\n", "").splitlines()
    commands, chair = (shlex.split(line) for line in lines), Chair(probe)

    def following(*start):
        words = next(commands)
        assert words[: len(start)] == list(start)
        return words

    def obedience(name):
        process = processes.run(name, [sys.executable, "-m", "obedience_ros", *following("obedience", name)[1:]])
        assert process.wait(120) == 0, process.output
        return process.output

    @contextmanager
    def launch():
        words = following("ros2", "launch", "obedience_ros", "robot.launch.py")
        nodes = RobotLaunch.parse(dict(word.split(":=") for word in words[4:])).nodes()
        with ExitStack() as running:
            for node in nodes:
                running.callback(processes.start(node).stop)
            wait_for_nodes(probe, nodes)
            chair.hold(0, 0, 3)
            yield

    checked = obedience("check")
    assert re.search(r"^ahead .*(in time.*){3}$", checked, re.MULTILINE) and Path("out/coverage.png").exists()

    with launch():
        assert "the stop is confirmed" in obedience("stop")
        obedience("resume")
        record = following("ros2", "bag", "record", "-o")
        assert shlex.join(record) in checked.splitlines()
        with bag_record(probe, *record[4:]):
            chair.hold(0, 0, 2)
            for speed, turn, seconds in [(0.8, 0, 1.3), (-0.3, 0, 3), (0, 0.8, 1.2), (0, -0.8, 1.2)] * 3:
                chair.hold(speed, turn, seconds)
                chair.hold(0, 0, 1.1)
    obedience("calibrate")
    measured = read_robot(["wheelchair", "chair.yaml", "out/calibration.yaml"])
    assert 0.85 * BRAKING < measured.assistant.max_accel < BRAKING
    assert measured.sensors.depth_pose[3] == pytest.approx(-2.007 - TILT_ERROR, abs=math.radians(0.5))

    with launch():
        assert "rider1" in obedience("check")
        started = chair.robot.time
        # The rider holds full speed, aims along the middle line, and never insists.
        chair.rider = lambda pose: (0.8, 1.5 * cmath.phase(complex(1, -pose.position.imag) / pose.facing))
        probe.wait(lambda: chair.robot.pose.position.real > 12, "the far end of the ramp")
        print(f"The ride took {chair.robot.time - started:.1f} s.")
        chair.hold(0, 0, 2)
    assert not chair.robot.contacts
    assert "rider1" in Path(obedience("report").strip()).read_text("utf-8")
    assert next(commands, None) is None
