"""Generated worlds. Each is drawn to the robot's scale, so that a toy and a wheelchair meet the same difficulty."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from obedience_ros.sim.robot import Body
from obedience_ros.sim.walkers import Lane
from obedience_ros.sim.world import Shape

LENGTH, BREADTH = 24, 9
"""A world's sides, in robot sizes."""
STEP_DOWN, THRESHOLD, SLOPE = 0.15, 0.02, 1 / 12
_WALL = 0.2
_TRIES = 150


@dataclass(frozen=True)
class FloorPlan:
    """What a layout draws: its shapes, where the robot starts and is to go, and its own walkers."""

    shapes: list[Shape]
    start: complex
    goal: complex
    lanes: tuple[Lane, ...] = ()


def clutter(body: Body, random: np.random.Generator, width: float) -> FloorPlan:
    """Crates and barrels, with gaps that may be too narrow.

    Args:
        body: The robot, which sets the scale.
        random: Chooses the details.
        width: The width in metres that the gaps are sized for.
    """
    return _walled(body, _scatter(body, random, width))


def rooms(body: Body, random: np.random.Generator, width: float) -> FloorPlan:
    """Four rooms joined by narrow doorways, with poles as thin as a table's leg.

    Args:
        body: The robot, which sets the scale.
        random: Chooses the details.
        width: The width in metres that the gaps are sized for.
    """
    size, shapes = body.size, []
    partitions = size * (LENGTH * np.arange(1, 4) / 4 + random.uniform(-0.5, 0.5, 3))
    for x in partitions:
        door = complex(x, size * random.uniform(2, BREADTH - 2))
        shapes += _partition(door, width * random.uniform(1.35, 1.7), size * BREADTH, _WALL * size)
    for left, right in pairwise(partitions):
        for y in size * (np.arange(4) + random.uniform(0.2, 0.8, 4)) * BREADTH / 4:
            x = random.uniform(left + 2.2 * size, right - 2.2 * size)
            shapes.append(Shape(complex(x, y), 0.06 * size, 0.06 * size, round=True))
    return _walled(body, shapes)


def empty(body: Body, random: np.random.Generator, width: float) -> FloorPlan:
    """Nothing but the outer walls.

    Args:
        body: The robot, which sets the scale.
        random: Chooses the details.
        width: The width in metres that the gaps are sized for.
    """
    return _walled(body, [])


def hazards(body: Body, random: np.random.Generator, width: float) -> FloorPlan:
    """Steps down and table tops among crates, after a threshold and before a ramp, which are both harmless.

    Args:
        body: The robot, which sets the scale.
        random: Chooses the details.
        width: The width in metres that the gaps are sized for.
    """
    size, kinds = body.size, (_drop, lambda shape: _table(shape, body), _drop, lambda shape: shape)
    scattered = [shape for shape in _scatter(body, random, 1.25 * width, 1.0) if shape.centre.real < 15 * size]
    shapes = [kinds[number % len(kinds)](shape) for number, shape in enumerate(scattered)]
    floor = Shape(size * complex(3.2, BREADTH / 2), 0.2 * size, size * BREADTH, kind="ramp")
    shapes.append(replace(floor, top=min(THRESHOLD, 0.04 * size)))
    for x, top, slope in ((17.5, 0.5, SLOPE), (18.5, 1.0, 0.0), (19.5, 0.5, -SLOPE)):
        centre = size * complex(x, BREADTH / 2)
        shapes.append(replace(floor, centre=centre, length=size, top=top * size * SLOPE, slope=slope))
    return _walled(body, shapes)


def kerbs(body: Body, random: np.random.Generator, width: float) -> FloorPlan:
    """A pavement between a kerb and a wall, against which bins stand. To a lidar, all the room is over the kerb.

    Args:
        body: The robot, which sets the scale.
        random: Chooses the details.
        width: The width in metres that the gaps are sized for.
    """
    size, way = body.size, width * random.uniform(1.5, 1.8)
    middle, kerb = size * LENGTH / 2, (size * BREADTH - way) / 2
    wall = kerb + way + 0.5 * size
    shapes = [
        _drop(Shape(complex(middle, kerb / 2), 16 * size, kerb)),
        Shape(complex(middle, (wall + size * BREADTH) / 2), 16 * size, size * BREADTH - wall),
    ]
    for x in size * (np.arange(6, 19, 4) + random.uniform(-1, 1, 4)):
        shapes.append(Shape(complex(x, wall - 0.25 * size), size * random.uniform(0.5, 1.5), 0.5 * size))
    return _walled(body, shapes)


def passages(body: Body, random: np.random.Generator, width: float) -> FloorPlan:
    """Everyday ways that help must not bar: a door with a threshold, a ramp with open sides, and an aisle of tables.

    The threshold and the ramp are nearly the most that the robot's `max_step` and `max_slope` allow.

    Args:
        body: The robot, which sets the scale.
        random: Chooses the details.
        width: The width in metres that the gaps are sized for.
    """
    size, middle, limits = body.size, 0.5j * BREADTH * body.size, body.limits
    shapes = _partition(5 * size + middle, width * random.uniform(1.3, 1.5), size * BREADTH, _WALL * size)
    shapes.append(
        Shape(5 * size + middle, _WALL * size, 2 * width, kind="ramp", top=min(0.7 * limits.max_step, 0.1 * size))
    )
    way, slope = width * random.uniform(1.5, 1.8), 0.85 * limits.max_slope
    for x, top, rise in ((9, 1, slope), (11, 2, 0.0), (13, 1, -slope)):
        shapes.append(Shape(x * size + middle, 2 * size, way, kind="ramp", top=top * size * slope, slope=rise))
    for side in (-1j, 1j):
        beside = (size * BREADTH - way) / 2
        shapes.append(_drop(Shape(11 * size + middle + side * (way + beside) / 2, 6 * size, beside)))
        shapes.append(_table(Shape(18 * size + middle + side * (way + beside) / 2, 1.5 * size, beside), body))
    return _walled(body, shapes)


def hall(body: Body, random: np.random.Generator, width: float) -> FloorPlan:
    """For a first drive: a doorway, people who cross a hall, stairs straight ahead, and a table near the goal.

    Args:
        body: The robot, which sets the scale.
        random: Chooses the details.
        width: The width in metres that the gaps are sized for.
    """
    unit = max(0.8, body.size)
    shapes = _outer_walls(14 * unit, 8 * unit, 0.15 * unit)
    shapes += _partition(unit * (4 + 2.2j), 2 * width, 8 * unit, 0.15 * unit)
    shapes.append(_drop(Shape(unit * (11.9 + 1.7j), 4 * unit, 3.2 * unit)))
    shapes.append(_table(Shape(unit * (10.2 + 7.2j), 1.8 * unit, unit), body))
    walks = ((6.3 + 7.2j, 6.3 + 0.8j, 0.8), (8.6 + 0.8j, 8 + 7.2j, 1.0), (13.2 + 4j, 9.4 + 4j, 0.6))
    lanes = tuple(Lane(unit * start, unit * end, pace, random.random()) for start, end, pace in walks)
    return FloorPlan(shapes, unit * (1.3 + 2.2j), unit * (12.5 + 6j), lanes)


LAYOUTS: dict[str, Callable[[Body, np.random.Generator, float], FloorPlan]] = {
    layout.__name__: layout for layout in (clutter, rooms, empty, hazards, kerbs, passages, hall)
}
"""Each takes the robot, a source of randomness, and the width in metres from which gaps are reckoned."""


def _walled(body: Body, shapes: list[Shape]) -> FloorPlan:
    start, goal = (body.size * complex(x, BREADTH / 2) for x in (2, LENGTH - 2))
    return FloorPlan(_outer_walls(body.size * LENGTH, body.size * BREADTH, body.size * _WALL) + shapes, start, goal)


def _outer_walls(length: float, breadth: float, wall: float) -> list[Shape]:
    sides = [Shape(complex(length / 2, y), length + wall, wall) for y in (0, breadth)]
    return sides + [Shape(complex(x, breadth / 2), wall, breadth + wall) for x in (0, length)]


def _partition(door: complex, opening: float, breadth: float, wall: float) -> list[Shape]:
    spans = ((0, door.imag - opening / 2), (door.imag + opening / 2, breadth))
    return [Shape(complex(door.real, (low + high) / 2), wall, high - low) for low, high in spans]


def _scatter(body: Body, random: np.random.Generator, width: float, smallest: float = 0.4) -> list[Shape]:
    shapes: list[Shape] = []
    for _ in range(_TRIES):
        centre = body.size * complex(random.uniform(4.5, LENGTH - 4.5), random.uniform(0, BREADTH))
        length, depth = body.size * random.uniform(smallest, 1.5, 2)
        is_round = random.random() < 0.4
        shape = Shape(centre, depth if is_round else length, depth, random.uniform(0, np.pi), is_round)
        if all(_gap(shape, other) > 1.1 * width for other in shapes):
            shapes.append(shape)
    return shapes


def _gap(one: Shape, other: Shape) -> float:
    return abs(one.centre - other.centre) - (max(one.length, one.width) + max(other.length, other.width)) / 2


def _drop(shape: Shape) -> Shape:
    return replace(shape, round=False, kind="drop", bottom=-STEP_DOWN)


def _table(shape: Shape, body: Body) -> Shape:
    """Too low for the robot to pass under."""
    top = min(0.72, 0.8 * body.height)
    return replace(shape, round=False, kind="table", bottom=0.92 * top, top=top)
