"""Simulated operators who want something other than to get past things. Each has a kind of course of their own."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from obedience_ros.errors import InputError
from obedience_ros.sim.courses import Course
from obedience_ros.sim.hands import HandSettings
from obedience_ros.sim.layouts import BREADTH, LENGTH, empty
from obedience_ros.sim.operators import ARRIVAL
from obedience_ros.sim.robot import Body
from obedience_ros.sim.routes import Route
from obedience_ros.sim.world import Shape, World

Plan = tuple[list[Shape], np.ndarray]
"""What stands in an empty hall, and the waypoints of the route. Positions are metres from the start, x + iy."""
_GAPS = np.arange(0.15, 1.0, 0.05)
"""The gaps that are tried in turn, in body widths, until the steady operator can keep one without a touch."""


@dataclass(frozen=True)
class Purpose:
    """An operator who practises on the usual courses, where their `hand` may earn help, and is scored on a `plan`."""

    hand: HandSettings
    plan: Callable[[Body, Generator, float], Plan]
    """Takes the robot, a source of randomness, and the gap in metres that the route leaves to its object."""

    def course(self, body: Body, seed: int) -> Course:
        """Raises `InputError` if the steady operator cannot drive this robot along it."""
        for gap in _GAPS * body.width:
            random = np.random.default_rng(seed)
            hall, (shapes, waypoints) = empty(body, random, body.width), self.plan(body, random, gap)
            placed = [Shape(hall.start + shape.centre, shape.length, shape.width) for shape in shapes]
            course = Course(World.of(hall.shapes + placed, body.size / 12), body, Route.through(hall.start + waypoints))
            if course.par:
                return course
        raise InputError(f"this robot cannot drive the course of {self.plan.__name__}: leave that operator out")


def weaving(body: Body, random: Generator, gap: float) -> Plan:
    """A slalom down the middle of the hall, round nothing.

    Args:
        body: The robot, which sets the scale.
        random: Chooses the details.
        gap: Not used.
    """
    along = np.linspace(0, LENGTH - 4, 200)
    across = random.uniform(0.4, 0.7) * (1 - np.cos(2 * np.pi * along / random.uniform(6, 9)))
    return [], body.size * (along + 1j * across)


def docking(body: Body, random: Generator, gap: float) -> Plan:
    """Pull in beside a long bench, and drive along it.

    Args:
        body: The robot, which sets the scale.
        random: Chooses the details.
        gap: The metres that the route leaves between the robot and the furniture.
    """
    aside = 1j * random.choice((-1, 1))
    lane = body.size * random.uniform(0.5, 1.0)
    bench = Shape(7 * body.size + aside * (lane + body.width / 2 + gap + body.size / 2), 10 * body.size, body.size)
    return [bench], body.size * np.array([0, 1, 6, 11]) + aside * lane * np.array([0, 0, 1, 1])


def pushing(body: Body, random: Generator, gap: float) -> Plan:
    """Drive right up to one end of a counter, though there is open floor beside it.

    Args:
        body: The robot, which sets the scale.
        random: Chooses the details.
        gap: The metres that the route leaves between the robot and the furniture.
    """
    face, aside, length = body.size * random.uniform(6, 8), 1j * random.choice((-1, 1)), body.size * BREADTH / 3
    overlap = body.width * random.uniform(0.4, 0.9)
    counter = Shape(face + body.size / 2 + aside * (length / 2 + body.width / 2 - overlap), body.size, length)
    return [counter], np.array([0, face - body.corners.real.max() - gap + ARRIVAL * body.size])


PURPOSES = {
    plan.__name__: Purpose(HandSettings(tremor=0.4, tremor_hz=4.0), plan) for plan in (weaving, docking, pushing)
}
