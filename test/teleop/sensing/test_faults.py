"""Sensors that are late, frozen, patchy or wrong. Unless a test says otherwise, the stick is held at a wall."""

import math
from dataclasses import asdict

import numpy as np
import pytest
from sensor_rig import CHAIR, CameraModel, LidarModel, RangeModel, World, box, post

from obedience_ros.bringup.parameter_files import read_robot
from obedience_ros.teleop import Assistant, Mode

WALL, FULL = box((3, 3.1)), (9.0, 0.0)
SMALL = {"radius": 0.07, "max_speed": 0.22, "max_accel": 2.5}


def late(world, topic):
    world.delay[topic] = world.rng.uniform(0.1, 0.3)


def very_late(world, topic):
    world.delay[topic] = world.rng.uniform(0.6, 2)


def frozen(world, topic):
    world.frozen.add(topic)


def silent(world, topic):
    world.spoil[topic] = lambda measured: None


def frozen_with_new_stamps(world, topic):
    kept = []
    world.spoil[topic] = lambda measured: kept.append(measured) or kept[0]


def patchy(world, topic):
    blank, share = world.rng.choice([math.nan, 0.0]), world.rng.choice([0.5, 1.0])

    def spoil(ranges):
        ahead = world.models[topic].rays[:, 0] > 0.75
        return np.where(ahead & (world.rng.random() < share), blank, ranges)

    world.spoil[topic] = spoil


def dusty(world, topic):
    def spoil(ranges):
        beam = world.rng.integers(len(ranges))
        ranges[beam] = min(ranges[beam], world.rng.uniform(0.3, 2.5))
        return ranges

    world.spoil[topic] = spoil


def no_twist(world, topic):
    world.spoil[topic] = lambda fields: fields | {"speed": 0.0, "turn": 0.0}


def backward_twist(world, topic):
    world.spoil[topic] = lambda fields: fields | {"speed": -fields["speed"], "turn": -fields["turn"]}


def all_backward(world, topic):
    world.spoil[topic] = lambda fields: {name: -value for name, value in fields.items()}


def all_zero(world, topic):
    world.spoil[topic] = lambda fields: dict.fromkeys(fields, 0.0)


def jumping(world, topic):
    world.spoil[topic] = lambda fields: fields | {"x": fields["x"] - 0.2 * (world.ticks // 5)}


ANY = [late, very_late, frozen, silent]
SENSOR_FAULTS = [*ANY, frozen_with_new_stamps, patchy, dusty]
ODOMETRY_FAULTS = [no_twist, backward_twist, all_backward, all_zero, jumping]
PRESETS = ["turtlebot3", "turtlebot4", "jackal", "whill", "car", "holonomic"]


def drive_with_a_fault(seed):
    """A preset with a lidar, a camera and a sonar heads for a wall, a post or a table, and one of them fails."""
    rng = np.random.default_rng(seed)
    robot = asdict(read_robot([PRESETS[seed % len(PRESETS)]]).assistant)
    del robot["steering"]
    top, front = robot["max_speed"], max(x for x, _ in Assistant(**robot).footprint.outline())
    far = front + 0.5 + 0.8 * top
    thing = [box((far, far + 0.1)), post(far, 0, 0.08), box((far, far + 0.8), (-0.6, 0.6), (0.3, 0.34))][
        rng.integers(3)
    ]
    sensors = {
        "scan": LidarModel(view=rng.choice([180, 360]), beams=240),
        "camera": CameraModel((front - 0.1, 0, 0.6, 0, 0.4, 0), width=64),
        "sonar": RangeModel((front, 0, 0.1, 0, 0, 0)),
    }
    world = World([thing], sensors, robot, seed=seed)
    topic = rng.choice(["scan", "camera", "sonar", "odom"], p=[0.35, 0.25, 0.1, 0.3])
    faults = {"odom": ANY + ODOMETRY_FAULTS, "sonar": [*ANY, patchy]}.get(topic, SENSOR_FAULTS)
    fault, order = faults[rng.integers(len(faults))], (top, rng.uniform(-0.05, 0.05))
    world.drive((0, 0), 1)
    world.drive(order, rng.uniform(0, 1 + 0.5 / top))
    fault(world, topic)
    world.drive(order, 2 + 0.5 / top)
    world.drive((0, 0), 0.2)
    world.drive(order, 1.5)
    return world.least_gap, f"{PRESETS[seed % len(PRESETS)]}, {topic}, {fault.__name__}"


@pytest.mark.parametrize("seed", range(12))
def test_no_fault_of_one_sensor_at_any_moment_brings_contact_with_what_was_seen(seed):
    least_gap, case = drive_with_a_fault(seed)
    assert least_gap > 0, case


@pytest.mark.parametrize("clock_error", [0, 7, -3600])
def test_late_scans_are_dated_by_their_stamps_whatever_the_robots_clock(clock_error):
    world = World([WALL])
    world.delay["scan"], world.clock_error = 0.3, clock_error
    world.drive((0, 0), 0.5)
    world.drive(FULL, 4.5)
    assert 0.01 < world.least_gap < 0.06
    assert not world.problems


def test_scan_latency_stands_in_for_stamps_that_tell_nothing():
    world = World([WALL], scan_latency=0.3)
    world.delay["scan"], world.clock_error = 0.3, 80
    silent(world, "odom")
    world.drive((0, 0), 0.5)
    world.drive(FULL, 4.5)
    assert 0.01 < world.least_gap < 0.06


@pytest.mark.parametrize(
    ("fault", "words"),
    [(frozen, "repeats"), (frozen_with_new_stamps, "repeats"), (very_late, "stamps"), (silent, "no message")],
)
def test_a_lost_lidar_is_named_and_the_creep_still_stops_at_what_it_saw(fault, words):
    world = World([box((1.6, 1.7))])
    world.drive((0.3, 0), 1.5)
    fault(world, "scan")
    assert world.drive(FULL, 2.5).mode is Mode.NO_SCAN
    assert words in world.problems["scan"]
    world.drive((0, 0), 0.1)
    world.drive(FULL, 3)
    assert 0.01 < world.least_gap < 0.06


@pytest.mark.parametrize("blank", [math.nan, 0.0])
def test_beams_with_no_data_erase_nothing(blank):
    world = World([WALL, box((-2, -1.9))])
    world.drive(FULL, 1)
    world.spoil["scan"] = lambda ranges: np.where(np.abs(world.models["scan"].angles) < 1.2, blank, ranges)
    world.drive(FULL, 3.5)
    assert 0.01 < world.least_gap < 0.06


@pytest.mark.parametrize("blank", [math.nan, 0.0])
def test_rows_with_no_data_erase_nothing_from_python_either(blank):
    helper, around = Assistant(**CHAIR), np.exp(1j * np.radians(np.arange(-180, 180)))
    ring = np.c_[around.real, around.imag] * np.where(around.real > 0.99, 0.72, 2.0)[:, None]
    assert helper.step(0, FULL, (0, 0), ring).command == (0, 0)
    assert helper.step(0.05, FULL, (0, 0), np.where(around.real[:, None] > 0.5, blank, ring)).command == (0, 0)


@pytest.mark.parametrize(("claimed", "blank"), [(0.0, 0.0), (0.0, math.inf), (0.16, math.inf), (0.16, math.nan)])
def test_what_is_too_near_to_be_seen_stays_however_long(claimed, blank):
    world = World([post(0.5, 0, 0.1), box((-2, -1.9))], {"scan": LidarModel(nearest=claimed)}, SMALL)
    world.spoil["scan"] = lambda ranges: np.where(ranges < 0.16, blank, ranges)
    world.drive(FULL, 3)
    world.drive((0, 0), 11)
    world.drive(FULL, 1)
    assert 0.01 < world.least_gap < 0.04


@pytest.mark.parametrize("shin", [post(0.62, 0, 0.1), post(0.55, 0.3, 0.1)])
def test_a_shin_in_the_padding_is_not_the_robot_but_a_post_that_was_always_there_is(shin):
    world = World([post(0.6, -0.25)])
    assert world.drive((0.01, 0), 0.2).obeyed
    world.boxes.append(shin)
    world.drive((0, 0), 11)
    assert world.drive(FULL, 0.5).command == (0, 0)
    assert world.drive((-0.3, 0), 0.05).command == (-0.3, 0)


def test_a_new_part_that_rides_along_becomes_the_robots_own():
    world = World([box((-5, -4.9))])
    world.drive((0, 0), 0.2)
    world.spoil["scan"] = lambda ranges: np.where(np.abs(world.models["scan"].angles) < 0.1, 0.62, ranges)
    assert world.drive(FULL, 0.5).command == (0, 0)
    world.drive((-0.5, 0), 3)
    assert world.drive((0.5, 0), 1).obeyed
    assert world.sensors.status(world.time)[0].own_returns == 12


@pytest.mark.parametrize("fault", ODOMETRY_FAULTS)
def test_wrong_odometry_is_named_and_is_no_worse_than_none(fault):
    world = World([WALL])
    world.delay["scan"] = 0.2
    fault(world, "odom")
    world.drive((0, 0), 0.5)
    world.drive(FULL, 1.8)
    assert list(world.problems) == ["odom"]
    world.drive(FULL, 3)
    assert 0.01 < world.least_gap < 0.06


@pytest.mark.parametrize("ticks", [5, 8])
def test_commands_that_are_still_on_their_way_count(ticks):
    world = World([box((2, 2.1))], robot=CHAIR | {"reaction_time": 0.05 * ticks})
    world.lag = ticks
    world.drive(FULL, 7)
    assert 0.01 < world.least_gap < 0.06


def test_orders_to_a_base_whose_motors_are_off_move_no_remembered_obstacle():
    world = World([post(1.2, 0, 0.1), box((2, 2.1))], {"scan": LidarModel(view=180, nearest=1.1)})
    world.drive((0.3, 0), 1)
    world.drive((0, 0), 1)
    gap, world.motors = world.assistant.perception.gap(), False
    world.drive((-0.3, 0), 3)
    assert world.assistant.perception.gap() == pytest.approx(gap, abs=0.03)
    assert not world.problems


def test_good_odometry_is_trusted_through_wild_orders():
    world = World([box((9, 9.1))])
    for order in world.rng.uniform(-1, 1, (40, 2)):
        world.drive(order, world.rng.choice([0.05, 0.1, 0.4]))
        assert not world.problems
    assert world.assistant.perception.odometer.pose.position == pytest.approx(world.position, abs=0.05)


def test_a_table_top_that_a_second_lidar_saw_is_not_erased_by_the_first():
    sensors = {"scan": LidarModel(), "high": LidarModel((0.6, 0, 0.72, 0, 0, 0), view=60, beams=60, nearest=0.45)}
    world = World([box((2, 3), (-0.6, 0.6), (0.7, 0.74))], sensors)
    world.spoil["high"] = lambda ranges: np.where(ranges < 0.45, math.inf, ranges)
    world.drive(FULL, 4)
    assert 0.01 < world.least_gap < 0.06


def test_false_returns_cost_nothing_and_a_thin_post_among_them_is_still_seen():
    world = World([box((-1, 9), (0.6, 0.7)), box((-1, 9), (-0.7, -0.6)), post(7, 0.2, 0.02)])
    world.drive((0, 0), 0.2)
    dusty(world, "scan")
    assert all(world.drive((0.8, 0), 0.05).obeyed for _ in range(120))
    world.drive((0.8, 0), 4)
    assert 0.01 < world.least_gap < 0.06


@pytest.mark.parametrize("told", [True, False])
def test_nan_is_free_where_a_setting_says_so(told):
    world = World(nan_is_free=["scan"] * told)
    world.spoil["scan"] = lambda ranges: ranges * math.nan
    assert world.drive((0.5, 0), 1).obeyed == told
    assert told or "nan_is_free" in world.problems["scan"]


def test_a_post_between_the_earliest_and_the_latest_braking_is_not_hit():
    helper = Assistant(radius=0.2, max_speed=3, max_turn=3, max_accel=1, max_turn_accel=3)
    for number, late in enumerate(np.linspace(0, 1, 7)):
        times = np.arange(0, 3.3, 0.002) - 0.2 - 0.12 * late
        speed, turn = (np.clip(3 - rate * times, 0, 3) for rate in (1, 6 / (1 + late)))
        end = (speed * np.exp(1j * np.cumsum(turn) * 0.002)).sum() * 0.002
        step = Assistant(**asdict(helper.settings)).step(number, (3, 3), (3, 3), [[end.real, end.imag]])
        assert step.mode is Mode.BRAKING
