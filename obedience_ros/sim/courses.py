"""A course is a world and a route through it, which the steady operator can drive unaided and untouched."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from obedience_ros.errors import InputError, UnknownNameError
from obedience_ros.sim.layouts import LAYOUTS, LENGTH
from obedience_ros.sim.operators import Operator
from obedience_ros.sim.robot import Body, SimulatedRobot
from obedience_ros.sim.routes import SPACING, Planner, Route
from obedience_ros.sim.walkers import Lane, random_bystanders, random_lanes
from obedience_ros.sim.world import World
from obedience_ros.teleop.base.kinematics import Pose

PERIOD = 0.05
"""Seconds between orders."""
_TRIES, _STRAIGHT_LINES = 60, 4000
_MAX_PAR = 900.0


@dataclass(frozen=True, eq=False)
class Course:
    """Where a robot is to drive, and the people whom it meets on the way."""

    world: World
    body: Body
    route: Route
    lanes: tuple[Lane, ...] = ()
    companion: bool = False

    @property
    def start(self) -> Pose:
        """At the route's first point, facing along it."""
        first, ahead = self.route.points[: int(self.body.size / SPACING) + 2][[0, -1]]
        return Pose(complex(first), complex((ahead - first) / abs(ahead - first)))

    @cached_property
    def par(self) -> float | None:
        """The steady operator's seconds with no help or walkers, or None if it touches something or never arrives."""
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
        return Planner(self.world.grid.around(goal, _longest_route(self.body)), self.body, start).route(goal)


def make_course(
    body: Body, where: str | World, seed: int = 0, walkers: int = 0, bystanders: int = 0, companion: bool = False
) -> Course:
    """A course in a generated layout, or between two random places in a given world.

    Each failed try asks for less, so that an awkward robot or a cramped home still gets one. The last tries in a
    given world ask only for a straight line.

    Args:
        body: The robot, to whose size a layout is drawn.
        where: A name in `LAYOUTS`, or a world.
        seed: Chooses the layout, the route and the people.
        walkers: People who walk across the route, beside the layout's own.
        bystanders: People who stand beside the route.
        companion: Whether someone walks along with the robot.
    """
    if isinstance(where, str) and where not in LAYOUTS:
        raise UnknownNameError("world", where, LAYOUTS)
    random = np.random.default_rng(seed)
    for ease in np.arange(_TRIES) / _TRIES:  # As it grows from 0 to 1, gaps get wider and routes shorter.
        if isinstance(where, str):
            course = _in_layout(where, body, random, ease)
        else:
            course = _in_world(where, body, random, ease) if ease < 0.9 else _straight(where, body, random, ease)
        if course and course.par:
            lanes = random_lanes(course.world.grid, course.route.points, 2 * body.reach, walkers, random)
            lanes += random_bystanders(course.world.grid, course.route.points, body.width, bystanders, random)
            return replace(course, lanes=course.lanes + lanes, companion=companion) if lanes or companion else course
    raise InputError(
        f"found no route in {_TRIES} tries that a robot {body.width:.2f} m wide can drive: "
        "check the robot's size and limits, and any map's resolution"
    )


def _longest_route(body: Body) -> float:
    return (LENGTH + 4) * body.size


def _in_layout(layout: str, body: Body, random: np.random.Generator, ease: float) -> Course | None:
    plan = LAYOUTS[layout](body, random, body.width + ease * body.size)
    world = World.of(plan.shapes, body.size / 12)
    planner = Planner(world.grid, body, plan.goal)
    return Course(world, body, planner.route(plan.start), plan.lanes) if planner.reaches(plan.start) else None


def _in_world(world: World, body: Body, random: np.random.Generator, ease: float) -> Course | None:
    """Plan only near a random spot, so that a large map costs no more than a small one."""
    spot = world.grid.random_free(random)
    room_to_turn = (1 - ease) * (body.reach + 0.1 * body.size)
    planner = Planner(world.grid.around(spot, _longest_route(body)), body, spot, room_to_turn)
    roomy = np.isfinite(planner.cost) & planner.roomy
    if not roomy.any():
        return None
    error = np.where(roomy, np.abs(planner.cost - (1 - ease) * _longest_route(body)), np.inf)
    route = planner.route(random.choice(planner.places[error < error.min() + 2 * body.size]))
    return Course(world, body, route) if route.length > (5 - 3.5 * ease) * body.size else None


def _straight(world: World, body: Body, random: np.random.Generator, ease: float) -> Course | None:
    """The longest of many random straight runs with room on every side, for a robot that has no room to turn."""
    grid = world.grid.around(world.grid.random_free(random), _longest_route(body))
    starts = grid.centres(random.choice(np.flatnonzero(~grid.solid), _STRAIGHT_LINES))
    headings = np.exp(2j * np.pi * random.integers(0, 72, _STRAIGHT_LINES) / 72) * grid.step / grid.resolution
    outline = np.linspace(body.sides[:, 0], body.sides[:, 1], 2 + 96 // len(body.sides)).ravel()
    outline += 2 * (1 - ease) * body.width * (np.sign(outline.real) + 1j * np.sign(outline.imag))
    lengths, clear, stride = np.zeros(_STRAIGHT_LINES), np.arange(_STRAIGHT_LINES), body.width / 8
    while len(clear):
        places = starts[clear, None] + headings[clear, None] * (lengths[clear, None] + outline)
        clear = clear[~grid.is_solid(places).any(axis=1)]
        lengths[clear] += stride
    best = lengths.argmax()
    route = Route.through([starts[best], starts[best] + headings[best] * (lengths[best] - stride)])
    return Course(world, body, route) if route.length > body.size else None
