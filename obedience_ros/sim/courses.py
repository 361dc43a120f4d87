"""A course is a world and a route through it, which the steady operator can drive unaided and untouched."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from obedience_ros.errors import InputError, UnknownNameError
from obedience_ros.sim.layouts import LAYOUTS, LENGTH, generate
from obedience_ros.sim.operators import Operator
from obedience_ros.sim.robot import Body, SimulatedRobot
from obedience_ros.sim.routes import SPACING, Planner, Route
from obedience_ros.sim.world import World
from obedience_ros.teleop.base.kinematics import Pose

PERIOD = 0.05
"""Seconds between orders."""
_TRIES = 60
_MAX_PAR = 900.0


@dataclass(frozen=True, eq=False)
class Course:
    world: World
    body: Body
    route: Route

    @property
    def start(self) -> Pose:
        first, ahead = self.route.points[: int(self.body.size / SPACING) + 2][[0, -1]]
        return Pose(complex(first), complex((ahead - first) / abs(ahead - first)))

    @cached_property
    def par(self) -> float | None:
        """The steady operator's seconds with no help, or None if that ends in a contact or not at all."""
        robot, operator = SimulatedRobot(self.world, self.body, self.start), Operator("steady", self.body, self.route)
        for tick in range(int(_MAX_PAR / PERIOD)):
            robot.command = operator.order(tick * PERIOD, robot.pose)
            robot.advance(PERIOD)
            if operator.arrived or robot.contacts:
                return None if robot.contacts else (tick + 1) * PERIOD
        return None

    @property
    def time_limit(self) -> float:
        """Seconds after which a run has failed."""
        return 30 + 4 * (self.par or 0)

    def way_back(self) -> Route:
        """The route from the goal to the start."""
        start, goal = self.route.points[[0, -1]]
        return Planner(self.world.grid.around(goal, _range(self.body)), self.body, start).route(goal)


def make_course(body: Body, where: str | World, seed: int = 0) -> Course:
    """A course in a generated layout, or between two random places in a given world.

    Each failed try asks for less, so that an awkward robot or a cramped home still gets one.
    """
    if isinstance(where, str) and where not in LAYOUTS:
        raise UnknownNameError("world", where, LAYOUTS)
    random = np.random.default_rng(seed)
    for ease in np.arange(_TRIES) / _TRIES:
        course = _across(where, body, random, ease) if isinstance(where, str) else _within(where, body, random, ease)
        if course and course.par:
            return course
    raise InputError(
        f"found no route in {_TRIES} tries that a robot {body.width:.2f} m wide can drive: "
        "check the robot's size and limits, and any map's resolution"
    )


def _range(body: Body) -> float:
    return (LENGTH + 4) * body.size


def _across(layout: str, body: Body, random: np.random.Generator, ease: float) -> Course | None:
    world, start, goal = generate(layout, body, random, ease)
    planner = Planner(world.grid, body, goal)
    return Course(world, body, planner.route(start)) if planner.reaches(start) else None


def _within(world: World, body: Body, random: np.random.Generator, ease: float) -> Course | None:
    """Plan only near a random spot, so that a large map costs no more than a small one."""
    free_by_row = np.count_nonzero(~world.grid.solid, axis=1)
    row = random.choice(len(free_by_row), p=free_by_row / free_by_row.sum())
    cell = row * world.grid.solid.shape[1] + random.choice(np.flatnonzero(~world.grid.solid[row]))
    spot = complex(world.grid.centres(cell))
    room_to_turn = (1 - ease) * (body.reach + 0.1 * body.size)
    planner = Planner(world.grid.around(spot, _range(body)), body, spot, room_to_turn)
    roomy = np.isfinite(planner.cost) & planner.roomy
    if not roomy.any():
        return None
    error = np.where(roomy, np.abs(planner.cost - (1 - ease) * _range(body)), np.inf)
    route = planner.route(random.choice(planner.places[error < error.min() + 2 * body.size]))
    return Course(world, body, route) if route.length > (5 - 3.5 * ease) * body.size else None
