import json
import math
from pathlib import Path

import numpy as np
import pytest
from reaching import GOALS, START, drive, make_reach, practised, sighted, simulate_reach, towards, work
from scipy.spatial.transform import Rotation

from obedience_ros.errors import InputError, SettingError
from obedience_ros.reach import Mode, Reacher
from obedience_ros.reach.poses import moved, twists_to

ORDER = (0.1, -0.05, 0.0, 0.0, 0.2, 0.0)
ELSEWHERE = moved(START, np.array([-0.1, 0.3, 0.1, 0.6, -0.2, 0.0]))


def modes(steps):
    return {step.mode for step in steps} - {Mode.IDLE}


def test_twists_agree_with_scipy_and_lead_to_the_goal():
    rng = np.random.default_rng(0)
    tool, *_ = poses = np.hstack([rng.normal(size=(50, 3)), Rotation.random(50, rng).as_quat()])
    twists = twists_to(poses, tool).T
    assert twists[:, 3:] == pytest.approx(
        (Rotation.from_quat(poses[:, 3:]) * Rotation.from_quat(tool[3:]).inv()).as_rotvec()
    )
    for pose, twist in zip(poses, twists, strict=True):
        assert twists_to(pose[None], moved(tool, twist)) == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("period", [0.005, 0.05, 0.2])
def test_it_reports_its_belief_and_a_reason_at_any_rate(period):
    steps, tool = drive(practised(), GOALS[1], 3.5, period=period)
    helping = next(step for step in steps if step.mode is Mode.ASSISTING)
    assert helping.goal == 1 == np.argmax(helping.belief) and "goal 1" in helping.reason
    assert sum(helping.belief) + helping.unlisted == pytest.approx(1)
    assert tool == pytest.approx(GOALS[1], abs=0.015)


def test_an_unlisted_pose_is_obeyed_exactly():
    steps, _ = drive(practised(), ELSEWHERE, 3)
    assert modes(steps) == {Mode.OBEYING}
    assert steps[20].unlisted > 0.99 and "none of the goals" in steps[20].reason


def test_the_burn_in_is_obeyed_and_the_detector_trips_and_recovers():
    reacher, clock = Reacher(), iter(range(0, 1000, 20))

    def reach(wanted):
        return modes(drive(reacher, wanted, 2.5, began=next(clock), period=0.1)[0])

    assert reach(GOALS[0]) == reach(GOALS[1]) == {Mode.BURN_IN}
    assert Mode.ASSISTING in reach(GOALS[2])
    for _ in range(8):
        reach(ELSEWHERE)
    assert reach(GOALS[0]) == {Mode.IN_DOUBT} and reacher.summary().in_doubt
    assert Mode.ASSISTING in [reach(GOALS[0]) for _ in range(6)][-1]


def test_noise_and_delay_are_learnt_from_unlisted_reaches_too():
    found = {}
    for hand in "steady", "tremor", "delayed":
        reacher, rng = Reacher(), np.random.default_rng(0)
        for index in range(5):
            simulate_reach(reacher, hand, make_reach("unlisted", rng), index, 100.0 * index)
        found[hand] = reacher.summary()
    assert found["tremor"].noise > 2 * max(found["steady"].noise, found["delayed"].noise)
    assert found["steady"].delay < 0.4 < 0.6 <= found["delayed"].delay <= 1.0


def test_after_a_nudge_idle_axes_wait_for_more_evidence():
    def first_help(reacher):
        return work(reacher, GOALS[0], [0, 1], 2, began=100, **sighted())[1][:, 2:].any(1).argmax()

    bold, wary = practised("joystick"), practised("joystick")
    drive(bold, GOALS[0], 3)
    drive(wary, moved(START, np.array([0, 0.15, 0, 0, 0, 0])), 3)
    assert 0 < first_help(bold) < first_help(wary)


def test_the_grasps_of_one_object_share_their_belief():
    rng = np.random.default_rng(0)
    grasps = [moved(GOALS[1], rng.uniform(-1, 1, 6) * (0.01, 0.01, 0.01, 0.1, 0.1, 0.1)) for _ in range(200)]
    goals = np.array([GOALS[0], *grasps, GOALS[2]])
    assert practised().step(0, np.zeros(6), START, goals).object_belief == pytest.approx([0.7 / 3] * 3)
    step = [step for step in drive(practised(), GOALS[1], 2, goals)[0] if step.goal][-1]
    assert step.objects == (0, *[1] * 200, 2) and max(step.belief) < 0.5 < 0.9 < step.object_belief[1]
    assert step.reason == "helping towards object 1 (99% sure)"


def test_a_slow_change_of_mode_does_not_end_the_reach():
    reacher = practised("joystick")
    tool = work(reacher, GOALS[0], [0, 1], 4)[2][-1]
    step = reacher.step(12, np.zeros(6), tool, GOALS)
    assert step.belief[0] > 0.8 and reacher.summary().reaches == 5


@pytest.mark.parametrize("size", [(0.1, 0.1), (0.1, 0, 0.1), (0, 0, 0, 0.1, -0.1, 0.1)])
def test_a_gripper_needs_a_box(size):
    with pytest.raises(SettingError, match="gripper_size"):
        Reacher(gripper_size=size)


@pytest.mark.parametrize(
    "scene", [{"points": [[1, 2]]}, {"points": "cloud"}, {"points": [[0, 0, 0]], "viewpoint": [0, math.nan, 1]}]
)
def test_a_bad_cloud_is_named_and_the_order_obeyed(scene):
    step = practised().step(0, ORDER, START, GOALS, **scene)
    assert step.command == ORDER and "point" in step.reason


def test_a_goal_that_the_gripper_hides_still_explains_the_reach():
    reacher = practised()
    drive(reacher, GOALS[0], 20, lambda time: GOALS if time < 1.5 else GOALS[1:], period=0.1)
    assert reacher.state()["detector"]["checks"] == [True] * 6


def test_the_next_reach_starts_after_a_short_rest_at_a_goal():
    reacher = practised()
    _, tool = drive(reacher, GOALS[0], 4.5)
    steps, _ = drive(reacher, GOALS[2], 1, tool=tool, began=4.5, **sighted())
    assert steps[-1].goal == 2 and reacher.summary().reaches == 6


@pytest.mark.parametrize(
    "goals",
    [
        lambda time: GOALS[[1, 2]] if time < 0.5 else GOALS[[1, 2, 0]],
        lambda time: np.roll(GOALS, 2 if time > 0.7 else int(20 * time), 0),
        lambda time: None if 0.5 < time < 0.9 else GOALS[[2, 1, 0]],
        lambda time: (GOALS[[2, 1, 0]] * np.r_[1, 1, 1, [(-1) ** int(20 * time)] * 4]).tolist(),
        lambda time: GOALS[[2, 1, 0]] + np.r_[np.sin(40 * time + np.arange(3)) * 0.004, np.zeros(4)],
    ],
    ids=["appear", "reorder", "vanish", "flip", "jitter"],
)
def test_goals_may_change(goals):
    steps, _ = drive(practised(), GOALS[0], 1.6, goals)
    assert steps[-1].belief[2] > 0.8


def test_a_goal_that_appears_is_judged_by_the_orders_before_it():
    steps, _ = drive(practised(), GOALS[0], 1.05, lambda time: GOALS[:1] if time < 1 else GOALS)
    assert steps[-1].belief[0] > 0.8


def test_insisting_is_obeyed_and_ends_help_for_that_reach():
    reacher = practised()
    steps, tool = drive(reacher, GOALS[0], 0.8, **sighted())
    assert steps[-1].mode is Mode.ASSISTING
    assert reacher.step(0.8, ORDER, tool, GOALS, insist=True).command == ORDER
    assert modes(drive(reacher, GOALS[0], 1, tool=tool, began=0.85)[0]) == {Mode.IN_DOUBT}
    assert Mode.ASSISTING in modes(drive(reacher, GOALS[0], 2, began=20)[0])


@pytest.mark.parametrize(
    ("tool", "goals", "words"),
    [
        (None, GOALS, "tool's pose is unknown"),
        (START * 2, GOALS, "length 2, not 1"),
        (START * math.nan, GOALS, "NaN"),
        (START, [], "no goals"),
        (START, None, "no goals"),
        (START, np.zeros((1, 7)), "length 0, not 1"),
        (START, np.full((2, 7), math.inf), "NaN"),
        (START, GOALS[:, :3], "seven numbers"),
        (START, [[1, 2], "cup"], "seven numbers"),
        (START, np.tile(START, (1001, 1)), "over 1000 goals"),
    ],
)
def test_bad_input_gets_one_line_and_is_obeyed(tool, goals, words):
    reacher = practised()
    drive(reacher, GOALS[0], 0.8)
    step = reacher.step(0.8, ORDER, tool, goals)
    assert (step.command, step.mode, step.obeyed) == (ORDER, Mode.NO_GOALS, True)
    assert words in step.reason and "\n" not in step.reason


def test_a_reach_that_ended_unseen_teaches_nothing():
    reacher = practised()
    _, tool = drive(reacher, GOALS[0], 1)
    before = reacher.state()
    reacher.step(1, towards(GOALS[0], tool), None, GOALS)
    reacher.step(20, np.zeros(6), START, GOALS)
    assert reacher.state() == before


def test_bad_orders():
    reacher = practised()
    assert reacher.step(0, (math.nan, *ORDER[1:]), START, GOALS).command == (0,) * 6
    assert reacher.step(0, (1e308, -5e307, 0, 0, 0, 0), START, GOALS).command == pytest.approx((0.2, -0.1, 0, 0, 0, 0))
    for time, order in (0, (0.1, 0.2)), (0, "forward"), (math.nan, ORDER):
        with pytest.raises(InputError):
            reacher.step(time, order, START, GOALS)


def test_steering_is_kept_in_the_profile():
    reacher, other = Reacher(), Reacher()
    reacher.adjust(steering="always")
    other.restore(json.loads(json.dumps(reacher.state())))
    assert Mode.ASSISTING in modes(drive(other, GOALS[0], 2)[0])
    with pytest.raises(SettingError):
        reacher.adjust(steering="sometimes")


def test_a_restored_profile_gives_the_same_commands():
    reacher, other = practised("delayed"), Reacher()
    drive(reacher, GOALS[0], 8)
    reacher.step(25, np.zeros(6), START, GOALS)
    other.restore(json.loads(json.dumps(reacher.state())))
    assert drive(other, GOALS[1], 2, began=30)[0] == drive(reacher, GOALS[1], 2, began=30)[0]


def test_a_stored_profile_opens_whole():
    stored, reacher = json.loads(Path(__file__).with_name("version_1.json").read_text()), Reacher()
    reacher.restore(stored)
    assert reacher.state() == stored and reacher.summary().delay == pytest.approx(0.8, abs=0.11)


@pytest.mark.parametrize("value", [None, "x", -1, math.nan, [[1]], {"a": 1}])
def test_a_damaged_profile_changes_nothing(value):
    reacher = practised()
    before = reacher.state()
    for name in before:
        with pytest.raises(InputError):
            reacher.restore({**before, name: value})
    assert reacher.state() == before
