"""The reacher's promises, on random hands, scenes, rates and frames."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reaching import GOALS, START, drive, policy_of, practised, towards
from scipy.spatial.transform import Rotation

from obedience_ros.reach import Mode
from obedience_ros.reach.poses import twists_to
from obedience_ros.sim.arm_operators import ARM_HANDS, simulate_reach
from obedience_ros.sim.arm_tasks import KINDS, LIMITS, make_task, moved
from obedience_ros.studies.arms.policies import direct

TINY = 1e-9


def erratic_reach(seed, steering, in_tool_frame):
    """Yield what goes in and out at each step. The hand mostly aims at a goal, so that it is helped."""
    rng = np.random.default_rng(seed)
    reacher, task = practised("tremor", steering=steering), make_task(rng.choice(list(KINDS)), rng)
    tool, goals, time, axes = task.start, task.goals, 0.0, np.ones(6)
    for _ in range(80):
        turn = np.kron(np.eye(2), Rotation.from_quat(tool[3:]).as_matrix()) if in_tool_frame else np.eye(6)
        if rng.random() < 0.05:
            axes = rng.random(6) < 0.7
        if rng.random() < 0.03:
            goals = rng.permutation(task.goals)[: rng.integers(1, len(task.goals) + 1)]
        order = (turn.T @ towards(task.wanted, tool) + rng.normal(0, 0.1, 6) * LIMITS) * axes
        order *= rng.choice([0, 0.3, 1, 3], p=[0.05, 0.05, 0.85, 0.05])
        step = reacher.step(time, order, tool, goals, order_frame=tool if in_tool_frame else None)
        yield time, order / LIMITS, np.array(step.command) / LIMITS, tool, turn, goals, step
        period = rng.choice([0.01, 0.05, 0.1])
        time, tool = time + period, moved(tool, turn @ step.command * period)


@settings(max_examples=20)
@given(st.integers(0, 2**32), st.sampled_from(["always", "never"]), st.booleans())
def test_every_command_keeps_the_promises(seed, steering, in_tool_frame):
    peaks = []
    for time, order, command, tool, turn, goals, step in erratic_reach(seed, steering, in_tool_frame):
        order = order / max(np.abs(order).max(), 1)
        peaks.append((time, np.abs(order).max()))
        assert (command * order >= 0).all()
        assert np.abs(command).max() <= order.any() * max(peak for then, peak in peaks if time - then <= 0.5) + TINY
        added = np.abs(command) > np.abs(order) + TINY
        assert not (added.any() and steering == "never")
        if step.goal is None:
            assert command == pytest.approx(order)
            continue
        way = twists_to(goals[[step.goal]], tool)[:, 0]
        assert ((turn.T @ way * command)[added] > 0).all()
        climb, ordered = (turn @ (command * LIMITS))[2], (turn @ (order * LIMITS))[2]
        assert climb >= min(ordered, 0, way[2] / 0.1) - TINY


def test_those_reaches_are_helped_in_both_frames():
    for in_tool_frame in False, True:
        steps = [step for seed in range(4) for *_, step in erratic_reach(seed, "always", in_tool_frame)]
        assert sum(step.mode is Mode.ASSISTING for step in steps) > 20


@pytest.mark.parametrize("lateness", [0, 2, 4])
def test_help_never_takes_the_tool_below_its_goal_though_the_pose_is_late(lateness):
    reacher, path = practised(), [START] * 5
    for time in np.arange(0, 4, 0.05):
        order = towards(GOALS[0], path[-1 - lateness]) * (1, 1, 0, 1, 1, 1)
        step = reacher.step(time, order, path[-1 - lateness], GOALS)
        path.append(moved(path[-1], np.array(step.command) * 0.05))
    assert GOALS[0, 2] - 0.003 < min(pose[2] for pose in path) < GOALS[0, 2] + 0.03


@pytest.mark.parametrize("floor_height", [0.2, 0.3])
def test_help_stays_above_the_floor_though_a_goal_is_under_it(floor_height):
    reacher, tool, lowest = practised(floor_height=floor_height), START, 1.0
    for time in np.arange(0, 3, 0.05):
        order = towards(GOALS[0], tool) * (1, 1, 0, 1, 1, 1)
        tool = moved(tool, np.array(reacher.step(time, order, tool, GOALS).command) * 0.05)
        lowest = min(lowest, tool[2])
    assert floor_height < lowest < floor_height + 0.05


@pytest.mark.parametrize("tapping", [False, True])
def test_a_frozen_pose_ends_help_within_ten_centimetres(tapping):
    reacher = practised()
    steps, tool = drive(reacher, GOALS[0], 0.8)
    assert steps[-1].mode is Mode.ASSISTING
    orders = [towards(GOALS[0], tool) * (not tapping or tick % 8 < 4) for tick in range(60)]
    frozen = [reacher.step(0.8 + tick / 20, order, tool, GOALS) for tick, order in enumerate(orders)]
    assert sum(np.abs(step.command[:3]).max() / 20 for step in frozen if step.goal is not None) <= 0.11
    assert "does not follow" in frozen[-1].reason


@pytest.mark.parametrize("hand", ["steady", "tremor"])
def test_a_firm_push_leaves_a_goal_at_once(hand):
    reacher = practised(hand)
    _, tool = drive(reacher, GOALS[0], 3.0)
    steps, _ = drive(reacher, START, 1.0, tool=tool, began=3.0)
    assert all(step.obeyed for step in steps[3:])


def test_a_stick_that_drifts_at_rest_draws_no_help():
    reacher, drift = practised(), (1e-4, 0.0, 0.0, 0.0, 1e-3, 0.0)
    _, tool = drive(reacher, GOALS[0], 0.8)
    assert reacher.step(0.8, drift, tool, GOALS).command == drift


@pytest.mark.parametrize("hand", ["delayed", "joystick"])
def test_listed_poses_are_quicker_and_others_no_slower(hand):
    rng, seconds = np.random.default_rng(1), {}
    for kind, count in ("listed", 3), ("misplaced", 3), ("unlisted", 4), ("nudge", 3):
        tasks = list(enumerate(make_task(kind, rng) for _ in range(count)))
        ours = [simulate_reach(policy_of(practised(hand)), ARM_HANDS[hand], task, seed) for seed, task in tasks]
        unaided = [simulate_reach(direct(), ARM_HANDS[hand], task, seed) for seed, task in tasks]
        assert all(run.finished for run in ours)
        seconds[kind] = sum(run.seconds for run in ours) / sum(run.seconds for run in unaided)
    assert seconds.pop("listed") < 0.85
    assert max(seconds.values()) < 1.1, seconds


@pytest.mark.parametrize("hand", ["tremor", "sip_and_puff"])
@pytest.mark.parametrize("offset", [0.015, 0.03])
def test_pushing_on_from_a_goal_gets_past_it(hand, offset):
    task = make_task("listed", np.random.default_rng(2))
    task = replace(task, wanted=moved(task.wanted, np.array([offset, -offset, offset, 0, 0, 0])))
    assert simulate_reach(policy_of(practised(hand)), ARM_HANDS[hand], task, 0).finished
