import json
import math
import time

import numpy as np
import pytest
from geometry_msgs.msg import Twist, TwistStamped, Vector3
from nav_msgs.msg import OccupancyGrid, Odometry
from sensor_msgs.msg import LaserScan, PointCloud2, Range
from std_msgs.msg import String, UInt32

from obedience_ros.bringup.graph import NodeSpec
from obedience_ros.ros.qos import LATCHED
from obedience_ros.sim.rig import full_rig
from obedience_ros.sim.simulation import SimulatedBody

QUICK = {"max_speed": 2.0, "max_accel": 4.0}


def state(odometry):
    position = odometry.pose.pose.position
    return complex(position.x, position.y), odometry.twist.twist.linear.x


def test_it_holds_its_last_command_until_a_contact_and_then_resets(start, probe):
    start("simulator", world="empty", **QUICK)
    states = probe.listen(Odometry, "odom", read=state)
    contacts = probe.listen(UInt32, "simulator/contacts", LATCHED, read=lambda count: count.data)
    origin = probe.wait(lambda: states)[0][0]
    twist = Twist(linear=Vector3(x=2.0))
    commands = probe.stream("cmd_vel", TwistStamped(twist=twist))
    probe.wait(lambda: states[-1][1] > 0)
    commands.message = None
    probe.wait(lambda: contacts[-1:] == [1], "the far wall")
    assert abs(states[-1][0] - origin) > 5
    assert probe.call("simulator/reset").success
    probe.wait(lambda: states[-1] == (origin, 0.0) and contacts[-1] == 0)


def test_scans_fall_on_the_walls_of_the_users_map(start, probe, tmp_path):
    pixels = np.zeros((60, 100), np.uint8)
    pixels[5:-5, 5:-25] = 254
    (tmp_path / "hall.pgm").write_bytes(b"P5 100 60 255\n" + pixels.tobytes())
    (tmp_path / "hall.yaml").write_text("image: hall.pgm\nresolution: 0.1\norigin: [-3, 2, 0]\n")
    start("simulator", map=str(tmp_path / "hall.yaml"), range_noise=0, beams=90, range_max=20)
    scans, poses = probe.listen(LaserScan, "scan"), probe.listen(Odometry, "odom", read=lambda odom: odom.pose.pose)
    maps = probe.listen(OccupancyGrid, "map", LATCHED)
    probe.wait(lambda: scans and poses and maps)
    scan, pose = scans[0], poses[0]
    angles = 2 * math.atan2(pose.orientation.z, pose.orientation.w) + np.linspace(scan.angle_min, scan.angle_max, 90)
    hits = complex(pose.position.x, pose.position.y) + np.array(scan.ranges) * np.exp(1j * angles)
    assert np.maximum(abs(hits.real - 1) - 3.5, abs(hits.imag - 5) - 2.5) == pytest.approx(0, abs=1e-4)
    assert np.array_equal(np.reshape(maps[0].data, (60, 100)), 100 * (pixels == 0))


def test_a_simulated_operator_drives_there_and_back(start, probe):
    node = NodeSpec("simulator", remappings={"cmd_vel_teleop": "cmd_vel"})
    start(node, world="empty", driver="steady", radius=0.1, max_speed=1.5, max_accel=6, max_turn=5, max_turn_accel=30)
    arrivals = probe.listen(UInt32, "simulator/arrivals", LATCHED, read=lambda count: count.data)
    probe.wait(lambda: 2 in arrivals)


def test_it_publishes_the_assistants_sensors_with_honest_stamps_and_describes_its_world(start, probe):
    start("simulator", world="hall", sensor_delay=0.3, **full_rig(SimulatedBody()))

    def age(message):
        return time.time() - message.header.stamp.sec - 1e-9 * message.header.stamp.nanosec

    topics = {"scan": LaserScan, "points": PointCloud2, "sonar": Range, "cliff_left": Range}
    ages = [probe.listen(kind, topic, read=age) for topic, kind in topics.items()]
    scenes = probe.listen(String, "simulator/scene", LATCHED, read=lambda text: json.loads(text.data))
    states = probe.listen(String, "simulator/state", read=lambda text: json.loads(text.data))
    probe.wait(lambda: all(ages) and scenes and states and states[-1]["walkers"] != states[0]["walkers"])
    assert min(map(min, ages)) > 0.29
    assert (len(scenes[0]["drops"]), len(states[-1]["walkers"]), states[-1]["seconds"]) == (1, 3, 0)
    assert states[-1]["pose"] == scenes[0]["start"]


def test_it_leaves_a_domain_on_which_its_driver_would_move_another_robot(start, probe):
    probe.publisher(Odometry, "odom", listeners=0)
    simulator = start("simulator", driver="steady")
    assert simulator.wait() == 1 and "another robot publishes /odom" in simulator.output


def test_a_missing_map_is_one_line(start):
    simulator = start("simulator", map="nowhere.yaml")
    assert simulator.wait() == 1
    assert "nowhere.yaml" in simulator.output
    assert len(simulator.output.splitlines()) == 1
