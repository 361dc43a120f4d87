"""Turns a plain object with a ROS message's fields into that message, as rclpy or as rosbags has it."""

from functools import cache

import numpy as np
import pytest

KINDS = ("plain", "rosbags", "rclpy")


@cache
def _types():
    typesys = pytest.importorskip("rosbags.typesys")
    return typesys.get_typestore(typesys.Stores.ROS2_JAZZY)


def _fill(value, description):
    """A rosbags value. What the plain object leaves out is zero or empty."""
    shape, detail = description[0].name, description[1]
    if shape == "NAME":
        fields = _types().fielddefs[detail][1]
        return _types().types[detail](**{name: _fill(getattr(value, name, None), one) for name, one in fields})
    if shape == "BASE":
        empty = "" if detail[0] == "string" else 0.0 if "float" in detail[0] else 0
        return empty if value is None else value
    item, length = detail
    if item[0].name == "NAME":
        return [_fill(one, item) for one in value or ()]
    if isinstance(value, bytes):
        return np.frombuffer(value, np.uint8)
    return np.zeros(length, item[1][0]) if value is None else np.array(value, item[1][0])


def as_kind(kind, name, message):
    """The message of the type with this name, such as `sensor_msgs/msg/Range`, after a trip over the wire."""
    if kind == "plain":
        return message
    fields = _types().fielddefs[name][1]
    filled = _types().types[name](**{field: _fill(getattr(message, field, None), one) for field, one in fields})
    wire = bytes(_types().serialize_cdr(filled, name))
    if kind == "rosbags":
        return _types().deserialize_cdr(wire, name)
    package, _, short = name.split("/")
    message_class = getattr(pytest.importorskip(f"{package}.msg"), short)
    return pytest.importorskip("rclpy.serialization").deserialize_message(wire, message_class)
