"""Simulated operators of an arm. They are models, and do not adapt to being helped."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from obedience_ros.irl.checks import Array
from obedience_ros.reach.poses import twists_to
from obedience_ros.sim.arm_tasks import LIMITS, ArmTask, moved

PERIOD, TIME_LIMIT = 0.05, 60.0  # s
TOLERANCE = np.repeat([0.01, 0.07], 3)
"""A reach ends once the tool has been this near, in m and rad on each axis, for `DWELL` seconds."""
DWELL = 0.5
ARM_LAG = 0.06
"""The time constant, in seconds, with which the simulated arm follows a command."""
LEAST_PUSH = 0.04

ArmPolicy = Callable[[float, Array, Array, Array], Array]
"""From the time, the order, the tool's pose and the goals, to the command."""


@dataclass(frozen=True)
class ArmHand:
    """An operator and their device, whose button steps through `modes`, each of which moves some of the six axes."""

    modes: tuple[str, ...] = ("012345",)
    delay: float = 0.25
    noise: float = 0.1
    """The spread of a slow drift, as a share of the deflection."""
    tremor: float = 0.0
    """The amplitude of a swing at 1 to 3 Hz, likewise."""
    switch: float = 0.0
    """The one deflection of an on-off device, which is tapped for the last few centimetres; 0 for a stick."""
    rough: float = 1.0
    """On the first pass through the modes, each is left at this many times the tolerance."""
    press: float = 0.7
    """Seconds for each step through the modes."""


ARM_HANDS = {
    "steady": ArmHand(delay=0.15, noise=0.04),
    "tremor": ArmHand(delay=0.3, noise=0.35, tremor=0.6),
    "delayed": ArmHand(delay=0.8),
    "joystick": ArmHand(("01", "25", "34"), noise=0.2),
    "hasty": ArmHand(("012", "345"), noise=0.25, rough=4.0),
    "sip_and_puff": ArmHand(tuple("012345"), switch=0.4),
}


class ArmOperator:
    """Pushes towards the wanted pose as they saw it `delay` seconds ago. Call `order` every `PERIOD`."""

    def __init__(self, hand: ArmHand, rng: np.random.Generator) -> None:
        self._hand, self._rng = hand, rng
        self._modes = np.array([[str(axis) in mode for axis in range(6)] for mode in hand.modes])
        self._seen: deque[Array] = deque(maxlen=1 + round(hand.delay / PERIOD))
        self._presses, self._time, self._free = 0, 0.0, 0.0
        self._drift, self._phases, self._rates = np.zeros(6), rng.uniform(0, math.tau, 6), rng.uniform(1, 3, 6)

    def order(self, error: Array) -> Array:
        """The order in m/s and rad/s, given the twist that would take the tool to the wanted pose in a second."""
        hand, count = self._hand, len(self._modes)
        self._time += PERIOD
        self._seen.append(error)
        self._drift += -self._drift * PERIOD / 0.4 + self._rng.normal(0, hand.noise * math.sqrt(2 * PERIOD / 0.4), 6)
        misses, axes = np.abs(self._seen[0]) / TOLERANCE, self._modes[self._presses % count]
        if self._time < self._free or misses.max() < 0.8:
            return np.zeros(6)
        if misses[axes].max() < (hand.rough if self._presses < count else 1.0) * 0.8:
            self._presses, self._free = self._presses + 1, self._time + hand.press
            return np.zeros(6)
        return self._push(self._seen[0] / LIMITS * axes) * axes * LIMITS

    def _push(self, way: Array) -> Array:
        hand, distance = self._hand, np.abs(way).max()
        if hand.switch:
            if distance < hand.switch * (hand.delay + 0.25):
                self._free = self._time + (hand.delay + 0.15) * (round(self._time / PERIOD) % 2)
            return np.sign(way) * hand.switch
        size = max(math.tanh(distance / (0.35 + 2 * hand.delay)), LEAST_PUSH)
        shake = self._drift + hand.tremor * np.sin(self._phases + math.tau * self._rates * self._time)
        return np.clip(way / distance * size + shake * (size + 0.05), -1, 1)


class ArmRun(NamedTuple):
    seconds: float
    finished: bool
    path: Array
    """The tool's pose at each period."""


def simulate_reach(policy: ArmPolicy, hand: ArmHand, task: ArmTask, seed: int, began: float = 0.0) -> ArmRun:
    """One reach, with the policy's clock starting at `began`. It is given up at `TIME_LIMIT`."""
    operator, path = ArmOperator(hand, np.random.default_rng(seed)), [task.start]
    velocity, dwelt = np.zeros(6), 0
    while (seconds := len(path) * PERIOD) < TIME_LIMIT and dwelt * PERIOD < DWELL:
        tool, settled = path[-1], seconds >= task.change_time
        error = twists_to((task.wanted if settled else task.first)[None], tool)[:, 0]
        path.append(moved(tool, velocity * PERIOD))
        command = np.clip(policy(began + seconds, operator.order(error), tool, task.goals), -LIMITS, LIMITS)
        velocity += (command - velocity) * (1 - math.exp(-PERIOD / ARM_LAG))
        dwelt = dwelt + 1 if settled and (np.abs(error) < TOLERANCE).all() else 0
    return ArmRun(seconds, dwelt * PERIOD >= DWELL, np.array(path))
