import json
from dataclasses import replace

import numpy as np
import pytest
from console_bench import ACTION, DECISION, ENGAGED, PROPOSAL, RUN, SUMMARY, SUPERVISOR, Bench
from hypothesis import given, settings
from hypothesis import strategies as st

from obedience_ros.console.requests import read_request
from obedience_ros.console.state import MAX_POINTS, ObedienceChart
from obedience_ros.errors import InputError
from obedience_ros.teleop import Mode

SEEN = {"points": [1.234, -0.5], "people": [[1, 0, 0, 1]], "drops": [[2, 0]], "distrusted": {"/scan": "it is frozen"}}
REACHER = {"burn_in": 1, "in_doubt": False, "steering": "auto", "reaches": 2, "noise": 0.1, "delay": 0.3}
REACHER |= {"operator": "default", "max_speed": 0.2, "max_turn": 0.8, "holds_orders": False, "shadow": False}
REACHER |= {"mode": "idle", "reason": "", "tool": [0] * 7, "holding": None, "joy_mode": "", "unlisted": 0.1}
REACHER |= {"goals": [[0] * 7] * 3, "belief": [0.5, 0.3, 0.1], "objects": [0, 0, 1]}
REACHING = {"order": [0.1] * 6, "command": [0.1] * 6, "frame": "", "mode": "obeying", "obeyed": True, "cause": None}
REACHING |= {"reason": "obeying", "goal": None, "belief": [0.6, 0.3, 0.05], "unlisted": 0.05}
MESSAGES = {
    "off_switch/status": json.loads(ENGAGED.to_json()),
    "assistant/summary": SUMMARY | {"tremor_hz": 4},
    "assistant/decisions": DECISION,
    "assistant/surroundings": SEEN,
    "supervisor/summary": SUPERVISOR,
    "offers": {"id": 1, "options": {"a": {"time": 1}}, "labels": {}, "units": {}},
    "proposals": PROPOSAL,
    "actions": ACTION,
    "reacher/summary": REACHER,
    "reacher/decisions": REACHING,
    "simulator/state": RUN,
}
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["source", "time"]), inner),
    max_leaves=4,
)


def decide(bench, **changes):
    bench.wait(0.05)
    bench.publish("assistant/decisions", DECISION, **changes)
    return bench.banner()


def test_every_mode_of_a_moving_robot_has_words():
    bench = Bench()
    for mode in set(Mode) - {Mode.IDLE}:
        bench.wait(1)
        title, detail = decide(bench, mode=mode.value).split(": ")
        assert title != "Holding still"
        assert detail == ("Your order passes unchanged." if mode is Mode.OBEYING else "A wall is near.")


def test_an_arms_banner_holds_still_through_a_reach_and_names_what_is_missing():
    bench, banners = Bench(), []
    bench.summary, helping = None, {"mode": "assisting", "reason": "helping towards object 0 (91% sure)"}
    bench.wait(31)
    for changes in [{}, *[helping, {}, {"mode": "idle", "order": [0] * 6}] * 10]:
        bench.wait(0.2)
        bench.publish("reacher/summary", REACHER)
        bench.publish("reacher/decisions", REACHING, **changes)
        banners.append(bench.banner())
    assert banners == ["Obeying: Your order passes unchanged.", *["Assisting: Helping towards object 0."] * 30]
    assert [(one["name"], one["chance"]) for one in bench.frame()["reach"]["objects"]] == [
        ("Object 0", pytest.approx(0.9)),
        ("Object 1", 0.05),
    ]
    for missing, title in ({"tool": None}, "No tool pose"), ({"goals": [], "belief": [], "objects": []}, "No goals"):
        bench.publish("reacher/summary", REACHER, **missing)
        assert bench.banner().startswith(title)


def test_a_page_never_moves_a_real_arm():
    bench = Bench()
    bench.summary = None
    bench.publish("reacher/summary", REACHER)
    bench.push()
    for act in "mode", "grip", "task":
        bench.ask(act)
    assert not [call for call in bench.calls if call[0] in ("stick", "press", "set_parameter")]


def test_a_correction_is_told_at_once_and_stays_long_enough_to_be_read():
    bench, obeying = Bench(), {"mode": "obeying", "obeyed": True}
    titles = [decide(bench, **latest).partition(":")[0] for latest in [obeying, {}, *[obeying] * 20]]
    assert titles[:12] + titles[-1:] == ["Obeying", *["Assisting"] * 11, "Obeying"]


@pytest.mark.parametrize(
    ("cause", "bearing", "side", "text"),
    [
        ("obstacle", 0.5, "left", "An obstacle on your left."),
        ("drop", -2.0, "right", "A drop on your right."),
        ("person", -0.1, "ahead", "Someone ahead."),
        ("obstacle", 3.0, "behind", "An obstacle behind you."),
    ],
)
def test_what_is_in_the_way_is_named_with_its_side_until_the_stick_is_let_go(cause, bearing, side, text):
    bench = Bench()
    decide(bench, mode="braking", cause=cause, bearing=bearing)
    assert bench.frame()["obstruction"] == {"bearing": bearing, "side": side, "text": text}
    decide(bench, order=[0, 0], obeyed=True)
    assert bench.frame()["obstruction"] is None


def test_the_banner_words_a_correction_from_its_cause_and_bearing():
    banner = decide(Bench(), cause="obstacle", bearing=-1, reason="steering left")
    assert banner == "Assisting: Keeping clear of an obstacle on your right."


def test_complaints_wait_until_nodes_that_have_just_started_have_found_each_other():
    bench = Bench()
    bench.status = replace(bench.status, problems=["nothing listens on /cmd_vel"])
    bench.wait(2.5)
    bench.publish("assistant/surroundings", SEEN)
    assert (bench.banner(), bench.frame()["problem"]) == ("Getting ready: Waiting for the sensors.", "")
    bench.wait(0.6)
    assert bench.frame()["problem"] == "Nothing listens on /cmd_vel. Not trusting /scan: it is frozen."


@pytest.mark.parametrize("simulated", [True, False])
def test_the_jump_back_to_the_start_casts_no_doubt_on_a_stop_but_motion_does(simulated):
    bench = Bench(simulated=simulated)
    bench.wait(5)
    bench.ask("restart")
    bench.status = replace(ENGAGED, motion="moving")
    bench.wait(0.5)
    assert bench.frame()["switch"] == ("stopped" if simulated else "unconfirmed")
    bench.wait(3)
    assert "hardware stop" in bench.banner()


def test_with_help_off_every_order_is_obeyed_and_nothing_is_said_to_steer():
    bench = Bench()
    bench.summary["shadow"] = True
    decide(bench, command=[0, 0])
    frame = bench.frame()
    assert (frame["decision"]["command"], frame["history"], frame["halted"]) == ([1, 0, 0], [1], False)
    assert frame["learnt"]["text"] == "Help is off, so I change nothing. I still learn from how you drive."


@pytest.mark.parametrize(
    ("learnt", "words"),
    [
        ({"tremor_hz": 4.2, "steadying": True}, "Your hand shakes at about 4 Hz; I smooth it. I steer"),
        ({"tremor_hz": 9.7, "steering_mode": "never"}, "Your hand shakes at about 9.7 Hz. I never steer"),
        ({"steering_mode": "always", "steadying": True, "burn_in": 0}, "I steer clear of what you would graze, as you"),
        ({"in_doubt": True}, "My model of you predicts badly"),
        ({"steering": False, "burn_in": 0.5}, "I am still learning"),
    ],
)
def test_what_was_learnt_is_put_in_words(learnt, words):
    bench = Bench()
    bench.publish("assistant/summary", SUMMARY | learnt)
    assert bench.frame()["learnt"]["text"].startswith(words)


@pytest.mark.parametrize(
    ("order", "command", "halted"),
    [([1, 0], [0.02, 0], True), ([0, 1], [0, 0], True), ([1, 1], [0.3, 0], False), ([0, 0], [0, 0], False)],
)
def test_a_halt_against_the_order_is_told_from_slowing_and_from_letting_go(order, command, halted):
    bench = Bench()
    decide(bench, order=order, command=command)
    assert bench.frame()["halted"] == halted
    decide(bench, order=order, command=command, cause="steadying")
    assert not bench.frame()["halted"]


def test_the_surroundings_and_the_arcs_are_shown_only_while_fresh():
    bench = Bench()
    bench.wait(3.1)
    bench.publish("assistant/surroundings", SEEN)
    assert bench.banner() == "Sensor in doubt: It does not trust /scan."
    decide(bench)
    parts = ("scan", "drops", "people", "problem")
    assert [*map(bench.frame().get, parts)] == [
        [123, -50],
        [200, 0],
        [[1, 0, 0, 1]],
        "Not trusting /scan: it is frozen.",
    ]
    bench.wait(1.6)
    assert not any(map(bench.frame().get, (*parts, "decision")))


def test_a_dense_scan_is_thinned_without_losing_a_pole():
    bench, wall = Bench(), 5 * np.exp(1j * np.linspace(0, 6, 20_000))
    bench.publish("assistant/surroundings", SEEN, points=np.insert(wall, 777, 1 + 1j).view(float).tolist())
    points = np.reshape(bench.frame()["scan"], (-1, 2)).tolist()
    assert 500 < len(points) <= MAX_POINTS
    assert [100, 100] in points


def test_the_chart_holds_the_last_two_minutes_of_driving():
    chart, bench = ObedienceChart(), Bench()
    for step in range(2000):
        chart.add(step % 4 > 0, step / 4)
    assert chart.shares == (0.75,) * 120
    decide(bench, order=[0, 0], obeyed=True)
    assert bench.frame()["history"] == []
    decide(bench)
    assert bench.frame()["history"] == [0]
    bench.publish("assistant/summary", SUMMARY, operator="bo")
    assert bench.frame()["history"] == []


@pytest.mark.parametrize("topic", MESSAGES)
@settings(max_examples=50)
@given(data=st.data())
def test_any_message_is_refused_or_can_be_shown(topic, data):
    bench, good = Bench(simulated=True), MESSAGES[topic]
    bench.publish(topic, good)
    try:
        bench.publish(topic, good | {data.draw(st.sampled_from(list(good))): data.draw(JSON)})
    except InputError:
        return
    bench.controller.tick(bench.now)
    assert bench.banner()


@pytest.mark.parametrize("text", ["", "[]", "null", "[" * 10**5, '{"do": "fly"}', '{"do": "order", "ahead": NaN}'])
def test_nonsense_is_refused(text):
    with pytest.raises(InputError):
        read_request(text)
    state = Bench().state
    for topic in state.topics:
        with pytest.raises(InputError, match=topic):
            state.receive(topic, text, 0.0)
