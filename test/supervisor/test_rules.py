import json
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sample_orders import answer, errand, profile

from obedience_ros.policy import PolicySettings
from obedience_ros.profiles import Profiles
from obedience_ros.supervisor.messages import Action, Proposal, Refusal
from obedience_ros.supervisor.operator_policy import OperatorPolicy
from obedience_ros.supervisor.rules import HELD_UP, NO_SWITCH, Supervisor
from obedience_ros.supervisor.settings import SupervisorSettings

OTHERS = ("risk", "length")


class Desk:
    """A supervisor with a live switch, and a clock that is moved by hand."""

    def __init__(self, folder, state=None, policy="consent"):
        self.profiles = Profiles(folder, "ann", lambda: OperatorPolicy(policy, PolicySettings()))
        if state:
            self.profiles.learner.restore(state)
        self.now, self.engaged, self.sent, self.complaints = 0.0, False, [], []
        self.rules = Supervisor(SupervisorSettings(), self.profiles, self.sent.append, self.complaints.append)
        self.switch(False)

    def _replies(self, call, *arguments):
        before = len(self.sent)
        call(self.now, *arguments)
        return self.sent[before:]

    def switch(self, engaged):
        self.engaged = engaged
        return self._replies(self.rules.switch, engaged)

    def order(self, text, listening=True, lag=0.0):
        return self._replies(self.rules.order, text, listening, lag)

    def answer(self, id, allow):
        return self._replies(self.rules.answer, answer(id, allow))

    def wait(self, seconds, alive=True):
        replies = []
        for _ in range(4 * seconds):
            self.now += 0.25
            replies += (self.switch(self.engaged) if alive else []) + self._replies(self.rules.tick)
        return replies

    def override(self):
        for id in range(100, 110):
            (reply,) = self.order(errand(id))
            if isinstance(reply, Action):
                assert not reply.obeyed
                return reply
            self.answer(id, True)
        pytest.fail("it never acted unasked")

    @property
    def learnt(self):
        return self.profiles.learner.state()


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path, profile())


@pytest.mark.parametrize(("allow", "taken"), [(True, "right"), (False, "left")])
def test_the_answer_decides(desk, allow, taken):
    (proposal,) = desk.order(errand(7))
    assert (proposal.id, proposal.order, proposal.proposal) == (7, "left", "right")
    assert "risk -2 is worth +" in proposal.reason and "% sure" in proposal.reason
    (action,) = desk.answer(7, allow)
    assert (action.id, action.action, action.obeyed) == (7, taken, not allow)


def test_no_answer_means_obey_and_a_late_one_changes_nothing(desk):
    desk.order(errand(7))
    assert desk.wait(4) == []
    (action,) = desk.wait(1)
    assert action.obeyed and "no answer" in action.reason and desk.rules.unanswered
    learnt = desk.learnt
    assert desk.answer(7, True) == [] and desk.learnt == learnt


def test_unknown_malformed_and_repeated_answers_do_no_harm(desk):
    desk.order(errand(7))
    assert desk.answer(8, True) == desk.answer("7", True) == desk.answer(7, "false") == []
    assert len(desk.complaints) == 1
    assert desk.answer(7, False)[0].obeyed
    learnt = desk.learnt
    assert desk.answer(7, True) == [] and desk.learnt == learnt


def test_it_obeys_at_once_if_nobody_listens(desk):
    (action,) = desk.order(errand(7), listening=False)
    assert action.obeyed and "nobody is listening" in action.reason


def test_the_next_order_closes_a_proposal(desk):
    desk.order(errand(7))
    first, second = desk.order(errand(8))
    assert (first.id, first.obeyed, type(second)) == (7, True, Proposal)


def test_a_late_answer_cannot_reach_another_proposal_with_its_id(desk):
    desk.order(errand(7))
    desk.wait(5)
    (action,) = desk.order(errand(7, left=(3, 9)))
    assert action.obeyed and desk.answer(7, True) == []
    desk.wait(6)
    assert isinstance(desk.order(errand(7))[0], Proposal)


def test_repeats_of_an_order_are_one_order(desk):
    desk.order(errand(7))
    assert desk.order(errand(7)) == []
    (action,), learnt = desk.answer(7, True), desk.learnt
    assert all(desk.order(errand(7)) == [action] for _ in range(1200))
    assert desk.learnt == learnt


def test_a_stop_withdraws_cancels_and_refuses(desk):
    desk.order(errand(6, "right"))
    desk.order(errand(7))
    assert desk.switch(True) == [Refusal(id=6, reason="stopped"), Refusal(id=7, reason="stopped")]
    learnt = desk.learnt
    assert desk.answer(7, True) == desk.wait(10) == []
    assert desk.order(errand(8, "right")) == [Refusal(id=8, reason="stopped")] and desk.learnt == learnt
    assert desk.switch(False) == []
    assert desk.order(errand(8, "right"))[0].action == "right"


@pytest.mark.parametrize(("delay", "vetoed"), [(1, True), (11, False)])
def test_a_stop_is_a_veto_of_an_override_just_made(tmp_path, delay, vetoed):
    desk = Desk(tmp_path, profile(trusted=True))
    action = desk.override()
    desk.wait(delay)
    assert desk.switch(True) == [Refusal(id=action.id, reason="stopped")]
    assert ("vetoed" in desk.profiles.learner.policy.standing) == vetoed


def test_a_dead_switch_is_a_stop_but_no_veto(tmp_path):
    desk = Desk(tmp_path, profile(trusted=True))
    action, learnt = desk.override(), desk.learnt
    assert desk.wait(2, alive=False) == [Refusal(id=action.id, reason=NO_SWITCH)]
    assert desk.order(errand(8)) == [Refusal(id=8, reason=NO_SWITCH)] and desk.learnt == learnt


@pytest.mark.parametrize(("freeze", "withdrawn"), [(0.75, []), (30, [Refusal(id=6, reason=NO_SWITCH)])])
def test_orders_that_piled_up_while_it_was_frozen_are_refused(desk, freeze, withdrawn):
    desk.order(errand(6, "right"))
    desk.now += freeze
    assert desk.switch(False) + desk.switch(False) == withdrawn
    assert desk.order(errand(7, "right")) == [Refusal(id=7, reason=HELD_UP)]
    desk.wait(1)
    assert desk.order(errand(8, "right"))[0].action == "right"


def test_an_order_sent_during_a_stop_is_refused_after_the_resume(desk):
    desk.switch(True)
    desk.switch(False)
    desk.wait(1)
    assert desk.order(errand(7, "right"), lag=1.2) == [Refusal(id=7, reason=HELD_UP)]
    assert desk.order(errand(8, "right"), lag=0.8)[0].obeyed


def test_neither_long_work_nor_a_senders_slow_clock_is_a_freeze(desk):
    desk.now += 0.75
    desk.rules.worked(0.7)
    assert desk.order(errand(7, "right"), lag=116)[0].obeyed


@pytest.mark.parametrize("text", ["{", errand(8, "up"), errand(8, left=(1, None)), errand(8, features=OTHERS)])
def test_a_malformed_order_is_refused_in_one_line_and_disturbs_nothing(desk, text):
    desk.order(errand(7))
    learnt = desk.learnt
    (refusal,) = desk.order(text)
    assert refusal.action is None and desk.complaints == [refusal.reason] and desk.learnt == learnt
    assert desk.answer(7, True)[0].action == "right"


def test_a_profile_with_other_features_is_set_aside_whole(desk, tmp_path):
    desk.profiles.flush()
    stored = desk.profiles.path.read_bytes()
    restarted = Desk(tmp_path)
    assert all(restarted.order(errand(id, features=OTHERS))[0].obeyed for id in range(11))
    assert "'length' is new" in restarted.profiles.problem
    assert (tmp_path / "ann.aside-1").read_bytes() == stored


def test_one_mistyped_first_order_costs_no_profile(desk):
    assert desk.order(errand(1, features=OTHERS))[0].obeyed
    assert isinstance(desk.order(errand(2))[0], Proposal) and not desk.profiles.problem


def test_one_mistyped_first_order_does_not_fix_the_features(tmp_path):
    desk = Desk(tmp_path)
    desk.order(errand(1, features=OTHERS))
    assert [desk.order(errand(id))[0].action for id in (2, 3, 4)] == [None, "left", "left"]
    assert all(desk.order(errand(id, features=OTHERS))[0].action is None for id in range(5, 10))


def test_trying_another_policy_keeps_what_consent_learnt(desk, tmp_path):
    desk.profiles.flush()
    other = Desk(tmp_path, policy="irl")
    other.order(errand(1))
    other.rules.close()
    assert Desk(tmp_path).learnt["policies"]["consent"] == desk.learnt["policies"]["consent"]


def test_the_next_operator_cannot_answer_for_the_last(desk):
    desk.order(errand(7))
    desk.profiles.switch("bo")
    assert desk.answer(7, True)[0].obeyed
    assert "burn-in" in desk.order(errand(8))[0].reason


def test_the_order_of_keys_does_not_matter(desk, tmp_path):
    content = json.loads(errand(7))
    content["options"] = {name: dict(reversed(row.items())) for name, row in reversed(content["options"].items())}
    assert desk.order(json.dumps(content)) == Desk(tmp_path, profile()).order(errand(7))


EVENTS = ["slip", "order", "unheard", "bad", "allow", "veto", "late", "stop", "resume", "wait", "silence", "forget"]


@settings(max_examples=150)
@given(st.lists(st.sampled_from(EVENTS), max_size=25))
def test_every_order_gets_one_outcome_and_no_override_lacks_consent(events):
    with TemporaryDirectory() as folder:
        desk, id = Desk(Path(folder), profile()), 0
        for event in events:
            before = len(desk.sent)
            if event in ("slip", "order", "unheard", "bad"):
                id += 1
                desk.order(errand(id, {"order": "right", "bad": "up"}.get(event, "left")), event != "unheard")
            elif event in ("allow", "veto", "late"):
                desk.answer(id - (event == "late"), event != "veto")
            elif event in ("stop", "resume"):
                desk.switch(event == "stop")
            elif event == "forget":
                desk.profiles.forget()
            else:
                desk.wait(3, alive=event == "wait")
            for action in (reply for reply in desk.sent[before:] if isinstance(reply, Action)):
                assert not desk.engaged and (action.obeyed or event in ("allow", "late"))
        desk.rules.close()
    outcomes = {each: [] for each in range(1, id + 1)}
    for reply in desk.sent:
        outcomes[reply.id] += [] if isinstance(reply, Proposal) else [type(reply)]
    assert set(map(tuple, outcomes.values())) <= {(Action,), (Refusal,), (Action, Refusal)}
