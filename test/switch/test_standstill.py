import math

import pytest

from obedience_ros.switch.standstill import Standstill


def after_a_second(x=lambda time: 0.0, yaw=lambda time: 0.0, speed=0.0):
    standstill = Standstill()
    for time in (step / 20 for step in range(21)):
        standstill.hear(time, (x(time), 0, 0), (0, 0, math.sin(yaw(time) / 2), math.cos(yaw(time) / 2)), speed, 0.0)
    return standstill


@pytest.mark.parametrize(
    "odometry",
    [{"speed": 0.1}, {"speed": math.nan}, {"x": lambda time: 0.03 * time}, {"yaw": lambda time: 0.1 * time}],
    ids=["the twist alone", "NaN", "the position alone", "the heading alone"],
)
def test_any_sign_of_motion_counts(odometry):
    assert after_a_second(**odometry).motion(1, published=True) == "moving"


def test_noise_and_a_heading_that_wraps_are_rest():
    jitter = after_a_second(
        lambda time: 0.002 * math.sin(50 * time), lambda time: math.pi * (-1) ** round(20 * time), 0.01
    )
    assert jitter.motion(1, published=True) == "at rest"


def test_a_command_that_odometry_may_not_show_yet_is_motion():
    standstill = after_a_second()
    standstill.drive(1)
    assert standstill.motion(1, published=True) == "moving"


def test_silent_odometry_is_not_rest():
    assert after_a_second().motion(3, published=False) == "unknown"
    assert [Standstill().motion(0, published=published) for published in (True, False)] == ["unknown", "unmeasured"]
