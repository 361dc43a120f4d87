"""Corrections come and go smoothly."""

import math

from obedience_ros.teleop.steering.correction import Correction
from obedience_ros.teleop.steering.order_history import Envelope

TAKE, GIVE_BACK = 0.05, 0.3
"""Time constants, in seconds, with which the command goes over to a correction, and back to the order."""
SPEED_LAG, TURN_LAG = 0.1, 0.06
"""Time constants of two filters in series. Two, so that the acceleration is continuous as well."""
SETTLED = 0.01


class Smoothing:
    def __init__(self) -> None:
        self.obey(0j)

    def obey(self, order: complex) -> None:
        self._authority, self._first, self._second = 0.0, order, order

    def follow(self, seconds: float, order: complex, correction: Correction, envelope: Envelope) -> complex:
        """The stick position to command: the order itself, once nothing is left of the last correction."""
        if not (correction.worthwhile or self._authority):
            self.obey(order)
            return order
        memory = TAKE if correction.worthwhile else GIVE_BACK
        self._authority += (correction.worthwhile - self._authority) * -math.expm1(-seconds / memory)
        self._first = _lag(self._first, order + self._authority * (correction.stick - order), seconds)
        self._second = envelope.clip(_lag(self._second, self._first, seconds))
        if self._authority < 0.1 and not correction.worthwhile and abs(self._second - order) < SETTLED:
            self.obey(order)
        return self._second


def _lag(stick: complex, goal: complex, seconds: float) -> complex:
    gap = stick - goal
    return goal + complex(gap.real * math.exp(-seconds / SPEED_LAG), gap.imag * math.exp(-seconds / TURN_LAG))
