"""Depth cameras and 3-D lidars as they really are: tilted, noisy, misplaced, failed, or merely odd."""

import math
from contextlib import suppress
from types import SimpleNamespace as Message

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scan_shapes import header, transform
from scipy.spatial.transform import Rotation
from sensor_rig import CHAIR, EPOCH, CameraModel, ImageModel, LidarModel, World, box, cast, cloud, ring_lidar

from obedience_ros.control.transforms import pose_from_angles
from obedience_ros.errors import InputError
from obedience_ros.teleop import Assistant, Mode
from obedience_ros.teleop.sensing.depth.floor import fit_floor
from obedience_ros.teleop.sensing.kinds.cloud import sample
from obedience_ros.teleop.sensing.kinds.depth import image_points, sample_image

FULL, STEP_DOWN = (1.0, 0.0), ((2.5, 0), (2.501, -0.15))
SEATED = CHAIR | {"upper_footprint": [(0.25, 0.32), (-0.35, 0.32), (-0.35, -0.32), (0.25, -0.32)], "upper_height": 0.65}
CLIMBER = CHAIR | {"max_step": 0.06, "max_slope": 0.18}


def obeys(world, seconds, order=(0.8, 0)):
    world.drive((0, 0), 0.1)
    return all(world.drive(order, 0.05).obeyed for _ in range(round(seconds / 0.05)))


def toes(world):
    return world.position.real + 0.7


@pytest.mark.parametrize("encoding", ["16UC1", "32FC1"])
@pytest.mark.parametrize("messages", ["plain", "rosbags"])
def test_a_depth_image_shows_a_drop(encoding, messages):
    world = World([], {"depth": ImageModel(encoding)}, floor=STEP_DOWN, messages=messages)
    assert "drop" in world.drive(FULL, 3.5).reason
    assert 2.35 < toes(world) < 2.5


def test_a_depth_image_without_its_camera_info_is_named():
    world = World([], {"depth": ImageModel()})
    world.spoil["camera_info"] = lambda info: None
    assert world.drive(FULL, 0.2).mode is Mode.NO_SCAN
    assert "camera_info" in world.problems["depth"]


def test_a_sampled_image_or_cloud_gives_the_same_points_again():
    model = ImageModel(width=640)
    image = model.message(np.random.default_rng(0).uniform(1, 3, len(model.rays)), 0.0)
    pixels, points = sample_image(image), image_points(image, model.info)
    vars(image).update(data=pixels.tobytes(), height=len(pixels), width=pixels.shape[1], step=pixels[0].nbytes)
    np.testing.assert_array_equal(image_points(image, model.info), points)
    for width in (640, None):
        once = sample(cloud(model.rays, width))
        np.testing.assert_array_equal(sample(cloud(once.reshape(3, -1).T, once.shape[2])), once)


@pytest.mark.parametrize(
    ("change", "cause"), [({"encoding": "rgb8"}, "16UC1"), ({"data": b"1"}, "bytes"), ({"k": [0] * 9}, "focal")]
)
def test_a_malformed_image_is_named(change, cause):
    model = ImageModel()
    image = Message(**vars(model.message(np.ones(len(model.rays)), 0.0)) | change)
    with pytest.raises(InputError, match=cause):
        image_points(image, Message(**vars(model.info) | change))


@pytest.mark.parametrize("row_step", [0, 16 * 12])
def test_a_row_step_that_is_zero_or_the_size_of_all_the_data_is_read(row_step):
    plain, odd = (cloud(np.arange(36.0).reshape(12, 3), 4) for _ in range(2))
    odd.row_step = row_step
    np.testing.assert_array_equal(sample(odd), sample(plain))


@pytest.mark.filterwarnings("error")
@settings(max_examples=60, deadline=None)
@given(
    st.lists(st.tuples(*[st.floats(width=32) | st.floats(-3, 3)] * 3), max_size=12), st.floats(0, 1.5), st.booleans()
)
@example([(0, 0, 1)] * 3, 0.0, False)
def test_any_cloud_gives_finite_marks_or_an_error(points, height, nan_is_free):
    wiring = {"cloud_topics": ["c"], "cloud_pose": [0, 0, height, 0, 0.3, 0], "nan_is_free": ["c"] * nan_is_free}
    helper = Assistant(**CHAIR, scan_topics=[], **wiring)
    for time in (0, 0.1):
        with suppress(InputError):
            helper.receive(time, "c", cloud(np.reshape(points, (-1, 3))))
    assert np.isfinite(helper.perception.map.marks.points).all()


@pytest.mark.parametrize(("robot", "nearest"), [(CHAIR, 0.7), (SEATED, 0.25)], ids=["one outline", "two"])
def test_the_knees_go_under_a_table_and_the_trunk_does_not(robot, nearest):
    world = World([box((2, 2.8), (-0.6, 0.6), (0.72, 0.75))], {"camera": CameraModel((0, 0, 1.2, 0, 0.4, 0))}, robot)
    world.drive(FULL, 5)
    assert 0.01 < 2 - world.position.real - nearest < 0.08


@pytest.mark.parametrize(("robot", "climbs"), [(CHAIR, False), (CLIMBER, True)], ids=["default", "climber"])
@pytest.mark.parametrize("floor", [((2, 0), (2.001, 0.05)), ((2, 0), (3.8, 0.3))], ids=["step", "ramp"])
def test_what_the_robot_can_climb_is_floor(robot, climbs, floor):
    assert obeys(World([], {"camera": CameraModel(width=160)}, robot, floor), 3) == climbs


def test_a_low_lidars_returns_from_a_ramp_that_the_camera_sees_are_floor():
    sensors = {"scan": LidarModel((0.6, 0, 0.1, 0, 0, 0), view=60), "camera": CameraModel()}
    assert obeys(World([], sensors, CLIMBER, ((2, 0), (5, 0.45))), 3.5, FULL)


def test_pixels_that_fly_between_the_riders_knees_and_the_floor_are_nothing():
    world = World([], {"camera": CameraModel((0, 0, 1.2, 0, 0.45, 0), width=160)}, SEATED)
    model, random = world.models["camera"], np.random.default_rng(0)
    rays = model.rays @ pose_from_angles(*model.pose)[:3, :3].T
    knees = cast(np.array(model.pose[:3]), rays, [box((0.2, 0.62), (-0.2, 0.2), (0.1, 0.6))], ((0, -9),))
    flying = (knees > 2) & (np.roll(knees, -160) < 2)
    world.spoil["camera"] = lambda ranges: np.minimum(ranges, knees) * np.where(flying, random.uniform(0.7, 0.9), 1)
    assert obeys(world, 2)


@given(st.floats(-0.12, 0.12), st.floats(-0.12, 0.12), st.floats(-0.1, 0.1))
@settings(max_examples=15, deadline=None)
def test_the_floor_gives_a_cameras_height_and_tilt(roll, pitch, lower):
    told = CameraModel(width=40).rays @ pose_from_angles(0, 0, 0, 0, 0.45, 0)[:3, :3].T
    true = told @ pose_from_angles(0, 0, 0, roll, pitch, 0)[:3, :3].T
    ranges = cast(np.array([0, 0, 1 - lower]), true, [box((3, 4), (-9, 9))], ((0, 0),))
    floor = fit_floor((told * ranges[:, None]).T, 1.0)
    assert (floor.height, floor.roll, floor.pitch) == pytest.approx((1 - lower, roll, pitch), abs=0.01)


def grainy(noise, **scene):
    """A world whose camera errs by `noise` times the square of the depth, in patches of four by four pixels."""
    world = World(sensors={"camera": (model := CameraModel(width=96))}, noise=0, **scene)

    def spoil(ranges):
        patches = world.rng.normal(size=(18, 24)).repeat(4, 0).repeat(4, 1).ravel()
        return ranges / np.maximum(1 - noise * patches * np.minimum(ranges, 9) * model.rays[:, 0], 0.5)

    world.spoil["camera"] = spoil
    return world


@pytest.mark.parametrize("noise", [0.012, 0.02])
@pytest.mark.parametrize(
    "scene", [{"boxes": [box((4, 4.4), (-0.3, 0.3), (0, 0.15))]}, {"floor": ((4, 0), (4.001, -0.15))}], ids=str
)
def test_a_noisy_camera_crosses_clear_floor_and_still_shows_a_kerb(noise, scene):
    world = grainy(noise, **scene)
    world.drive((0.8, 0), 6)
    assert 3.75 < toes(world) < 4


def test_a_camera_too_noisy_to_show_a_kerb_is_lost_and_named():
    world = grainy(0.04)
    assert world.drive(FULL, 1).mode is Mode.NO_SCAN
    assert "scatter by" in world.problems["camera"]


def test_clutter_on_the_floor_is_not_taken_for_noise():
    rng = np.random.default_rng(0)
    heap = [box((x, x + 0.1), (y, y + 0.1), (0, z)) for x, y, z in rng.uniform((1, -1, 0.1), (2, 1, 0.3), (80, 3))]
    world = World(heap, {"camera": CameraModel()})
    assert "obstacle" in world.drive(FULL, 2).reason
    assert not world.problems and world.least_gap > 0


@pytest.mark.parametrize("degrees", [-4, 4])
def test_a_camera_whose_tilt_is_a_little_out_learns_it_from_the_floor(degrees):
    told = [0.3, 0, 1.0, 0.02, 0.45 + math.radians(degrees), 0]
    world = World([], {"camera": CameraModel()}, floor=((4.5, 0), (4.501, -0.15)), cloud_pose=told)
    world.drive((0, 0), 2)
    assert obeys(world, 3)
    assert "drop" in world.drive(FULL, 3).reason
    assert 4.35 < toes(world) < 4.5


def test_a_lamp_mirrored_in_the_floor_is_no_drop_but_a_deep_hatch_is():
    world = World([], {"camera": CameraModel(width=160)})
    lamp = np.abs(np.arange(160 * 120) // 160 - 70) + np.abs(np.arange(160 * 120) % 160 - 80) < 8
    world.spoil["camera"] = lambda ranges: ranges * np.where(lamp, 3.5, 1)
    assert obeys(world, 2)
    world = World([], {"camera": CameraModel()})
    world.dig((2.5, 3.2), (-0.35, 0.35), depth=2.5)
    world._paving = [np.array([(x0, y0, -0.1), top]) for (x0, y0, _), top in world._paving]
    assert "drop" in world.drive(FULL, 3.5).reason


def failed(world):
    return lambda ranges: np.where(world.rng.random(len(ranges)) < 0.99, 0, world.rng.uniform(0, 0.15, len(ranges)))


def no_floor(world):
    return lambda ranges: np.where(world.models["points"].rays[:, 2] < 0.25, np.nan, ranges)


@pytest.mark.parametrize(
    ("model", "fault", "words"),
    [(ring_lidar((0.3, 0, 0.6, 0, 0, 0), range(-30, 15, 3)), failed, "no data"), (CameraModel(), no_floor, "no floor")],
)
def test_a_sensor_that_cannot_be_right_is_lost_and_named(model, fault, words):
    model.nearest = 0
    world = World([box((5, 5.1), (-9, 9))], {"points": model})
    world.drive(FULL, 0.5)
    world.spoil["points"] = fault(world)
    assert world.drive(FULL, 0.7).mode is Mode.NO_SCAN
    assert words in world.problems["points"]


@pytest.mark.parametrize("walls", [[], [box((-9, 9), (1.5, 1.6)), box((-9, 9), (-1.6, -1.5))]], ids=["open", "hall"])
def test_a_cloud_whose_axes_are_not_those_of_its_pose_is_lost_and_the_cause_named(walls):
    world = World(walls, {"points": CameraModel()}, floor=STEP_DOWN, cloud_pose=ImageModel().pose)
    assert world.drive(FULL, 1).mode is Mode.NO_SCAN
    assert "look along x" in world.problems["points"]
    assert world.position == 0


def test_a_high_level_ring_lidar_says_that_it_cannot_show_drops_and_takes_a_box_for_an_obstacle():
    world = World(
        [box((4, 4.5), (-0.3, 0.3), (0, 0.45))], {"points": ring_lidar((0, 0, 1, 0, 0, 0), range(-15, 16, 2))}
    )
    assert "obstacle" in world.drive(FULL, 6).reason
    assert 0.01 < world.least_gap < 0.1
    assert "cannot show drops" in world.sensors.warnings()["points"]
    assert not world.problems


@pytest.mark.parametrize("fused", [False, True])
@pytest.mark.parametrize(
    "scene", [{"boxes": [box((2.5, 3), z=(0, 0.15))]}, {"boxes": [box((2.5, 3), z=(0.7, 0.74))]}, {"floor": STEP_DOWN}]
)
def test_unorganised_and_fused_clouds_show_the_same_hazards(fused, scene):
    model = CameraModel(width=120)
    mount = pose_from_angles(*model.pose) if fused else np.eye(4)

    def message(ranges, stamp):
        points = (model.rays * ranges[:, None])[(ranges > 0.25) & (ranges < 8)]
        return cloud(np.random.default_rng(0).permutation(points @ mount[:3, :3].T + mount[:3, 3]), stamp=stamp)

    model.message = message
    world = World(sensors={"points": model}, cloud_pose=[0] * 6 if fused else model.pose, **scene)
    assert world.drive(FULL, 4).command[0] < 0.05
    assert 2.25 < toes(world) < 2.49


@pytest.mark.parametrize("swing", [0.0, 0.002, 0.25], ids=["fixed", "jitter", "joint"])
def test_a_camera_is_placed_by_tf_until_that_goes_stale(swing):
    world = World([], {"camera": CameraModel()}, floor=STEP_DOWN, cloud_pose=None)
    model = world.models["camera"]
    model.message = lambda ranges, stamp: Message(
        **vars(CameraModel.message(model, ranges, stamp)) | {"header": header("head", stamp)}
    )
    for _ in range(80):
        time = world.time + 0.05
        model.pose = (0.3, 0, 1.0, 0, 0.45 + swing * math.sin(3 * time) / 2, swing * math.sin(5 * time))
        link = transform("base_link", "head", model.pose[:3], Rotation.from_euler("xyz", model.pose[3:]).as_quat())
        link.header = header(stamp=EPOCH + time)
        world.assistant.receive(time, "tf", Message(transforms=[link]))
        step = world.drive(FULL, 0.05)
    assert "drop" in step.reason
    assert 2.35 < toes(world) < 2.5
    with pytest.raises(InputError, match="'head'"):
        world.drive((0, 0), 2.2)
