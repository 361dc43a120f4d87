"""Whole tasks for a simulated gripper: grasp one object, carry it, and let go of it, among things to knock."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from obedience_ros.irl.checks import Array
from obedience_ros.reach.poses import moved

LIMITS = np.repeat([0.2, 0.8], 3)
"""A full order on each axis, in m/s and rad/s."""
CUP = np.array([0.022, 0.022, 0.045])
"""An object's half sizes, in metres."""
GRIP, DROP = 0.065, 0.015
"""Metres above its base at which an object is gripped, and above its support at which it is let go."""
SHELF_HEIGHT = 0.3
FURNITURE = np.array(
    [
        (0.45, 0.0, -0.015, 0.45, 0.55, 0.015),
        (0.82, 0.0, SHELF_HEIGHT - 0.01, 0.08, 0.4, 0.01),
        (0.82, 0.0, SHELF_HEIGHT + 0.25, 0.08, 0.4, 0.01),
        (0.91, 0.0, 0.28, 0.01, 0.4, 0.28),
    ]
)
"""The table, the shelf's two boards, and its back. A solid is an upright box: its centre, then its half sizes."""


@dataclass(frozen=True)
class ArmTask:
    """Poses are rows of x, y, z and a quaternion. `goals` and `places` are what the robot is told, and may be wrong."""

    start: Array
    grasp: Array
    place: Array
    goals: Array
    places: Array
    solids: Array
    """All but the object that is wanted."""
    safe_height: float
    """The height of the tool at which it can cross, with or without the object."""
    backs_out: bool = False
    """Whether the object must be drawn out backwards before it can be carried."""
    lets_go: bool = True
    """If false, the task ends on arrival at the place, as at a mouth."""


def pointing(position: ArrayLike, pitch: float = 0.0, yaw: float = 0.0) -> Array:
    """A pose of the tool that points down, along its +z, unless it is pitched.

    Args:
        position: x, y and z in metres.
        pitch: Radians by which +z is raised towards the base's x.
        yaw: Radians by which it is then turned about the vertical.
    """
    return np.concatenate([position, Rotation.from_euler("yz", (math.pi - pitch, yaw)).as_quat()])


def cup_at(grasp: Array) -> Array:
    """The solid that this pose grasps."""
    return np.concatenate([grasp[:3] - (0, 0, GRIP - CUP[2]), CUP])


def table(rng: np.random.Generator) -> ArmTask:
    """One of four cups, from above, to one of two places."""
    goals = np.array([pointing(at, 0, rng.uniform(-0.7, 0.7)) for at in _row(rng, 4, 0.55, GRIP)])
    places = np.array([pointing(at, 0, rng.uniform(-0.7, 0.7)) for at in _row(rng, 2, 0.25, GRIP + DROP)])
    return _task(rng, goals, places, safe_height=0.22)


def bottle(rng: np.random.Generator) -> ArmTask:
    """The same, with a tall bottle before the cup."""
    task, half = table(rng), rng.uniform(0.1, 0.13)
    tall = (task.grasp[0] - 0.16, task.grasp[1], half, 0.03, 0.03, half)
    return replace(task, solids=np.vstack([task.solids, tall]), safe_height=2 * half + 0.12)


def shelf(rng: np.random.Generator) -> ArmTask:
    """One of three cups on the shelf, from the front, to one of two places on the table."""
    goals = np.array([pointing(at, math.pi / 2) for at in _row(rng, 3, 0.79, SHELF_HEIGHT + GRIP)])
    places = np.array([pointing(at, math.pi / 2) for at in _row(rng, 2, 0.55, GRIP + DROP)])
    return replace(_task(rng, goals, places, safe_height=0.2), backs_out=True)


def drink(rng: np.random.Generator) -> ArmTask:
    """One of three cups, from the side, upright to a mouth. The mouth's listed pose has the tilt of a sip."""
    goals = np.array([pointing(at, math.pi / 2) for at in _row(rng, 3, 0.58, GRIP)])
    x, y, z = mouth = rng.uniform((0.2, -0.4, 0.35), (0.3, -0.35, 0.45))
    task = _task(rng, goals, pointing(mouth, 0.9, -math.pi / 2)[None], safe_height=0.22)
    solids = np.vstack([task.solids, (x, y - 0.16, z + 0.03, 0.08, 0.09, 0.11)])
    return replace(task, place=pointing(mouth, math.pi / 2, -math.pi / 2), solids=solids, lets_go=False)


def misplaced(rng: np.random.Generator) -> ArmTask:
    """The table, with the wanted cup detected 3 to 5 cm from where it is."""
    task, bearing = table(rng), rng.uniform(0, math.tau)
    offset = rng.uniform(0.03, 0.05) * np.array([math.cos(bearing), math.sin(bearing), 0, 0, 0, 0])
    goals = [moved(goal, offset) if (goal == task.grasp).all() else goal for goal in task.goals]
    return replace(task, goals=np.array(goals))


def unlisted(rng: np.random.Generator) -> ArmTask:
    """The table, with neither the wanted cup nor the wanted place listed."""
    task = table(rng)
    goals, places = task.goals[(task.goals != task.grasp).any(1)], task.places[(task.places != task.place).any(1)]
    return replace(task, goals=goals, places=places)


TASKS: dict[str, Callable[[np.random.Generator], ArmTask]] = {
    make.__name__: make for make in (table, bottle, shelf, drink, misplaced, unlisted)
}


def _row(rng: np.random.Generator, count: int, x: float, z: float) -> Array:
    """Positions about 20 cm apart, from left to right."""
    ys = 0.2 * ((count - 1) / 2 - np.arange(count))
    return np.array([(x, y, z) for y in ys]) + rng.uniform(-0.02, 0.02, (count, 3)) * (1, 1, 0)


def _task(rng: np.random.Generator, goals: Array, places: Array, safe_height: float) -> ArmTask:
    start = pointing(rng.uniform((0.1, -0.1, 0.3), (0.2, 0.1, 0.4)), rng.uniform(0, 0.6), rng.uniform(-0.3, 0.3))
    wanted = int(rng.integers(len(goals)))
    solids = np.vstack([FURNITURE, *map(cup_at, np.delete(goals, wanted, 0))])
    return ArmTask(start, goals[wanted], places[rng.integers(len(places))], goals, places, solids, safe_height)
