"""`Assistant.receive` is the one way in, whoever made the message."""

import math

import numpy as np
import pytest
from message_kinds import KINDS
from scan_shapes import BOX, bearings, odometry, scan, wall
from sensor_rig import CameraModel, LidarModel, RangeModel, World, box

from obedience_ros.errors import InputError
from obedience_ros.teleop import Assistant, Cause, Mode

MODELS = {"lidar": LidarModel(), "camera": CameraModel(), "sonar": RangeModel((0.3, 0, 0.3, 0, 0, 0))}


@pytest.mark.parametrize("kind", KINDS[1:])
@pytest.mark.parametrize("sensor", MODELS)
def test_each_sensor_stops_the_robot_at_the_same_place_whoever_made_its_messages(sensor, kind):
    worlds = [World([box((2, 2.2))], {sensor: MODELS[sensor]}, messages=one) for one in ("plain", kind)]
    for world in worlds:
        assert world.drive((0.8, 0), 5).cause is Cause.OBSTACLE
        assert world.least_gap > 0 and not world.problems
    assert worlds[1].position == pytest.approx(worlds[0].position, abs=0.005)


def test_a_scan_gives_the_same_command_as_a_message_and_as_points():
    by_message, by_points, ranges = Assistant(footprint=BOX), Assistant(footprint=BOX), wall(0.6)
    points = (ranges * np.exp(1j * bearings()))[ranges < 8].view(float).reshape(-1, 2)
    by_message.receive(1.0, "odom", odometry(0.4))
    by_message.receive(1.0, "scan", scan(ranges))
    step = by_message.step(1.0, (0.5, 0))
    assert step.mode is Mode.BRAKING
    assert step.command == pytest.approx(by_points.step(1.0, (0.5, 0), (0.4, 0), points).command, abs=0.02)


def test_with_nothing_received_there_is_no_scan():
    step = Assistant(footprint=BOX).step(0.0, (0.3, 0))
    assert (step.mode, step.cause, step.command) == (Mode.NO_SCAN, Cause.SENSOR_LOST, (0, 0))


def test_points_do_not_hide_a_sensor_that_has_fallen_silent():
    helper = Assistant(footprint=BOX)
    helper.receive(0.0, "scan", scan([math.inf] * 90))
    assert helper.step(0.1, (0.3, 0), (0, 0), []).obeyed
    assert helper.step(0.9, (0.3, 0), (0, 0), []).mode is Mode.NO_SCAN
    assert Assistant(footprint=BOX, cloud_topics=["points"]).step(0.0, (0.3, 0), (0, 0), []).mode is Mode.NO_SCAN


def test_an_unknown_topic_is_refused_with_the_known_ones():
    with pytest.raises(InputError, match=r"'/scan'.*scan, odom"):
        Assistant(footprint=BOX).receive(0.0, "/scan", scan([1.0]))
