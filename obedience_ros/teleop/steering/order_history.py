"""The recent past of the operator's orders. Every speed and turn here is a share of its limit."""

import math
from collections import deque

import numpy as np

from obedience_ros.teleop.base.kinematics import STILL, Motion
from obedience_ros.teleop.steering.tuning import ACTIVITY, AVERAGES, HELD, HELD_WITHIN, SLOW

WINDOW = 0.499
"""The half second of the assistant's promises, less a little for rounding."""
TINY = 1e-6


class Period:
    """Due once in each so many seconds of the clock, so that a replay keeps step wherever it starts."""

    def __init__(self, seconds: float) -> None:
        self._seconds, self._slot = seconds, math.nan

    def is_due(self, time: float) -> bool:
        before, self._slot = self._slot, (time + 1e-3) // self._seconds
        return self._slot != before


class OrderHistory:
    """One push of the stick, from leaving the centre until now. Everything runs on time, not on message counts.

    Attributes:
        order: The latest order.
        brief: The order, averaged over the shortest of `AVERAGES`, which takes out most of a tremor.
        turns: The ordered turn, averaged over each of `AVERAGES`.
        made: The measured turn, averaged likewise. `made_now` is its latest value.
        age: Seconds since the push began.
    """

    def __init__(self) -> None:
        self.time = self._changed = self._turn_moved = -math.inf
        self.order, self.age, self._anchor = STILL, 0.0, math.nan
        self._averages = np.zeros((len(AVERAGES), 1))
        self._recent: dict[float, Motion] = {}
        """The orders of the last half second, by their times."""
        self.unlabelled: deque[tuple[float, np.ndarray, Motion, float]] = deque()
        """The time of each round that waits for its label, and then the first arguments of `Predictor.learn`. They end
        with the push, since the next one says nothing of what they meant."""

    def follow(self, time: float, seconds: float, order: Motion, measured_turn: float) -> None:
        """Take in an order.

        Args:
            time: Seconds on a steady clock.
            seconds: Since the order before.
            order: What the operator asks for.
            measured_turn: What the robot is doing.
        """
        if order != self.order:
            self._changed = time
        if not self.age:
            self._anchor = order.turn
        elif abs(order.turn - self._anchor) > HELD_WITHIN:
            self._anchor, self._turn_moved = order.turn, time
        self.time, self.order, self.age = time, order, self.age + seconds + TINY
        # Until a push is as old as an average's memory, the plain mean stands in for it.
        shares = np.maximum(-np.expm1(-seconds / np.array(AVERAGES)[:, None]), (seconds + TINY) / self.age)
        self._averages = self._averages + shares * ((*order, measured_turn, order.turn**2) - self._averages)
        speeds, self.turns, sideways, self.made, self._squares = self._averages.T.tolist()
        self.brief, self.made_now = Motion(speeds[0], self.turns[0], sideways[0]), measured_turn
        self._recent = {when: past for when, past in self._recent.items() if when >= time - WINDOW}
        self._recent[time] = order

    @property
    def stale(self) -> bool:
        """Whether the order has not changed at all for `HELD` seconds, as happens with a switch."""
        return self.time - self._changed > HELD

    @property
    def held(self) -> bool:
        """Whether the turn has stayed where it is for `HELD` seconds, or ever since the push began."""
        return self.time - self._turn_moved > HELD

    @property
    def noise_limit(self) -> float:
        """The most noise that the present turn can have. A deliberate order has next to none (promise 3)."""
        slow_and_straight = max(abs(self._averages.item(2, 0)), abs(self.turns[2])) < SLOW
        variance = 0.0 if self.held or slow_and_straight else max(self._squares[2] - self.turns[2] ** 2, 0.0)
        return HELD_WITHIN + ACTIVITY * math.sqrt(variance)

    @property
    def sustained_turn(self) -> float:
        """The turn that has been kept up: the order itself in a long circle, and nothing in a zigzag."""
        steadiness = self.turns[-1] ** 2 / (self._squares[-1] + TINY**2)
        return self.turns[-1] * steadiness**4

    @property
    def clipped_speed(self) -> float:
        """About how much of a shaking hand's mean speed is lost where its swings meet the stick's end stop."""
        at_the_stop = sum([order.speed > 0.99 for order in self._recent.values()])
        return (1 - self._averages.item(1, 0)) * at_the_stop / len(self._recent)

    def recent_mean(self) -> Motion:
        """The mean order of the last half second."""
        return Motion(*(sum(axis) / len(axis) for axis in zip(*self._recent.values(), strict=True)))

    def permitted(self, command: Motion) -> Motion:
        """The nearest command that promise 2 allows."""
        (speeds, turns, sideways), turn = zip(*self._recent.values(), strict=True), self.order.turn
        deflection = max(map(abs, speeds + turns))
        turn = min(max(command.turn, -deflection, turn - 1), deflection, turn + 1)
        return Motion(_along(command.speed, speeds), turn, _along(command.sideways, sideways))


def _along(speed: float, ordered: tuple[float, ...]) -> float:
    """The speed, kept to the direction of the latest order, and no faster than the fastest that way."""
    return min(max(speed, min(ordered) if ordered[-1] < 0 else 0.0), max(ordered) if ordered[-1] > 0 else 0.0)
