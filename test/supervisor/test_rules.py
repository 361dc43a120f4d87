import json
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sample_orders import profile, sample_order
from supervisor_rig import SupervisorRig, refusals

from obedience_ros.supervisor.liveness import HELD_UP, NO_SWITCH
from obedience_ros.supervisor.replies import Action, Proposal, Refusal


@pytest.fixture
def rig(tmp_path):
    return SupervisorRig(tmp_path, profile())


@pytest.mark.parametrize(("allow", "taken"), [(True, "right"), (False, "left")])
def test_the_answer_decides(rig, allow, taken):
    (proposal,) = rig.order(sample_order(7))
    assert (proposal.id, proposal.order, proposal.proposal) == (7, "left", "right")
    assert proposal.reason.startswith("Take right instead? It is safer, but slower.")
    assert proposal.differences == {"risk": -2, "time": 1} and 0.5 < proposal.confidence < 1
    assert proposal.deadline == pytest.approx(proposal.time + 5, abs=1)
    (action,) = rig.answer(7, allow)
    assert (action.id, action.action, action.obeyed) == (7, taken, not allow)
    assert (action.outcome, action.answer, action.proposed) == ("allowed" if allow else "vetoed", allow, "right")
    assert (action.operator, action.policy, action.confidence) == ("ann", "consent", proposal.confidence)


def test_no_answer_means_obey_and_a_late_one_changes_nothing(rig):
    rig.order(sample_order(7))
    assert rig.wait(4) == []
    (action,) = rig.wait(1)
    assert action.obeyed and action.outcome == "timed_out" and rig.rules.unanswered
    learnt = rig.learnt
    assert rig.answer(7, True) == [] and rig.learnt == learnt


def test_unknown_malformed_and_repeated_answers_do_no_harm(rig):
    rig.order(sample_order(7))
    assert rig.answer(8, True) == rig.answer("7", True) == rig.answer(7, "false") == []
    assert len(rig.warnings) == 1
    assert rig.answer(7, False)[0].obeyed
    learnt = rig.learnt
    assert rig.answer(7, True) == [] and rig.learnt == learnt


def test_it_obeys_at_once_if_nobody_listens(rig):
    (action,) = rig.order(sample_order(7), listening=False)
    assert action.obeyed and "nobody is listening" in action.reason


def test_the_next_order_closes_a_proposal(rig):
    rig.order(sample_order(7))
    first, second = rig.order(sample_order(8))
    assert (first.id, first.obeyed, type(second)) == (7, True, Proposal)


def test_a_late_answer_cannot_reach_another_proposal_with_its_id(rig):
    rig.order(sample_order(7))
    rig.wait(5)
    (action,) = rig.order(sample_order(7, left=(3, 9)))
    assert action.obeyed and rig.answer(7, True) == []
    rig.wait(6)
    assert isinstance(rig.order(sample_order(7))[0], Proposal)


def test_repeats_of_an_order_are_one_order(rig):
    rig.order(sample_order(7))
    assert rig.order(sample_order(7)) == []
    (action,), learnt = rig.answer(7, True), rig.learnt
    assert all(rig.order(sample_order(7)) == [action] for _ in range(1200))
    assert rig.learnt == learnt


def test_a_stop_withdraws_cancels_and_refuses(rig):
    rig.order(sample_order(6, "right"))
    rig.order(sample_order(7))
    assert refusals(rig.switch(True)) == [(6, "stopped"), (7, "stopped")]
    learnt = rig.learnt
    assert rig.answer(7, True) == rig.wait(10) == []
    assert refusals(rig.order(sample_order(8, "right"))) == [(8, "stopped")] and rig.learnt == learnt
    assert rig.switch(False) == []
    assert rig.order(sample_order(8, "right"))[0].action == "right"


@pytest.mark.parametrize(("delay", "vetoed"), [(1, True), (11, False)])
def test_a_stop_is_a_veto_of_an_override_just_made(tmp_path, delay, vetoed):
    rig = SupervisorRig(tmp_path, profile(trusted=True), may_act_unasked=True)
    action = rig.override()
    rig.wait(delay)
    assert refusals(rig.switch(True)) == [(action.id, "stopped")]
    assert ("vetoed" in rig.profiles.learner.policy.standing) == vetoed


def test_a_dead_switch_is_a_stop_but_no_veto(tmp_path):
    rig = SupervisorRig(tmp_path, profile(trusted=True), may_act_unasked=True)
    action, learnt = rig.override(), rig.learnt
    assert refusals(rig.wait(2, alive=False)) == [(action.id, NO_SWITCH)]
    assert refusals(rig.order(sample_order(8))) == [(8, NO_SWITCH)] and rig.learnt == learnt


@pytest.mark.parametrize(("freeze", "withdrawn"), [(0.75, []), (30, [(6, NO_SWITCH)])])
def test_orders_that_piled_up_while_it_was_frozen_are_refused(rig, freeze, withdrawn):
    rig.order(sample_order(6, "right"))
    rig.now += freeze
    assert refusals(rig.switch(False) + rig.switch(False)) == withdrawn
    assert refusals(rig.order(sample_order(7, "right"))) == [(7, HELD_UP)]
    rig.wait(1)
    assert rig.order(sample_order(8, "right"))[0].action == "right"


def test_an_order_sent_during_a_stop_is_refused_after_the_resume(rig):
    rig.switch(True)
    rig.switch(False)
    rig.wait(1)
    assert refusals(rig.order(sample_order(7, "right"), lag=1.2)) == [(7, HELD_UP)]
    assert rig.order(sample_order(8, "right"), lag=0.8)[0].obeyed


def test_neither_long_work_nor_a_senders_slow_clock_is_a_freeze(rig):
    rig.now += 0.75
    rig.rules.liveness.worked(0.7)
    assert rig.order(sample_order(7, "right"), lag=116)[0].obeyed


@pytest.mark.parametrize("text", ["{", sample_order(8, "up"), sample_order(8, left=(1, [])), sample_order(8, insist=1)])
def test_a_malformed_order_is_refused_in_one_line_and_disturbs_nothing(rig, text):
    rig.order(sample_order(7))
    learnt = rig.learnt
    (refusal,) = rig.order(text)
    assert refusal.action is None and rig.warnings == [refusal.reason] and rig.learnt == learnt
    assert rig.answer(7, True)[0].action == "right"


def test_trying_another_policy_keeps_what_consent_learnt(rig, tmp_path):
    rig.profiles.flush()
    other = SupervisorRig(tmp_path, policy="irl")
    other.order(sample_order(1))
    other.rules.close()
    assert SupervisorRig(tmp_path).learnt["policies"]["consent"] == rig.learnt["policies"]["consent"]


def test_the_next_operator_cannot_answer_for_the_last(rig):
    rig.order(sample_order(7))
    rig.profiles.switch("bo")
    assert rig.answer(7, True)[0].obeyed
    assert "burn-in" in rig.order(sample_order(8))[0].reason


def test_the_order_of_keys_does_not_matter(rig, tmp_path):
    content = json.loads(sample_order(7))
    content["options"] = {name: dict(reversed(row.items())) for name, row in reversed(content["options"].items())}
    assert (
        rig.order(json.dumps(content))[0].reason == SupervisorRig(tmp_path, profile()).order(sample_order(7))[0].reason
    )


def test_it_acts_unasked_only_for_an_operator_who_granted_that(tmp_path):
    rig = SupervisorRig(tmp_path, profile(trusted=True))
    assert rig.profiles.learner.policy.earned and "can be allowed" in rig.profiles.learner.policy.standing
    rig.profiles.learner.grant(True)
    rig.profiles.switch("bo")
    assert not rig.profiles.learner.may_act_unasked
    rig = SupervisorRig(tmp_path)
    assert rig.override().outcome == "overridden"
    rig.profiles.learner.grant(False)
    rig.profiles.flush()
    assert not SupervisorRig(tmp_path, may_act_unasked=True).profiles.learner.may_act_unasked


@pytest.mark.parametrize("policy", ["consent", "irl"])
def test_an_order_that_insists_is_obeyed_and_teaches_nothing(tmp_path, policy):
    rig = SupervisorRig(tmp_path, profile(trusted=True), policy, may_act_unasked=True)
    rig.order(sample_order(1, "right"))
    learnt = rig.learnt
    assert rig.order(sample_order(2, insist=True))[0].obeyed and rig.learnt == learnt


@pytest.mark.parametrize(("time", "vetoed"), [(9, True), (9.2, True), (14, False)])
def test_ordering_again_what_was_just_overridden_insists(tmp_path, time, vetoed):
    rig = SupervisorRig(tmp_path, profile(trusted=True), may_act_unasked=True)
    rig.override()
    assert [rig.order(sample_order(id, left=(2, time)))[0].reason for id in range(5)] == ["you insisted"] * 5
    assert ("vetoed" in rig.profiles.learner.policy.standing) == vetoed
    rig.wait(11)
    assert rig.order(sample_order(6))[0].reason != "you insisted"


def test_the_same_name_in_another_round_does_not_insist(rig):
    rig.order(sample_order(1))
    rig.answer(1, True)
    assert isinstance(rig.order(sample_order(2, left=(7, 14)))[0], Proposal)


def test_an_exceptional_order_repeated_with_no_to_each_question_keeps_the_profile(tmp_path):
    rig = SupervisorRig(tmp_path, profile(trusted=True))
    before = rig.profiles.learner.policy.weights
    for id in range(5):
        rig.order(sample_order(id, left=(4, 12)))
        rig.answer(id, False)
        rig.wait(11)
    policy = rig.profiles.learner.policy
    assert policy.weights == pytest.approx(before, rel=0.4) and policy.model.trust.answers > 28


EVENTS = ["slip", "order", "unheard", "bad", "allow", "veto", "late", "stop", "resume", "wait", "silence", "forget"]


@settings(max_examples=80)
@given(st.lists(st.sampled_from(EVENTS), max_size=25))
def test_every_order_gets_one_outcome_and_no_override_lacks_consent(events):
    with TemporaryDirectory() as folder:
        rig, id = SupervisorRig(Path(folder), profile(trusted=True)), 0
        for event in events:
            before = len(rig.sent)
            if event in ("slip", "order", "unheard", "bad"):
                id += 1
                rig.order(sample_order(id, {"order": "right", "bad": "up"}.get(event, "left")), event != "unheard")
            elif event in ("allow", "veto", "late"):
                rig.answer(id - (event == "late"), event != "veto")
            elif event in ("stop", "resume"):
                rig.switch(event == "stop")
            elif event == "forget":
                rig.profiles.forget()
            else:
                rig.wait(3, alive=event == "wait")
            for action in (reply for reply in rig.sent[before:] if isinstance(reply, Action)):
                assert not rig.engaged and (action.obeyed or event in ("allow", "late"))
        rig.rules.close()
    outcomes = {each: [] for each in range(1, id + 1)}
    for reply in rig.sent:
        outcomes[reply.id] += [] if isinstance(reply, Proposal) else [type(reply)]
    assert set(map(tuple, outcomes.values())) <= {(Action,), (Refusal,), (Action, Refusal)}
