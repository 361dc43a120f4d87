"""All that the simulator node runs, without ROS."""

from dataclasses import dataclass
from pathlib import Path

from obedience_ros.settings import Settings, setting
from obedience_ros.sim.courses import make_course
from obedience_ros.sim.hands import HANDS
from obedience_ros.sim.layouts import LAYOUTS
from obedience_ros.sim.lidar import ScanSettings, SimulatedLidar
from obedience_ros.sim.maps import read_map
from obedience_ros.sim.operators import Operator
from obedience_ros.sim.robot import Body, SimulatedRobot
from obedience_ros.teleop.base.kinematics import Motion
from obedience_ros.teleop.base.settings import BodySettings

_MAX_STALL = 0.25


@dataclass(frozen=True, kw_only=True)
class SimulationSettings(Settings):
    world: str = setting("clutter", "The kind of world to generate.", choices=tuple(LAYOUTS))
    map: str | None = setting(None, "A map_server YAML file, instead of a generated world.")
    seed: int = setting(0, "Chooses the world, the start and the operator's slips.", low=0, high=2**31)
    driver: str = setting("none", "A simulated operator, who drives to and fro.", choices=("none", *HANDS))
    rate: float = setting(20.0, "Rate of scans, odometry and simulated orders.", unit="Hz", low=1, high=200)


@dataclass(frozen=True, kw_only=True)
class SimulatedBody(BodySettings):
    """With no size given, a disc of radius 0.2 m."""

    def __post_init__(self) -> None:
        if not self.footprint and self.radius is None:
            object.__setattr__(self, "radius", 0.2)
        super().__post_init__()


class Simulation:
    """A robot on a course, with its lidar and perhaps an operator."""

    def __init__(self, settings: SimulationSettings, body: BodySettings, lidar: ScanSettings) -> None:
        self.settings = settings
        where = read_map(Path(settings.map)) if settings.map else settings.world
        self.course = make_course(Body(body), where, settings.seed)
        self.lidar = SimulatedLidar(self.course.world, lidar, settings.seed)
        self._routes = [] if settings.driver == "none" else [self.course.route, self.course.way_back()]
        self.reset()

    def reset(self) -> None:
        """Start afresh, at rest."""
        course, settings = self.course, self.settings
        self.robot = SimulatedRobot(course.world, course.body, course.start)
        self._operator = Operator(settings.driver, course.body, course.route, settings.seed) if self._routes else None
        self.time, self.arrivals = 0.0, 0

    def advance(self, seconds: float) -> None:
        """Move on. If the computer stalled, the world waited, since the other nodes could not act either."""
        seconds = min(seconds, _MAX_STALL)
        self.robot.advance(seconds)
        self.time += seconds

    def order(self) -> Motion | None:
        """The operator's order, if there is an operator."""
        if self._operator is None:
            return None
        if self._operator.arrived:
            self.arrivals += 1
            self._operator.follow(self._routes[self.arrivals % 2])
        return self._operator.order(self.time, self.robot.pose)
