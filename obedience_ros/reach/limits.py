"""Six-axis orders, and the limit on each axis. Six floats are quicker in a tuple than in an array."""

from operator import le, truediv

import numpy as np
from numpy.typing import ArrayLike

from obedience_ros.errors import InputError

Axes = tuple[float, ...]
ALIKE = 0.05
"""A command within this share of the limits of its order has obeyed it."""


def read_order(order: ArrayLike) -> Axes:
    """Raises InputError unless it is six numbers."""
    try:
        return tuple(np.array(order, dtype=float).reshape(6).tolist())
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"an order must be six numbers, linear then angular, not {order!r:.60}") from None


class AxisLimits:
    """A full order along each axis, in m/s, and about each axis, in rad/s."""

    def __init__(self, max_speed: float, max_turn: float) -> None:
        self._tops = (max_speed,) * 3 + (max_turn,) * 3
        self.array = np.array(self._tops)

    def limit(self, order: Axes) -> Axes:
        """Scaled as a whole, so that its direction is kept."""
        if all(map(le, map(abs, order), self._tops)):
            return order
        scales = [top / abs(axis) for axis, top in zip(order, self._tops, strict=True) if abs(axis) > top]
        return tuple(axis * min(scales) for axis in order)

    def shares(self, order: Axes) -> Axes:
        """The limited order, as shares of the limits."""
        return tuple(map(truediv, self.limit(order), self._tops))

    def speeds(self, shares: Axes, order: Axes) -> Axes:
        """The inverse of `shares`. An axis that is unchanged from this limited order keeps its exact value."""
        axes = zip(shares, order, self._tops, strict=True)
        return tuple([asked if share == asked / top else share * top for share, asked, top in axes])

    def alike(self, command: Axes, order: Axes) -> bool:
        """Whether the command obeys the order."""
        axes = zip(command, order, self._tops, strict=True)
        return command is order or all(abs(sent - asked) <= ALIKE * top for sent, asked, top in axes)
