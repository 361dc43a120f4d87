"""One axis of a base, simulated over a recorded drive for many models at once."""

import math
from typing import NamedTuple

import numpy as np
from scipy.signal import lfilter

STEP, WINDOW, LEAD = 0.02, 3.0, 1.0
"""Seconds. The drive is cut into windows, simulated side by side, each from a measurement `LEAD` before it."""


class Series(NamedTuple):
    """Values at increasing times, in seconds."""

    times: np.ndarray
    values: np.ndarray


class Windows:
    """The stretches of a drive in which the command changes, with the `times` and `values` measured in them.

    A model is the delay, the lag, the logarithms of the rates of speeding up and of braking, the gain, and the top
    speeds forwards and back.
    """

    def __init__(self, commands: Series, measured: Series) -> None:
        changes = commands.times[1:][np.diff(commands.values) != 0]
        slots = (measured.times - measured.times[0]) // WINDOW
        since_change = measured.times - np.append(-np.inf, changes)[np.searchsorted(changes, measured.times)]
        used = np.isin(slots, slots[since_change < WINDOW]) & (measured.times > commands.times[0])
        self._commands, self.times, self.values = commands, measured.times[used], measured.values[used]
        _, first, self._window = np.unique(slots[used], return_index=True, return_inverse=True)
        leads = np.searchsorted(measured.times, self.times[first] - LEAD)
        self._starts = Series(measured.times[leads], measured.values[leads])

    def errors(self, models: np.ndarray) -> np.ndarray:
        """For each row of `models`, its velocity less the measured one."""
        _, velocity, steps = self._ramp(models)
        errors = np.empty(steps.shape)
        for row, (lag, step) in enumerate(zip(models[:, 1], steps.astype(int), strict=True)):
            # Less the amount by which a first-order lag trails a signal that is linear within each step.
            ramp, keep = velocity[:, row], math.exp(-STEP / lag)
            lagged = ramp - lfilter([lag / STEP * (1 - keep)], [1, -keep], np.diff(ramp, axis=0, prepend=ramp[:1]), 0)
            before, after = lagged[step, self._window], lagged[step + 1, self._window]
            errors[row] = before + (steps[row] - step) * (after - before) - self.values
        return errors

    def costs(self, models: np.ndarray) -> np.ndarray:
        """For each model, each window's sum of squared errors."""
        return np.array([np.bincount(self._window, errors**2) for errors in self.errors(models)])

    def hard_stops(self, model: np.ndarray, excess: float) -> np.ndarray:
        """The windows in which the base, at two measurements or more, is this much faster than it was told to be."""
        target, velocity, steps = self._ramp(model[None])
        trailing = (velocity[1:] - target) * np.sign(velocity[1:]) > excess
        return np.bincount(self._window, trailing[steps[0].astype(int), 0, self._window]) >= 2

    def _ramp(self, models: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The target during each step, the rate-limited velocity between steps, and the step of each measurement.

        The measurements are delayed, and not the commands, so that the errors are smooth in the delay.
        """
        delay, _, speeding, braking, gain, forwards, back = models.T[..., None]
        start, gone = np.divmod((self._starts.times - delay) / STEP, 1)
        middles = STEP * (start + np.arange(0.5, (LEAD + WINDOW) / STEP + 2)[:, None, None])
        sent = np.append(0.0, self._commands.values)[np.searchsorted(self._commands.times, middles)]
        target, up, down = (gain * sent).clip(-back, forwards), np.exp(speeding) * STEP, np.exp(braking) * STEP
        velocity = np.empty((len(target) + 1, *start.shape))
        velocity[0] = now = self._starts.values
        for step, goal in enumerate(target):
            change = goal - now
            most = np.where(change * now < 0, down, up) * (1 if step else 1 - gone)
            velocity[step + 1] = now = now + np.maximum(np.minimum(change, most), -most)
        return target, velocity, (self.times - delay) / STEP - start[:, self._window]
