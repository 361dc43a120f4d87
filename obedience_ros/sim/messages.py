"""The simulator's JSON topics. Lengths are metres in the world's frame, and a pose is x, y and yaw."""

from dataclasses import dataclass

from obedience_ros.schema import Count, Text

Point = tuple[float, float]
Polygon = tuple[Point, ...]


@dataclass(frozen=True)
class GridMessage:
    """The solid cells of a map. As complex numbers, a cell starts at `origin` + `step` · (column + i · row)."""

    origin: Point
    step: Point
    width: Count
    height: Count
    bits: str
    """Base64, with a bit for each cell, row by row and the highest bit first."""


@dataclass(frozen=True)
class SceneMessage:
    """`simulator/scene`: what never moves."""

    walls: tuple[tuple[float, float, float, float], ...]
    """The two ends of each."""
    solids: tuple[Polygon, ...]
    drops: tuple[Polygon, ...]
    tables: tuple[Polygon, ...]
    ramps: tuple[Polygon, ...]
    route: Polygon
    start: tuple[float, float, float]
    goal: Point
    goal_radius: float
    walker_radius: float
    bounds: tuple[float, float, float, float]
    """The least x and y of the walls, and then the greatest."""
    grid: GridMessage | None = None
    """Only a world that was read from a map has one, since it has no `solids`."""


@dataclass(frozen=True)
class ContactMessage:
    kind: Text
    at: Point
    """Where the robot was."""


@dataclass(frozen=True)
class RunMessage:
    """`simulator/state`: the run so far."""

    run: Count
    """How often the simulator has been reset."""
    pose: tuple[float, float, float]
    seconds: float
    """From the first motion to the arrival."""
    arrived: bool
    contacts: Count
    falls: Count
    touching: bool
    last_contact: ContactMessage | None
    walkers: tuple[Point, ...]

    @property
    def finished(self) -> bool:
        """A base's task is to arrive."""
        return self.arrived
