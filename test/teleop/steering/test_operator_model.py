import json
import math
from pathlib import Path

import numpy as np
import pytest
from driving import CORRIDOR, OPEN, assistant, practise, shaky, trained, wall

from obedience_ros.errors import InputError
from obedience_ros.teleop import Mode
from obedience_ros.teleop.steering.predictor import FEATURES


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


def test_a_pause_clears_short_term_memory_but_not_what_was_learnt():
    paused, fresh = trained(), assistant()
    fresh.restore(paused.state())
    after = [[step.command for step in practise(one, start=21.5, seconds=0.5)] for one in (paused, fresh)]
    assert after[0] == after[1]
    assert paused.summary().steering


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


@pytest.mark.parametrize(
    "damage",
    [
        {"features": ["time"]},
        {"log_odds": [0.0]},
        {"tremor": 3},
        {"rounds": "many"},
        {"belief": {}},
        {"detector": None},
    ],
)
def test_a_damaged_profile_changes_nothing(damage):
    helper = assistant()
    before = helper.state()
    with pytest.raises(InputError):
        helper.restore({**trained().state(), **damage})
    assert helper.state() == before


def test_taps_end_the_burn_in():
    helper = assistant()
    practise(helper, lambda time: (0.7 * (time % 0.5 < 0.35), 0), OPEN, seconds=25)
    assert helper.summary().burn_in == 1


@pytest.mark.parametrize("wish", ["the wall", "nothing"])
def test_the_detector_restores_obedience_when_the_model_stops_explaining_and_then_recovers(wish):
    helper, random = trained(), np.random.default_rng(0).uniform(-1.5, 1.5, 200)
    if wish == "the wall":
        hand, points = lambda time: (0.8, 0.8 + 0.05 * math.sin(time)), wall(0.6 + 0.1j, 0.6 + 1.2j)
    else:
        hand, points = lambda time: (0.7, random[int(time)] + 0.01 * math.sin(time)), CORRIDOR
    steps = practise(helper, hand, points, start=20, seconds=30)
    assert helper.summary().in_doubt
    assert all(step.mode is not Mode.ASSISTING for step in steps[-20:])
    practise(helper, start=50, seconds=30)
    assert helper.summary().steering


def test_a_version_1_profile_keeps_its_weights_and_its_help():
    state, helper = json.loads((Path(__file__).parent / "version_1.json").read_text()), assistant()
    helper.restore(state)
    opened, kept = helper.state(), [state["features"].index(name) for name in FEATURES]
    assert opened["belief"]["mean"] == [state["belief"]["mean"][index] for index in kept]
    assert np.allclose(opened["belief"]["covariance"], np.array(state["belief"]["covariance"])[np.ix_(kept, kept)])
    assert (opened["detector"], opened["rounds"]) == (state["detector"], state["rounds"])
    assert opened["tremor"]["roughness"] == state["roughness"] and helper.summary().steering


@pytest.mark.parametrize("way", ["needs_help", "overshoots", "shaky", None])
def test_whoever_had_earned_help_in_any_way_in_version_2_still_has_it(way):
    state, helper = json.loads((Path(__file__).parent / "version_1.json").read_text()), assistant()
    state |= {"needs_help": way == "needs_help", "overshoots": way == "overshoots", "preferences": {"max_speed": 0.4}}
    helper.restore(state | {"tremor": {"seconds": 20.0, "rates": [0.0, 1.2, 0.0], "shaky": way == "shaky"}})
    practise(helper, lambda time: (0.3, math.sin(time)), OPEN, seconds=10)
    assert helper.summary().steering == bool(way) and helper.summary().speed_limit == 0.4


def test_a_feature_is_one_line_and_old_profiles_keep_their_weights(monkeypatch):
    old = trained()
    state, weights = old.state(), old.summary().weights
    monkeypatch.setitem(FEATURES, "straight on", (0.1, lambda past: -1j * past.order.turn))
    helper = assistant()
    helper.restore(state)
    assert helper.summary().weights == pytest.approx({**weights, "straight on": 0.1})
    practise(helper, start=20, seconds=3)
    assert helper.summary().weights["straight on"] != 0.1
