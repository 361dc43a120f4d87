"""The way that a person would take: short, smooth, and down the middle of a gap."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage, sparse
from scipy.sparse.csgraph import dijkstra

from obedience_ros.sim.occupancy import Occupancy
from obedience_ros.sim.robot import Body

SPACING = 0.02
"""Metres between a route's points."""


@dataclass(frozen=True, eq=False)
class Route:
    """`replan`, if there is one, gives a route to the same goal from anywhere."""

    points: np.ndarray
    replan: "Callable[[complex], Route] | None" = None

    @classmethod
    def through(cls, waypoints: ArrayLike, rounding: float = 0.2) -> "Route":
        """The route through complex waypoints, with its corners rounded over about `rounding` metres."""
        corners = np.asarray(waypoints, complex)
        smooth = ndimage.gaussian_filter1d(_even(corners), rounding / SPACING, mode="nearest")
        return cls(_even(np.concatenate([corners[:1], smooth, corners[-1:]])))

    @property
    def length(self) -> float:
        return SPACING * (len(self.points) - 1)


def _even(points: np.ndarray) -> np.ndarray:
    along = np.concatenate([[0], np.abs(np.diff(points)).cumsum()])
    return np.interp(np.linspace(0, along[-1], round(along[-1] / SPACING) + 2), along, points)


class Planner:
    """The cheapest way to one goal from every cell. Ground costs more the closer it is to a wall.

    Args:
        grid: What is solid.
        body: The robot that must fit through.
        goal: A complex position, in metres.
        room: The metres that must be free on every side of the goal.
    """

    def __init__(self, grid: Occupancy, body: Body, goal: complex, room: float = 0.0) -> None:
        self._body, grid = body, grid.no_finer_than(body.width / 8)
        distance = ndimage.distance_transform_edt(np.pad(~grid.solid, 1))[1:-1, 1:-1]
        clearance = (distance - 0.5) * grid.resolution
        passable = clearance > 0.58 * body.width
        cells = np.flatnonzero(passable)
        self.places, clearance = grid.centres(cells), clearance.flat[cells]
        self.roomy = clearance > room
        """Of the `places` where the base can be, those with `room` on every side. The goal moves to the nearest."""
        self.cost, self._next = np.full(len(cells), np.inf), np.zeros(0, int)
        if self.roomy.any():
            price = 1 + 4 * np.maximum(1 - (clearance - body.width / 2) / body.size, 0) ** 2
            graph = _neighbours(passable, price * grid.resolution)
            nearest = np.where(self.roomy, np.abs(self.places - goal), np.inf).argmin()
            self.cost, self._next = dijkstra(graph, directed=False, indices=nearest, return_predecessors=True)
        self._connected = np.flatnonzero(np.isfinite(self.cost))

    def reaches(self, position: complex) -> bool:
        """Whether the goal can be reached from here."""
        return bool((np.abs(self.places[self._connected] - position) < self._body.size).any())

    def route(self, position: complex) -> Route:
        """The route from the nearest place that has one."""
        chain = [self._connected[np.abs(self.places[self._connected] - position).argmin()]]
        while self._next[chain[-1]] >= 0:
            chain.append(self._next[chain[-1]])
        return Route(Route.through(self.places[chain], 0.4 * self._body.size).points, self.route)


def _neighbours(passable: np.ndarray, price: np.ndarray) -> sparse.csr_matrix:
    """The graph of king's moves between passable cells."""
    number = np.full(passable.shape, -1, np.int32)
    number[passable] = np.arange(len(price))
    moves = [
        (number[:, :-1], number[:, 1:], 1.0),
        (number[:-1], number[1:], 1.0),
        (number[:-1, :-1], number[1:, 1:], 2**0.5),
        (number[:-1, 1:], number[1:, :-1], 2**0.5),
    ]
    edges = []
    for here, there, length in moves:
        both = (here >= 0) & (there >= 0)
        edges.append((here[both], there[both], length * (price[here[both]] + price[there[both]]) / 2))
    rows, columns, costs = map(np.concatenate, zip(*edges, strict=True))
    return sparse.csr_matrix((costs, (rows, columns)), shape=(len(price), len(price)))
