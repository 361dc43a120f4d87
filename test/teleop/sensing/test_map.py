"""What goes on the map, what stays there, and what may take it off."""

import math

import numpy as np
import pytest
from sensor_rig import CHAIR, CameraModel, LidarModel, RangeModel, World, box, post

from obedience_ros.control.modes import Cause

FULL, BACK = (1.0, 0.0), (-0.3, 0.0)
HALL = [box((-3, 9), (1.5, 1.6)), box((-3, 9), (-1.6, -1.5)), box((-3.1, -3))]
STEP_DOWN = ((2.5, 0), (2.501, -0.15))


def cliff(x=0.7, height=0.5, pitch=0.45):
    return RangeModel((x, 0, height, 0, pitch, 0), "cliff", view=0)


@pytest.mark.parametrize("thing", [box((3, 3.1)), post(3, 0.1, 0.1)], ids=["wall", "post"])
def test_what_was_seen_is_not_erased_by_coming_within_a_blind_zone_that_the_lidar_does_not_declare(thing):
    world = World([*HALL, thing], {"scan": LidarModel(nearest=0.0)})
    world.spoil["scan"] = lambda ranges: np.where(ranges < 0.9, math.inf, ranges)
    world.drive(FULL, 6)
    assert 0.01 < world.least_gap < 0.06


@pytest.mark.parametrize("echo", [0.15, 0.8])
def test_one_false_echo_costs_nothing(echo):
    world = World([], {"sonar": RangeModel((0.7, 0, 0.3, 0, 0, 0))})
    world.spoil["sonar"] = lambda ranges: np.minimum(ranges, echo) if world.ticks == 31 else ranges
    assert all(world.drive(FULL, 0.05).obeyed for _ in range(60))


@pytest.mark.parametrize(("topic", "factor"), [("camera", 0.7), ("camera", 1.4), ("cliff", 1.5), ("scan", 0.3)])
def test_one_wrong_reading_never_blocks(topic, factor):
    world = World(HALL, {"scan": LidarModel(view=200), "camera": CameraModel(), "cliff": cliff()})
    world.spoil[topic] = lambda ranges: ranges * factor if world.ticks == 31 else ranges
    world.drive((0.6, 0), 2)
    assert all(world.drive((0.6, 0), 0.05).obeyed for _ in range(60))


@pytest.mark.parametrize(("height", "gone"), [(0.2, True), (0.5, False)])
def test_what_one_lidar_lost_sight_of_is_gone_once_another_at_its_height_sees_so(height, gone):
    sensors = {"scan": LidarModel((0.7, 0, 0.2, 0, 0, 0), view=90), "rear": LidarModel((0, 0, height, 0, 0, 0))}
    world = World([*HALL, box((1.6, 1.7), (0.5, 0.7), (0, 0.3))], sensors)
    world.drive((0.5, 0), 2)
    world.boxes.pop()
    world.drive((0, 0), 0.6)
    assert (world.assistant.perception.gap() > 1) == gone


def test_a_lidar_does_not_erase_a_box_that_is_under_its_plane():
    world = World([*HALL, box((2.5, 2.8), (-0.2, 0.2), (0, 0.12))], {"scan": LidarModel(), "camera": CameraModel()})
    world.drive(FULL, 6)
    assert 0.01 < world.least_gap < 0.08


def test_the_map_stays_small_however_long_the_robot_stands_or_turns():
    world = World(
        [*HALL, box((1.2, 2), z=(0.7, 0.74))], {"scan": LidarModel(view=180), "camera": CameraModel(width=48)}
    )
    sizes = []
    for _ in range(3):
        for turn in (0, 0.8, -0.8):
            world.drive((0, turn), 2)
        sizes.append(len(world.assistant.perception.map.marks.points))
    assert max(sizes) < 2.5 * sizes[0] < 5000


@pytest.mark.parametrize("hazard", [box((5, 5.1)), box((5, 5.3), (-0.2, 0.2), (0, 0.15))], ids=["wall", "unseen box"])
def test_odometry_that_shows_half_the_truth_is_scaled_up_and_named(hazard):
    world = World([*HALL, hazard], {"scan": LidarModel(), "camera": CameraModel((0, 0, 1.2, 0, 0.4, 0))})
    world.spoil["odom"] = lambda fields: {name: value / 2 for name, value in fields.items()}
    world.drive(FULL, 8)
    assert 0.01 < world.least_gap < 0.1
    assert "2.0 times" in world.problems["odom"]


def test_a_base_that_is_slower_than_its_commands_keeps_its_odometry():
    world = World([*HALL, box((5, 5.1))])
    for _ in range(100):
        world.drive(FULL, 0.05)
        world.velocity[0] = min(world.velocity[0], 0.45)
    assert not world.problems


def test_a_cliff_sensor_that_reads_minus_one_past_an_edge_shows_the_drop():
    world = World([], {"cliff": cliff()}, floor=STEP_DOWN)
    world.spoil["cliff"] = lambda ranges: np.where(ranges > 1.3, -1.0, ranges)
    assert "drop" in world.drive(FULL, 4).reason
    assert world.position.real + 0.7 < 2.5


@pytest.mark.parametrize("pitch", [0.7, 1.1])
def test_it_goes_no_faster_than_it_can_stop_within_a_cliff_sensors_reach(pitch):
    world = World([], {"cliff": cliff(height=0.25, pitch=pitch)}, floor=((1.5, 0), (1.501, -0.3)))
    step = world.drive(FULL, 1)
    assert (0.15 <= step.command[0] < 0.5, step.cause) == (True, Cause.LIMIT)
    assert world.drive(FULL, 4).cause is Cause.DROP
    assert world.position.real + 0.7 < 1.5
    assert world.drive(BACK, 0.5).obeyed


def test_a_sensor_with_no_reach_still_leaves_a_creep():
    world = World([], {"cliff": cliff(0.6, 0.05, math.pi / 2)})
    assert world.drive(FULL, 1).command[0] == pytest.approx(0.15)


def test_overriding_one_drop_leaves_the_next_guarded():
    floor = ((2, 0), (2.001, -0.1), (2.9, -0.1), (2.901, -0.6))
    world = World([], {"camera": CameraModel(width=120)}, floor=floor)
    world.drive(FULL, 3.5)
    world.drive(FULL, 10.5, insist=True)
    assert 2.6 < world.position.real + 0.7 < 2.9
    assert world.drive(FULL, 0.05, insist=True).cause is Cause.DROP


@pytest.mark.parametrize(
    ("allowed", "fresh", "crosses"), [(True, True, True), (True, False, False), (False, True, False)]
)
def test_a_latched_insist_crosses_a_drop_only_if_allowed_and_pressed_at_it(allowed, fresh, crosses):
    world = World([], {"camera": CameraModel()}, CHAIR | {"latch_crosses_drops": allowed}, STEP_DOWN)
    world.drive(FULL, 4, insist=not fresh, latched=not fresh)
    world.drive((0, 0), 0.5, insist=True, latched=True)
    assert world.drive(FULL, 2.8, insist=True, latched=True).cause is Cause.DROP
    assert (world.drive(FULL, 0.6, insist=True, latched=True).command[0] > 0.1) == crosses


@pytest.mark.parametrize("slipping", [False, True])
@pytest.mark.parametrize("scene", [{"boxes": [box((2.5, 2.6))]}, {"floor": STEP_DOWN}], ids=["wall", "fall"])
def test_it_can_back_away_after_insisting_against_a_wall_or_over_an_edge(scene, slipping):
    world = World(sensors={"scan": LidarModel(view=180), "camera": CameraModel()}, **scene)
    world.boxes += HALL
    world.drive(FULL, 4)
    stuck_at, slip = 1.8 if "boxes" in scene else 1.9, [0.0]
    world.spoil["odom"] = lambda fields: fields | {"x": fields["x"] + slip[0]}
    for _ in range(180):
        world.drive(FULL, 0.05, insist=True)
        over = max(world.position.real - stuck_at, 0)
        world.position -= over
        slip[0] += over * slipping
        world.velocity *= slipping or not over
    world.drive((0, 0), 0.5)
    assert "odom" not in world.problems
    world.drive(BACK, 2.5)
    assert world.position.real < stuck_at - 0.5
