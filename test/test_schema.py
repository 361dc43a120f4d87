import json
from dataclasses import dataclass, field
from enum import Enum
from typing import Annotated, Any, Literal

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from obedience_ros.errors import InputError
from obedience_ros.schema import Chance, Count, Length, dumps, loads, plain, read


class Hand(Enum):
    LEFT = "left"
    RIGHT = "right"


@dataclass(frozen=True)
class Contact:
    at: tuple[float, float]
    kind: Literal["wall", "drop"] = "wall"


@dataclass(frozen=True)
class Trial:
    course: Annotated[str, Length(1, 8)]
    hand: Hand
    done: bool = False
    tries: Count = 0
    tremor: Chance | None = None
    contacts: tuple[Contact, ...] = ()
    ratings: dict[str, list[float]] = field(default_factory=dict)
    code: int | str = 0
    extra: Any = None

    def __post_init__(self):
        if self.done and not self.tries:
            raise ValueError("a trial that is done has had a try")


GOOD = {"course": "doors", "hand": "left"}
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["left", "wall", "at", ""]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["at", "kind"]), inner),
    max_leaves=6,
)


def test_what_is_written_reads_back_equal():
    trial = Trial("doors", Hand.RIGHT, True, 2, 0.5, (Contact((1.0, 2.0), "drop"),), {"effort": [3.0]}, "P1", [{}])
    assert loads(Trial, dumps(trial), "it") == loads(Trial, dumps(trial, compact=True), "it") == trial
    assert read(Trial, plain(trial), "it") == trial


def test_numpy_values_are_written_as_plain_ones():
    assert plain([np.eye(2), np.bool_(True), np.float32(0.5)]) == [[[1, 0], [0, 1]], True, 0.5]


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"course": ""}, "course: must have a length from 1 to 8, not 0"),
        ({"course": 5}, "course: must be text, not 5"),
        ({"hand": "both"}, "hand: must be one of left, right, not 'both'"),
        ({"done": 1}, "done: must be true or false, not 1"),
        ({"done": True}, "a trial that is done has had a try"),
        ({"tries": True}, "tries: must be a whole number, not True"),
        ({"tries": -1}, "tries: must be from 0 to inf, not -1"),
        ({"tremor": "0.5"}, "tremor: must be a finite number, not '0.5'"),
        ({"tremor": float("nan")}, "tremor: must be a finite number, not nan"),
        ({"tremor": 10**400}, "tremor: must be a finite number"),
        ({"contacts": [{"at": [0, 0]}, {}]}, "contacts: 1: missing at"),
        ({"contacts": [{"at": [0]}]}, "contacts: 0: at: must have a length from 2 to 2, not 1"),
        ({"ratings": {"effort": "12"}}, "ratings: effort: must be a list, not '12'"),
        ({"code": None}, "code: must be a whole number, not None"),
    ],
)
def test_an_error_names_the_source_the_place_and_the_cause(change, complaint):
    with pytest.raises(InputError, match=f"^cannot use the trial: {complaint}"):
        loads(Trial, json.dumps(GOOD | change), "the trial")


def test_unknown_keys_are_ignored_unless_the_format_is_closed():
    misspelt = GOOD | {"contacts": [{"at": [0, 0], "kin": "drop"}]}
    assert read(Trial, misspelt, "it").contacts == (Contact((0, 0)),)
    with pytest.raises(InputError, match=r"contacts: 0: unknown key 'kin' \(did you mean 'kind'"):
        read(Trial, misspelt, "it", closed=True)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [("{", "not valid JSON"), (b"\xff", "not valid JSON"), ("[" * 200_000, "not valid JSON"), (" " * 2**22, "is over")],
    ids=["cut", "binary", "deep", "long"],
)
def test_text_that_is_not_json_is_refused(text, complaint):
    with pytest.raises(InputError, match=complaint):
        loads(Trial, text, "it")


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.sampled_from(sorted(set(Trial.__dataclass_fields__) - {"extra"})), JSON)
def test_any_value_is_either_refused_or_survives_a_round_trip(key, value):
    try:
        trial = read(Trial, GOOD | {key: value}, "it")
    except InputError:
        return
    assert loads(Trial, dumps(trial), "it") == trial
