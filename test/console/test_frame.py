import json
from dataclasses import replace

import numpy as np
import pytest
from console_bench import ENGAGED, SUMMARY, Bench
from hypothesis import given
from hypothesis import strategies as st

from obedience_ros.console.messages import DecisionMessage, ProposalMessage, SummaryMessage, read_status
from obedience_ros.console.requests import read_request
from obedience_ros.console.state import MAX_POINTS
from obedience_ros.errors import InputError
from obedience_ros.switch.rules import Stop
from obedience_ros.teleop import Mode

DECISION = {"order": [1, 0], "command": [0.5, 0.1], "mode": "assisting", "obeyed": False, "reason": "a wall is near"}
PROPOSAL = {"id": 1, "order": "left", "proposal": "right", "reason": "less risk", "timeout": 5}


def decision(**changes):
    return DecisionMessage.read(json.dumps({**DECISION, **changes}))


def test_every_mode_has_words_of_its_own():
    bench, titles = Bench(), set()
    for mode in Mode:
        bench.wait(1)
        bench.state.put_decision(decision(mode=mode.value), bench.now)
        titles.add(bench.frame()["headline"]["title"])
    assert len(titles) == len(Mode)
    assert {"Burning in", "Obeying", "Assisting", "Model in doubt"} < titles
    assert bench.frame()["headline"]["detail"] == "A wall is near."


def test_a_correction_is_told_at_once_and_stays_long_enough_to_be_read():
    bench, obeying, titles = Bench(), decision(mode="obeying", obeyed=True), []
    for latest in [obeying, decision(), *[obeying] * 20]:
        bench.wait(0.05)
        bench.state.put_decision(latest, bench.now)
        titles.append(bench.frame()["headline"]["title"])
    assert titles[:12] + titles[-1:] == ["Obeying", *["Assisting"] * 11, "Obeying"]


def test_a_stop_names_its_source_and_what_blocks_a_resume():
    bench = Bench()
    bench.status = replace(ENGAGED, stop=Stop("e-stop /bumper", 86400.0 * 400), blockers=["/bumper is held"])
    bench.wait(0.1)
    assert bench.frame()["headline"]["detail"].startswith("By e-stop /bumper on 1971-02-0")
    assert bench.frame()["blockers"] == "/bumper is held."


def test_in_shadow_mode_the_chosen_arc_is_the_order():
    bench = Bench()
    bench.summary = replace(bench.summary, shadow=True)
    bench.state.put_decision(decision(), bench.now)
    bench.wait(0.1)
    assert bench.frame()["decision"]["command"] == (1, 0, 0)


def test_old_scans_and_arcs_are_not_shown():
    bench = Bench()
    bench.state.put_decision(decision(), bench.now)
    bench.state.put_points(np.array([[1.234, -0.5]]), bench.now)
    assert bench.frame()["scan"] == [123, -50]
    bench.wait(1.1)
    assert bench.frame()["scan"] is bench.frame()["decision"] is None


def test_a_dense_scan_is_thinned_without_losing_a_pole():
    bench, wall = Bench(), 5 * np.exp(1j * np.linspace(0, 6, 20_000))
    bench.state.put_points(np.insert(wall, 777, 1 + 1j).view(float).reshape(-1, 2), bench.now)
    points = np.reshape(bench.frame()["scan"], (-1, 2)).tolist()
    assert 500 < len(points) <= MAX_POINTS
    assert [100, 100] in points


def test_the_history_counts_seconds_of_driving_only():
    state = Bench().state
    for step in range(2000):
        state.put_decision(decision(obeyed=step % 4 > 0), step / 4)
    state.put_decision(decision(order=[0, 0], obeyed=True), 900)
    assert state.history == (0.75,) * 120


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["source", "time"]), inner),
    max_leaves=4,
)
READERS = [
    (read_status, json.loads(ENGAGED.to_json()), lambda state: state.status.put),
    (SummaryMessage.read, SUMMARY, lambda state: state.summary.put),
    (DecisionMessage.read, DECISION, lambda state: state.put_decision),
    (ProposalMessage.read, PROPOSAL, lambda state: state.put_proposal),
]


@pytest.mark.parametrize(("read", "good", "keep"), READERS)
@given(data=st.data())
def test_any_message_is_refused_or_can_be_shown(read, good, keep, data):
    bench, text = Bench(), json.dumps({**good, data.draw(st.sampled_from(list(good))): data.draw(JSON)})
    try:
        keep(bench.state)(read(text), bench.now)
    except InputError:
        return
    json.dumps(bench.frame(), allow_nan=False)


@pytest.mark.parametrize("text", ["", "[]", "null", "[" * 10**5, '{"do": "fly"}', '{"do": "order", "ahead": NaN}'])
def test_nonsense_is_refused(text):
    for read in (read_request, *(reader[0] for reader in READERS)):
        with pytest.raises(InputError):
            read(text)
