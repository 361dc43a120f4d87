"""The reacher's promises, on random hands, scenes, rates and frames."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reaching import GOALS, KINDS, START, TABLE, drive, make_reach, practised, sighted, simulate_reach, towards, work

from obedience_ros.reach import Mode
from obedience_ros.reach.poses import moved, rotation, twists_to
from obedience_ros.sim.arm_tasks import LIMITS, pointing

TINY = 1e-9
CUP = pointing([0.6, 0.0, 0.08], yaw=0.5)
CUPS = np.array([CUP, pointing([0.4, 0.4, 0.08]), pointing([0.4, -0.4, 0.08])])


def erratic_reach(seed, steering, in_tool_frame, holding=None):
    """Yield what goes in and out at each step. The hand mostly aims at a goal, so that it is helped."""
    rng = np.random.default_rng(seed)
    reacher, task = practised("tremor", steering=steering), make_reach(rng.choice(KINDS, p=[0.6, 0.2, 0.1, 0.1]), rng)
    tool, goals, time, axes = START, task.goals, 0.0, np.ones(6)
    scene = (sighted() if seed % 2 else {}) | {"holding": holding}
    for _ in range(70):
        turn = np.kron(np.eye(2), rotation(tool)) if in_tool_frame else np.eye(6)
        if rng.random() < 0.05:
            axes = rng.random(6) < 0.7
        if rng.random() < 0.03:
            goals = rng.permutation(task.goals)[: rng.integers(1, len(task.goals) + 1)]
        order = (turn.T @ towards(task.wanted, tool) + rng.normal(0, 0.05, 6) * LIMITS) * axes
        order *= rng.choice([0, 0.3, 1, 3], p=[0.02, 0.02, 0.94, 0.02])
        step = reacher.step(
            time, order, tool, goals, places=goals, order_frame=tool if in_tool_frame else None, **scene
        )
        yield time, order / LIMITS, np.array(step.command) / LIMITS, tool, turn, goals, step
        period = rng.choice([0.01, 0.05, 0.1])
        time, tool = time + period, moved(tool, turn @ step.command * period)


@settings(max_examples=20)
@given(st.integers(0, 2**32), st.sampled_from(["always", "never"]), st.booleans(), st.none() | st.booleans())
def test_every_command_keeps_the_promises(seed, steering, in_tool_frame, holding):
    peaks = []
    for time, order, command, tool, turn, goals, step in erratic_reach(seed, steering, in_tool_frame, holding):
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
        if holding:
            assert (turn @ command)[3:5] == pytest.approx((turn @ order)[3:5])
        climb, ordered = (turn @ (command * LIMITS))[2], (turn @ (order * LIMITS))[2]
        assert climb >= min(ordered, 0, way[2] / 0.1) - TINY


def test_those_reaches_are_helped_in_both_frames():
    for in_tool_frame in False, True:
        steps = [step for seed in range(6) for *_, step in erratic_reach(seed, "always", in_tool_frame)]
        assert sum(step.mode is Mode.ASSISTING for step in steps) > 20


@pytest.mark.parametrize("lateness", [0, 2, 4])
def test_help_never_takes_the_tool_below_its_goal_though_the_pose_is_late(lateness):
    reacher, goals, path = practised(), np.array([pointing([0.7, 0.1, 0.2], 1.57), *CUPS[1:]]), [START] * 5
    for time in np.arange(0, 4, 0.05):
        order = towards(goals[0], path[-1 - lateness]) * (1, 1, 0, 1, 1, 1)
        step = reacher.step(time, order, path[-1 - lateness], goals, **sighted())
        path.append(moved(path[-1], np.array(step.command) * 0.05))
    assert 0.197 < min(pose[2] for pose in path) < 0.23


def test_a_goal_that_points_upwards_is_not_approached_from_below():
    goals = np.array([pointing([0.6, 0, 0.3], np.pi), *CUPS[1:]])
    path = work(practised(), goals[0], [0, 1], 4, goals, pointing([0.2, 0, 0.4], np.pi), **sighted())[2]
    assert 0.297 < path[:, 2].min() < 0.32


@pytest.mark.parametrize("floor_height", [0.25, 0.3])
def test_help_stays_above_the_floor_though_a_goal_is_under_it(floor_height):
    path = work(practised(floor_height=floor_height), CUP, [0, 1], 4, CUPS, **sighted())[2]
    assert floor_height < path[:, 2].min() < floor_height + 0.05


def test_in_space_seen_clear_it_lines_the_tool_up_and_leaves_the_last_advance():
    tool = work(practised(), CUP, [0, 1], 4, CUPS, **sighted())[2][-1]
    assert twists_to(CUP[None], tool)[:, 0] == pytest.approx([0, 0, -0.1, 0, 0, 0], abs=0.012)


@pytest.mark.parametrize(
    "scene",
    [
        {"holding": False},
        sighted() | {"points": []},
        sighted() | {"points": TABLE * np.nan},
        sighted() | {"points": TABLE[TABLE[:, 1] > 0.5]},
        sighted() | {"viewpoint": None},
        sighted(([-0.2, -0.5, 0.9], [0.8, 0.5, 0.92])),
    ],
    ids=["no camera", "no points", "no returns", "looking elsewhere", "no viewpoint", "under a roof"],
)
def test_idle_axes_stay_still_in_space_that_is_unseen_or_hidden(scene):
    _, commands, path = work(practised(), CUP, [0, 1], 4, CUPS, **scene)
    aside = np.linalg.norm(path[:, :2] - CUP[:2], axis=1) > 0.04
    assert aside.sum() > 30 and not commands[aside, 2:].any()


def test_a_camera_that_falls_silent_shows_nothing_clear():
    reacher = practised()
    reacher.step(0, np.zeros(6), START, CUPS, **sighted())
    assert not work(reacher, CUP, [0, 1], 1.5, CUPS, began=1.1, holding=False)[1][:, 2:].any()


@pytest.mark.parametrize("x", [0.4, 0.45, 0.58])
def test_it_does_not_lower_the_tool_into_what_it_sees(x):
    """The last bottle stands on the approach line itself."""
    path = work(practised(), CUP, [0, 1], 4, CUPS, **sighted(([x - 0.03, -0.03, 0], [x + 0.03, 0.03, 0.3])))[2]
    assert path[np.abs(path[:, 0] - x) < 0.065, 2].min() > 0.3


@pytest.mark.parametrize("scene", [{}, sighted(([0.55, -0.4, 0.3], [0.8, 0.4, 0.32]))], ids=["blind", "sighted"])
def test_going_up_to_a_shelf_does_not_go_forwards_into_its_board(scene):
    boxes = np.array([pointing([0.65, y, 0.4], 1.57) for y in (0, -0.2, 0.2)])
    path = work(practised(), boxes[0], [2], 4, boxes, pointing([0.48, 0, 0.15], 1.57), **scene)[2]
    assert path[-1, 2] > 0.39 and path[path[:, 2] < 0.36, 0].max() < 0.54


def test_a_load_is_brought_to_a_tilted_place_upright_and_teaches_nothing():
    reacher, level = practised(), pointing([0.6, 0, 0.3], 1.57)
    mouth, before = pointing([0.3, -0.4, 0.3], 0.8, -1.2), reacher.state()
    scene = sighted() | {"holding": True, "places": [mouth]}
    _, commands, path = work(reacher, mouth, [0, 1], 5, CUPS, level, **scene)
    assert commands[:, 5].any() and not commands[:, 3:5].any()
    assert path[-1] == pytest.approx(pointing(mouth[:3], 1.57, -1.2), abs=0.02)
    reacher.step(5, np.zeros(6), path[-1], CUPS, holding=False)
    assert reacher.state() == before


def test_a_load_is_lowered_all_the_way_before_the_worked_axes_arrive():
    place = pointing([0.5, 0.1, 0.12])
    scene = sighted() | {"holding": True, "places": [place]}
    assert work(practised(), place, [0, 1], 6, CUPS, **scene)[2][-1, :3] == pytest.approx(place[:3], abs=0.01)


def test_with_a_load_it_never_heads_for_a_grasp():
    orders, commands, _ = work(practised(), CUP, range(6), 3, CUPS, **sighted() | {"holding": True})
    assert (orders == commands).all()


def test_a_grasp_ends_the_reach_and_teaches():
    reacher = practised()
    _, tool = drive(reacher, CUP, 3, CUPS, holding=False)
    reacher.step(3, np.zeros(6), tool, CUPS, holding=True)
    assert reacher.summary().reaches == practised().summary().reaches + 1


@pytest.mark.parametrize("aside", [0.0, 0.14])
def test_if_holding_is_unknown_a_cup_that_passes_a_goal_is_not_tilted(aside):
    level, spot = pointing([0.6, -0.4, 0.15], 1.57), pointing([0.6 - aside, 0.2 - 2 * aside, 0.15], 1.57)
    commands = work(practised(), spot, [0, 1], 5, CUPS, level, **sighted() | {"holding": None})[1]
    assert not commands[:, 3:5].any()


def test_if_holding_is_unknown_the_tool_is_tilted_once_it_is_lined_up():
    commands = work(practised(), CUP, [0, 1], 4, CUPS, pointing(START[:3], 0.4))[1]
    assert commands[:, 4].any() and not commands[:30, 4].any()


@pytest.mark.parametrize("tapping", [False, True])
def test_a_frozen_pose_ends_help_within_ten_centimetres(tapping):
    reacher = practised()
    steps, tool = drive(reacher, GOALS[0], 0.8, **sighted())
    assert steps[-1].mode is Mode.ASSISTING
    orders = [towards(GOALS[0], tool) * (not tapping or tick % 8 < 4) for tick in range(60)]
    frozen = [reacher.step(0.8 + tick / 20, order, tool, GOALS, **sighted()) for tick, order in enumerate(orders)]
    assert sum(np.abs(step.command[:3]).max() / 20 for step in frozen if step.goal is not None) <= 0.11
    assert "does not follow" in frozen[-1].reason


@pytest.mark.parametrize("hand", ["steady", "tremor"])
def test_a_firm_push_leaves_a_goal_at_once(hand):
    reacher = practised(hand)
    _, tool = drive(reacher, GOALS[0], 3.0)
    steps, _ = drive(reacher, START, 1.0, tool=tool, began=3.0)
    assert all(step.obeyed for step in steps[3:])


def test_if_holding_is_unknown_it_does_not_dive_back_at_what_was_lifted():
    reacher, scene = practised(), sighted() | {"holding": None}
    _, tool = drive(reacher, CUP, 3, CUPS, **scene)
    tool = work(reacher, START, [2], 1.5, CUPS, tool, began=3, **scene)[2][-1]
    orders, commands, _ = work(reacher, START, [0, 1], 2, CUPS, tool, began=4.5, **scene)
    assert tool[2] > 0.3 and (orders == commands).all()


def test_backing_along_the_approach_is_never_held_back():
    reacher = practised()
    _, tool = drive(reacher, CUP, 3, CUPS)
    order = np.array([0.01, 0.01, 0.01, 0, 0, 0])
    assert all(reacher.step(3 + tick / 20, order, tool, CUPS).command[2] == 0.01 for tick in range(10))


def test_a_stick_that_drifts_at_rest_draws_no_help():
    reacher, drift = practised(), (1e-4, 0.0, 0.0, 0.0, 1e-3, 0.0)
    _, tool = drive(reacher, GOALS[0], 0.8)
    assert reacher.step(0.8, drift, tool, GOALS).command == drift


@pytest.mark.parametrize("hand", ["delayed", "joystick"])
def test_listed_poses_are_quicker_and_others_no_slower(hand):
    rng, seconds = np.random.default_rng(1), {}
    for kind in KINDS:
        reaches = list(enumerate(make_reach(kind, rng) for _ in range(3)))
        ours = [simulate_reach(practised(hand), hand, reach, seed) for seed, reach in reaches]
        seconds[kind] = sum(ours) / sum(simulate_reach(None, hand, reach, seed) for seed, reach in reaches)
    assert seconds.pop("listed") < 0.85
    assert max(seconds.values()) < 1.1, seconds


@pytest.mark.parametrize("hand", ["tremor", "sip_and_puff"])
@pytest.mark.parametrize("offset", [0.015, 0.03])
def test_pushing_on_from_a_goal_gets_past_it(hand, offset):
    reach = make_reach("listed", np.random.default_rng(2))
    reach = reach._replace(wanted=moved(reach.wanted, np.array([offset, -offset, offset, 0, 0, 0])))
    assert simulate_reach(practised(hand), hand, reach, 0) < 40
