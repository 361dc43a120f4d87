"""The features φ of a round of driving, and the prior over their weights.

The robot cannot see the operator's goal, so features of the world alone would be the paper's missing-feature
disaster. The goal shows in the orders, so most features say how near an option is to one reading of them.

Closeness to the present order has a fixed weight, which sets the unit of reward (Theorem 5: β changes no action).
Each *pull* is closeness to another reading less closeness to the order, so that its weight is the share of the
command that follows that reading. A steady order makes every reading agree, and then nothing pulls at all.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from obedience_ros.irl import Laplace
from obedience_ros.teleop.steering.options import OPTIONS, STRETCHES
from obedience_ros.teleop.steering.order_history import AVERAGES, OrderHistory

TURN_UNIT, SPEED_UNIT = 5.0, 20.0
"""An option that is x from the order, as a share of the limit, loses unit·x²/2."""
_SPEEDS, _TURNS = SPEED_UNIT * OPTIONS.real, TURN_UNIT * OPTIONS.imag
_SQUARES = -(_SPEEDS * OPTIONS.real + _TURNS * OPTIONS.imag) / 2


class Feature(NamedTuple):
    """Profiles store a weight under its feature's `name`. `mean` and `std` are its Gaussian prior."""

    name: str
    mean: float
    std: float
    values: Callable[[OrderHistory, np.ndarray], np.ndarray]
    """From the orders and `Paths.crowding` to a value for each of `OPTIONS`, up to a constant."""


def _closeness(stick: OrderHistory, crowding: np.ndarray) -> np.ndarray:
    return _SQUARES + _SPEEDS * stick.order.real + _TURNS * stick.order.imag


def _turn_pull(name: str, mean: float, reading: Callable[[OrderHistory], float]) -> Feature:
    return Feature(f"turn {name}", mean, 0.7, lambda stick, _: _TURNS * (reading(stick) - stick.order.imag))


def _ordered(index: int, mean: float) -> Feature:
    return _turn_pull(f"ordered over {AVERAGES[index]:g} s", mean, lambda stick: stick.orders[index].imag)


def _made(index: int, when: str) -> Feature:
    return _turn_pull(f"made {when}", 0.0, lambda stick: stick.motions[index])


def _room(index: int, mean: float) -> Feature:
    """People avoid obstacles less well than they wish to, so this weight gives way only to much evidence."""
    return Feature(f"room {STRETCHES[index]}", mean, 0.02, lambda _, crowding: -crowding[index])


FEATURES = [
    Feature("order", 1.0, 1e-3, _closeness),
    *map(_ordered, range(3), (0.3, 0.2, 0.0)),
    *map(_made, range(4), ("now", *(f"over {memory:g} s" for memory in AVERAGES))),
    _turn_pull("sustained", 0.0, lambda stick: stick.sustained_turn),
    # Only the shortest average, so that easing off the stick is always felt promptly.
    Feature("speed ordered over 0.15 s", 0.5, 0.3, lambda stick, _: _SPEEDS * (stick.orders[0] - stick.order).real),
    *map(_room, range(3), (1.0, 2.2, 0.6)),
]


def names() -> list[str]:
    return [feature.name for feature in FEATURES]


def prior() -> Laplace:
    return Laplace([feature.mean for feature in FEATURES], [feature.std**2 for feature in FEATURES])


def belief_by_name(stored_names: list[str], stored: dict[str, object]) -> Laplace:
    """A stored belief, over today's features. A new one starts at its prior, and one that is gone is left out."""
    old, new = Laplace(np.zeros(len(stored_names)), 1.0), prior()
    old.restore(stored)
    here = [index for index, name in enumerate(names()) if name in stored_names]
    there = [stored_names.index(FEATURES[index].name) for index in here]
    mean, covariance = new.mean.copy(), new.covariance.copy()
    mean[here], covariance[np.ix_(here, here)] = old.mean[there], old.covariance[np.ix_(there, there)]
    new.restore({"mean": mean, "covariance": covariance})
    return new


def features(stick: OrderHistory, crowding: np.ndarray) -> np.ndarray:
    """A row for each option and a column for each of `FEATURES`."""
    return np.array([feature.values(stick, crowding) for feature in FEATURES]).T
