import numpy as np
import pytest

from obedience_ros.studies.braking import Braking, Filtering
from obedience_ros.teleop import AssistantSettings

BRAKING = Braking(AssistantSettings(radius=0.2, margin=0.025))


def wall(x):
    return np.column_stack([np.full(201, x), np.linspace(-1, 1, 201)])


@pytest.mark.parametrize(("x", "speed"), [(2, 1), (0.68, 0.5), (0.38, 0.2), (0.3, 0)])
def test_an_order_is_scaled_by_its_time_to_collision(x, speed):
    assert BRAKING(0, (1, 0), (0, 0), wall(x)) == pytest.approx((speed, 0))


def test_it_never_steers():
    speed, turn = BRAKING(0, (1, 0.4), (0, 0), wall(0.7))
    assert speed < 1
    assert turn / speed == pytest.approx(0.4)


@pytest.mark.parametrize("order", [(-0.3, 0), (0, 1)])
def test_a_robot_within_the_margin_is_not_trapped(order):
    assert BRAKING(0, order, (0, 0), wall(0.21)) == order


def test_the_filter_takes_out_a_tremor_and_still_brakes_and_stops_at_once():
    helper = Filtering(AssistantSettings(radius=0.2, margin=0.025))
    turns = [helper(time, (1, np.sin(25 * time)), (0, 0), wall(9))[1] for time in np.arange(0, 4, 0.05)]
    assert np.std(turns[20:]) == pytest.approx(0.27 / np.sqrt(2), rel=0.1)
    assert helper(4, (1, 0), (0, 0), wall(0.68))[0] == pytest.approx(0.5)
    assert helper(4.05, (0, 0), (0, 0), wall(9)) == (0, 0)
