import math
from dataclasses import dataclass
from types import SimpleNamespace as Message
from typing import ClassVar

import numpy as np
import pytest
from scan_shapes import BOX, header, odometry, scan, transform, wall, yawed
from sensor_rig import cloud

from obedience_ros.errors import InputError, SettingError
from obedience_ros.settings import Settings, setting
from obedience_ros.teleop import Assistant, Mode
from obedience_ros.teleop.base.kinematics import Motion
from obedience_ros.teleop.sensing.kinds import Kind
from obedience_ros.teleop.sensing.reading import Reading
from obedience_ros.teleop.sensing.sensors import Sensors, SensorSettings
from obedience_ros.teleop.sensing.stamps import StampClock


def sensors(**settings):
    return Assistant(footprint=BOX, **settings).sensors


def test_a_new_kind_of_sensor_takes_one_class_and_one_line():
    class Whisker:
        def read(self, message, mounting):
            return Reading(np.array([mounting.origin] * message.data, complex))

    @dataclass(frozen=True, kw_only=True)
    class WhiskerTopics(Settings):
        kind: ClassVar = Kind("whisker", "std_msgs/msg/Bool", "whisker_topics", "whisker_pose", Whisker)
        whisker_topics: tuple[str, ...] = setting((), "A `Bool` for each whisker.")
        whisker_pose: tuple[float, ...] | None = setting(None, "Where their tips are.")

    @dataclass(frozen=True, kw_only=True)
    class WithWhiskers(WhiskerTopics, SensorSettings):
        pass

    helper = Assistant(footprint=BOX)
    settings = WithWhiskers(scan_topics=[], whisker_topics=["left"], whisker_pose=[0.26, 0.1, 0, 0, 0, 0])
    helper.sensors = senses = Sensors(settings, helper.perception)
    modes = []
    assert senses.topics["left"] == "std_msgs/msg/Bool"
    for time, touched in ((0.0, False), (0.1, True), (0.2, False)):
        senses.receive(time, "left", Message(data=touched))
        modes.append(helper.decide(time, Motion(0.3), insist=False).mode)
    assert modes == [Mode.BURN_IN, Mode.BRAKING, Mode.BURN_IN]
    assert list(senses.problems(1.0)) == ["left"]


def test_the_beam_count_may_change_with_every_scan():
    senses = sensors()
    for number, count in enumerate((360, 359, 720, 360)):
        senses.receive(number / 10, "scan", scan(wall(1.0, count=count)))
        assert senses.perception.surroundings().obstacles.real == pytest.approx(1.0)


def test_a_sensor_is_placed_by_transforms_and_never_guessed():
    senses, ahead = sensors(), scan([1.0], "/laser", angle_min=0.0)
    with pytest.raises(InputError, match="lidar_pose"):
        senses.receive(0, "scan", ahead)
    assert "'laser'" in senses.problems(0)["scan"]
    with pytest.raises(InputError, match="camera"):
        bad = transform("base_link", "camera", quaternion=(0, 0, 0, 0))
        senses.place([bad, transform("base_link", "laser", quaternion=yawed(math.pi / 2))])
    senses.receive(0, "scan", ahead)
    assert senses.perception.surroundings().obstacles == pytest.approx([1j])


@pytest.mark.parametrize("placed", [True, False])
def test_the_floor_is_at_base_footprint(placed):
    senses = sensors(scan_topics='[""]', cloud_topics=["points"])
    senses.place([transform("base_footprint", "base_link", (0, 0, 0.3))] * placed)
    senses.receive(0, "points", cloud(np.c_[np.linspace(0.5, 1, 20), np.zeros(20), np.full(20, -0.3)]))
    assert len(senses.perception.surroundings().drops) == (not placed)


@pytest.mark.parametrize("topics", [("front", "rear"), ("scan", "scan")])
def test_every_lidar_is_needed_whether_or_not_they_share_a_topic(topics):
    senses = sensors(scan_topics=sorted(set(topics)))
    senses.place([transform("base_link", "behind", quaternion=yawed(math.pi))])
    for tick in range(12):
        senses.receive(tick / 10, topics[0], scan([1.0], angle_min=0.0))
        if tick < 4:
            senses.receive(tick / 10, topics[1], scan([1.0], "behind", angle_min=0.0))
        assert senses.blind(senses.perception.time) == (tick > 8)
    assert list(senses.problems(1.1)) == [topics[1]]
    assert senses.perception.surroundings().obstacles == pytest.approx([1, -1])


@pytest.mark.parametrize("frames", ["abaaaaaaaaaa", "baaaaaaaaaaa", "aaaabbbbbbbb", "aaaaxaaaaaaa"])
def test_it_recovers_from_a_stray_or_renamed_frame(frames):
    senses = sensors()
    senses.place([transform("base_link", name) for name in "ab"])
    for tick, frame in enumerate(frames):
        try:
            senses.receive(tick / 10, "scan", scan(wall(1.0), frame))
        except InputError:
            assert frame == "x"
        assert not senses.blind(senses.perception.time)
    assert [row.frame for row in senses.status(1.1)[:-1] if not row.problem] == [frames[-1]]


def test_the_status_gives_rate_delay_place_and_blind_sectors():
    senses = sensors(lidar_pose=[0.1, 0, 0.2, 0, 0, 0])
    for tick in range(5):
        half = scan([2.0] * 181, stamp=100 + tick / 10, angle_min=-math.pi / 2, angle_increment=math.pi / 180)
        senses.receive(tick / 10, "scan", half, clock=100.07 + tick / 10)
    lidar, wheels = senses.status(0.4)
    assert (lidar.readings, lidar.rate, lidar.delay, *lidar.position) == pytest.approx((5, 10, 0.07, 0.1, 0, 0.2))
    assert np.degrees(lidar.blind_sectors).tolist() == [[-180, -90], [90, 180]]
    assert (wheels.kind, wheels.readings, wheels.problem) == ("odometry", 0, "")


def test_odometry_that_stops_is_named_but_blinds_nothing():
    senses = sensors()
    senses.receive(0, "odom", odometry())
    senses.receive(1, "scan", scan(wall(1.0)))
    assert list(senses.problems(1)) == ["odom"]
    assert not senses.blind(senses.perception.time)


@pytest.mark.parametrize(("jump", "late"), [(0.3, 0.3), (3, 3), (3600, 0), (-5, 0)])
def test_a_clock_that_is_off_still_shows_a_backlog_and_may_be_set(jump, late):
    clock = StampClock()
    ages = [clock.date(t, Message(header=header(stamp=5000 + t - jump * (t > 1))), t) for t in (0, 1, 1.1, 1.2)]
    assert ages == pytest.approx([0, 0, late, late], abs=0.01)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"scan_topics": ["front", "rear"], "lidar_pose": [0] * 6}, "front, rear"),
        ({"scan_topics": []}, "different topics"),
        ({"cloud_topics": ["scan"]}, "different topics"),
        ({"nan_is_free": ["scam"]}, "did you mean 'scan'"),
    ],
)
def test_impossible_wiring_is_named(settings, cause):
    with pytest.raises(SettingError, match=cause):
        SensorSettings(**settings)
