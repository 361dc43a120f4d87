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
    """The stretches of a drive in which the command changes.

    A model is a row of seven numbers: the delay and the lag in seconds, the logarithms of the rates of speeding up and
    of braking, the gain, and the top speeds forwards and back.

    Args:
        commands: What the base was told.
        measured: What it did.
        span: The seconds over which each measurement is a mean.
        servo: Where the lag acts. If true, dv/dt = clip((goal - v) / lag, ±rate), as in a motor at its current limit.
            If false, the goal is ramped at the rate, and the base trails that ramp by the lag.

    Attributes:
        times: Those of the measurements that are used.
        values: Their values.
        window: The index of the window that each is in.
    """

    def __init__(self, commands: Series, measured: Series, span: float, servo: bool) -> None:
        changes = commands.times[1:][np.diff(commands.values) != 0]
        slots = (measured.times - measured.times[0]) // WINDOW
        since_change = measured.times - np.append(-np.inf, changes)[np.searchsorted(changes, measured.times)]
        used = np.isin(slots, slots[since_change < WINDOW]) & (measured.times > commands.times[0])
        self._commands, self.times, self.values = commands, measured.times[used], measured.values[used]
        _, first, self.window = np.unique(slots[used], return_index=True, return_inverse=True)
        leads = np.searchsorted(measured.times, self.times[first] - LEAD)
        self._starts = Series(measured.times[leads], measured.values[leads])
        self.servo, self._spread = servo, np.array([[-1], [0], [1]]) * span / 3 / STEP

    def errors(self, models: np.ndarray) -> np.ndarray:
        """For each row of `models`, its velocity less the measured one."""
        _, velocity, steps = self._ramp(models)
        errors = np.empty(steps.shape)
        for row, lag in enumerate(models[:, 1]):
            speeds, keep = velocity[:, row], math.exp(-STEP / lag)
            if not self.servo:
                # Less the amount by which a first-order lag trails a signal that is linear within each step.
                changes = np.diff(speeds, axis=0, prepend=speeds[:1])
                speeds = speeds - lfilter([lag / STEP * (1 - keep)], [1, -keep], changes, 0)
            share, step = np.modf((steps[row] + self._spread).clip(0, len(speeds) - 2))
            before, after = (speeds[step.astype(int) + one, self.window] for one in (0, 1))
            errors[row] = (before + share * (after - before)).mean(axis=0) - self.values
        return errors

    def costs(self, models: np.ndarray) -> np.ndarray:
        """For each model, each window's sum of squared errors."""
        return np.array([np.bincount(self.window, errors**2) for errors in self.errors(models)])

    def hard_stops(self, model: np.ndarray, excess: float) -> np.ndarray:
        """The mask of the windows in which the base brakes at its limit, while `excess` faster than it was told."""
        target, velocity, steps = self._ramp(model[None])
        at_limit = self.servo * model[1] * math.exp(model[3])
        trailing = (velocity[:-1] - target) * np.sign(velocity[:-1]) > max(excess, at_limit)
        return np.bincount(self.window, trailing[steps[0].astype(int), 0, self.window]) >= 2 - self._spread.any()

    def _ramp(self, models: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The target during each step, the rate-limited velocity between steps, and the step of each measurement.

        The measurements are delayed, and not the commands, so that the errors are smooth in the delay.
        """
        delay, lag, speeding, braking, gain, forwards, back = models.T[..., None]
        start, gone = np.divmod((self._starts.times - delay) / STEP, 1)
        middles = STEP * (start + np.arange(0.5, (LEAD + WINDOW) / STEP + 8)[:, None, None])
        sent = np.append(0.0, self._commands.values)[np.searchsorted(self._commands.times, middles)]
        target, up, down = (gain * sent).clip(-back, forwards), np.exp(speeding) * STEP, np.exp(braking) * STEP
        velocity, share = np.empty((len(target) + 1, *start.shape)), 1 - self.servo * np.exp(-STEP / lag)
        velocity[0] = now = self._starts.values
        for step, goal in enumerate(target):
            change = (goal - now) * share
            most = np.where(change * now < 0, down, up) * (1 if step else 1 - gone)
            velocity[step + 1] = now = now + np.maximum(np.minimum(change, most), -most)
        return target, velocity, (self.times - delay) / STEP - start[:, self.window]
