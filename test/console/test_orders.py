import json

import pytest
from console_bench import ACTION, PROPOSAL, REPLY, SUPERVISOR, Bench

from obedience_ros.console.orders import MAX_OUTCOMES


@pytest.fixture
def bench():
    bench = Bench()
    bench.summary, bench.supervisor = None, dict(SUPERVISOR)
    bench.wait(0.1)
    bench.publish("proposals", PROPOSAL)
    return bench


def outcomes(bench, page="a"):
    return ["{title}: {text}".format_map(row) for row in bench.frame(page)["outcomes"]]


def test_an_answer_reaches_only_the_proposal_that_was_shown(bench):
    old = bench.frame()["proposal"]["key"]
    bench.publish("proposals", PROPOSAL, id=2**70 + 1)
    new = bench.frame()["proposal"]["key"]
    bench.ask("allow", proposal=old)
    bench.ask("allow", proposal=new, age=1)
    bench.ask("veto", proposal=new, age=1)
    assert [json.loads(text) for _, text in bench.calls] == [{"id": 2**70 + 1, "allow": False}]
    bench.wait(2)
    assert bench.frame()["proposal"]["left"] == 3
    bench.wait(3.1)
    assert bench.frame()["proposal"] is None


def test_only_the_page_whose_answer_lost_is_told_so(bench):
    key = bench.frame()["proposal"]["key"]
    bench.ask("allow", "a", proposal=key)
    bench.publish("actions", ACTION, action="right", outcome="allowed")
    bench.ask("veto", "b", proposal=key)
    assert outcomes(bench, "a") == ["Allowed: “right” instead of “left”."]
    assert outcomes(bench, "b") == ["Allowed: Your veto came too late. “right” instead of “left”."]


def test_a_withdrawal_names_what_was_called_off_and_the_log_is_bounded(bench):
    for id in range(100):
        bench.publish("actions", ACTION, id=id, action="{right}", outcome="overridden")
    bench.publish("actions", REPLY, id=99, outcome="withdrawn")
    assert outcomes(bench)[MAX_OUTCOMES - 1 :] == ["Withdrawn: “{right}” is called off."]


def test_a_proposal_that_comes_after_its_own_action_is_not_opened(bench):
    bench.publish("actions", REPLY, id=2, outcome="withdrawn")
    bench.publish("proposals", PROPOSAL, id=2, order="late")
    assert "late" not in bench.frame()["proposal"]["question"]


@pytest.mark.parametrize(("then", "seconds"), [(None, 3.1), (SUPERVISOR | {"asked": 0}, 0.1)])
def test_a_proposal_ends_with_a_supervisor_that_dies_or_restarts(bench, then, seconds):
    key, bench.supervisor = bench.frame()["proposal"]["key"], then
    bench.wait(seconds)
    bench.ask("allow", proposal=key)
    assert (bench.frame()["proposal"], bench.calls) == (None, [])
    assert outcomes(bench, "b") == ["Lost: “left” has had no action."]


def test_a_node_that_has_gone_is_missed_for_a_while_and_the_last_one_for_good(bench):
    assert bench.frame()["nodes"] == ["assistant", "supervisor"]
    bench.wait(31)
    assert bench.banner() == "Taking orders: Asking."
    bench.supervisor = None
    bench.wait(60)
    assert bench.frame()["nodes"] == ["supervisor"]
    assert bench.banner().startswith("No supervisor")
