import numpy as np
import pytest
from driving import CORNERS

from obedience_ros.errors import SettingError
from obedience_ros.teleop import BodySettings, Footprint

POINTS = np.random.default_rng(0).uniform(-0.45, 0.45, (5000, 2)).view(complex).ravel()


@pytest.mark.parametrize("corners", [CORNERS, CORNERS[::-1], [*CORNERS, CORNERS[0]], str([list(c) for c in CORNERS])])
def test_the_gap_to_a_rectangle_is_its_distance_however_it_is_written(corners):
    beyond = np.abs(POINTS.real - 0.05) - 0.25, np.abs(POINTS.imag) - 0.2
    exact = np.hypot(*np.maximum(beyond, 0))
    gaps = Footprint(BodySettings(footprint=corners)).gap(POINTS)
    assert gaps[exact > 0.02] == pytest.approx(exact[exact > 0.02], abs=1e-3)
    assert (gaps[np.maximum(*beyond) < -0.005] < 0).all()


def test_the_gap_to_a_disc_is_its_distance():
    gaps = Footprint(BodySettings(radius=0.3)).gap(POINTS)
    outside = np.abs(POINTS) > 0.2
    assert gaps[outside] == pytest.approx(np.abs(POINTS[outside]) - 0.3, abs=1e-4)


def test_the_space_between_forks_is_outside():
    forks = [(1, 0.4), (-0.3, 0.4), (-0.3, -0.4), (1, -0.4), (1, -0.3), (0.2, -0.3), (0.2, 0.3), (1, 0.3)]
    gaps = Footprint(BodySettings(footprint=forks)).gap(np.array([0.7 + 0.1j, 0.7 + 0.36j]))
    assert gaps == pytest.approx([0.2, -0.04], abs=1e-6)


def test_a_far_gap_is_never_overstated():
    far = 30 * POINTS
    assert (Footprint(BodySettings(radius=0.3)).gap(far) <= np.abs(far) - 0.3 + 1e-9).all()


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({}, "never guessed"),
        ({"footprint": "[]"}, "never guessed"),
        ({"footprint": CORNERS, "radius": 0.2}, "not both"),
        ({"footprint": CORNERS[:2]}, "3 to 256 corners"),
        ({"footprint": [1, 1, 0, 1, 0, 0, 1]}, "3 to 256 corners"),
        ({"footprint": [(1, 1), (-1, -1), (-1, 1), (1, -2)]}, "crossing itself"),
        ({"footprint": [(0, 0), (1, 1), (2, 2)]}, "enclose an area"),
        ({"footprint": [(300, 200), (-200, 200), (0, -200)]}, "from -10 to 10 m"),
    ],
)
def test_a_body_that_makes_no_sense_is_refused(body, cause):
    with pytest.raises(SettingError, match=cause):
        Footprint(BodySettings(**body))


@pytest.mark.parametrize("write", [list, str, np.array, lambda corners: np.ravel(corners).tolist()])
def test_corners_may_be_given_as_x_y_z(write):
    corners = [[0.3, 0.2, 0.0], [-0.2, 0.2, 0.0], [-0.2, -0.2, 0.0], [0.3, -0.2, 0.0]]
    assert Footprint(BodySettings(footprint=write(corners))).outline() == [(x, y) for x, y, _ in corners]


def test_an_outline_whose_every_third_number_is_zero_keeps_its_nose_however_often_it_is_read():
    corners = [(0.3, 0.2), (0, 0.25), (-0.3, 0), (-0.2, -0.2), (0, -0.25), (0.4, 0)]
    once = BodySettings(footprint=corners)
    assert Footprint(BodySettings(footprint=once.footprint)).outline() == Footprint(once).outline() == corners
