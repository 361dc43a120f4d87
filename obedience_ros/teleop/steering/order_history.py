"""The recent past of the operator's stick.

A stick position is complex: speed + i·turn, each as a share of its limit.
"""

import math
from collections import deque
from typing import NamedTuple

AVERAGES = (0.15, 0.4, 1.0)
"""Seconds over which orders and motion are averaged."""
SUSTAIN = 1.5
"""Seconds after which a turn counts as sustained."""
WINDOW = 0.499
"""The half second of the assistant's promises, less a hair for rounding."""


class Envelope(NamedTuple):
    """The commands that the assistant's second promise allows: any order's turn, and a forward one's speed."""

    fastest: float
    rightmost: float
    leftmost: float

    def clip(self, stick: complex) -> complex:
        return complex(min(max(stick.real, 0.0), self.fastest), min(max(stick.imag, self.rightmost), self.leftmost))


class OrderHistory:
    """One push of the stick, from leaving the centre until now. Everything runs on time, not on message counts."""

    def __init__(self) -> None:
        self.order = 0j
        self.orders = [0j] * len(AVERAGES)
        """The order, averaged over each of `AVERAGES`."""
        self.motions = [0.0] * (1 + len(AVERAGES))
        """The measured turn: now, and then averaged likewise."""
        self.changed = -math.inf
        """When the order last changed."""
        self._age = 0.0
        self._mean_turn = self._mean_square_turn = 0.0
        self._window: deque[tuple[float, complex]] = deque()

    def follow(self, time: float, seconds: float, order: complex, measured_turn: float) -> None:
        """Take in an order, given `seconds` after the one before."""
        if order != self.order:
            self.changed = time
        seconds = max(seconds, 1e-6)
        self._age += seconds
        # Until a push is as old as an average's memory, the plain mean stands in for it.
        *rates, slow = (max(-math.expm1(-seconds / memory), seconds / self._age) for memory in (*AVERAGES, SUSTAIN))
        self.order = order
        self.orders = [mean + rate * (order - mean) for mean, rate in zip(self.orders, rates, strict=True)]
        self.motions = [
            mean + rate * (measured_turn - mean) for mean, rate in zip(self.motions, (1, *rates), strict=True)
        ]
        self._mean_turn += slow * (order.imag - self._mean_turn)
        self._mean_square_turn += slow * (order.imag**2 - self._mean_square_turn)
        self._window.append((time, order))
        while self._window[0][0] < time - WINDOW:
            self._window.popleft()

    @property
    def sustained_turn(self) -> float:
        """The turn that has been held steadily: the order itself in a long circle, and nothing in a zigzag."""
        steadiness = self._mean_turn**2 / (self._mean_square_turn + 1e-12)
        return self._mean_turn * steadiness**4

    def recent_mean(self) -> complex:
        """The mean order of the last half second."""
        return sum(order for _, order in self._window) / len(self._window)

    def envelope(self) -> Envelope:
        speeds, turns = [order.real for _, order in self._window], [order.imag for _, order in self._window]
        fastest = max(speeds)
        deflection = max(fastest, -min(speeds), max(turns), -min(turns))
        return Envelope(fastest, max(-deflection, self.order.imag - 1), min(deflection, self.order.imag + 1))
