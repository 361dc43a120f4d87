"""Help removes noise, never intent: a chair among walls, driven by scripts in closed loop."""

import cmath
import math

import numpy as np
import pytest
from driving import OPEN, assistant, practise, rows, trained

from obedience_ros.teleop import Assistant, Cause, Mode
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


@pytest.mark.parametrize("shake", [0.0, 0.4])
def test_it_halts_at_a_wall_that_is_approached_slowly_and_off_square(shake):
    poses, _ = drive(lambda time, _: (0.3, shake * math.sin(19 * time)), walls([1.7 - 3j, 2 + 3j]), 5.5)
    assert abs(cmath.phase(poses[-1].facing)) < 0.15 and poses[-1].position.real > 1.0


def test_it_keeps_to_a_wall_and_goes_straight_past_what_it_would_not_touch():
    poses, _ = drive(lambda *_: (0.7, 0.0), walls([-1 + 0.44j, 6 + 0.44j]), 4)
    assert widest(poses) < 0.01


@pytest.mark.parametrize("heading", [0.15, 0.25, 0.35])
def test_a_held_order_glances_off_a_wall(heading):
    poses, _ = drive(lambda *_: (0.6, 0.0), walls([-1 + 0.7j, 7 + 0.7j]), 6, heading=heading)
    assert poses[-1].position.real > 3 and abs(cmath.phase(poses[-1].facing)) < 0.1


def test_pressing_on_a_wall_earns_nothing():
    helper = Assistant(**CHAIR)
    drive(
        lambda time, _: (0.8 + 0.01 * math.sin(9 * time), 0.02 * math.sin(5 * time)), walls([2 - 3j, 2 + 3j]), 6, helper
    )
    assert helper.summary().need < 0.3


def test_early_braking_leaves_room_to_turn_and_still_goes_right_up_to_a_wall():
    wall, seconds_to_cross = walls([3.5 - 3j, 3.5 + 3j]), []
    for parts in ((), ("standoff",)):
        poses, _ = drive(lambda *_: (0.9, 0.0), wall, 7, Assistant(**CHAIR, steering="always", without=parts))
        gaps = 2.8 - np.array([pose.position.real for pose in poses])
        assert gaps[-1] < 0.04
        seconds_to_cross.append(0.05 * ((gaps < 0.1) & (gaps > 0.04)).sum())
    assert seconds_to_cross[0] > max(0.5, 1.3 * seconds_to_cross[1])


NARROWING = rows(walls([0.32j, 2 + 0.05j], [-0.3j, 2 - 0.5j]))


@pytest.mark.parametrize(("bias", "vetoes"), [(0.45, True), (0.0, False)])
def test_counter_steering_vetoes_in_half_a_second_and_a_tremor_does_not(bias, vetoes):
    hand = lambda time: (0.7, bias + 0.6 * math.sin(25 * time))  # noqa: E731
    steps = practise(assistant(steering="always"), hand, NARROWING, seconds=2)
    assert any(step.vetoed for step in steps[:18]) == any(step.vetoed for step in steps) == vetoes
    assert any(step.reason.startswith("steering right") for step in steps[-10:]) != vetoes
    assert (np.mean([step.command[1] for step in steps[-10:]]) > 0.1) == vetoes


def test_the_side_that_a_reason_names_is_the_side_of_the_arc():
    rng, helper = np.random.default_rng(0), assistant(steering="always")
    steps = practise(helper, lambda time: (0.7, rng.normal(0.5 * math.sin(2 * time), 0.5)), NARROWING, seconds=8)
    steered = [step for step in steps if step.reason.startswith("steering")]
    assert steered and all((step.command[1] > 0) == step.reason.startswith("steering left") for step in steered)


def test_repeated_vetoes_put_the_model_in_doubt():
    helper = assistant(steering="always")
    for start in range(0, 12, 2):
        practise(helper, lambda time: (0.7, 0.45 + 0.6 * math.sin(25 * time)), NARROWING, start, seconds=0.9)
    assert helper.summary().in_doubt


@pytest.mark.parametrize("hertz", [2.0, 4.0, 5.5, 8.0])
def test_a_tremor_in_the_open_is_measured_and_steadied(hertz):
    helper = assistant()
    steps = practise(helper, lambda time: (0.7, 0.9 * math.sin(math.tau * hertz * time)), OPEN, seconds=14)
    assert helper.summary().steadying and helper.summary().tremor_hz == pytest.approx(hertz, rel=0.1)
    assert np.std([step.command[1] for step in steps[-40:]]) < 0.3 * 0.9 / math.sqrt(2)


@pytest.mark.parametrize(("hertz", "steering"), [(0.1, "auto"), (0.25, "auto"), (0.6, "auto"), (0.25, "always")])
def test_a_smooth_weave_in_the_open_is_obeyed_whoever_makes_it(hertz, steering):
    helper = assistant(steering=steering)
    steps = practise(helper, lambda time: (0.7, 1.2 * math.sin(math.tau * hertz * time)), OPEN, seconds=40)
    assert all(step.cause is None for step in steps) and helper.summary().need < 0.5


def test_a_weave_under_a_tremor_keeps_its_size():
    helper, weave = trained(), lambda time: 0.6 * math.sin(1.5 * time)
    steps = practise(helper, lambda time: (0.7, weave(time) + 0.5 * math.sin(25 * time)), OPEN, start=22)
    assert np.std([step.command[1] for step in steps]) == pytest.approx(0.6 / math.sqrt(2), rel=0.1)


def test_a_stick_held_at_a_half_open_door_brakes_and_is_not_steered_round_it():
    door = walls([-1 + 0.6j, 3 + 0.6j, 3.5 + 0.05j])
    poses, steps = drive(lambda time, _: (0.6, 0.01 * math.sin(7 * time)), door, 7)
    assert widest(poses) < 0.05 and steps[-1].mode is Mode.BRAKING


def shaking(speed, aim=0.0):
    """A rider with a tremor, who aims along the line y = `aim`."""

    def hand(time, pose):
        error = cmath.phase((1 + 1j * math.copysign(1, speed) * (aim - pose.position.imag)) / pose.facing)
        return speed, 0.6 * error + 0.4 * math.sin(22 * time)

    return hand


@pytest.mark.parametrize(
    ("speed", "base"),
    [(0.6, {}), (-0.45, {}), (0.6, {"min_turn_radius": 0.9}), (0.6, {"holonomic": True})],
    ids=["forwards", "reverse", "car", "holonomic"],
)
def test_it_lines_up_with_a_door_that_the_rider_would_miss(speed, base):
    x, ends = math.copysign(2.0, speed), []
    door = walls([x + 0.28j, x + 2j], [x - 0.6j, x - 2j])
    for without in (), ("room",):
        poses, _ = drive(shaking(speed), door, 6, Assistant(**CHAIR, **base, steering="always", without=without))
        ends.append(abs(poses[-1].position.real))
    assert ends[0] > 2.2 and ends[1] < 1.8


@pytest.mark.parametrize("side", [1, -1])
def test_a_steady_bias_is_learnt_and_the_rider_is_steered_and_told_which_side(side):
    helper = Assistant(**CHAIR)
    doors = walls(*([x + end * 0.42j, x + end * 1.5j] for x in (2, 5, 8, 11) for end in (1, -1)))
    poses, steps = drive(
        lambda time, pose: (
            0.6,
            cmath.phase((1 + 1j * (0.09 * side - pose.position.imag)) / pose.facing) + 0.06 * math.sin(4 * time),
        ),
        doors,
        22,
        helper,
    )
    assert side * helper.summary().bias > 0.04 and poses[-1].position.real > 11
    away, towards = ("right", "left")[::side]
    told = [step for step in steps if step.reason == f"steering {away} to keep clear of an obstacle on your {towards}"]
    assert told and all(step.bearing * side > 0 for step in told)


@pytest.mark.parametrize(
    ("order", "ends", "bearing", "words"),
    [
        ((0.8, 0), (0.4 - 1j, 0.4 + 1j), 0, "an obstacle"),
        ((0.8, 0), (0.4 + 0.15j, 0.4 + 1j), 0.42, "an obstacle on your left"),
        ((-0.4, 0), (-0.23 - 0.15j, -0.23 - 1j), -2.5, "an obstacle on your right"),
    ],
)
def test_braking_gives_the_bearing_of_what_is_in_the_way(order, ends, bearing, words):
    step = assistant().step(0, order, order, rows(walls(ends)))
    assert step.cause is Cause.OBSTACLE and step.bearing == pytest.approx(bearing, abs=0.1)
    assert step.reason.split(":")[0].endswith(words)


def test_it_does_not_steer_towards_space_that_no_sensor_faces():
    def turn(sees):
        hand = lambda time: (0.7, 0.2 * math.sin(25 * time))  # noqa: E731
        steps = practise(assistant(steering="always"), hand, [[0.8, 0.15]], seconds=1, sees=sees)
        return np.mean([step.command[1] for step in steps[10:]])

    assert turn(lambda points: points.real > 0) < -0.1
    assert turn(lambda points: points.imag > 0) == pytest.approx(0, abs=0.03)


def test_steering_against_the_steadying_vetoes_it():
    helper, corridor = assistant(steering="always"), rows(walls([-2 + 1j, 2 + 1j], [-2 - 1j, 2 - 1j]))
    state = trained().state()
    state["belief"]["mean"] = [1.2 * (name == "turn made now") for name in state["features"]]
    helper.restore(state | {"tremor": assistant().state()["tremor"]})
    steps = practise(helper, lambda time: (0.7, 0.7 + 0.1 * math.sin(5 * time)), corridor, seconds=4)
    assert steps[8].command[1] < 0 and any(step.vetoed for step in steps[:13])
    assert min(step.command[1] for step in steps[20:]) > 0 and steps[-1].command[1] > 0.55
