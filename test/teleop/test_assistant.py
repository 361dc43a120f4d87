"""The assistant's five promises, and what it does with bad input."""

import math

import numpy as np
import pytest
from driving import CORRIDOR, OPEN, assistant, practise, shaky, trained, wall

from obedience_ros.errors import InputError, SettingError
from obedience_ros.teleop import Mode

BLOCKED = wall(0.32 - 1j, 0.32 + 1j)


@pytest.mark.parametrize("make", [trained, lambda: assistant(learn=False)], ids=["trained", "frozen"])
@pytest.mark.parametrize("seed", range(3))
def test_no_command_leaves_the_envelope(make, seed):
    rng, helper, tops = np.random.default_rng(seed), make(), np.array([1.0, 1.5])
    times = 21 + np.cumsum(rng.choice([0.001, 0.02, 0.05, 0.3], 500))
    touch = np.repeat(rng.choice([0.05, 0.3, 1], 25), 20)[:, None]
    orders = rng.uniform((-0.4, -1), 1, (500, 2)) * (rng.random((500, 2)) < 0.85) * touch
    steered = 0
    for time, order in zip(times, orders, strict=True):
        step = helper.step(time, order * tops, rng.uniform(-0.5, 0.8, 2), rng.uniform(-1.5, 1.5, (12, 2)))
        (speed, turn), recent = step.command / tops, orders[(time - 0.5 <= times) & (times <= time)]
        assert order.any() or step.command == (0, 0)
        assert speed * order[0] >= 0
        assert abs(speed) <= (recent[:, 0] * np.sign(order[0])).max() + 1e-9
        assert abs(turn) <= np.abs(recent).max() + 1e-9
        assert abs(turn - order[1]) <= 1 + 1e-9
        steered += step.mode is Mode.ASSISTING
    assert steered > 30


def test_it_guards_from_the_first_order():
    step = assistant().step(0, (1, 0), (0, 0), BLOCKED)
    assert (step.command, step.mode) == ((0, 0), Mode.BRAKING)
    assert "insist" in step.reason


def test_an_order_over_a_limit_is_explained_by_the_limit():
    over, within = (assistant(max_reverse=0.3).step(0, (speed, 0), (0, 0), OPEN) for speed in (-0.6, -0.2))
    assert (over.obeyed, "limit" in over.reason) == (False, True)
    assert (within.obeyed, "limit" in within.reason) == (True, False)


def test_it_steers_only_after_the_burn_in_and_says_why():
    steps = practise(assistant())
    first = next(number for number, step in enumerate(steps) if step.mode is Mode.ASSISTING)
    assert 8 * 20 <= first <= 12 * 20
    assert all(step.mode in (Mode.BURN_IN, Mode.BRAKING) for step in steps[: 8 * 20])
    assert "keep clear of an obstacle" in steps[first].reason


def test_it_takes_most_of_a_tremor_out():
    commands = np.array([step.command for step in practise(trained(), start=20, seconds=5)])
    assert commands[:, 1].std() < 0.3 * 1.2 / math.sqrt(2)
    assert commands[:, 0].mean() > 0.55


def test_help_runs_out_for_one_who_now_drives_well():
    helper = trained()
    steps = practise(helper, lambda time: (0.7, 0.2 * math.sin(3 * time)), start=20, seconds=90, rate=5)
    assert not helper.summary().steering
    assert steps[-1].mode is Mode.OBEYING


def test_a_steady_circle_in_the_open_is_obeyed_even_while_steering():
    helper, command = trained(), (0.0, 0.0)
    for time in np.arange(22, 30, 0.05):
        command = helper.step(time, (0.5, 0.9), command, OPEN).command
    assert command == (0.5, 0.9)


@pytest.mark.parametrize("side", [1, -1])
def test_frozen_it_steers_round_a_post_from_the_start(side):
    helper = assistant(learn=False)
    before = helper.state()
    step = practise(helper, lambda time: (0.7, 0.15 * math.sin(9 * time)), [[0.9, 0.17 * side]], seconds=0.6)[-1]
    assert step.command[1] * side < -0.1
    assert step.reason.startswith(f"steering {'right' if side > 0 else 'left'} to keep clear")
    assert helper.state() == before


def test_insisting_is_obeyed_and_creeps_where_the_guard_refuses():
    assert all(step.obeyed for step in practise(trained(), points=OPEN, start=20, seconds=2, insist=True))
    assert assistant().step(0, (1, 0.5), (0, 0), BLOCKED, insist=True).command == pytest.approx((0.15, 0.075))


@pytest.mark.parametrize(("depth", "creeps"), [(0.1, True), (0.3, False)])
def test_insisting_creeps_until_a_curtain_is_farther_in_than_padding_explains(depth, creeps):
    helper, strips = assistant(), wall(0.3 - depth - 1j, 0.3 - depth + 1j)
    helper.step(0, (0, 0), (0, 0), OPEN)
    assert (helper.step(0.05, (0.8, 0.1), (0.15, 0), strips, insist=True).command[0] < 0.2) == creeps
    assert helper.step(0.1, (0.8, 0.1), (0.15, 0), strips).command[0] == 0


def test_pushing_again_is_not_insisting():
    helper = assistant()
    assert all(helper.step(n / 20, (n // 5 % 2, 0), (0, 0), BLOCKED).command == (0, 0) for n in range(400))


@pytest.mark.parametrize("lost", [{"points": None}, {"points": OPEN, "scan_age": 0.6}, {"points": [[math.nan] * 2]}])
def test_lost_scans_stop_it_until_a_neutral_order_and_then_it_creeps(lost):
    helper = assistant()
    helper.step(0, (0, 0), (0, 0), OPEN)
    assert helper.step(0.05, (0.6, 0), (0, 0), **lost).command == (0, 0)
    helper.step(0.1, (math.nan, 0), (0, 0), **lost)
    assert helper.step(0.15, (0.6, 0), (0, 0), **lost).command == (0, 0)
    helper.step(0.2, (0.01, 0), (0, 0), **lost)
    step = helper.step(0.25, (0.6, 0), (0, 0), **lost)
    assert (step.command, step.mode) == ((0.15, 0), Mode.NO_SCAN)


@pytest.mark.parametrize(
    ("order", "command"),
    [((math.nan, 0), (0, 0)), ((0.5, math.inf), (0, 0)), ((1e30, -1e30), (1, -1)), ((-1, 0), (-0.5, 0))],
)
def test_absurd_orders_are_stopped_or_limited(order, command):
    helper = assistant()
    assert helper.step(0, order, (0, 0), OPEN).command == command
    assert helper.step(0.05, (0.4, 0.1), (0, 0), OPEN).command == (0.4, 0.1)


def test_an_absurd_order_is_guarded_while_steering():
    assert trained().step(20, (1e30, 1), (0.7, 0), BLOCKED).command == (0, 0)


def test_absurd_orders_teach_nothing():
    helper = trained()
    before = helper.state()
    practise(helper, lambda time: (math.nan, 1), start=22, seconds=3)
    assert helper.state() == before
    practise(helper, lambda time: (1e30, shaky(time)[1]), start=30, seconds=3)
    assert helper.state() == before


@pytest.mark.parametrize("velocity", [(math.nan, 0), (1e30, 0), (0, -math.inf)])
def test_absurd_odometry_counts_as_none(velocity):
    points = np.vstack([CORRIDOR, [[math.nan, 1], [math.inf, 0]]])
    assert assistant().step(0, (0.5, 0), velocity, points, pose=(math.nan, 0, 0)).command == (0.5, 0)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((math.nan, (1, 0), (0, 0), OPEN), "time"),
        ((0, (1, 0, 0), (0, 0), OPEN), "order must be a pair"),
        ((0, (1, 0), 3, OPEN), "velocity must be a pair"),
        ((0, (1, 0), (0, 0), np.ones((4, 3))), r"shape \(4, 3\)"),
        ((0, (1, 0), (0, 0), [[1, 2], [3]]), "rows of x, y"),
    ],
)
def test_malformed_arguments_are_named(arguments, cause):
    with pytest.raises(InputError, match=cause):
        assistant().step(*arguments)


def test_a_misspelt_setting_is_named():
    with pytest.raises(SettingError, match="did you mean 'max_speed'"):
        assistant(max_sped=1)


def test_a_turn_is_changed_by_at_most_the_limit_though_the_order_was_scaled_down():
    helper = trained()
    practise(helper, lambda time: (-0.4, -1.5 + 0.1 * math.sin(30 * time)), start=20, seconds=1)
    assert helper.step(21, (-1.0, 1.5), (-0.4, -1.5), CORRIDOR).command[1] >= -1e-9
