import json
from copy import deepcopy
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from obedience_ros.errors import InputError
from obedience_ros.policy import make_policy

WEIGHTS = np.array([1.0, -0.8, 0.6, 0.5, -0.4, 0.3])
SLIP = np.array([0 * WEIGHTS, 1.5 * WEIGHTS])  # The first option is much the worse.


def live(robot, rounds, seed=0, weights=WEIGHTS, reply=lambda gain: gain > 0, show=lambda table: table, options=6):
    """What it did with each order: `o`beyed, `a`sked, or overrode `u`nasked."""
    rng, moves = np.random.default_rng(seed), ""
    for table in rng.normal(size=(rounds, options, len(weights))):
        values = table @ weights
        order = int(np.argmax(values + rng.gumbel(size=options)))
        decision = robot.decide(show(table), order)
        if decision.proposal is not None:
            assert decision.action == order != decision.proposal
            robot.answer(reply(values[decision.proposal] - values[order]))
        moves += "a" if decision.proposal is not None else "o" if decision.obeyed else "u"
    return moves


def fresh(features=6, **settings):
    return make_policy("consent", features, **{"may_act_unasked": True, **settings})


@pytest.fixture(scope="module")
def first_orders():
    robot = fresh()
    return robot, live(robot, 250)


@pytest.fixture
def trusted(first_orders):
    return deepcopy(first_orders[0])


def next_slip(robot, asked):
    """The decision on the first slip that it asks about or, if not `asked`, corrects unasked."""
    for seed in range(50):
        decision = robot.decide(SLIP, 0)
        if decision.proposal is not None if asked else not decision.obeyed:
            return decision
        if decision.proposal is not None:
            robot.answer(True)
        live(robot, 5, seed)
    pytest.fail("it never did")


def test_it_obeys_then_asks_then_acts(first_orders):
    moves = first_orders[1]
    assert moves[:10] == "o" * 10
    assert moves[: moves.index("u")].count("a") >= 28
    assert moves[150:].count("u") > 3 * moves[150:].count("a")


def test_it_never_stops_checking(trusted):
    moves = live(trusted, 1500, seed=1)
    assert 0.02 < moves.count("a") / len(moves) < 0.1
    assert "u" * 51 not in moves.replace("o", "")


@pytest.mark.parametrize(("answer", "share"), [(None, 0.12), (False, 1 / 3)])
def test_without_consent_it_never_overrides_and_does_not_nag(answer, share):
    moves = live(fresh(), 300, reply=lambda gain: answer)
    assert "u" not in moves and moves[150:].count("a") <= share * 150


def test_an_unanswered_check_suspends_its_trust_until_one_is_answered(trusted):
    next_slip(trusted, asked=True)
    assert trusted.answer(None).obeyed
    assert "u" not in live(trusted, 50, reply=lambda gain: None)
    assert "u" in live(trusted, 50)


def test_a_veto_of_a_confident_proposal_sends_it_back_to_asking(trusted):
    next_slip(trusted, asked=True)
    trusted.answer(False)
    assert live(trusted, 60).replace("o", "").startswith("aaa")


def test_a_stop_counts_only_against_an_override(trusted):
    assert trusted.decide(SLIP, 1).obeyed
    state = trusted.state()
    trusted.veto()
    assert trusted.state() == state
    assert next_slip(trusted, asked=False).action == 1
    trusted.veto()
    assert trusted.decide(SLIP, 0).proposal == 1


def test_answers_are_evidence_about_the_weights():
    robot = fresh()
    live(robot, 30)
    next_slip(robot, asked=True)
    vetoed = deepcopy(robot)
    robot.answer(True)
    vetoed.answer(False)
    assert robot.weights @ WEIGHTS > vetoed.weights @ WEIGHTS


def test_new_wishes_send_it_back_to_asking_and_are_learnt(trusted):
    moves = live(trusted, 200, seed=1, weights=-WEIGHTS)
    assert "u" not in moves[5:60] and "u" in moves[60:]
    assert np.corrcoef(trusted.weights, -WEIGHTS)[0, 1] > 0.95


def test_a_tripped_detector_keeps_it_obedient_until_orders_fit():
    robot = fresh(1)
    assert live(robot, 100, show=lambda table: table[:, -1:]) == "o" * 100
    assert "missing" in robot.standing
    assert "a" in live(robot, 100, weights=WEIGHTS[:1], options=2)


def test_units_and_origins_change_no_decision(first_orders):
    units = 10.0 ** np.array([-60, -9, 0, 3, 12, 60])
    assert live(fresh(), 250, show=lambda table: (table + 1000) * units) == first_orders[1]


def test_constant_late_and_copied_features_do_no_harm():
    robot = fresh(9)
    live(robot, 100, show=lambda table: np.c_[table, table[:, 0], np.ones((6, 2))])
    moves = live(robot, 100, seed=1, show=lambda table: np.c_[table, table[:, 0], np.ones(6), 1e9 * table[::-1, 1]])
    assert moves.count("u") > 20


@pytest.mark.parametrize("order", [0, 1])
def test_a_wild_value_is_obeyed_and_not_learnt(trusted, order):
    before = trusted.weights
    decision = trusted.decide(SLIP * [1e30, 1, 1, 1, 1, 1], order)
    assert decision.obeyed and decision.proposal is None and "feature 0 varies" in decision.reason
    assert trusted.weights == pytest.approx(before, rel=0.05)


def test_by_default_it_only_asks_and_says_when_it_has_earned_more():
    robot, reasons = make_policy("consent", 6), []
    answer = robot.answer
    robot.answer = lambda allow: reasons.append(answer(allow).reason)
    moves = live(robot, 300)
    assert "u" not in moves and 0.2 < moves[100:].count("a") / 200 <= 1 / 3
    assert robot.earned and any("let me act without asking" in reason for reason in reasons)


def test_questions_fade_for_one_who_keeps_saying_no_and_return_with_slips():
    robot = make_policy("consent", 4)
    flawless = live(robot, 300, weights=1e6 * WEIGHTS, show=lambda table: table[:, :4])
    slipping = live(robot, 100, seed=1, show=lambda table: table[:, :4])
    assert flawless[100:].count("a") <= 6 and slipping.count("a") >= 15


@pytest.mark.parametrize("exceptions", [5, 9])
def test_a_few_exceptional_orders_wipe_nothing(trusted, exceptions):
    before = trusted.weights
    for _ in range(exceptions):
        if trusted.decide(SLIP * 1.5, 0).proposal is not None:
            trusted.answer(False)
    assert np.corrcoef(trusted.weights, before)[0, 1] > 0.98
    live(trusted, 20, seed=1)
    assert trusted.model.trust.answers > 28


def test_slips_that_the_person_owns_up_to_wipe_nothing(trusted):
    for _ in range(20):
        if trusted.decide(SLIP, 0).proposal is not None:
            trusted.answer(True)
    assert trusted.model.trust.answers > 40


def test_with_a_prior_it_helps_from_the_first_order_in_any_units():
    robot = make_policy("consent", 6, prior_mean=2 * WEIGHTS / 1e4, beta=2)
    question = robot.decide(SLIP * 1e4, 0)
    assert question.proposal == 1 and question.obeyed
    restored = make_policy("consent", 6)
    restored.restore(robot.state())
    assert restored.decide(SLIP * 1e4, 0).proposal == 1


def test_a_wrong_prior_is_unlearnt():
    robot = make_policy("consent", 6, prior_mean=-WEIGHTS)
    live(robot, 150)
    assert np.corrcoef(robot.weights, WEIGHTS)[0, 1] > 0.9


def test_it_voices_its_doubt_in_words_and_keeps_the_number_apart():
    robot, rng, questions = make_policy("consent", 3), np.random.default_rng(0), []
    for table in rng.normal(size=(200, 6, 6)):
        values = table @ WEIGHTS
        if (decision := robot.decide(table[:, :3], int(np.argmax(values + rng.gumbel(size=6))))).proposal is not None:
            questions.append(decision)
            robot.answer(bool(values[decision.proposal] > values[decision.order]))
    assert len(questions) > 10 and min(question.confidence for question in questions) > 1 / 3
    for question in questions:
        assert "%" not in question.reason
        assert question.confidence >= 0.75 or "not sure" in question.reason or "a guess" in question.reason


def test_bad_input_teaches_nothing(trusted):
    state = trusted.state()
    for table, order in (SLIP, 2), (SLIP[:, 1:], 0), (SLIP * np.nan, 0):
        with pytest.raises(InputError):
            trusted.decide(table, order)
    with pytest.raises(InputError, match="no open proposal"):
        trusted.answer(True)
    assert trusted.decide(SLIP[:1], 0).obeyed and trusted.state() == state


def test_a_restored_robot_goes_on_as_the_first_would(trusted):
    robot = fresh()
    robot.restore(json.loads(json.dumps(trusted.state())))
    assert live(robot, 100, seed=2) == live(trusted, 100, seed=2)


def test_a_version_1_state_is_understood():
    robot = fresh(2)
    robot.restore(json.loads(Path(__file__).with_name("version_1.json").read_text()))
    assert robot.standing == "answers have borne the model out"
    assert robot.weights == pytest.approx([-1.5, -0.5], abs=0.2)
    assert robot.decide([[2, 9], [0, 10]], 0).proposal == 1


@pytest.mark.parametrize("damage", [None, "x", -1, [1.0], {}])
def test_a_damaged_state_changes_nothing(trusted, damage):
    robot, state = fresh(), trusted.state()
    blank = robot.state()
    for part in state.keys() - {"detector"}:
        for name in state[part].keys() - {"record", "credit"}:
            with pytest.raises(InputError):
                robot.restore({**state, part: {**state[part], name: damage}})
    assert robot.state() == blank


NUMBERS = st.floats(-1e100, 1e100) | st.sampled_from([0.0, 1.0, 2.0])


@settings(max_examples=60)
@given(st.lists(st.tuples(arrays(float, (3, 2), elements=NUMBERS), st.integers(0, 2), st.booleans()), max_size=40))
def test_any_orders_leave_a_state_that_can_be_stored(rounds):
    robot = make_policy("consent", 2, burn_in=0)
    with np.errstate(over="raise", invalid="raise", divide="raise"):
        for table, order, allow in rounds:
            if robot.decide(table, order).proposal is not None:
                robot.answer(allow)
    fresh(2).restore(json.loads(json.dumps(robot.state(), allow_nan=False)))
