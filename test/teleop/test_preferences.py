"""`steering`, the limits that are kept for each operator, and help on each kind of base."""

import math

import numpy as np
import pytest
from driving import CORRIDOR, OPEN, assistant, practise, shaky, trained, wall

from obedience_ros.errors import SettingError


@pytest.mark.parametrize("base", [{}, {"holonomic": True}, {"min_turn_radius": 0.8}])
def test_never_only_takes_away_on_each_axis(base):
    rng, helper = np.random.default_rng(0), assistant(steering="never", **base)
    helper.restore({**trained().state(), "preferences": {"steering": "always"}})
    for tick in range(150):
        order = rng.uniform(-1, 1, 3)
        step = helper.step(tick / 20, order[:2], None, rng.uniform(-1, 1, (8, 2)), sideways=order[2])
        shares = np.array([*step.command, step.sideways]) / order
        assert ((shares >= 0) & (shares <= 1 + 1e-9)).all()


def test_choices_are_kept_in_the_profile_and_a_lowered_limit_keeps_the_path():
    first, second = assistant(), assistant()
    first.adjust(steering="never", max_speed=0.25)
    second.restore(first.state())
    assert second.summary().steering_mode == "never"
    assert second.step(0, (0.5, 1.0), None, OPEN).command == (0.25, 0.5)


def test_a_stored_limit_never_lifts_a_slower_robots():
    fast, slow = assistant(), assistant(max_speed=0.3)
    fast.adjust(max_speed=0.8)
    slow.restore(fast.state())
    assert slow.summary().speed_limit == 0.3


@pytest.mark.parametrize("change", [{"max_speed": 1.1}, {"max_reverse": 0.9}, {"margin": 0.01}, {"steering": "often"}])
def test_other_changes_are_refused(change):
    with pytest.raises(SettingError, match=next(iter(change))):
        assistant().adjust(**change)


def test_a_tiny_sideways_order_stops_neither_learning_nor_steering():
    helper = assistant()
    steps = practise(helper, sideways=0.0001)
    assert helper.summary().steering and any("keep clear" in step.reason for step in steps)


def test_a_car_is_helped_within_its_lock():
    steps = practise(assistant(min_turn_radius=0.8), shaky, CORRIDOR, seconds=14)
    assert any(step.mode == "assisting" for step in steps)
    assert all(abs(step.command[1]) * 0.8 <= abs(step.command[0]) + 1e-9 for step in steps)


def test_a_holonomic_base_is_steadied_sideways_and_slides_along_a_wall():
    helper = assistant(holonomic=True, steering="always")
    sent = [helper.step(n / 20, (0, 0), None, OPEN, sideways=0.5 + 0.3 * math.sin(n)).sideways for n in range(60)]
    assert np.mean(sent[30:]) == pytest.approx(0.5, abs=0.03) and np.std(sent[30:]) < 0.05
    step = assistant(holonomic=True).step(0, (0.5, 0), (0, 0), wall(-2 + 0.225j, 2 + 0.225j), sideways=0.5)
    assert (step.command, step.sideways) == ((0.5, 0), 0)
