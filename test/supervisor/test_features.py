import json

import numpy as np
import pytest
from sample_orders import profile, sample_order
from supervisor_rig import SupervisorRig

from obedience_ros.cli import main
from obedience_ros.errors import SettingError
from obedience_ros.supervisor.features import MAX_CATEGORIES
from obedience_ros.supervisor.prior import read_prior
from obedience_ros.supervisor.replies import Proposal
from obedience_ros.supervisor.study_log import StudyLog


def shop(rig, rounds):
    """A simulated person likes the top shelf and, once it is offered, a lift. One time in ten is unknown."""
    rng = np.random.default_rng(0)
    for id in range(rounds):
        options, values = {}, rng.gumbel(size=3)
        for row in range(3):
            time, shelf, lift = rng.normal(), str(rng.choice(["low", "mid", "top"])), bool(rng.random() < 0.5)
            options[str(row)] = {"time": None if rng.random() < 0.1 else time, "shelf": shelf}
            options[str(row)] |= {"lift": lift} if id >= 30 else {}
            values[row] += -time + 2 * (shelf == "top") + 2 * lift * (id >= 30)
        assert rig.order(json.dumps({"id": id, "order": str(values.argmax()), "options": options}), False)[0].action


@pytest.mark.parametrize("policy", ["consent", "irl"])
def test_booleans_categories_gaps_and_late_features_are_learnt_and_stored(tmp_path, policy):
    rig = SupervisorRig(tmp_path, policy=policy)
    shop(rig, 200)
    rig.rules.close()
    robot = SupervisorRig(tmp_path, policy=policy).profiles.learner.policy
    weights = dict(zip(robot.names, robot.weights if policy == "consent" else robot.learner.weights, strict=True))
    assert [weights["time"], weights["lift"]] == pytest.approx([-1, 2], rel=0.35)
    assert weights["shelf=top"] - weights["shelf=low"] == pytest.approx(2, rel=0.35)


def test_a_new_feature_costs_nothing_that_was_learnt(tmp_path):
    rig = SupervisorRig(tmp_path, profile(trusted=True), prior_mean=[-1, -1])
    (reply,) = rig.order(sample_order(1, left=(2, 9, 1), right=(0, 10, 0), features=("risk", "time", "noise")))
    assert reply.proposal == "right"
    rig.rules.close()
    assert SupervisorRig(tmp_path, prior_mean=[-1, -1]).profiles.learner.features == ("risk", "time", "noise")


@pytest.mark.parametrize(
    "order", [sample_order(1, left=(2, 14), right=(None, 9)), sample_order(1, "left", (14,), (9,), ("time",))]
)
def test_it_asks_before_it_takes_an_option_with_an_unknown_value(tmp_path, order):
    (reply,) = SupervisorRig(tmp_path, profile(trusted=True), may_act_unasked=True).order(order)
    assert isinstance(reply, Proposal) and "do not know how they compare in risk" in reply.reason


def test_a_proposal_uses_the_orders_own_words(tmp_path):
    words = {"labels": {"left": "the left shelf"}, "units": {"time": "s"}}
    (reply,) = SupervisorRig(tmp_path, profile(trusted=True)).order(sample_order(1, "right", (1, 9), (1, 15), **words))
    assert reply.reason == "Take the left shelf instead? It is 6 s quicker and as safe."


def test_text_that_is_never_the_same_does_not_crowd_out_features(tmp_path):
    rig = SupervisorRig(tmp_path)
    for id in range(30):
        rig.order(sample_order(id, left=(f"a{id}", 1), right=(f"b{id}", 0), features=("name", "time")))
    assert len(rig.profiles.learner.features) == MAX_CATEGORIES + 1
    assert rig.order(sample_order(99, left=(), right=(), features=()))[-1].obeyed


def test_a_fit_of_other_peoples_log_is_a_prior(tmp_path, capsys):
    others = SupervisorRig(tmp_path / "others", policy="blind", log=StudyLog(tmp_path / "log.csv"))
    shop(others, 150)
    assert main(["fit", str(tmp_path / "log.csv"), "--json", "--beta", "3"]) == 0
    (tmp_path / "prior.json").write_text(capsys.readouterr().out)
    prior = read_prior(str(tmp_path / "prior.json"))
    assert [prior["time"], prior["lift"]] == pytest.approx([-1, 2], rel=0.35)
    first = sample_order(1, left=("low", False), right=("top", True), features=("shelf", "lift"))
    assert SupervisorRig(tmp_path, prior=prior).order(first)[0].proposal == "right"


@pytest.mark.parametrize("text", [None, "", "[]", '{"weights": {"a": "x"}}', '{"weights": {"a": NaN}}', "[" * 2000])
def test_a_bad_prior_file_is_named(tmp_path, text):
    if text is not None:
        (tmp_path / "prior.json").write_text(text)
    with pytest.raises(SettingError, match=r"prior_file .*prior\.json"):
        read_prior(str(tmp_path / "prior.json"))
