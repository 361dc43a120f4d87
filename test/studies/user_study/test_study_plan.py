"""Plans, the Latin square, and the nodes that each condition gets."""

from collections import Counter
from itertools import pairwise, permutations

import pytest
from study_rig import begin, write_plan

from obedience_ros.cli import main
from obedience_ros.errors import InputError
from obedience_ros.studies.user_study.graphs import task_graphs, trial_nodes
from obedience_ros.studies.user_study.plan import SHIPPED, read_plan
from obedience_ros.studies.user_study.schedule import balanced_square, schedule

TWO = {"a": {"help": "braking"}, "b": {"help": "assistant"}}


@pytest.mark.parametrize("size", range(2, 11))
def test_each_condition_is_equally_often_in_each_place_and_after_each_other_one(size):
    rows = balanced_square(size)
    times = 1 + size % 2
    assert len(rows) == times * size and all(sorted(row) == list(range(size)) for row in rows)
    assert all(set(Counter(column).values()) == {times} for column in zip(*rows, strict=True))
    neighbours = Counter(pair for row in rows for pair in pairwise(row))
    assert neighbours == dict.fromkeys(permutations(range(size), 2), times)


def test_a_block_is_the_practice_then_the_repeated_tasks_then_the_workload_then_the_plans_questions(tmp_path):
    steps = schedule(read_plan(write_plan(tmp_path, repeats=2)), 2)
    first, second = steps[:13], steps[13:]
    assert [step.name for step in first[:6]] == ["warm_up", "near", "far", "near", "far", "tlx_mental"]
    assert [step.name for step in first[-3:]] == ["tlx_frustration", "in_control", "comments"]
    assert [step.name for step in steps if step.practice] == ["warm_up"] * 2
    assert {(step.block, step.condition) for step in first} == {(1, "zq_steers")}
    assert {(step.block, step.condition) for step in second} == {(2, "zq_brakes")}


@pytest.mark.parametrize("name", ["driving", "arm", "supervisor"])
def test_each_shipped_plan_can_be_run(name, capsys):
    assert main(["study", name]) == 0
    assert f"{SHIPPED[name]} can be run" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"version": 2}, "version: must be one of 1"),
        ({"repeat": 2}, "did you mean 'repeats'"),
        ({"conditions": {"a": TWO["a"]}}, "conditions: must have a length from 2"),
        ({"conditions": {**TWO, "c": {"help": "reacher"}}}, "choose from none, braking, assistant"),
        ({"conditions": {**TWO, "c": {"help": "braking", "steering": "always"}}}, "never steers"),
        ({"conditions": {**TWO, "c": {"help": "assistant", "shadow": True}}}, "unknown key 'shadow'"),
        ({"conditions": {**TWO, "../c": {"help": "none"}}}, "must be text of 1 to 40 letters"),
        ({"conditions": {**TWO, False: {"help": "none"}}}, "False must be text"),
        ({"tasks": {"a": {"rounds": 3}}}, "rounds has no meaning in a plan of kind driving"),
        ({"tasks": {"a": {"world": "cluter"}}}, "world must be one of"),
        ({"practice": {"a": {"map": "absent.yaml"}}}, "absent.yaml"),
        ({"preset": "jackle"}, "did you mean 'jackal'"),
        ({"questions": {"seconds": {"text": "How long?"}}}, "seconds is the name of a built-in measure"),
    ],
)
def test_a_bad_plan_is_refused_before_anything_is_made(tmp_path, capsys, changes, cause):
    arguments = [str(write_plan(tmp_path, **changes)), "--participant", "P01", "--folder", str(tmp_path / "out")]
    assert main(["study", *arguments]) == 1
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("conditions:\n  a: {help: none}\n  a: {help: braking}", "line 3: a appears twice"),
        ("a: &a [1]\nb: *a", "cannot have aliases"),
        ("[" * 5000, "cannot use"),
        ("#" * 200_000, "is over"),
        ("", "must be an object"),
    ],
)
def test_yaml_that_would_mislead_or_never_end_is_refused(tmp_path, text, cause):
    (tmp_path / "plan.yaml").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_plan(tmp_path / "plan.yaml")


def helper(session, condition):
    trial = next((step for step in session.steps if step.condition == condition), None)
    return trial_nodes(session, task_graphs(session.plan, session.record), trial)[0].parameters


def test_each_condition_learns_apart_in_the_participants_folder_unless_the_plan_says_so(tmp_path_factory):
    for share, count in (False, 4), (True, 2):
        folder = tmp_path_factory.mktemp("study")
        sessions = [begin(folder, code, conditions=TWO, share_learning=share) for code in ("P01", "P02")]
        places = {(session.folder, helper(session, name)["profile_folder"]) for session in sessions for name in TWO}
        assert len(places) == count and all(profiles.is_relative_to(own) for own, profiles in places)


def test_a_real_robot_is_guarded_in_every_condition_and_between_trials_whatever_its_files_say(tmp_path):
    (tmp_path / "robot.yaml").write_text(
        "assistant:\n  ros__parameters: {radius: 0.3, shadow: true, operator: ann, profile_folder: /real}"
    )
    session = begin(tmp_path, robot={"params_file": str(tmp_path / "robot.yaml")}, conditions=TWO)
    found = [helper(session, name) for name in ("a", "b", None)]
    assert [one["steering"] for one in found] == ["never", "auto", "never"]
    assert {(one["shadow"], one["operator"]) for one in found} == {(False, "study")}
    assert len({one["profile_folder"].relative_to(session.folder) for one in found}) == 3


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["driving", "--robot", "preset:=jackal"], "only the simulator offers `help: none`"),
        (["arm", "--robot"], "only the simulator offers `help: none`"),
        (["supervisor", "--robot", "operator:=ann"], "a study sets operator itself"),
    ],
)
def test_a_real_robot_is_never_left_without_help(capsys, arguments, cause):
    assert main(["study", *arguments]) == 1
    assert cause in capsys.readouterr().err
