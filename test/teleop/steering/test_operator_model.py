import json
import math
from pathlib import Path

import numpy as np
import pytest
from driving import CORRIDOR, OPEN, assistant, practise, shaky, trained, wall

from obedience_ros.errors import InputError
from obedience_ros.teleop import Mode
from obedience_ros.teleop.steering import features
from obedience_ros.teleop.steering.features import ROOM, Feature


def variances(helper):
    return np.diag(helper.state()["belief"]["covariance"])


def test_repeats_of_one_order_add_no_confidence():
    helper = assistant()
    practise(helper, lambda time: (0.7, 0.1), seconds=3)
    early = helper.state()
    practise(helper, lambda time: (0.7, 0.1), start=3, seconds=57)
    practise(helper, lambda time: (0, 0), start=60, seconds=10)
    assert helper.state() == early


def test_learning_does_not_depend_on_the_message_rate():
    slow, fast = assistant(), assistant()
    for helper, rate in (slow, 20), (fast, 100):
        for time in np.arange(10 * rate) / rate:
            helper.step(time, (0.7, math.sin(3 * time)), (0.7, math.sin(3 * time - 0.3)), OPEN)
    assert slow.summary().rounds == pytest.approx(fast.summary().rounds, abs=1)
    assert variances(slow) == pytest.approx(variances(fast), rel=0.15)


def test_a_rough_hand_gets_a_shorter_hindsight():
    rough, smooth = trained(), assistant()
    practise(smooth, lambda time: (0.7, math.sin(time)))
    assert rough.state()["roughness"] > 20 * smooth.state()["roughness"]
    assert rough.summary().rounds > smooth.summary().rounds


def test_a_pause_clears_short_term_memory_but_not_what_was_learnt():
    paused, fresh = trained(), assistant()
    fresh.restore(paused.state())
    after = [[step.command for step in practise(one, start=21.5, seconds=0.5)] for one in (paused, fresh)]
    assert after[0] == after[1]
    assert paused.summary().steering


def test_the_detector_trips_on_wishes_that_the_features_deny_and_recovers():
    helper = trained()
    # This operator wants to hit the post, and keeps steering for it.
    post = wall(0.75 + 0.25j, 0.75 + 1.0j)
    steps = practise(helper, lambda time: (0.8, 0.8 + 0.05 * math.sin(time)), post, start=20, seconds=30)
    assert helper.summary().in_doubt
    assert all(step.mode is not Mode.ASSISTING for step in steps[-20:])
    practise(helper, start=50, seconds=30)
    assert helper.summary().steering


@pytest.mark.parametrize("by", ["stop", "insist"])
def test_vetoes_of_corrections_put_the_model_in_doubt(by):
    helper = trained()
    for start in 20, 21:
        assert helper.summary().steering
        practise(helper, start=start, seconds=0.9)
        helper.veto() if by == "stop" else helper.step(start + 0.9, shaky(0), (0.7, 0), CORRIDOR, insist=True)
    assert helper.summary().in_doubt
    assert helper.step(22, (0.5, 0), (0.5, 0), OPEN).mode is Mode.IN_DOUBT


def test_a_stop_with_no_correction_before_it_is_no_evidence():
    helper = trained()
    helper.step(25, (0, 0), (0, 0), OPEN)
    before = helper.state()
    helper.veto()
    assert helper.state() == before


def test_a_version_1_profile_opens_whole():
    state = json.loads((Path(__file__).parent / "version_1.json").read_text())
    helper = assistant()
    helper.restore(state)
    opened = helper.state()
    for part, stored in state.pop("belief").items():
        assert np.array(opened["belief"][part]) == pytest.approx(np.array(stored))
    assert {name: opened[name] for name in state} == state
    assert helper.summary().steering


@pytest.mark.parametrize(
    "damage", [{"features": ["time"]}, {"need": 7.0}, {"rounds": "many"}, {"belief": {}}, {"detector": None}]
)
def test_a_damaged_profile_changes_nothing(damage):
    helper = assistant()
    before = helper.state()
    with pytest.raises(InputError):
        helper.restore({**trained().state(), **damage})
    assert helper.state() == before


def test_a_feature_is_one_line_and_old_profiles_keep_their_weights(monkeypatch):
    old = trained()
    state, weights = old.state(), old.summary().weights
    monkeypatch.setattr(
        features, "ROOM", [Feature("room throughout", 0.3, 0.1, lambda crowding: -crowding.max(0)), *ROOM]
    )
    helper = assistant()
    helper.restore(state)
    assert helper.summary().weights == pytest.approx({**weights, "room throughout": 0.3})
    practise(helper, start=20, seconds=3)
    assert helper.summary().weights["room throughout"] != 0.3


def test_taps_end_the_burn_in():
    helper = assistant()
    practise(helper, lambda time: (0.7 * (time % 0.5 < 0.35), 0), OPEN, seconds=25)
    assert helper.summary().burn_in == 1
