import math
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scan_shapes import BOX, bearings, scan

from obedience_ros.control.transforms import pose_from_angles
from obedience_ros.errors import InputError
from obedience_ros.teleop import AssistantSettings, Footprint
from obedience_ros.teleop.sensing.kinds.lidar import MAX_BEAMS, Lidar
from obedience_ros.teleop.sensing.mounting import Mounting
from obedience_ros.teleop.sensing.reading import Unusable

SETTINGS = AssistantSettings(footprint=BOX)
BODY = Footprint(SETTINGS)


def read(ranges, mount=(0, 0, 0, 0, 0, 0), floor=None, **fields):
    with suppress(Unusable):
        return Lidar().read(
            scan(ranges, **fields), Mounting(pose_from_angles(*mount), SETTINGS, BODY, BODY, None, floor)
        )


def sees(reading, points):
    return reading.sees(points, 0.0) if reading.sees else np.ones(len(points), bool)


def test_readings_outside_the_range_are_no_obstacles():
    assert np.abs(read([0.0, 2.0, 9.0, math.nan, math.inf]).points) == pytest.approx([2.0])
    assert len(read([math.inf] * 90, range_max=math.inf).points) == 0
    assert len(read([0.0, 2.0], range_min=0.0, mount=(1, 0, 0, 0, 0, 0)).points) == 1


@pytest.mark.parametrize("ranges", [[], [math.nan] * 9, [0.0] * 9, [0.15] * 90])
def test_a_scan_that_shows_nothing_beyond_the_body_is_no_data(ranges):
    assert read(ranges) is None


@pytest.mark.parametrize("mount", [(0, 0, 0, 0, 0, 0), (0.24, 0.1, 0, 0, 0.2, 1)])
@pytest.mark.parametrize("ranges", [[-math.inf] * 360, [-math.inf, math.nan] * 180, [-math.inf] * 5])
def test_what_is_too_close_to_measure_touches_the_outline(ranges, mount):
    gaps = BODY.gap(read(ranges, mount).touching)
    assert len(gaps) == ranges.count(-math.inf)
    assert np.all((gaps > 0) & (gaps < 0.01))


@pytest.mark.parametrize("distance", [0.15, -math.inf])
def test_own_posts_lie_inside_the_outline_and_hide_what_is_behind_them(distance):
    reading = read(np.where(np.abs(bearings()) < 0.1, distance, math.inf))
    assert len(reading.points) and (BODY.gap(reading.points) < 0).all()
    assert sees(reading, np.array([2, 2j])).tolist() == [False, True]


def test_too_close_blocks_if_it_is_too_wide_for_a_post_or_may_be_outside_the_body():
    across_the_seam = np.abs(bearings()) > math.radians(160)
    assert len(read(np.where(across_the_seam, -math.inf, 3.0)).touching) == across_the_seam.sum()
    assert read(np.where(np.abs(bearings()) < 0.01, -math.inf, math.inf), range_min=0.4).touching == pytest.approx(
        [0.255], abs=0.002
    )


def test_an_upside_down_lidar_swaps_left_and_right():
    assert read([1.0], (0, 0, 0, math.pi, 0, 0), angle_min=math.pi / 2).points == pytest.approx([-1j])


def test_a_tilted_lidar_foreshortens_and_ignores_the_floor_only_when_told_its_height():
    mount, to_floor = (0, 0, 0.5, 0, 0.3, 0), 0.5 / math.sin(0.3)
    beams = {"ranges": [1.0, to_floor], "angle_min": 0.0, "angle_increment": 1e-9}
    assert read(mount=mount, floor=0.0, **beams).points == pytest.approx([math.cos(0.3)])
    assert len(read(mount=mount, **beams).points) == 2


@given(st.sampled_from([0, 0.4, math.pi]), st.floats(-0.5, 0.5), st.floats(-3, 3), st.sampled_from([1, -1]))
def test_a_reading_sees_its_own_returns_and_not_its_blind_side(roll, pitch, yaw, way):
    mount = (0.1, -0.1, 0.3, roll, pitch, yaw)
    reading = read([2.0] * 100, mount, angle_min=-1.0 * way, angle_increment=0.02 * way)
    origin = 0.1 - 0.1j
    assert sees(reading, reading.points).all()
    assert not sees(reading, 2 * origin - reading.points).any()
    assert not sees(reading, origin + 5 * (reading.points - origin)).any()


def test_the_view_ends_at_the_last_beam_so_that_what_creeps_out_of_it_is_remembered():
    reading = read([2.0] * 3, angle_min=-0.1, angle_increment=0.1)
    assert sees(reading, np.exp(1j * np.array([-0.101, -0.099, 0.099, 0.101]))).tolist() == [False, True, True, False]


@pytest.mark.parametrize("nearest", [0.1, 0.9])
def test_an_all_round_reading_has_no_seam(nearest):
    assert sees(read([2.0] * 360, range_min=nearest), np.exp(1j * np.linspace(-4, 4, 10_000))).all()


@pytest.mark.filterwarnings("error")
@given(st.lists(st.floats(width=32), max_size=12), *[st.floats(width=32) | st.floats(0, 3)] * 4)
def test_any_scan_gives_finite_points_or_an_error(ranges, first, increment, nearest, farthest):
    with suppress(InputError):
        if reading := read(ranges, angle_min=first, angle_increment=increment, range_min=nearest, range_max=farthest):
            assert np.isfinite(reading.points).all()
            assert sees(reading, reading.points).shape == reading.points.shape


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"ranges": [1.0] * (MAX_BEAMS + 1)}, "beams"),
        ({"ranges": [1.0] * 360, "angle_increment": 1.0}, "radians"),
        ({"ranges": [1.0], "range_max": 0.0}, "range_max"),
        ({"ranges": [1.0], "mount": (0, 0, 0, 0, 1.5, 0)}, "tilted"),
    ],
)
def test_an_impossible_scan_names_the_cause(fields, cause):
    with pytest.raises(InputError, match=cause):
        read(**fields)
