"""People who walk to and fro. They never dodge: one whose next step would touch the robot stops, and turns back."""

import cmath
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from obedience_ros.sim.occupancy import Occupancy
from obedience_ros.sim.world import Shape, edges
from obedience_ros.teleop.base.kinematics import approach

RADIUS = 0.22
"""Of the body above the legs, in metres."""
HIPS, HEAD = 0.8, 1.7
MAX_WALKERS = 100
_ACCEL, _STRIDE, _PAUSE = 1.5, 1.3, 0.6
_LEG, _TORSO = (edges([Shape(0j, size, size, round=True).corners]) for size in (0.12, 2 * RADIUS))
_SAMPLES = np.arange(0, 5, 0.05)
_TRIES = 50


@dataclass(frozen=True)
class Lane:
    """A straight walk at `pace` m/s, begun at a share `begun` of the way from `start` to `end`."""

    start: complex
    end: complex
    pace: float
    begun: float = 0.0


def random_lanes(
    grid: Occupancy, route: np.ndarray, clear: float, count: int, random: np.random.Generator
) -> tuple[Lane, ...]:
    """Up to `count` lanes of up to 10 m that cross the route, and keep `clear` metres from its ends.

    Each leaves the route on both sides, since a walker who paced along it would bar a narrow way for ever.
    """
    lanes, way = list[Lane](), clear / 2 + RADIUS
    for _ in range(_TRIES * count):
        middle, heading = random.choice(route), cmath.rect(1, random.uniform(0, math.tau))
        places = middle + heading * np.stack([-_SAMPLES, _SAMPLES])
        blocked = grid.is_solid(places[..., None] + 1.2 * _TORSO[:, 0]).any(axis=-1) | grid.is_solid(places)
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


class Walker:
    def __init__(self, lane: Lane) -> None:
        self.position = lane.start + lane.begun * (lane.end - lane.start)
        self._from, self._to, self._pace = lane.start, lane.end, lane.pace
        self._speed = self._walked = self._rested = 0.0

    @property
    def heading(self) -> complex:
        return (self._to - self._from) / abs(self._to - self._from)

    def advance(self, seconds: float, gap: Callable[[complex], float]) -> None:
        """Walk on. `gap` gives the metres from the robot to a position."""
        goal = min(self._pace, math.sqrt(2 * _ACCEL * abs(self._to - self.position)))
        speed = min(self._speed + _ACCEL * seconds, goal)
        step = approach(self.position, self._to, speed * seconds)
        if step == self.position or (gap(step) < RADIUS + 0.01 and gap(step) < gap(self.position)):
            self._speed, self._rested = 0.0, self._rested + seconds
            if self._rested > _PAUSE:
                self._from, self._to, self._rested = self._to, self._from, 0.0
        else:
            self.position, self._speed, self._walked = step, speed, self._walked + speed * seconds

    @property
    def feet(self) -> tuple[complex, complex]:
        swing = 0.2 * self._speed / self._pace * math.sin(math.tau * self._walked / _STRIDE)
        offset = self.heading * complex(swing, 0.1)
        return self.position + offset, self.position - offset


def layers(walkers: Sequence[Walker]) -> list[tuple[np.ndarray, float, float]]:
    """The walls of all legs, and those of all bodies, each with its bottom and top."""
    feet, middles = np.array([one.feet for one in walkers]), np.array([one.position for one in walkers])
    legs, torsos = feet.reshape(-1, 1, 1) + _LEG, middles.reshape(-1, 1, 1) + _TORSO
    return [(legs.reshape(-1, 2), -math.inf, HIPS), (torsos.reshape(-1, 2), HIPS, HEAD)]
