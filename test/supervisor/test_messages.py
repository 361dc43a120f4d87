import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sample_orders import errand

from obedience_ros.supervisor.messages import (
    MAX_CHARACTERS,
    MAX_DEPTH,
    MAX_FEATURES,
    MAX_OPTIONS,
    Answer,
    MessageError,
    Order,
)

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3) | st.just("a"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("ab\n\ud800"), inner, max_size=3),
    max_leaves=8,
)


def order(options, **more):
    return json.dumps({"id": 1, "order": "0", "options": options, **more})


def grid(options, features):
    return order({str(row): {str(column): 1 for column in range(features)} for row in range(options)})


def nested(depth):
    return errand(1)[:-1] + ', "note": ' + "[" * (depth - 1) + "]" * (depth - 1) + "}"


BAD = {
    "line 1 column 2": "{'id': 1}",
    "JSON object": "[1]",
    '"id"': errand(None),
    '"id" must': errand(True),
    '"id" must be': errand(float("nan")),
    '"options"': order({}),
    "not 'up'": errand(1, "up"),
    "not \\['left'\\]": errand(1, ["left"]),
    "option '0' must be an object": order({"0": [1, 2]}),
    "option '1' lacks the feature 'y'": order({"0": {"x": 1, "y": 1}, "1": {"x": 1}}),
    "option '0' lacks the feature 'y'": order({"0": {"x": 1}, "1": {"x": 1, "y": 1}}),
    "'time' of option 'left' .* not NaN": errand(1, left=(1, float("nan"))),
    "not Infinity": errand(1).replace("9", "1e999"),
    'not "9"': errand(1, left=(1, "9")),
    "not true": errand(1, left=(1, True)),
    "not 1000": errand(1, left=(1, 10**400)),
    "'left' appears twice": errand(1).replace("right", "left"),
    "over 200 characters": order({"0": {"x" * 201: 1}}),
    f"1 to {MAX_OPTIONS} named options": grid(MAX_OPTIONS + 1, 1),
    f"1 to {MAX_FEATURES} named features": grid(1, MAX_FEATURES + 1),
    "nested more than": nested(MAX_DEPTH + 1),
    "nested": nested(200_000),
    "the limit is": " " * (MAX_CHARACTERS + 1),
}


@pytest.mark.parametrize("cause", BAD)
def test_a_bad_order_names_the_cause_and_the_place(cause):
    with pytest.raises(MessageError, match=cause) as caught:
        Order.read(BAD[cause])
    assert len(str(caught.value)) < 300


def test_orders_at_the_limits_are_read():
    assert Order.read(grid(MAX_OPTIONS, 1)).table.shape == (MAX_OPTIONS, 1)
    assert Order.read(grid(1, MAX_FEATURES)).table.shape == (1, MAX_FEATURES)
    assert Order.read(nested(MAX_DEPTH)).id == 1


@given(st.data(), st.lists(st.text(max_size=9), min_size=1, max_size=4, unique=True))
def test_an_order_is_read_back(data, names):
    row = st.fixed_dictionaries(dict.fromkeys(names, st.floats(-1e100, 1e100) | st.integers(-99, 99)))
    options = data.draw(st.dictionaries(st.text(max_size=9), row, min_size=1, max_size=4))
    chosen = data.draw(st.sampled_from(list(options)))
    read = Order.read(order(options, order=chosen))
    assert read.options[read.index] == chosen
    assert read.table.tolist() == [[options[name][feature] for feature in read.features] for name in read.options]


@given(st.text() | st.fixed_dictionaries({"id": st.just(1) | JSON, "order": JSON, "options": JSON}).map(json.dumps))
def test_any_text_is_an_order_or_one_printable_line(text):
    try:
        assert np.isfinite(Order.read(text).table).all()
    except MessageError as error:
        assert str(error).isprintable()
        json.dumps(error.id, allow_nan=False)


@given(JSON, JSON)
def test_only_true_is_consent(id, allow):
    try:
        assert Answer.read(json.dumps({"id": id, "allow": allow})).allow is allow and isinstance(allow, bool)
    except MessageError as error:
        assert str(error).isprintable()
