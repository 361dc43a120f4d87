"""The features φ of a round of driving, and the prior over their weights.

The robot cannot see the operator's goal, so features of the world alone would be the paper's missing-feature
disaster. The goal shows in the orders, so most features say how near an option is to one reading of them.

Closeness to the present order has a fixed weight, which sets the unit of reward (Theorem 5: β changes no action).
Each *pull* is closeness to another reading less closeness to the order, so that its weight is the share of the
command that follows that reading. A steady order makes every reading agree, and then nothing pulls at all.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from obedience_ros.irl import Laplace
from obedience_ros.teleop.steering.options import OPTIONS, STRETCHES
from obedience_ros.teleop.steering.order_history import OrderHistory
from obedience_ros.teleop.steering.tuning import AVERAGES, SPEED_UNIT, TURN_UNIT

_AXES = np.array([SPEED_UNIT * OPTIONS.real, TURN_UNIT * OPTIONS.imag])
_SQUARES = -(_AXES[0] * OPTIONS.real + _AXES[1] * OPTIONS.imag) / 2


class Feature(NamedTuple):
    """Profiles store a weight under its feature's `name`. `mean` and `std` are its Gaussian prior."""

    name: str
    mean: float
    std: float
    value: Callable[[Any], Any]


def _turn(name: str, mean: float, reading: Callable[[OrderHistory], float]) -> Feature:
    return Feature(f"turn {name}", mean, 0.7, lambda stick: 1j * (reading(stick) - stick.order.imag))


def _ordered(index: int, mean: float) -> Feature:
    return _turn(f"ordered over {AVERAGES[index]:g} s", mean, lambda stick: stick.orders[index].imag)


def _made(index: int, when: str) -> Feature:
    return _turn(f"made {when}", 0.0, lambda stick: stick.motions[index])


def _room(index: int, mean: float) -> Feature:
    """People avoid obstacles less well than they wish to, so this weight gives way only to much evidence."""
    return Feature(f"room {STRETCHES[index]}", mean, 0.02, lambda crowding: -crowding[index])


def closeness(stick: complex) -> np.ndarray:
    """Each option's reward for being near a stick position, up to a constant."""
    return _SQUARES + np.dot((stick.real, stick.imag), _AXES)


ORDER = Feature("order", 1.0, 1e-3, closeness)
PULLS = [
    *map(_ordered, range(3), (0.3, 0.2, 0.0)),
    *map(_made, range(4), ("now", *(f"over {memory:g} s" for memory in AVERAGES))),
    _turn("sustained", 0.0, lambda stick: stick.sustained_turn),
    # Only the shortest average, so that easing off the stick is always felt promptly.
    Feature("speed ordered over 0.15 s", 0.5, 0.3, lambda stick: (stick.orders[0] - stick.order).real),
]
"""Each `value` maps the `OrderHistory` to a reading less the order, as a complex stick position."""
ROOM = [*map(_room, range(3), (1.0, 2.2, 0.6))]
"""Each `value` maps `Paths.crowding` to a number for each of `OPTIONS`."""


def names() -> list[str]:
    return [feature.name for feature in (ORDER, *PULLS, *ROOM)]


def prior() -> Laplace:
    mean, std = np.array([(feature.mean, feature.std) for feature in (ORDER, *PULLS, *ROOM)]).T
    return Laplace(mean, std**2)


def belief_by_name(stored_names: list[str], stored: Mapping[str, Any]) -> Laplace:
    """A stored belief, over today's features. A new one starts at its prior, and one that is gone is left out."""
    old, new = Laplace(np.zeros(len(stored_names)), 1.0), prior()
    old.restore(stored)
    shared = [name for name in names() if name in stored_names]
    here, there = [*map(names().index, shared)], [*map(stored_names.index, shared)]
    mean, covariance = new.mean.copy(), new.covariance.copy()
    mean[here], covariance[np.ix_(here, here)] = old.mean[there], old.covariance[np.ix_(there, there)]
    new.restore({"mean": mean, "covariance": covariance})
    return new


def steadied(stick: OrderHistory, belief: Laplace) -> complex:
    """IRL-R's action (Eq. 2) in open space, where the reward is a quadratic whose peak needs no search."""
    weights = belief.mean.tolist()[1:]
    return stick.order + sum([weight * pull.value(stick) for weight, pull in zip(weights, PULLS, strict=False)])


def room(crowding: np.ndarray) -> np.ndarray:
    """A row for each of `ROOM`, whose weights come last in a belief."""
    return np.array([feature.value(crowding) for feature in ROOM])


def features(stick: OrderHistory, crowding: np.ndarray) -> np.ndarray:
    """A row for each option, and a column for each of `names()`."""
    pulls = np.array([pull.value(stick) for pull in PULLS], complex).view(float).reshape(-1, 2)
    return np.concatenate(([ORDER.value(stick.order)], pulls @ _AXES, room(crowding))).T
