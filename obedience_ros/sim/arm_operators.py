"""Simulated operators of an arm. They are models, and do not adapt to being helped."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from obedience_ros.irl.checks import Array
from obedience_ros.reach.stick import STILL, ModeCycle
from obedience_ros.sim.arm_routes import TOLERANCE
from obedience_ros.sim.arm_tasks import LIMITS

PERIOD = 0.05  # s
LEAST_PUSH = 0.04
TWO_AXIS_MODES = ("x/y", "z/yaw", "-pitch/roll")


@dataclass(frozen=True)
class ArmHand:
    """An operator and their device, whose button steps through `modes`, each of which moves some of the six axes."""

    modes: tuple[str, ...] = ("x/y/z/roll/pitch/yaw",)
    delay: float = 0.25
    noise: float = 0.1
    """The spread of a slow drift, as a share of the deflection."""
    tremor: float = 0.0
    """The amplitude of a swing at 1 to 3 Hz, likewise."""
    switch: float = 0.0
    """The one deflection of an on-off device, which is tapped for the last few centimetres; 0 for a stick."""
    press: float = 0.7
    """Seconds for each press of the mode button."""


ARM_HANDS = {
    "steady": ArmHand(delay=0.15, noise=0.04),
    "tremor": ArmHand(delay=0.3, noise=0.35, tremor=0.6),
    "delayed": ArmHand(delay=0.8),
    "joystick": ArmHand(TWO_AXIS_MODES, noise=0.2),
    "slow_switch": ArmHand(TWO_AXIS_MODES, noise=0.2, press=4.0),
    "sip_and_puff": ArmHand(("x", "y", "z", "roll", "pitch", "yaw"), switch=0.4),
}


class ArmOperator:
    """Pushes towards where they want to be, as they saw it `delay` seconds ago. Call `order` every `PERIOD`.

    They press the mode button until they come to any mode in which there is work to do.
    """

    def __init__(self, hand: ArmHand, rng: np.random.Generator) -> None:
        self._hand, self._rng, self.modes = hand, rng, ModeCycle(hand.modes)
        self._seen: deque[Array] = deque(maxlen=1 + round(hand.delay / PERIOD))
        self.presses, self._time, self._busy_until = 0, 0.0, 0.0
        self._drift, self._phases, self._rates = np.zeros(6), rng.uniform(0, math.tau, 6), rng.uniform(1, 3, 6)

    def order(self, error: Array, needs: Callable[[], Sequence[float]] = lambda: STILL) -> Array:
        """The order in m/s and rad/s.

        Args:
            error: The twist that would take the tool where they want it in a second.
            needs: Gives the argument of `ModeCycle.press`.
        """
        hand, axes = self._hand, np.zeros(6, bool)
        axes[[axis for axis, _ in self.modes.axes]] = True  # These are the ones that the present mode moves.
        self._time += PERIOD
        self._seen.append(error)
        # The drift is an Ornstein-Uhlenbeck process, with a time constant of 0.4 s.
        self._drift += -self._drift * PERIOD / 0.4 + self._rng.normal(0, hand.noise * math.sqrt(2 * PERIOD / 0.4), 6)
        misses = np.abs(self._seen[0]) / TOLERANCE
        if self._time < self._busy_until or misses.max() < 0.8:
            return np.zeros(6)
        if misses[axes].max() < 0.8:
            if misses.max() > 1:
                self.modes.press(needs())
                self.presses, self._busy_until = self.presses + 1, self._time + hand.press
            return np.zeros(6)
        self.modes.use()
        return self._push(self._seen[0] / LIMITS * axes) * axes * LIMITS

    def _push(self, way: Array) -> Array:
        """The device's deflection, from -1 to 1, for a `way` that is given in seconds at a full order."""
        hand, distance = self._hand, np.abs(way).max()
        if hand.switch:
            if distance < hand.switch * (hand.delay + 0.25):
                self._busy_until = self._time + (hand.delay + 0.15) * (round(self._time / PERIOD) % 2)
            return np.sign(way) * hand.switch
        size = max(math.tanh(distance / (0.35 + 2 * hand.delay)), LEAST_PUSH)
        shake = self._drift + hand.tremor * np.sin(self._phases + math.tau * self._rates * self._time)
        push = way / distance * size  # Moving and turning each shake by as much as they are pushed.
        return np.clip(push + shake * (np.repeat(np.abs(push).reshape(2, 3).max(1), 3) + 0.05), -1, 1)
