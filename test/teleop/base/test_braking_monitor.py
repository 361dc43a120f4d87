import numpy as np
import pytest

from obedience_ros.teleop import BodySettings
from obedience_ros.teleop.base.braking import BrakingMonitor
from obedience_ros.teleop.base.kinematics import STILL, Motion

LIMITS = BodySettings(radius=0.2, max_speed=1.0, max_accel=1.0)


def drive(monitor, braking, delay=0.1, gain=1.0, stops=6, seed=0, sent=lambda speed: speed):
    random, speed = np.random.default_rng(seed), 0.0
    orders = np.repeat([(random.uniform(0.5, 1), 0.0) for _ in range(stops)], 80) * random.choice((-1, 1))
    for tick, order in enumerate(orders):
        monitor.command(Motion(sent(order)))
        speed += np.clip(gain * orders[max(tick - round(delay * 20), 0)] - speed, -braking / 20, braking / 20)
        monitor.measure(tick / 20, Motion(speed + random.normal(0, 0.02)))
    return monitor.warning()


@pytest.mark.parametrize("seed", range(5))
def test_it_warns_only_of_a_base_that_is_worse_than_its_settings(seed):
    def warning(**base):
        return drive(BrakingMonitor(LIMITS, 0.1), seed=seed, **base)

    assert warning(braking=1.0) == warning(braking=3.0, delay=0) == warning(braking=1.0, gain=1.1) == ""
    assert "max_accel" in warning(braking=0.55) and "max_turn_accel" not in warning(braking=0.55)
    assert "calibrate" in warning(braking=1.0, delay=0.5)


def test_two_poor_stops_are_no_habit_and_good_ones_end_the_warning():
    monitor = BrakingMonitor(LIMITS, 0.1)
    assert not drive(monitor, 0.5, stops=2)
    assert drive(monitor, 0.5, stops=1)
    assert not drive(monitor, 1.0, stops=3)


def test_a_base_that_something_else_drives_is_not_judged():
    assert not drive(BrakingMonitor(LIMITS, 0.1), 0.3, sent=lambda speed: STILL.speed)
