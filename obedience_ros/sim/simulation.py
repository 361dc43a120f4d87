"""All that the simulator node runs, without ROS."""

import cmath
from base64 import b64encode
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from obedience_ros.settings import Settings, setting
from obedience_ros.sim.courses import make_course
from obedience_ros.sim.hands import HANDS
from obedience_ros.sim.layouts import LAYOUTS
from obedience_ros.sim.lidar import ScanSettings
from obedience_ros.sim.maps import read_map
from obedience_ros.sim.messages import ContactMessage, GridMessage, RunMessage, SceneMessage
from obedience_ros.sim.occupancy import Occupancy
from obedience_ros.sim.operators import ARRIVAL, Operator
from obedience_ros.sim.rig import Rig
from obedience_ros.sim.robot import Body, SimulatedRobot
from obedience_ros.sim.walkers import MAX_WALKERS, RADIUS
from obedience_ros.sim.world import nearest_on
from obedience_ros.teleop import BodySettings
from obedience_ros.teleop.base.kinematics import Motion, Pose
from obedience_ros.teleop.sensing.geometry import as_rows
from obedience_ros.teleop.sensing.sensors import SensorSettings

_MAX_STALL = 0.25
"""The most seconds by which the world moves on at once."""
_MAX_SCENE_WALLS = 20_000
_SCENE_CELLS = 700
"""A map is sent with at most twice this many cells along each side."""


@dataclass(frozen=True, kw_only=True)
class SimulationSettings(Settings):
    world: str = setting("clutter", "The kind of world to generate.", choices=tuple(LAYOUTS))
    map: str | None = setting(None, "A map_server YAML file, instead of a generated world.")
    walkers: int = setting(0, "People who walk across the route, beside the world's own.", low=0, high=MAX_WALKERS)
    bystanders: int = setting(0, "People who stand beside the route.", low=0, high=MAX_WALKERS)
    companion: bool = setting(False, "Whether someone walks along with the robot.")
    seed: int = setting(0, "Chooses the world, the start and the operator's slips.", low=0, high=2**31)
    driver: str = setting("none", "A simulated operator, who drives to and fro.", choices=("none", *HANDS))
    rate: float = setting(20.0, "Rate of scans, odometry and simulated orders.", unit="Hz", low=1, high=200)
    command_delay: float = setting(0.0, "From a command to the wheels.", unit="s", low=0, high=5)


@dataclass(frozen=True, kw_only=True)
class SimulatedBody(BodySettings):
    """With no size given, a disc of radius 0.2 m."""

    def __post_init__(self) -> None:
        if not self.footprint and self.radius is None:
            object.__setattr__(self, "radius", 0.2)
        super().__post_init__()


class Simulation:
    """A robot on a course, with its sensors and perhaps an operator.

    Args:
        settings: The world, the people and the operator.
        body: The robot's size and limits.
        quality: The lidars' beams, and the faults of every sensor.
        sensors: By default, one lidar at the base frame.
    """

    def __init__(
        self,
        settings: SimulationSettings,
        body: BodySettings,
        quality: ScanSettings,
        sensors: SensorSettings | None = None,
    ) -> None:
        self.settings, self.sensors, self._quality = settings, sensors or SensorSettings(), quality
        where = read_map(Path(settings.map)) if settings.map else settings.world
        self.course = make_course(
            Body(body), where, settings.seed, settings.walkers, settings.bystanders, settings.companion
        )
        self._routes = [] if settings.driver == "none" else [self.course.route, self.course.way_back()]
        self._resets = -1
        self.reset()

    def reset(self) -> None:
        """Start afresh, at rest."""
        course, settings = self.course, self.settings
        self.robot = SimulatedRobot(
            course.world, course.body, course.start, settings.command_delay, course.lanes, course.companion
        )
        self.rig = Rig(course.world, course.body, self.sensors, self._quality, settings.seed)
        self._operator = Operator(settings.driver, course.body, course.route, settings.seed) if self._routes else None
        self.arrivals, self._resets, self._seconds, self._arrived = 0, self._resets + 1, 0.0, False

    def advance(self, seconds: float) -> None:
        """Move on. If the computer stalled, the world waited, since the other nodes could not act either."""
        seconds, course = min(seconds, _MAX_STALL), self.course
        self.robot.advance(seconds)
        if self.robot.pose != course.start and not self._arrived:
            self._seconds += seconds
            self._arrived = abs(self.robot.pose.position - course.route.points[-1]) < ARRIVAL * course.body.size

    def order(self) -> Motion | None:
        """The operator's order, if there is an operator."""
        if self._operator is None:
            return None
        if self._operator.arrived:
            self.arrivals += 1
            self._operator.follow(self._routes[self.arrivals % 2])
        self._operator.feel(self.robot.command)
        return self._operator.order(self.robot.time, self.robot.pose, self.robot.gives_way)

    def scene(self) -> SceneMessage:
        """What never moves. Of a large map it gives only the walls nearest the route."""
        world, route = self.course.world, self.course.route.points
        walls = world.walls[np.abs(nearest_on(world.walls, route.mean()) - route.mean()).argsort()[:_MAX_SCENE_WALLS]]
        return SceneMessage(
            walls=np.reshape(_xy(walls), (-1, 4)).tolist(),
            solids=_outlines(world.all("solid")),
            drops=_outlines(world.all("drop")),
            tables=_outlines(world.all("table")),
            ramps=_outlines(world.all("ramp")),
            route=_xy(route[::5]),
            start=_xy_yaw(self.course.start),
            goal=_xy(route[-1]),
            goal_radius=ARRIVAL * self.course.body.size,
            walker_radius=RADIUS,
            bounds=(walls.real.min(), walls.imag.min(), walls.real.max(), walls.imag.max()),
            grid=None if world.shapes else _grid(world.grid, route.mean(), np.abs(walls - route.mean()).max()),
        )

    def state(self) -> RunMessage:
        """The run so far."""
        robot, contacts = self.robot, self.robot.contacts
        falls = sum(contact.kind == "drop" for contact in contacts)
        return RunMessage(
            run=self._resets,
            pose=_xy_yaw(robot.pose),
            seconds=round(self._seconds, 2),
            arrived=self._arrived,
            contacts=len(contacts) - falls,
            falls=falls,
            touching=robot.touching,
            last_contact=ContactMessage(contacts[-1].kind, _xy(contacts[-1].position)) if contacts else None,
            walkers=_xy([walker.position for walker in robot.walkers]),
        )


def _xy(points: Any) -> Any:
    """Complex points as lists of x and y, to the millimetre."""
    return as_rows(points).round(3).tolist()


def _xy_yaw(pose: Pose) -> Any:
    return [*_xy(pose.position), round(cmath.phase(pose.facing), 4)]


def _grid(grid: Occupancy, centre: complex, distance: float) -> GridMessage:
    """The cells within this many metres of the centre."""
    near = grid.around(centre, distance)
    near = near.no_finer_than(near.resolution * max(near.solid.shape) / _SCENE_CELLS)
    height, width = near.solid.shape
    step = (near.step.real, near.step.imag)
    return GridMessage(_xy(near.origin), step, width, height, b64encode(np.packbits(near.solid).tobytes()).decode())


def _outlines(shapes: Any) -> Any:
    return [_xy(shape.corners) for shape in shapes]
