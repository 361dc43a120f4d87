import math

import numpy as np
import pytest

from obedience_ros.control.transforms import pose_from_angles
from obedience_ros.sim.lidar import ScanSettings
from obedience_ros.sim.rig import Rig, full_rig
from obedience_ros.sim.robot import Body, SimulatedRobot
from obedience_ros.sim.walkers import HIPS, Lane
from obedience_ros.sim.world import Shape, World
from obedience_ros.teleop import BodySettings
from obedience_ros.teleop.base.kinematics import Pose
from obedience_ros.teleop.sensing.sensors import SensorSettings

LIMITS = BodySettings(radius=0.4)
BODY, FULL = Body(LIMITS), SensorSettings(**full_rig(LIMITS))
EXACT = ScanSettings(range_noise=0)


def messages(shape, sensors=FULL, lanes=()):
    world = World.of([shape], 0.1)
    robot = SimulatedRobot(world, BODY, Pose(), lanes=lanes)
    return dict(sent for one in Rig(world, BODY, sensors, EXACT).poll(robot) for sent in one.messages(1.0))


def cloud(heard, pose=FULL.cloud_pose):
    """x, y and z in the base frame."""
    mount, points = pose_from_angles(*pose), np.frombuffer(heard["points"].data, "<f4").reshape(-1, 3)
    return (points[np.isfinite(points).all(axis=1)] @ mount[:3, :3].T + mount[:3, 3]).T


@pytest.mark.parametrize("pose", [(0, 0, 1, 0, 0.5, 0), (0, 0, 1, -math.pi / 2 - 0.5, 0, -math.pi / 2)])
def test_a_camera_in_either_convention_sees_a_table_top_that_the_lidar_misses(pose):
    sensors = SensorSettings(cloud_topics=["points"], cloud_pose=pose)
    heard = messages(Shape(2, 1, 1, kind="table", bottom=0.66, top=0.72), sensors)
    x, y, z = cloud(heard, pose)
    assert np.isinf(heard["scan"].ranges).all()
    assert (x[z > 0.01].min(), np.abs(y[z > 0.01]).max(), z.max()) == pytest.approx((1.5, 0.5, 0.72), abs=0.02)
    assert z[z <= 0.01] == pytest.approx(0, abs=1e-5)


def test_a_camera_sees_into_a_drop_and_a_cliff_sensor_reads_farther_over_one():
    x, _, z = cloud(messages(Shape(2, 1, 1, kind="drop", bottom=-0.15)))
    assert z.min() == pytest.approx(-0.15)
    assert 1.5 < x[z < -0.01].min() < x[z < -0.01].max() < 2.501
    level, over = (messages(Shape(x, 1, 2, kind="drop", bottom=-0.15))["cliff_left"].range for x in (9, -0.95))
    assert (level, over) == pytest.approx((0.2 / math.sin(0.6), 0.35 / math.sin(0.6)))


@pytest.mark.parametrize(("centre", "slope"), [(11, 1 / 12), (0, 0)])
def test_a_ramp_rises_ahead_and_is_level_from_on_it(centre, slope):
    x, _, z = cloud(messages(Shape(centre, 20, 20, kind="ramp", top=10 / 12, slope=1 / 12)))
    assert z == pytest.approx(slope * np.maximum(x - 1, 0), abs=1e-4)


def test_the_lidar_sees_two_legs_and_the_camera_a_wider_body_above_them():
    sensors = SensorSettings(**full_rig(LIMITS) | {"cloud_pose": (0, 0, 1, 0, 0, 0)})
    heard = messages(Shape(50, 1, 1), sensors, [Lane(2, 5, 1.0)])
    assert np.count_nonzero(np.diff(np.isfinite(heard["scan"].ranges))) == 4
    assert heard["sonar"].range == pytest.approx(1.54, abs=0.02)
    x, _, z = cloud(heard, sensors.cloud_pose)
    assert (x[z > HIPS].min(), x[(z > 0.01) & (z < HIPS)].min()) == pytest.approx((1.78, 1.94), abs=0.02)


def test_faulty_sensors_are_late_and_patchy_and_see_what_is_not_there():
    world = World.of([Shape(50, 1, 1)], 0.1)
    rig = Rig(world, BODY, SensorSettings(), ScanSettings(sensor_delay=0.2, dropout=0.5, false_returns=2))
    robot, scans = SimulatedRobot(world, BODY, Pose()), []
    for _ in range(204):
        scans += [(robot.time - one.time, one.ranges) for one in rig.poll(robot)]
        robot.advance(0.05)
    delays, ranges = map(np.array, zip(*scans, strict=True))
    assert delays == pytest.approx([0.2] * 200)
    assert np.isnan(ranges).any(axis=1).mean() == pytest.approx(0.5, abs=0.1)
    assert np.isfinite(ranges).sum(axis=1).mean() == pytest.approx(2, abs=0.4)
