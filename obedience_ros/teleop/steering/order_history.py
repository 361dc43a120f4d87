"""The recent past of the operator's stick.

A stick position is complex: speed + i·turn, each as a share of its limit.
"""

import math
from collections import deque
from typing import NamedTuple

from obedience_ros.teleop.steering.tuning import AVERAGES, HELD, HELD_WITHIN, SLOW, STALE, STRAIGHT, SUSTAIN

WINDOW = 0.499
"""The half second of the assistant's promises, less a hair for rounding."""


class Envelope(NamedTuple):
    """The commands that the assistant's second promise allows."""

    slowest: float
    fastest: float
    rightmost: float
    leftmost: float

    def clip(self, stick: complex) -> complex:
        speed = min(max(stick.real, self.slowest), self.fastest)
        return complex(speed, min(max(stick.imag, self.rightmost), self.leftmost))


class Period:
    """Due once in each so many seconds of the clock, so that a replay keeps step wherever it starts."""

    def __init__(self, seconds: float) -> None:
        self._seconds, self._slot = seconds, math.nan

    def is_due(self, time: float) -> bool:
        before, self._slot = self._slot, (time + 1e-3) // self._seconds
        return self._slot != before


class Hold:
    """When a value last moved by more than `HELD_WITHIN`. One that has never moved has always been held."""

    def __init__(self) -> None:
        self._anchor: complex | None = None
        self.moved = -math.inf

    def follow(self, time: float, value: complex) -> None:
        if self._anchor is None:
            self._anchor = value
        elif abs(value - self._anchor) > HELD_WITHIN:
            self._anchor, self.moved = value, time


class OrderHistory:
    """One push of the stick, from leaving the centre until now. Everything runs on time, not on message counts."""

    def __init__(self) -> None:
        self.time, self.order = -math.inf, 0j
        self.orders = [0j] * len(AVERAGES)
        """The order, averaged over each of `AVERAGES`."""
        self.motions = [0.0] * (1 + len(AVERAGES))
        """The measured turn: now, and then averaged likewise."""
        self._changed = -math.inf
        self._stick, self._steering = Hold(), Hold()
        self._age = self._mean_turn = self._mean_square_turn = 0.0
        self._times: deque[float] = deque()
        self._speeds: deque[float] = deque()
        self._turns: deque[float] = deque()

    def follow(self, time: float, seconds: float, order: complex, measured_turn: float = 0.0) -> None:
        """Take in an order, given `seconds` after the one before."""
        if order != self.order:
            self._changed = time
        seconds = max(seconds, 1e-6)
        self._age += seconds
        # Until a push is as old as an average's memory, the plain mean stands in for it.
        plain, orders, motions = seconds / self._age, self.orders, self.motions
        self.time, self.order, motions[0] = time, order, measured_turn
        for index, memory in enumerate(AVERAGES):
            rate = max(-math.expm1(-seconds / memory), plain)
            orders[index] += rate * (order - orders[index])
            motions[index + 1] += rate * (measured_turn - motions[index + 1])
        slow = max(-math.expm1(-seconds / SUSTAIN), plain)
        self._mean_turn += slow * (order.imag - self._mean_turn)
        self._mean_square_turn += slow * (order.imag**2 - self._mean_square_turn)
        self._stick.follow(time, order)
        self._steering.follow(time, order.imag)
        self._times.append(time)
        self._speeds.append(order.real)
        self._turns.append(order.imag)
        while self._times[0] < time - WINDOW:
            for window in self._times, self._speeds, self._turns:
                window.popleft()

    @property
    def unchanged_for(self) -> float:
        """Seconds for which the order has not changed at all, as happens with a switch."""
        return self.time - self._changed if self._age else math.inf

    @property
    def stale(self) -> bool:
        return self.unchanged_for >= STALE

    @property
    def held_for(self) -> float:
        """Seconds for which the stick has stayed where it is."""
        return min(self.time - self._stick.moved, self._age)

    @property
    def slow_and_straight(self) -> bool:
        return self.orders[-1].real < SLOW and abs(self.orders[-1].imag) < STRAIGHT

    @property
    def deliberate(self) -> bool:
        """Whether the turn has been held, or the order is slow and straight (promise 3)."""
        return self.time - self._steering.moved > HELD or self.slow_and_straight

    @property
    def sustained_turn(self) -> float:
        """The turn that has been held steadily: the order itself in a long circle, and nothing in a zigzag."""
        steadiness = self._mean_turn**2 / (self._mean_square_turn + 1e-12)
        return self._mean_turn * steadiness**4

    def recent_mean(self) -> complex:
        """The mean order of the last half second."""
        return complex(sum(self._speeds), sum(self._turns)) / len(self._times)

    def clipped_speed(self) -> float:
        """About how much of a shaky hand's mean speed is lost where its swings meet the stick's end stop."""
        return (1 - self.orders[1].real) * sum([speed > 0.99 for speed in self._speeds]) / len(self._speeds)

    def envelope(self) -> Envelope:
        slowest, fastest, order = min(self._speeds), max(self._speeds), self.order
        deflection = max(fastest, -slowest, max(self._turns), -min(self._turns))
        turns = max(-deflection, order.imag - 1), min(deflection, order.imag + 1)
        return Envelope(slowest if order.real < 0 else 0.0, fastest if order.real > 0 else 0.0, *turns)
