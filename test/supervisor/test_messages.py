import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sample_orders import sample_order

from obedience_ros.supervisor.messages import MAX_DEPTH, MAX_OPTIONS, MAX_ORDER_BYTES, Answer, MessageError, Order
from obedience_ros.supervisor.options import MAX_FEATURES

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
    return sample_order(1)[:-1] + ', "note": ' + "[" * (depth - 1) + "]" * (depth - 1) + "}"


BAD = {
    "line 1 column 2": "{'id': 1}",
    "JSON object": "[1]",
    '"id"': sample_order(None),
    '"id" must': sample_order(True),
    '"id" must be': sample_order(float("nan")),
    '"options"': order({}),
    "not 'up'": sample_order(1, "up"),
    "not \\['left'\\]": sample_order(1, ["left"]),
    "option '0' must be an object": order({"0": [1, 2]}),
    "'time' of option 'left' .* not NaN": sample_order(1, left=(1, float("nan"))),
    "not Infinity": sample_order(1).replace("9", "1e999"),
    "not list": sample_order(1, left=(1, [9])),
    '"insist" must': sample_order(1, insist="yes"),
    "text 'xxx.* is over 200": sample_order(1, labels={"left": "x" * 100_000}),
    "not 1000": sample_order(1, left=(1, 10**400)),
    "'left' appears twice": sample_order(1).replace("right", "left"),
    "over 200 characters": order({"0": {"x" * 201: 1}}),
    f"1 to {MAX_OPTIONS} named options": grid(MAX_OPTIONS + 1, 1),
    f"up to {MAX_FEATURES} named features": grid(1, MAX_FEATURES + 1),
    "nested more than": nested(MAX_DEPTH + 1),
    "nested": nested(200_000),
    "over the limit": " " * (MAX_ORDER_BYTES + 1),
    "8,000,000 bytes": "\U0001f600" * (MAX_ORDER_BYTES // 4 + 1),
}


@pytest.mark.parametrize("cause", BAD)
def test_a_bad_order_names_the_cause_and_the_place(cause):
    with pytest.raises(MessageError, match=cause) as caught:
        Order.read(BAD[cause])
    assert len(str(caught.value)) < 300


def test_orders_at_the_limits_are_read():
    assert len(Order.read(grid(MAX_OPTIONS, 1)).options) == MAX_OPTIONS
    assert len(Order.read(grid(1, MAX_FEATURES)).values) == MAX_FEATURES
    assert Order.read(nested(MAX_DEPTH)).id == 1


@given(st.data(), st.lists(st.text(max_size=9), min_size=1, max_size=4, unique=True))
def test_an_order_is_read_back(data, names):
    row = st.fixed_dictionaries(dict.fromkeys(names, st.floats(-1e100, 1e100) | st.integers(-99, 99)))
    options = data.draw(st.dictionaries(st.text(max_size=9), row, min_size=1, max_size=4))
    chosen = data.draw(st.sampled_from(list(options)))
    read = Order.read(order(options, order=chosen))
    assert read.options[read.index] == chosen
    assert read.values == {feature: [options[name][feature] for name in read.options] for feature in names}


@given(st.text() | st.fixed_dictionaries({"id": st.just(1) | JSON, "order": JSON, "options": JSON}).map(json.dumps))
def test_any_text_is_an_order_or_one_printable_line(text):
    try:
        json.dumps(Order.read(text).values, allow_nan=False)
    except MessageError as error:
        assert str(error).isprintable()
        json.dumps(error.id, allow_nan=False)


@given(JSON, JSON)
def test_only_true_is_consent(id, allow):
    try:
        assert Answer.read(json.dumps({"id": id, "allow": allow})).allow is allow and isinstance(allow, bool)
    except MessageError as error:
        assert str(error).isprintable()


@pytest.mark.parametrize(
    ("before", "after", "id"),
    [('"id": 7, ', "", 7), ("", ', "id": "a b"', "a b"), ("", ', "x": {"y": 1, "id": 3}', None)],
)
def test_the_refusal_of_a_huge_order_has_its_id_if_that_comes_first_or_last(before, after, id):
    with pytest.raises(MessageError) as caught:
        Order.read(f'{{{before}"note": "{"x" * MAX_ORDER_BYTES}"{after}}}')
    assert caught.value.id == id


def test_ordinary_features_are_read():
    read = Order.read(order({"0": {"a": True, "b": "top", "c": None, "d": "9.5"}, "1": {"a": 2, "b": "", "c": None}}))
    assert read.values == {"a": [True, 2], "b": ["top", None], "d": [9.5, None]}
