"""Gazebo's Python bindings, whose modules are named anew in each release."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

_RELEASES = {"gz.transport": "gz.msgs", "gz.transport14": "gz.msgs11", "gz.transport13": "gz.msgs10"}
_TRANSPORT = next(filter(find_spec, _RELEASES), "gz.transport")

Node = import_module(_TRANSPORT).Node


def message_type(name: str) -> Any:
    """A message class, such as "LaserScan"."""
    module = {"WorldControl": "world_control", "PointCloudPacked": "pointcloud_packed"}.get(name, name.lower())
    return getattr(import_module(f"{_RELEASES[_TRANSPORT]}.{module}_pb2"), name)
