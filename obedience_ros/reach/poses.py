"""Poses, as rows of x, y, z and a unit quaternion's x, y, z, w, and the twists between them."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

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
    if (
        isinstance(row, np.ndarray) and row.shape == (7,) and row.dtype == float
    ):  # The usual case, in a fifth of the time.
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


class OrderAxes(NamedTuple):
    """The 6 × 6 matrices between a base-frame twist, and shares of the limits along the axes of an order's frame."""

    from_base: Array
    to_base: Array

    @classmethod
    def of(cls, limits: Array, orientation: Array | None = None) -> "OrderAxes":
        """For the frame with this quaternion; None for the base frame itself."""
        turn = np.eye(6)
        if orientation is not None:
            turn[:3, :3] = turn[3:, 3:] = Rotation.from_quat(orientation).as_matrix()
        return cls(turn.T / limits[:, None], turn * limits)
