"""Reaches to simulate: a gripper, objects on a table and a shelf, and the pose that its operator wants."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from obedience_ros.irl.checks import Array

LIMITS = np.repeat([0.2, 0.8], 3)
"""A full order on each axis, in m/s and rad/s."""
KINDS = {
    "listed": "the wanted pose is a goal",
    "changed": "the operator turns to another goal on the way",
    "misplaced": "its goal was detected 3 to 6 cm off",
    "unlisted": "the object was not detected",
    "nudge": "a short move on one or two axes, to no object",
}
SPACING = 0.12  # m between objects.
_DOWN = Rotation.from_euler("y", math.pi)


@dataclass(frozen=True)
class ArmTask:
    """Poses are rows of x, y, z and a quaternion. Until `change_time`, the operator wants `first`."""

    start: Array
    goals: Array
    wanted: Array
    first: Array
    change_time: float = 0.0


def moved(pose: Array, twist: Array) -> Array:
    """The pose after one second of a base-frame twist."""
    angle = math.hypot(*twist[3:])
    (x, y, z), w = twist[3:] * np.sinc(angle / math.tau) / 2, math.cos(angle / 2)
    product = np.array([[w, -z, y, x], [z, w, -x, y], [-y, x, w, z], [-x, -y, -z, w]])
    return np.concatenate([pose[:3] + twist[:3], product @ pose[3:]])


def make_task(kind: str, rng: np.random.Generator) -> ArmTask:
    """One of the `KINDS`, among three to eight objects."""
    start = _pose(rng.uniform((0.15, -0.2, 0.3), (0.3, 0.2, 0.5)), rng.uniform(-0.3, 0.3, 3))
    wanted, other, *rest = grasps(int(rng.integers(3, 9)), rng)
    listed, offset = wanted, np.zeros(6)
    if kind == "misplaced":
        offset[:3] = rng.normal(size=3)
        listed = moved(wanted, offset * rng.uniform(0.03, 0.06) / np.linalg.norm(offset))
    if kind == "nudge":
        axes = rng.choice(6, rng.integers(1, 3), replace=False)
        offset[axes] = rng.choice([-1, 1], len(axes)) * rng.uniform(0.2, 1.0, len(axes))
        wanted = moved(start, offset * LIMITS)
    goals = rng.permutation([other, *rest] if kind == "unlisted" else [listed, other, *rest])
    return ArmTask(start, goals, wanted, other, rng.uniform(1, 3) if kind == "changed" else 0.0)


def grasps(count: int, rng: np.random.Generator) -> list[Array]:
    """Two in three are on the table, and taken from above. The rest are on the shelf, and taken from the front."""
    found: list[Array] = []
    while len(found) < count:
        on_shelf = rng.random() < 1 / 3
        low, high = ((0.6, -0.4, 0.35), (0.75, 0.4, 0.55)) if on_shelf else ((0.3, -0.45, 0.04), (0.7, 0.45, 0.15))
        position, angles = rng.uniform(low, high), rng.uniform(-1, 1, 3) * (0.3, 0.3, 1.1) - (0, 1.2 * on_shelf, 0)
        if all(np.linalg.norm(position - other[:3]) > SPACING for other in found):
            found.append(_pose(position, angles))
    return found


def _pose(position: Array, angles: Array) -> Array:
    return np.concatenate([position, (Rotation.from_euler("xyz", angles) * _DOWN).as_quat()])
