"""Scans as real lidars send them."""

import itertools
import math

import pytest
from assistant_rig import OPEN, PATIENT, ZERO, Rig, laser_scan
from geometry_msgs.msg import TransformStamped
from scan_shapes import wall, yawed

from obedience_ros.ros.diagnostics import ERROR, OK
from obedience_ros.ros.qos import LATCHED


def halted(speed, *_):
    return abs(speed) < 0.01


def test_special_readings_changing_beam_counts_and_a_near_wall(start, probe):
    start("assistant", **PATIENT)
    rig = Rig(probe)
    rig.push(0.3)
    for free in (laser_scan([0.0, 2.0], angle_min=0.0, angle_increment=0.01), laser_scan(OPEN)):
        rig.see([-math.inf] * 360)
        rig.decides(mode="braking")
        rig.settles(halted)
        rig.lidar.message = free
        rig.settles((0.3,))
    counts = itertools.count(400)
    rig.lidar.message = lambda: laser_scan(wall(0.27, count=next(counts)))
    rig.settles(halted)
    rig.see(wall(0.30))
    rig.push(-0.2)
    rig.settles((-0.2,))


def test_without_scans_it_stops_and_says_so_and_creeps_after_neutral(start, probe):
    start("assistant", **{**PATIENT, "scan_timeout": 0.5})
    rig = Rig(probe)
    rig.push(0.3)
    rig.settles((0.3,))
    rig.lidar.message = None
    rig.reports(ERROR, "/scan")
    rig.settles(ZERO)
    rig.push(0.0)
    rig.decides(order=[0, 0])
    rig.push(0.3)
    rig.settles((0.15,))
    for useless in (None, laser_scan([math.nan] * 360), laser_scan([])):
        rig.see(OPEN)
        rig.settles((0.3,))
        rig.lidar.message = useless
        rig.decides(mode="no_scan", command=[0, 0])
    rig.see(wall(0.27))
    rig.decides(mode="braking")
    rig.lidar.message = None
    rig.decides(mode="no_scan")
    rig.push(0.0)
    rig.decides(order=[0, 0])
    rig.push(-0.3)
    rig.settles((-0.15,))


def test_two_lidars_are_placed_by_lidar_pose_and_both_are_needed(start, probe):
    poses = [0.0, 0.0, 0.2, 0.0, 0.0, math.pi / 2, -0.1, 0.0, 0.2, 0.0, 0.0, math.pi]
    start("assistant", **PATIENT, scan_topics=["scan", "rear"], lidar_pose=poses)
    rig = Rig(probe)
    rig.see(wall(0.27, -math.pi / 2), "laser")
    rig.push(-0.2)
    rig.reports(ERROR, "/rear")
    rear = probe.stream("rear", laser_scan(OPEN, "rear_laser"))
    rig.settles((-0.2,))
    rig.push(0.3)
    rig.settles(halted)
    rear.message = laser_scan(wall(0.17), "rear_laser")
    rig.push(-0.2)
    rig.decides(order=[-0.2, 0], mode="braking")
    rig.settles(halted)


def test_a_lidar_that_nothing_places_is_never_guessed(start, probe):
    start("assistant", **PATIENT)
    rig = Rig(probe)
    rig.see(OPEN, "laser")
    rig.push(0.3)
    rig.reports(ERROR, "'laser'", "'base_link'", "lidar_pose")
    rig.see(OPEN, angle_increment=math.nan)
    rig.reports(ERROR, "angle_increment")
    rig.see(OPEN)
    rig.reports(OK)
    rig.settles((0.3,))


@pytest.mark.parametrize("yaw", [math.pi / 2, math.pi])
def test_a_yawed_lidar_is_placed_by_transforms_sent_before_the_start(start, probe, yaw):
    messages = pytest.importorskip("tf2_msgs.msg", reason="the ROS wheels have no tf2_msgs")
    for parent, child in (("base_link", "mast"), ("mast", "laser")):
        link = TransformStamped(child_frame_id=child)
        link.header.frame_id = parent
        _, _, link.transform.rotation.z, link.transform.rotation.w = yawed(yaw / 2)
        probe.publisher(messages.TFMessage, "/tf_static", LATCHED, listeners=0).publish(
            messages.TFMessage(transforms=[link])
        )
    start("assistant", **PATIENT)
    rig = Rig(probe)
    rig.see(wall(0.27, -yaw), "laser")
    rig.push(-0.2)
    rig.settles((-0.2,))
    rig.push(0.3)
    rig.settles(halted)
