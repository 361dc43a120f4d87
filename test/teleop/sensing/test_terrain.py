"""Table tops, ramps and drops, as depth cameras, sonars and cliff sensors show them."""

import math

import numpy as np
import pytest
from sensor_rig import CameraModel, LidarModel, RangeModel, World, box, cloud, post, ring_lidar

from obedience_ros.errors import InputError
from obedience_ros.teleop.sensing.kinds.cloud import sample

FULL, BACK = (1.0, 0.0), (-0.3, 0.0)
STEP_DOWN = ((2.5, 0), (2.501, -0.15))


def camera(**settings):
    return {"camera": CameraModel(**settings)}


def cliff(y=0.0):
    return {"scan": LidarModel(), "cliff": RangeModel((0.7, y, 0.5, 0, 0.45, 0), "cliff", view=0)}


def lidar_3d():
    return {"points": ring_lidar((0.3, 0, 0.6, 0, 0, 0), np.linspace(-30, 15, 24))}


@pytest.mark.parametrize("sensors", [lidar_3d, lambda: camera() | {"scan": LidarModel()}])
@pytest.mark.parametrize("heights", [(0.7, 0.74), (0, 0.1)], ids=["table", "kerb"])
def test_it_stops_at_what_a_flat_lidar_misses_and_backs_away(sensors, heights):
    world = World([box((2.2, 3), (-0.6, 0.6), heights)], sensors())
    assert "obstacle" in world.drive(FULL, 3.5).reason
    assert 0.005 < world.least_gap < 0.1
    assert world.drive(BACK, 0.3).obeyed


@pytest.mark.parametrize("sensors", [camera, cliff])
@pytest.mark.parametrize(
    "floor",
    [((1.5, 0), (3.9, 0.2)), ((1.5, 0), (3.9, -0.2)), ((2, 0), (2.001, 0.02), (2.1, 0.02), (2.101, 0))],
    ids=["up", "down", "threshold"],
)
def test_ramps_and_thresholds_are_floor_and_a_lintel_is_no_obstacle(sensors, floor):
    models = {topic: model for topic, model in sensors().items() if topic != "scan"}
    world = World([box((3, 3.2), z=(1.7, 2.5))], models, floor=floor)
    assert all(world.drive((0.7, 0), 0.05).obeyed for _ in range(150))


@pytest.mark.parametrize("sensors", [camera, lidar_3d, cliff])
@pytest.mark.parametrize("depth", [0.2, 1.0])
def test_it_stops_short_of_a_drop_and_backs_away(sensors, depth):
    world = World([], sensors(), floor=((2.5, 0), (2.501, -depth)))
    assert "drop" in world.drive(FULL, 4).reason
    assert 2.15 < world.position.real + 0.7 < 2.5
    assert world.drive(BACK, 0.3).obeyed


def test_an_upright_face_is_no_drop_wherever_noise_parts_it():
    for face in np.arange(0.9, 0.96, 0.005):
        world = World([box((face, 9), (-9, 9), (0, 0.1))], camera(), noise=0.01)
        world.drive((0, 0), 0.05)
        assert len(world.assistant.perception.surroundings().drops) == 0


@pytest.mark.parametrize("side", [0.42, 0.46])
def test_it_passes_close_by_a_pit_whose_edge_it_has_seen(side):
    """The edge leaves the view before the pit does, and must not then be guessed to lie nearer."""
    world = World([], camera())
    world.dig((2, 2.8), (side, 1.2))
    assert all(world.drive((0.6, 0), 0.05).obeyed for _ in range(100))


@pytest.mark.parametrize("heading", [0, 0.5, 1.0])
@pytest.mark.parametrize("start", [0.15, 1.5], ids=["edge out of view", "edge in view"])
def test_no_corner_goes_over_an_edge_at_any_angle(heading, start):
    world, corners = World([], camera(), floor=STEP_DOWN), np.array([0.7 + 0.32j, 0.7 - 0.32j]) * np.exp(1j * heading)
    world.heading, world.position = heading, 2.5 - corners.real.max() - start * math.cos(heading) + 0j
    assert "drop" in world.drive(FULL, 4).reason
    assert 2.35 < (world.position + corners).real.max() < 2.5


@pytest.mark.parametrize("latched", [False, True])
def test_only_three_seconds_of_holding_insist_take_it_over_a_drop(latched):
    world = World([], camera(), floor=STEP_DOWN)
    world.drive(FULL, 4)
    assert "drop" in world.drive(FULL, 2.8, insist=True, latched=latched).reason
    world.drive(FULL, 0.05)
    assert "drop" in world.drive(FULL, 0.5, insist=True, latched=latched).reason
    assert world.position.real + 0.7 < 2.5
    assert world.drive(FULL, 2.7, insist=True, latched=latched).command[0] == pytest.approx(0 if latched else 0.15)


def test_a_drop_is_not_crept_over_when_its_sensor_is_lost():
    world = World([], camera(), floor=STEP_DOWN)
    world.drive(FULL, 2)
    world.spoil["camera"] = lambda ranges: None
    world.drive(FULL, 2)
    world.drive((0, 0), 0.1)
    world.drive(FULL, 4)
    assert 2.2 < world.position.real + 0.7 < 2.5


@pytest.mark.parametrize("y", [0, 0.3])
def test_a_cliff_sensor_under_the_body_bars_only_its_own_direction(y):
    world = World([], {"cliff": RangeModel((0.65, y, 0.05, 0, math.pi / 2, 0), "cliff", view=0)})
    world.drive((0, 0), 0.2)
    world.spoil["cliff"] = lambda ranges: ranges * math.inf
    assert world.drive(FULL, 0.3).command == (0, 0)
    del world.spoil["cliff"]
    assert world.drive((0.01, 0), 0.15).reason.startswith("obeying")
    world.spoil["cliff"] = lambda ranges: ranges * math.inf
    assert world.drive(BACK, 1).obeyed


def test_a_sonar_stops_it_at_glass_and_lets_it_on_once_that_has_gone():
    world = World([box((2.5, 2.6))], {"sonar": RangeModel((0.6, 0, 0.3, 0, 0, 0))})
    world.drive(FULL, 4)
    assert 0.01 < world.least_gap < 0.06
    world.boxes.clear()
    assert world.drive(FULL, 1).obeyed


@pytest.mark.parametrize(("lidar", "kept"), [({}, True), ({"scan": LidarModel()}, False)])
def test_an_arc_that_has_left_a_sonars_cone_is_kept_unless_a_lidar_explains_its_echo(lidar, kept):
    world = World([box((1.5, 1.6), (0.2, 1))], {"sonar": RangeModel((0.6, 0, 0.3, 0, 0, 0))} | lidar)
    world.drive((0, 0), 0.3)
    world.drive((0, 1), 1.2)
    world.drive((0, 0), 1)
    places = world.assistant.perception.surroundings().obstacles * np.exp(1j * world.heading)
    assert (places.imag < 0).any() == kept


@pytest.mark.parametrize("lidar", [{}, {"scan": LidarModel()}], ids=["far", "near"])
def test_a_door_that_opens_is_no_longer_in_the_way(lidar):
    """Close up, the camera cannot see all of it go, but the lidar can."""
    world = World([box((2, 2.05), (-0.5, 0.5))], camera(pose=(0.6, 0, 0.5, 0, 0.2, 0)) | lidar)
    world.drive(FULL if lidar else (0, 0), 3)
    world.boxes.clear()
    world.drive(FULL, 3)
    assert world.position.real > 2


def test_the_riders_knees_may_move_and_hide_nothing():
    world = World([box((0.52, 0.58), (-0.25, 0.25), (0, 0.7)), box((1.5, 2), z=(0.7, 0.74))], camera())
    world.drive((0, 0), 0.1)
    assert world.sensors.status(world.time)[0].own_returns > 0
    world.boxes[0] += (0.1, 0, 0)
    world.drive((0, 0), 0.2)
    assert world.assistant.perception.gap() == pytest.approx(0.8, abs=0.05)


@pytest.mark.parametrize("thin", [post(2.3, -0.27), box((2.3, 2.33), z=(0.9, 0.93))], ids=["pole", "rail"])
def test_three_centimetres_are_found_at_two_metres_in_a_noisy_full_size_cloud(thin):
    world = World([thin], camera(width=640), noise=0.01)
    world.spoil["camera"] = lambda ranges: ranges * np.where(world.rng.random(len(ranges)) < 1e-3, 0.6, 1)
    world.drive((0, 0), 0.15)
    found = world.assistant.perception.surroundings()
    assert world.assistant.perception.gap() == pytest.approx(1.6, abs=0.05)
    assert len(found.drops) == 0


def test_any_layout_of_a_cloud_gives_the_same_points():
    points = np.arange(36.0).reshape(12, 3)
    plain, other = cloud(points, 4), cloud(points, 4)
    rows = np.zeros((3, 5, 4), ">f8")
    rows[:, :4, 1:] = points.reshape(3, 4, 3)
    other.data, other.is_bigendian, other.point_step, other.row_step = rows.tobytes(), True, 32, 160
    for index, field in enumerate(other.fields):
        field.offset, field.datatype = 8 + 8 * index, 8
    assert sample(plain).tolist() == sample(other).tolist() == points.T.reshape(3, 3, 4).tolist()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"data": b"123"}, "bytes"),
        ({"fields": []}, "x, y and z"),
        ({"point_step": 4}, "bytes"),
        ({"width": 10**9}, "most"),
    ],
)
def test_a_malformed_cloud_is_named(change, cause):
    message = cloud(np.ones((12, 3)))
    vars(message).update(change)
    with pytest.raises(InputError, match=cause):
        sample(message)


@pytest.mark.parametrize("sensors", [{"sonar": RangeModel((0.6, 0, 0.3, 0, 0, 0))}, camera()], ids=["sonar", "camera"])
def test_someone_who_walks_across_its_view_leaves_no_trace(sensors):
    world = World([], sensors | {"scan": LidarModel()})
    for y in np.arange(-1.5, 2.5, 0.05):
        world.boxes = [box((0.9, 1.15), (y, y + 0.3))]
        world.drive((0, 0), 0.05)
    assert all(world.drive(FULL, 0.05).obeyed for _ in range(30))
