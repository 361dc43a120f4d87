"""Poses, as rows of x, y, z and a unit quaternion's x, y, z, w, and the twists between them."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from obedience_ros.errors import InputError
from obedience_ros.irl.checks import Array

MAX_GOALS = 1000
MAX_COORDINATE = 1e6  # m
UNIT_TOLERANCE = 0.1
"""How far from 1 a quaternion's length may be, so that one typed with few digits is accepted."""

_CONJUGATE_PRODUCT = np.array([[3, 2, 1, 0], [2, 3, 0, 1], [1, 0, 3, 2], [0, 1, 2, 3]])
_VECTOR_PART = np.array([1.0, 1, 1, 0])
_CONJUGATE_SIGNS = np.array([[1.0, -1, 1, -1], [1, 1, -1, -1], [-1, 1, 1, -1], [1, 1, 1, 1]])


def read_poses(name: str, rows: ArrayLike) -> Array:
    """A copy of `rows`, with unit quaternions. Raises InputError, which names `name` and the fault."""
    try:
        poses = np.array(rows, dtype=float, ndmin=2, order="F")
    except (TypeError, ValueError, OverflowError):
        poses = np.zeros((1, 1))
    if poses.size == 0:
        return np.zeros((0, 7))
    if poses.shape[1:] != (7,):
        raise InputError(f"each {name} must be seven numbers: x, y, z and a quaternion's x, y, z, w")
    if len(poses) > MAX_GOALS:
        raise InputError(f"there are over {MAX_GOALS} {name}s")
    if not np.abs(poses).max() <= MAX_COORDINATE:
        raise InputError(f"a {name} holds NaN, or a number over {MAX_COORDINATE:g}")
    lengths = np.sqrt(np.square(poses[:, 3:]).sum(1, keepdims=True))
    if (faults := np.abs(lengths - 1)).max() > UNIT_TOLERANCE:
        raise InputError(f"a {name}'s quaternion has length {lengths.flat[faults.argmax()]:.3g}, not 1")
    poses[:, 3:] /= lengths
    return poses


def read_pose(name: str, row: ArrayLike | None) -> Array:
    """`read_poses`, for exactly one."""
    # The usual case takes a fifth of the time this way.
    if isinstance(row, np.ndarray) and row.shape == (7,) and row.dtype == float:
        numbers = row.tolist()
        if abs(math.hypot(*numbers[3:]) - 1) < 1e-9 and math.hypot(*numbers[:3]) <= MAX_COORDINATE:
            return row.copy()
    if row is None or len(poses := read_poses(name, row)) != 1:
        raise InputError(f"the {name} is unknown")
    return poses[0]


def twists_to(goals: Array, tool: Array) -> Array:
    """The base-frame twist that takes `tool` to each of `goals` in one second, as six rows with a column for each.

    Its angular part is the rotation vector of q_goal · q_tool⁻¹, the shorter way round.
    """
    turns = (tool[3:][_CONJUGATE_PRODUCT] * _CONJUGATE_SIGNS) @ goals.T[3:]
    sines = np.sqrt(_VECTOR_PART @ (turns * turns)) + 1e-12
    scales = np.arctan2(sines, np.abs(turns[3])) * np.copysign(2 / sines, turns[3])
    return np.concatenate([goals.T[:3] - tool[:3, None], turns[:3] * scales])


def moved(pose: Array, twist: Array) -> Array:
    """The pose after one second of a base-frame twist."""
    (a, b, c), (x, y, z, w) = twist[3:].tolist(), pose[3:].tolist()
    angle = math.hypot(a, b, c) + 1e-12
    scale, d = math.sin(angle / 2) / angle, math.cos(angle / 2)
    a, b, c = a * scale, b * scale, c * scale
    vector = d * x + a * w + b * z - c * y, d * y + b * w + c * x - a * z, d * z + c * w + a * y - b * x
    return np.array([*(pose[:3] + twist[:3]).tolist(), *vector, d * w - a * x - b * y - c * z])


def rotation(pose: Array) -> Array:
    """The 3 × 3 matrix whose columns are the pose's x, y and z axes. It is ten times as quick as SciPy's."""
    x, y, z, w = pose[3:].tolist()
    return 2 * np.array(
        [
            [0.5 - y * y - z * z, x * y - z * w, x * z + y * w],
            [x * y + z * w, 0.5 - x * x - z * z, y * z - x * w],
            [x * z - y * w, y * z + x * w, 0.5 - x * x - y * y],
        ]
    )


class OrderAxes(NamedTuple):
    """The 6 × 6 matrices between a base-frame twist, and shares of the limits along the axes of an order's frame."""

    from_base: Array
    to_base: Array
    tilting: Array
    """A mask of the axes that turn the tool about anything but the vertical."""

    @classmethod
    def of(cls, limits: Array, frame: Array | None = None) -> OrderAxes:
        """For the frame with this pose; None for the base frame itself."""
        turn = np.eye(6)
        if frame is not None:
            turn[:3, :3] = turn[3:, 3:] = rotation(frame)
        return cls(turn.T / limits[:, None], turn * limits, np.abs(turn[3:5]).max(0) > 1e-9)
