"""Scans as real lidars send them."""

import itertools
import math
from array import array

import numpy as np
import pytest
from assistant_rig import OPEN, PATIENT, ZERO, Rig, laser_scan
from geometry_msgs.msg import TransformStamped
from scan_shapes import wall, yawed
from sensor_msgs.msg import LaserScan, PointCloud2, PointField, Range
from sensor_rig import CameraModel, box, cast

from obedience_ros.bringup.graph import NodeSpec
from obedience_ros.control.transforms import pose_from_angles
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


@pytest.mark.parametrize(("topic", "yaw"), [("/tf_static", math.pi / 2), ("/r1/tf_static", math.pi)])
def test_a_yawed_lidar_is_placed_by_transforms_sent_before_the_start(start, probe, topic, yaw):
    messages = pytest.importorskip("tf2_msgs.msg", reason="the ROS wheels have no tf2_msgs")
    for parent, child in (("base_link", "mast"), ("mast", "laser")):
        link = TransformStamped(child_frame_id=child)
        link.header.frame_id = parent
        _, _, link.transform.rotation.z, link.transform.rotation.w = yawed(yaw / 2)
        probe.publisher(messages.TFMessage, topic, LATCHED, listeners=0).publish(messages.TFMessage(transforms=[link]))
    start(NodeSpec("assistant", namespace="/r1"), **PATIENT)
    rig = Rig(probe, "/r1")
    rig.see(wall(0.27, -yaw), "laser")
    rig.push(-0.2)
    rig.settles((-0.2,))
    rig.push(0.3)
    rig.settles(halted)


def test_a_full_size_cloud_and_a_cliff_sensor_need_no_lidar(start, probe):
    model, poses = CameraModel(width=640), {"cliff_pose": [-0.24, 0.0, 0.05, 0.0, math.pi / 2, 0.0]}
    camera = {"cloud_topics": ["points"], "cloud_pose": [0.0, 0.0, 1.0, 0.0, 0.45, 0.0]}
    start("assistant", **PATIENT, **camera, **poses, scan_topics=[""], cliff_topics=["cliff"])
    rays = model.rays @ pose_from_angles(*camera["cloud_pose"])[:3, :3].T
    table = model.message(cast(np.array([0, 0, 1.0]), rays, [box((0.26, 1), z=(0.7, 0.74))], [(0, 0)]), 0)
    fields = [PointField(**vars(field), count=1) for field in table.fields]
    layout = {"width": 640, "height": 480, "point_step": 16, "row_step": 16 * 640}
    probe.stream("points", PointCloud2(fields=fields, data=array("B", table.data), **layout), rate=3)
    cliff = probe.stream("cliff", Range(range=0.05, max_range=1.0))
    probe.listen(LaserScan, "scan")
    rig = Rig(probe)
    rig.push(0.3)
    rig.decides(mode="braking", reason="blocked by an obstacle: back off, or insist")
    rig.push(-0.15)
    rig.settles((-0.15,))
    cliff.message = Range(range=math.inf, max_range=1.0)
    rig.decides(reason="blocked by a drop: back off, or hold insist for 3 s")
    cliff.message = Range(range=0.05, max_range=1.0)
    assert probe.call("assistant/forget_surroundings").success
