"""The peers to beat: the braking rule of Nav2's AssistedTeleop, alone and behind a low-pass filter."""

import math

import numpy as np

from obedience_ros.sim.runs import Order
from obedience_ros.teleop import AssistantSettings, Footprint
from obedience_ros.teleop.base.bases import kinematics_for
from obedience_ros.teleop.base.kinematics import Motion

PROJECTION_TIME, TIME_STEP = 1.0, 0.1
"""Nav2's defaults, in seconds."""
TIME_CONSTANT = 0.15
"""Of the low-pass filter, in seconds. It is a cut-off near 1 Hz, which leaves a quarter of a tremor at 4 Hz."""


class Braking:
    """Project the order ahead. If it collides after `t`, scale it by `t / PROJECTION_TIME`; if at once, by zero.

    Nav2 tests the footprint against a costmap. Here it is tested against the scan's points, with the assistant's
    `margin` in place of the costmap's cells and padding. So that it is no straw man, a robot that is already within
    that margin may move in any way that takes it no closer.
    """

    def __init__(self, settings: AssistantSettings) -> None:
        self._footprint, self._margin = Footprint(settings), settings.margin
        self._base = kinematics_for(settings)
        self._times = np.arange(0, PROJECTION_TIME + TIME_STEP / 2, TIME_STEP)

    def __call__(self, time: float, order: Order, velocity: Order, points: np.ndarray) -> Order:
        speed, turn, sideways = self._base.feasible(Motion(*order))
        travel = complex(speed, sideways)
        near = np.ascontiguousarray(points, float).view(complex)[:, 0]
        near = near[np.abs(near) < self._footprint.reach + self._margin + abs(travel) * PROJECTION_TIME]
        if not len(near):
            return order
        facings = np.exp(1j * turn * self._times)
        positions = travel * TIME_STEP * (facings.cumsum() - facings)
        gaps = self._footprint.gap((near - positions[:, None]) * facings.conj()[:, None]).min(axis=1)
        collisions = np.flatnonzero(gaps < min(self._margin, gaps[0] - 0.2 * self._margin))
        if not len(collisions):
            return order
        share = float(self._times[collisions[0]]) / PROJECTION_TIME if collisions[0] > 1 else 0.0
        return tuple(axis * share for axis in order)


class Filtering:
    """A first-order low-pass filter on every axis, and then `Braking`. A zero order still stops the robot at once."""

    def __init__(self, settings: AssistantSettings) -> None:
        self._brake, self._time, self._filtered = Braking(settings), -math.inf, np.zeros(1)

    def __call__(self, time: float, order: Order, velocity: Order, points: np.ndarray) -> Order:
        kept, self._time = math.exp((self._time - time) / TIME_CONSTANT) * any(order), time
        self._filtered = kept * self._filtered + (1 - kept) * np.array(order)
        return self._brake(time, tuple(self._filtered.tolist()), velocity, points)
