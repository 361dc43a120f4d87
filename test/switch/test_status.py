import json
from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from obedience_ros.errors import InputError
from obedience_ros.switch.state import Stop
from obedience_ros.switch.status import Status

STOPPED = Status(True, Stop("e-stop /bumper", 1.7e9), ["e-stop /bumper is held"], False, "moving", [])
JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["source", "time"]), inner),
    max_leaves=4,
)


def test_a_status_survives_the_wire_and_new_fields():
    assert Status.from_json(json.dumps(json.loads(STOPPED.to_json()) | {"later": 1})) == STOPPED


def test_it_says_who_stopped_the_robot_and_what_is_in_the_way():
    assert STOPPED.headline.startswith("stopped by e-stop /bumper at 2023-11-1")
    assert STOPPED.reasons() == ["cannot resume: e-stop /bumper is held"]
    assert "neutral" in Status(False, None, [], True, "moving", []).reasons()[0]
    assert Status(False, None, [], False, "moving", []).reasons() == []


@settings(max_examples=50)
@given(st.sampled_from(list(vars(STOPPED))), JSON)
def test_any_damaged_status_is_refused_or_can_be_shown(field, value):
    with suppress(InputError):
        status = Status.from_json(json.dumps(json.loads(STOPPED.to_json()) | {field: value}))
        assert all(isinstance(line, str) for line in [status.headline, *status.reasons(), *status.problems])


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({}, "with no odometry the switch cannot tell"),
        ({"motion": "at rest"}, "is confirmed: the robot is at rest"),
        ({"motion": "moving"}, "NOT CONFIRMED: odometry shows the robot still moving"),
        ({"motion": "unknown"}, "NOT CONFIRMED: odometry is silent"),
        ({"motion": "at rest", "rivals": ["/pad bypasses it"]}, "NOT CONFIRMED: /pad bypasses it"),
        ({"motion": "at rest", "goals": ["/dock"]}, "NOT CONFIRMED: /dock has not ended its goal"),
        ({"engaged": False}, "NOT CONFIRMED: the switch is released"),
    ],
)
def test_a_stop_is_confirmed_by_its_effect(changes, words):
    status = replace(STOPPED, **changes)
    assert words in status.confirmation
    assert json.loads(status.to_json())["confirmed"] == words.startswith("is confirmed")
