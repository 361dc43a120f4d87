"""Simulated people: walkers who go to and fro, bystanders who stand still, and a companion who keeps the robot's pace.

A walker never dodges: one whose next step would touch the robot stops, and turns back.
"""

import cmath
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from obedience_ros.sim.occupancy import Occupancy
from obedience_ros.sim.world import Shape, edges
from obedience_ros.teleop.base.kinematics import Pose, approach

RADIUS = 0.22
"""Of the body above the legs, in metres."""
HIPS, HEAD = 0.8, 1.7
"""Metres above the floor."""
MAX_WALKERS = 100
_ACCEL, _STRIDE, _PAUSE = 1.5, 1.3, 0.6
"""A walker's m/s², the metres of two steps, and the seconds for which they stand before they turn back."""
_LEG, _TORSO = (edges([Shape(0j, size, size, round=True).corners]) for size in (0.12, 2 * RADIUS))
_SAMPLES = np.arange(0, 5, 0.05)
"""The metres from the route at which a lane is tested for room."""
_TRIES = 50
_ELBOW_ROOM = 0.25
"""Metres that a companion leaves between their body and the robot's side."""
_BYSTANDER_ROOM = (0.1, 0.4)
"""The least and the most metres from a bystander's body to a robot that keeps to the route."""
ANTICIPATION = 0.4
"""A companion heads for where their place will be in so many seconds."""
_SWERVES = np.exp(1j * np.radians([0, 45, -45, 85, -85]))
"""The turns that a companion tries, in this order, to get round what is in their way."""


@dataclass(frozen=True)
class Lane:
    """A straight walk at `pace` m/s, begun at a share `begun` of the way from `start` to `end`.

    With a pace of zero it is a bystander, who stands there and faces `end`.
    """

    start: complex
    end: complex
    pace: float
    begun: float = 0.0


def random_lanes(
    grid: Occupancy, route: np.ndarray, clear: float, count: int, random: np.random.Generator
) -> tuple[Lane, ...]:
    """Straight walks of up to 10 m that cross the route.

    Each leaves the route on both sides, since a walker who paced along it would bar a narrow way for ever.

    Args:
        grid: What walkers may not enter.
        route: Complex points along the route.
        clear: The metres that they keep from its ends.
        count: How many are wanted. There are fewer if there is no room.
        random: Chooses the places and the paces.
    """
    lanes, way = list[Lane](), clear / 2 + RADIUS
    for _ in range(_TRIES * count):
        middle, heading = random.choice(route), cmath.rect(1, random.uniform(0, math.tau))
        places = middle + heading * np.stack([-_SAMPLES, _SAMPLES])
        blocked = _is_blocked(grid, places)
        blocked |= np.abs(places[..., None] - route[[0, -1]]).min(axis=-1) < clear + RADIUS
        free = np.logical_and.accumulate(~blocked, axis=1).sum(axis=1)
        ends = places[(0, 1), free - 1]
        in_the_way = np.abs(places[..., None] - route[::5]).min(axis=-1) < way
        steps_to_leave = np.logical_and.accumulate(in_the_way, axis=1).sum(axis=1)
        if (steps_to_leave < np.minimum(free, np.searchsorted(_SAMPLES, 2 * way))).all():
            lanes.append(Lane(complex(ends[0]), complex(ends[1]), random.uniform(0.6, 1.4), random.random()))
        if len(lanes) == count:
            break
    return tuple(lanes)


def random_bystanders(
    grid: Occupancy, route: np.ndarray, width: float, count: int, random: np.random.Generator
) -> tuple[Lane, ...]:
    """People who stand beside the middle half of the route, facing any way. A steady driver just misses them.

    Args:
        grid: What they may not stand in.
        route: Complex points along the route.
        width: The robot's width in metres.
        count: How many are wanted. There are fewer if there is no room.
        random: Chooses the places.
    """
    lanes, least = list[Lane](), width / 2 + RADIUS + _BYSTANDER_ROOM[0]
    for _ in range(_TRIES * count):
        away, heading = np.exp(1j * random.uniform(0, math.tau, 2)).tolist()
        beside = complex(route[random.integers(len(route) // 4, 3 * len(route) // 4)])
        place = beside + away * (width / 2 + RADIUS + random.uniform(*_BYSTANDER_ROOM))
        is_apart = np.abs(route - place).min() > least and all(abs(one.start - place) > 2 * RADIUS for one in lanes)
        if is_apart and len(lanes) < count and not _is_blocked(grid, np.array(place)):
            lanes.append(Lane(place, place + heading, 0.0))
    return tuple(lanes)


class Walker:
    """Someone on a lane."""

    def __init__(self, lane: Lane) -> None:
        self.position, self.pace = lane.start + lane.begun * (lane.end - lane.start), lane.pace
        self._from, self._to = lane.start, lane.end
        self._speed = self._walked = self._rested = 0.0

    @property
    def heading(self) -> complex:
        return (self._to - self._from) / abs(self._to - self._from)

    def advance(self, seconds: float, gap: Callable[[complex], float], robot: Pose) -> None:
        """Walk on.

        Args:
            seconds: The length of the step.
            gap: Gives the metres from the robot's outline to a position.
            robot: Where the robot will be in `ANTICIPATION` seconds. Only a companion minds that.
        """
        goal = min(self.pace, math.sqrt(2 * _ACCEL * abs(self._to - self.position)))
        speed = min(self._speed + _ACCEL * seconds, goal)
        step = approach(self.position, self._to, speed * seconds)
        if step == self.position or self._would_touch(step, gap):
            self._speed, self._rested = 0.0, self._rested + seconds
            if self._rested > _PAUSE:
                self._from, self._to, self._rested = self._to, self._from, 0.0
        else:
            self.position, self._speed, self._walked = step, speed, self._walked + speed * seconds

    @property
    def feet(self) -> tuple[complex, complex]:
        swing = 0.2 * self._speed / (self.pace or 1) * math.sin(math.tau * self._walked / _STRIDE)
        offset = self.heading * complex(swing, 0.1)
        return self.position + offset, self.position - offset

    def _would_touch(self, step: complex, gap: Callable[[complex], float]) -> bool:
        return gap(step) < RADIUS + 0.01 and gap(step) < gap(self.position)


class Companion(Walker):
    """Walks at the robot's left, and falls in behind it wherever there is no room for two abreast.

    Args:
        grid: What they may not walk into.
        corners: The robot's outline, as complex points in its base frame.
        robot: Its pose at the start.
        top_speed: Its top speed in m/s, which they can outrun.
    """

    def __init__(self, grid: Occupancy, corners: np.ndarray, robot: Pose, top_speed: float) -> None:
        self._grid, self._velocity = grid, 0j
        self._beside = 1j * (corners.imag.max() + RADIUS + _ELBOW_ROOM)
        self._behind = complex(corners.real.min() - RADIUS - _ELBOW_ROOM)
        super().__init__(Lane(self._place(robot), self._place(robot) + robot.facing, 1 + top_speed))

    def advance(self, seconds: float, gap: Callable[[complex], float], robot: Pose) -> None:
        wanted = approach(0j, (self._place(robot) - self.position) / ANTICIPATION, self.pace)
        velocities = approach(self._velocity, wanted, 2 * _ACCEL * seconds) * _SWERVES * _SWERVES.real
        free = velocities[~_is_blocked(self._grid, self.position + seconds * velocities)].tolist()
        self._velocity = next((one for one in free if not self._would_touch(self.position + seconds * one, gap)), 0j)
        self.position, self._speed = self.position + seconds * self._velocity, abs(self._velocity)
        self._walked, self._from, self._to = self._walked + self._speed * seconds, 0j, robot.facing

    def _place(self, robot: Pose) -> complex:
        """Beside the robot if the next two metres are free there, and otherwise behind it."""
        way_ahead = robot.place(self._beside + np.linspace(self._behind, 2, 9))
        return robot.position + robot.facing * (
            self._behind if _is_blocked(self._grid, way_ahead).any() else self._beside
        )


def _is_blocked(grid: Occupancy, places: np.ndarray) -> np.ndarray:
    """Whether a body at each place would be in something solid."""
    return grid.is_solid(places[..., None] + 1.2 * _TORSO[:, 0]).any(axis=-1) | grid.is_solid(places)


def layers(walkers: Sequence[Walker]) -> list[tuple[np.ndarray, float, float]]:
    """The walls of all legs, and those of all bodies, each with its bottom and top."""
    feet, middles = np.array([one.feet for one in walkers]), np.array([one.position for one in walkers])
    legs, torsos = feet.reshape(-1, 1, 1) + _LEG, middles.reshape(-1, 1, 1) + _TORSO
    return [(legs.reshape(-1, 2), -math.inf, HIPS), (torsos.reshape(-1, 2), HIPS, HEAD)]
