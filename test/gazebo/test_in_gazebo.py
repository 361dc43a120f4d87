"""The real nodes on real Gazebo, judged by ground truth and the contact sensor."""

import cmath
import json
import math

import numpy as np
import pytest

from obedience_ros.gazebo import BODY, HAZARDS
from obedience_ros.teleop.base.kinematics import STILL, Motion

pytestmark = pytest.mark.gazebo
SPEED = 0.5
STOPS = {
    "stop service": lambda gazebo: gazebo.stop_by_service(SPEED),
    "assistant killed": lambda gazebo: gazebo.halt(SPEED, lambda orders: gazebo.processes["assistant"].kill()),
    "operator gone": lambda gazebo: gazebo.halt(SPEED, lambda orders: setattr(orders, "message", None)),
}
NOSE, HAZARD, END_OF_LANDING = BODY.footprint[0], 2.5, 7.4


@pytest.fixture
def session():
    from obedience_ros.demos.gazebo import session  # Only `./run test-gazebo` has what this imports.

    return session


def start_walker(gazebo):
    from obedience_ros.gazebo.transport import message_type

    walker = gazebo.transport_node.advertise("walker/cmd_vel", message_type("Twist"))
    gazebo.probe.wait(walker.has_connections, "the walker")
    walker.publish(message_type("Twist")(linear={"y": 1.0}))
    return walker


@pytest.mark.parametrize("stop", STOPS)
def test_the_robot_rests_within_its_braking_distance_of_the_zero_and_stays(session, stop):
    with session() as gazebo:
        halt = STOPS[stop](gazebo)
        assert not gazebo.bumps
    print(halt)
    assert halt.before.speed > 0.99 * SPEED
    assert halt.overrun < 0.05
    assert halt.creep < 0.001


def face(gazebo, yaw):
    while abs(error := cmath.phase(cmath.rect(1, yaw) / gazebo.truth[-1].pose.facing)) > 0.02:
        gazebo.hold(Motion(turn=np.clip(2 * error, -1, 1)), 0.05)
    gazebo.hold(STILL, 0.5)


@pytest.mark.parametrize("yaw", [0, math.pi / 2], ids=["table top", "step down"])
def test_it_stops_short_of_what_its_lidar_misses_and_backs_away(session, yaw):
    from sensor_msgs.msg import LaserScan

    def gap(truth):
        return HAZARD - NOSE - (truth.pose.position * cmath.rect(1, -yaw)).real

    with session(world=HAZARDS) as gazebo:
        ahead = gazebo.probe.listen(LaserScan, "scan", read=lambda scan: min(scan.ranges[170:190]))
        face(gazebo, yaw)
        stopped = gazebo.hold(Motion(BODY.max_speed), 8)
        lidar = ahead[-1]
        backed = gazebo.hold(Motion(-0.3), 3)
    print(f"stopped {gap(stopped):.3f} m short, where the lidar read {lidar:.2f} m")
    assert not gazebo.bumps
    assert lidar > gap(stopped) + 0.8
    assert min(map(gap, gazebo.truth)) > 0
    assert gap(stopped) < 0.4
    assert gap(backed) > gap(stopped) + 0.5


def test_it_passes_a_table_and_climbs_an_open_ramp_unhindered_and_stops_at_the_end_of_the_landing(session):
    from std_msgs.msg import String

    def beyond(metres):
        return gazebo.truth[-1].pose.position.imag < -metres

    with session(world=HAZARDS) as gazebo:
        face(gazebo, -math.pi / 2)
        modes = gazebo.probe.listen(String, "assistant/decisions", read=lambda text: json.loads(text.data)["mode"])
        gazebo.hold(Motion(BODY.max_speed), 12, lambda: beyond(5.5))
        on_the_way = list(modes)
        assert beyond(5.5)
        stopped = gazebo.hold(Motion(BODY.max_speed), 5)
    assert not gazebo.bumps
    assert len(on_the_way) > 50 and "braking" not in on_the_way
    assert 0 < END_OF_LANDING - NOSE + stopped.pose.position.imag < 0.3


@pytest.mark.parametrize("assisted", [False, True])
def test_it_yields_to_a_body_that_it_would_have_hit_and_then_drives_on(session, assisted):
    with session(assisted, HAZARDS) as gazebo:
        face(gazebo, math.pi)
        _publisher = start_walker(gazebo)  # Kept, so that its message is delivered.
        gazebo.hold(Motion(BODY.max_speed), 10, lambda: gazebo.bumps or gazebo.truth[-1].pose.position.real < -4)
    assert bool(gazebo.bumps) != assisted
    assert gazebo.truth[-1].pose.position.real < -4 or not assisted


# Some hands get through unaided, or do so with a little luck in the timing. These are the first five that do not even
# pass the first doorway in the built-in simulator, with up to 0.15 s of delay. The assistant had no part in the choice.
@pytest.mark.parametrize("seed", [0, 1, 2, 4, 8])
def test_a_shaky_operator_who_hits_things_unaided_arrives_untouched_with_help(session, seed):
    from obedience_ros.gazebo.course import read_course

    course = read_course()
    with session(assisted=False) as gazebo:
        unaided = gazebo.drive(course, seed)
    with session() as gazebo:
        assisted = gazebo.drive(course, seed)
    print(f"unaided {unaided}; assisted {assisted}")
    assert unaided.touched
    assert assisted.arrived
    assert not assisted.touched


def test_a_session_leaves_no_latch_or_profile_for_the_next(session, processes):
    with session() as gazebo:
        assert gazebo.probe.call("off_switch/stop").success
    assert not list(processes.home.rglob("*.json"))


def test_the_camera_sees_the_robot_where_it_is(session):
    from obedience_ros.gazebo.course import pixels

    with session() as gazebo:
        picture = np.asarray(gazebo.picture(), int)
        (expected,) = pixels([gazebo.truth[-1].pose.position])
    rows, columns = np.nonzero(picture[..., 2] > picture[..., 0] + 60)
    assert (columns.mean(), rows.mean()) == pytest.approx(expected, abs=20)
