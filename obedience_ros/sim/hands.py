"""What comes between the order that a person means and the order that the robot gets.

A hand works on the stick, a complex number whose real part is the speed and whose imaginary part is the turn, each as
a share of its limit. Every effect is a function of time, so a hand behaves alike at any message rate.
"""

import cmath
import math
import random
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from obedience_ros.settings import Settings, setting

HandModel = Callable[[float, tuple[float, float]], tuple[float, float]]
"""From the time and the order that is meant to the order that is given."""
_VEER_PERIOD, _TAP_GAP = 11.0, 0.15


@dataclass(frozen=True, kw_only=True)
class HandSettings(Settings):
    tremor: float = setting(0.0, "Size of a shake at 0.25 to 8 Hz, as a share of full deflection.", low=0, high=1)
    tremor_hz: float = setting(0.0, "If set, the shake keeps close to this frequency.", unit="Hz", low=0, high=12)
    delay: float = setting(0.0, "Delay of the link.", unit="s", low=0, high=5)
    key_time: float = setting(0.0, "If set, each axis is all or nothing for this long.", unit="s", low=0, high=5)
    one_switch: bool = setting(False, "With `key_time`, only one axis is worked at a time, as on a head array.")
    tapping: bool = setting(False, "With `key_time`, the keys are let go for a moment after each press.")
    spasms: float = setting(0.0, "How often the stick is thrown aside for a moment.", unit="Hz", low=0, high=5)
    lapses: float = setting(0.0, "How often the stick is held still for about a second.", unit="Hz", low=0, high=5)
    skew: float = setting(0.0, "How far the push slowly veers to either side.", unit="rad", low=0, high=1)
    leaning: float = setting(0.0, "Time between looks, once used to being helped.", unit="s", low=0, high=5)


HANDS = {
    "steady": HandSettings(),
    "tremor": HandSettings(tremor=0.6),
    "fast_tremor": HandSettings(tremor=0.5, tremor_hz=5.5),
    "delay": HandSettings(delay=0.5),
    "keys": HandSettings(key_time=0.35),
    "taps": HandSettings(key_time=0.35, tapping=True),
    "head_array": HandSettings(key_time=0.5, one_switch=True),
    "spasms": HandSettings(spasms=0.4),
    "distracted": HandSettings(lapses=0.4),
    "veering": HandSettings(skew=0.5),
    "leaning": HandSettings(tremor=0.4, leaning=0.8),
}


class Hand:
    """A simulated hand. Call it with the time and the order that is meant, to get the order that is given.

    Args:
        settings: Its faults. They may be replaced at any time.
        max_speed: The speed of a full deflection, in m/s.
        max_turn: The turn of a full deflection, in rad/s.
        seed: Chooses the tremor, the spasms and the lapses.
        spins: Whether the base can turn on the spot. If not, a switch that turns also drives.
    """

    def __init__(
        self, settings: HandSettings, max_speed: float, max_turn: float, seed: int = 0, spins: bool = True
    ) -> None:
        self.settings, self._max_speed, self._max_turn, self._spins = settings, max_speed, max_turn, spins
        generator = random.Random(seed)
        self._waves = [(generator.choice((-1, 1)), (n + generator.random()) / 8, generator.random()) for n in range(8)]
        """The sense, the place in the band from 0 to 1, and the phase of each."""
        self._spasms, self._lapses = _Spells(0.45, generator.random()), _Spells(1.0, generator.random())
        self._veer_phase = generator.random()
        self._held, self._keys, self._keys_until = 0j, 0j, -math.inf
        self._link: deque[tuple[float, complex]] = deque([(-math.inf, 0j)])

    def __call__(self, time: float, order: tuple[float, float]) -> tuple[float, float]:
        stick = complex(order[0] / self._max_speed, order[1] / self._max_turn)
        if self._lapses.covers(time, self.settings.lapses):
            stick = self._held
        self._held = stick
        if stick:  # A released stick springs to its centre, however the hand shakes.
            stick = self._press(time, self._shake(time, stick))
        stick = self._send(time, stick)
        return _clip(stick.real) * self._max_speed, _clip(stick.imag) * self._max_turn

    def _shake(self, time: float, stick: complex) -> complex:
        if self._spasms.covers(time, self.settings.spasms):
            return cmath.rect(1.0, self._spasms.side * 0.9)
        low, span = (0.9 * self.settings.tremor_hz, 1.22) if self.settings.tremor_hz else (0.25, 32.0)
        turns = (sense * low * span**place * time + phase for sense, place, phase in self._waves)
        wave = sum(cmath.rect(1, math.tau * turn) for turn in turns)
        wave *= self.settings.tremor / math.sqrt(len(self._waves))
        veer = self.settings.skew * math.sin(math.tau * (time / _VEER_PERIOD + self._veer_phase))
        # A resting forearm lets the wrist rock more than the arm slides.
        return stick * cmath.rect(1, veer) + complex(0.5 * wave.real, wave.imag)

    def _press(self, time: float, stick: complex) -> complex:
        if not self.settings.key_time:
            return stick
        if time >= self._keys_until + _TAP_GAP * self.settings.tapping:
            self._keys, self._keys_until = self._choose_keys(stick), time + self.settings.key_time
        return self._keys if time < self._keys_until else 0j

    def _choose_keys(self, stick: complex) -> complex:
        speed, turn = (math.copysign(abs(axis) > 0.4 * abs(stick), axis) for axis in (stick.real, stick.imag))
        if not self.settings.one_switch:
            return complex(speed, 0.6 * turn)
        if turn and (stick.real >= 0 or not speed):
            return complex(0.0 if self._spins else 0.4, 0.4 * turn)
        return complex(0.7 * speed)

    def _send(self, time: float, stick: complex) -> complex:
        self._link.append((time, stick))
        while len(self._link) > 1 and self._link[1][0] <= time - self.settings.delay + 1e-9:
            self._link.popleft()
        return self._link[0][1]


class _Spells:
    """Spells of about `duration` seconds that come at random, each to a random `side`."""

    def __init__(self, duration: float, seed: float) -> None:
        self._duration, self._generator = duration, random.Random(seed)
        self._start, self._end, self.side = -math.inf, -math.inf, 1

    def covers(self, time: float, rate: float) -> bool:
        if rate and time >= self._end:
            self._start = time + self._generator.expovariate(rate)
            self._end = self._start + self._duration * self._generator.uniform(0.5, 1.5)
            self.side = self._generator.choice((-1, 1))
        return self._start <= time < self._end


def _clip(share: float) -> float:
    return min(max(share, -1.0), 1.0)
