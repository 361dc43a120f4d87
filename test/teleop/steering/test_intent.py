"""Help removes noise, never intent: a chair among walls, driven by scripts in closed loop."""

import cmath
import math

import numpy as np
import pytest
from driving import OPEN, assistant, practise, rows

from obedience_ros.teleop import Assistant, Mode
from obedience_ros.teleop.base.kinematics import STILL, Motion, Pose

CHAIR = {"footprint": [0.7, 0.32, -0.35, 0.32, -0.35, -0.32, 0.7, -0.32], "max_speed": 1.0, "max_accel": 0.8}


def walls(*chains):
    ends = [pair for corners in chains for pair in zip(corners, corners[1:], strict=False)]  # noqa: RUF007
    return np.concatenate([np.linspace(a, b, round(abs(b - a) / 0.03) + 1) for a, b in ends])


def drive(hand, world, seconds, helper=None, heading=0.0):
    """The poses and the steps. `hand` maps the time and the pose to an order."""
    helper = helper or Assistant(**CHAIR, steering="always")
    pose, velocity, poses, steps = Pose(0j, cmath.rect(1, heading)), STILL, [], []
    for time in np.arange(0, seconds, 0.05).tolist():
        seen = Pose().seen_from(pose).place(world)
        assert helper.footprint.gap(seen).min() > 0
        steps.append(helper.step(time, hand(time, pose), velocity[:2], rows(seen[np.abs(seen) < 3])))
        velocity = helper.kinematics.accelerate(velocity, Motion(*steps[-1].command), 0.05)
        poses.append(pose := pose.after(velocity, 0.05))
    return poses, steps


def widest(poses):
    return max(abs(pose.position.imag) for pose in poses)


def bin_beside_a_kerb(distance):
    return walls([-1 + 0.8j, 6 + 0.8j], [distance + 0.8j, distance + 0.05j, distance + 0.6 + 0.05j])


@pytest.mark.parametrize("distance", [1.5, 3.0])
def test_a_stick_held_at_a_bin_brakes(distance):
    poses, steps = drive(lambda *_: (0.6, 0.0), bin_beside_a_kerb(distance), 5.5)
    assert widest(poses) < 0.01 and poses[-1].position.real > distance - 0.85
    assert steps[-1].mode is Mode.BRAKING


def test_the_game_keeps_a_shaky_hand_from_being_swerved_into_open_space():
    def hand(time, pose):
        return 0.6, 0.4 * math.sin(19 * time) - 0.5 * cmath.phase(pose.facing)

    with_game, without = (
        widest(drive(hand, bin_beside_a_kerb(2.5), 4.5, Assistant(**CHAIR, steering="always", without=parts))[0])
        for parts in ((), ("game",))
    )
    assert with_game < 0.08 and without > 2 * with_game


@pytest.mark.parametrize("shake", [0.0, 0.4])
def test_it_halts_at_a_wall_that_is_approached_slowly_and_off_square(shake):
    poses, _ = drive(lambda time, _: (0.3, shake * math.sin(19 * time)), walls([1.7 - 3j, 2 + 3j]), 5.5)
    assert abs(cmath.phase(poses[-1].facing)) < 0.15 and poses[-1].position.real > 1.0


def test_it_keeps_to_a_wall_and_goes_straight_past_what_it_would_not_touch():
    poses, _ = drive(lambda *_: (0.7, 0.0), walls([-1 + 0.44j, 6 + 0.44j]), 4)
    assert widest(poses) < 0.01


def test_a_held_order_glances_off_a_wall():
    poses, _ = drive(lambda *_: (0.6, 0.0), walls([-1 + 0.7j, 7 + 0.7j]), 6, heading=0.25)
    assert poses[-1].position.real > 3 and abs(cmath.phase(poses[-1].facing)) < 0.1


def test_pressing_on_a_wall_earns_nothing():
    helper = Assistant(**CHAIR)
    drive(
        lambda time, _: (0.8 + 0.01 * math.sin(9 * time), 0.02 * math.sin(5 * time)), walls([2 - 3j, 2 + 3j]), 6, helper
    )
    assert helper.summary().need < 0.3 and not helper.state()["needs_help"]


@pytest.mark.parametrize("hertz", [2.0, 4.0, 5.5, 8.0])
def test_a_tremor_in_the_open_is_measured_and_steadied_but_not_steered(hertz):
    helper = assistant()
    steps = practise(helper, lambda time: (0.7, 0.9 * math.sin(math.tau * hertz * time)), OPEN, seconds=14)
    summary = helper.summary()
    assert summary.steadying and not summary.steering and summary.tremor_hz == pytest.approx(hertz, rel=0.1)
    assert np.std([step.command[1] for step in steps[-40:]]) < 0.3 * 0.9 / math.sqrt(2)


def test_a_steady_hand_earns_nothing():
    helper = assistant()
    assert all(step.obeyed for step in practise(helper, lambda time: (0.7, math.sin(time)), OPEN, seconds=14))
    assert helper.summary().tremor_hz is None


def test_someone_who_overshoots_in_the_open_is_steadied_with_no_near_miss():
    def weave(helper):
        seen = [Pose()] * 14  # A link of 0.7 s.

        def hand(time, pose):
            seen.append(pose)
            place, facing = seen.pop(0)
            return 0.7, min(max(2.2 * cmath.phase((1 - 1j * place.imag) / facing), -1), 1)

        return np.std([pose.position.imag for pose in drive(hand, np.array([-9j]), 60, helper, heading=0.5)[0][-300:]])

    helper = Assistant(**CHAIR)
    assert weave(helper) < 0.7 * weave(Assistant(**CHAIR, steering="never"))
    assert helper.summary().steadying and helper.summary().need == 0


def test_early_braking_leaves_room_to_turn_and_still_goes_right_up_to_a_wall():
    wall, seconds_to_cross = walls([3.5 - 3j, 3.5 + 3j]), []
    for parts in ((), ("standoff",)):
        poses, _ = drive(lambda *_: (0.9, 0.0), wall, 7, Assistant(**CHAIR, steering="always", without=parts))
        gaps = 2.8 - np.array([pose.position.real for pose in poses])
        assert gaps[-1] < 0.04
        seconds_to_cross.append(0.05 * ((gaps < 0.1) & (gaps > 0.04)).sum())
    assert seconds_to_cross[0] > max(0.5, 1.3 * seconds_to_cross[1])


@pytest.mark.parametrize(("wobble", "earns"), [(0.0, True), (0.01, False)], ids=["switch", "joystick"])
def test_two_near_misses_earn_help_for_a_switch_but_not_for_a_smooth_hand(wobble, earns):
    helper = Assistant(**CHAIR)
    for aside in (0.85j, 0.75j):
        helper.perception.forget()
        drive(lambda time, _: (0.9, wobble * time), walls([aside - 1, aside + 7]), 2.2, helper, heading=0.25)
    assert helper.state()["needs_help"] == earns


NARROWING = rows(walls([0.32j, 2 + 0.05j], [-0.3j, 2 - 0.5j]))


@pytest.mark.parametrize(("bias", "vetoes"), [(0.45, True), (0.0, False)])
def test_counter_steering_vetoes_in_half_a_second_and_a_tremor_does_not(bias, vetoes):
    hand = lambda time: (0.7, bias + 0.6 * math.sin(25 * time))  # noqa: E731
    steps = practise(assistant(steering="always"), hand, NARROWING, seconds=2)
    assert any(step.vetoed for step in steps[:18]) == any(step.vetoed for step in steps) == vetoes
    assert any(step.reason.startswith("steering right") for step in steps[-10:]) != vetoes


def test_once_vetoed_it_leaves_the_turn_alone_though_that_leads_towards_a_wall():
    def hand(time, pose):
        return 0.7, 0.6 + 0.1 * math.sin(4 * time)

    _, steps = drive(hand, walls([-1 + 1.1j, 7 + 1.1j]), 1.1)
    assert any(step.vetoed for step in steps) and steps[-1].command[1] > 0.4


def test_repeated_vetoes_put_the_model_in_doubt():
    helper = assistant(steering="always")
    for start in range(0, 12, 2):
        practise(helper, lambda time: (0.7, 0.45 + 0.6 * math.sin(25 * time)), NARROWING, start, seconds=0.9)
    assert helper.summary().in_doubt


def test_the_side_that_a_reason_names_is_the_side_of_the_arc():
    rng, helper = np.random.default_rng(0), assistant(steering="always")
    steps = practise(helper, lambda time: (0.7, rng.normal(0.5 * math.sin(2 * time), 0.5)), NARROWING, seconds=8)
    sides = [(step.command[1] > 0, "left" in step.reason) for step in steps if step.reason.startswith("steering")]
    assert sides and all(arc == word for arc, word in sides)
