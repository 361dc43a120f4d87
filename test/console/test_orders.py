import json

import pytest
from console_bench import ACTION, PROPOSAL, REPLY, SUPERVISOR, Bench

from obedience_ros.console.orders import MAX_OUTCOMES
from obedience_ros.policy import POLICIES, make_policy
from obedience_ros.supervisor.messages import Order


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
    assert [json.loads(text) for *_, text in bench.calls] == [{"id": 2**70 + 1, "allow": False}]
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


OFFER = {
    "id": "round 1",
    "options": {"l": {"time": 9, "lift": True, "shelf": "t"}, "r": {"time": 10.5}},
    "labels": {"l": "the left shelf", "t": "top", "time": {"less": "sooner"}},
    "units": {"time": "s"},
}


def test_an_offer_is_shown_in_its_own_words_and_gives_one_order(bench):
    bench.publish("offers", OFFER)
    offer = bench.frame()["offer"]
    assert offer["columns"] == ["time", "lift", "shelf"]
    assert offer["rows"] == [["the left shelf", "9 s", "yes", "top"], ["r", "10.5 s", "unknown", "unknown"]]
    for key, option, age in [(1, 0, 0), (offer["key"], 2, 0), (offer["key"], 0, 1)]:  # Old, absent and late.
        bench.ask("choose", offer=key, option=option, age=age)
    bench.publish("offers", OFFER)
    bench.ask("choose", "a", offer=offer["key"], option=1)
    bench.ask("choose", "b", offer=offer["key"], option=0)
    ((_, topic, text),) = bench.calls
    assert (topic, json.loads(text), Order.read(text).name) == ("orders", OFFER | {"order": "r"}, "r")
    assert bench.frame()["offer"]["chosen"] == 1


def test_an_offer_outlasts_a_refusal_and_ends_with_its_action(bench):
    bench.publish("offers", OFFER)
    bench.ask("choose", offer=bench.frame()["offer"]["key"])
    bench.publish("actions", REPLY, id="round 1", outcome="refused")
    assert bench.frame()["offer"]["chosen"] is None
    bench.publish("actions", ACTION, id="round 1")
    bench.publish("offers", OFFER)
    assert bench.frame()["offer"] is None


def test_questions_and_outcomes_use_the_labels(bench):
    labels = {"left": "the left shelf", "right": "the right shelf"}
    bench.publish("proposals", PROPOSAL, labels=labels)
    assert bench.frame()["proposal"]["question"] == "You ordered “the left shelf”. It proposes “the right shelf”."
    bench.publish("actions", ACTION, outcome="vetoed", labels=labels)
    bench.publish("actions", REPLY, outcome="withdrawn")
    assert outcomes(bench) == [
        "Vetoed: “the left shelf” stands, not “the right shelf”.",
        "Withdrawn: “the left shelf” is called off.",
    ]


def test_the_last_operators_orders_go_even_if_one_ends_after_the_change(bench):
    bench.publish("actions", ACTION)
    bench.supervisor["operator"] = "bo"
    bench.wait(0.05)
    assert outcomes(bench) == []
    bench.publish("actions", ACTION, id=2, outcome="unanswered")
    bench.publish("actions", ACTION, id=3, operator="bo")
    assert outcomes(bench) == ["Obeyed: “left”."]


@pytest.mark.parametrize("policy", POLICIES)
def test_the_page_says_whether_each_policy_can_change_an_order_unasked(bench, policy):
    robot, table = make_policy(policy, 1, seed=0), [[0], [1]]
    decisions = [robot.decide(table, int(round < 100)) for round in range(105)]
    overrides = any(not decision.obeyed for decision in decisions)
    bench.publish("supervisor/summary", SUPERVISOR, policy=policy, asks=robot.asks)
    shown = bench.frame()["supervisor"]
    assert ("may change an order unasked" in shown["authority"]) == overrides
    assert shown["asks"] == (policy == "consent")
