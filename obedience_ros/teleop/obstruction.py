"""What is in the way of an order, and where it lies."""

import cmath
import math
from typing import NamedTuple

import numpy as np

from obedience_ros.control.modes import Cause
from obedience_ros.teleop.base.kinematics import Motion
from obedience_ros.teleop.sensing.geometry import least
from obedience_ros.teleop.sensing.situation import Situation
from obedience_ros.teleop.yielding import BODY

AHEAD = math.radians(10)
"""A bearing within this angle of straight ahead, or of straight behind, is on neither side."""
RENEWAL = 0.25
"""The most seconds for which a bearing stands."""
_TRAVEL = np.linspace(0.0, 1.0, 7)[1:, None]
"""The shares of the distance that is searched at which the order's arc is tried."""
_PER_METRE, _ALIKE = 0.02, 0.003
"""Each metre along the arc counts as so many metres of gap. Points whose gaps then differ by less are met together."""


class Obstruction(NamedTuple):
    cause: Cause
    bearing: float
    """Radians anticlockwise from straight ahead, as seen from the base."""


class Obstructions:
    """Says what is in the way. An answer stands for a moment, since a person cannot read one that keeps changing."""

    def __init__(self) -> None:
        self._question: tuple[object, ...] = ()
        self._answer: Obstruction | None = None

    def find(self, order: Motion, situation: Situation, cause: Cause | None = None) -> Obstruction | None:
        """What the order's own arc meets first or, if it meets nothing, passes closest. None if nothing is near.

        Args:
            order: The motion that is in question.
            situation: The robot's surroundings.
            cause: The only kind of thing to look for. By default, obstacles, drops and people all count.
        """
        question = situation.time // RENEWAL, cause, _heading(order)
        if question != self._question:
            self._question, self._answer = question, _search(order, situation, cause)
        return self._answer


def _heading(order: Motion) -> tuple[bool, ...]:
    """Roughly which way an order goes: forwards or back, to either side, or round on the spot."""
    return order.speed > 0, order.speed < 0, order.sideways > 0, order.sideways < 0, not order.speed and order.turn > 0


def _search(order: Motion, situation: Situation, cause: Cause | None) -> Obstruction | None:
    outline = situation.obstacles.outline
    pace = order.pace(outline.reach) or 1.0
    distance = 2 * outline.reach + pace
    turned = _TRAVEL * (order.turn * distance / pace / 2)
    backs = np.exp(-1j * turned)
    positions = _TRAVEL * (complex(order.speed, order.sideways) * distance / pace) * np.sinc(turned / np.pi) / backs
    people = np.array([person.position for person in situation.people], complex)
    kinds = [
        (Cause.OBSTACLE, situation.obstacles.points, outline, 0.0),
        (Cause.OBSTACLE, situation.overhangs.points, situation.overhangs.outline, 0.0),
        (Cause.DROP, situation.drops.points, outline, 0.0),
        (Cause.PERSON, people, outline, BODY),
    ]
    found, best = None, math.inf
    middle, span = positions[len(positions) // 2 - 1, 0], distance / 2 + outline.reach + BODY
    for kind, seen, body, radius in kinds:
        if len(seen) and cause in (None, kind) and len(points := seen[np.abs(seen - middle) < span]):
            gaps = np.maximum(body.gap((points - positions) * (backs * backs)) - radius, 0.0)
            scores = (gaps + _PER_METRE * distance * _TRAVEL).min(0)
            # On a tie the later kind wins, since a person's legs are obstacles too.
            if (score := least(scores)) <= best:
                found, best = Obstruction(kind, cmath.phase(points[scores < score + _ALIKE].sum())), score
    return found


def side_of(bearing: float) -> str:
    """One of left, right, ahead and behind."""
    if abs(math.sin(bearing)) < math.sin(AHEAD):
        return "ahead" if math.cos(bearing) > 0 else "behind"
    return "left" if math.sin(bearing) > 0 else "right"
