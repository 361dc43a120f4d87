"""How one axis of a base answers its commands, fitted to odometry by simulating the drive.

The model is a delay, a gain, top speeds, one rate limit for speeding up and one for braking, and then a first-order
lag. The lag lengthens a stop exactly as a delay does, so the reaction time is their sum.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares

from obedience_ros.commissioning.calibration.windows import Series, Windows

MAX_DELAY, NUDGE = 1.5, 0.01
HARD = 0.15
"""The share of its top speed by which a braking base must trail its command, for a stop to show the limit."""
WEAKER = np.geomspace(0.25, 1.0, 24)
"""The shares of the usual braking that are tried on each stop."""
JITTER = (-0.03, 0.0, 0.03, 0.06)
"""Seconds by which one stop may begin early or late without counting as weak."""


@dataclass(frozen=True)
class Response:
    """Errors are standard errors; that of `braking` is relative."""

    braking: float
    braking_error: float
    weakest: float
    """The braking of the weakest stop, if that was clearly weaker than the rest."""
    stops: int
    """How many windows had a stop that was hard enough to show the limit."""
    reaction_time: float
    reaction_error: float
    misfit: float
    """The mean error of the model, as a share of that of the guess that the base stands still."""
    fitted: Series


def fit_response(commands: Series, measured: Series) -> Response | None:
    """None if the commands never change while there is odometry."""
    windows = Windows(commands, measured)
    if len(windows.values) < 20:
        return None
    top = max(float(np.percentile(np.abs(windows.values), 98)), 1e-3)
    scale = max(1.5 * float(np.median(np.abs(np.diff(windows.values, 2)))) / math.sqrt(6), 0.02 * top)
    guesses = [_best_guess(windows, top, lag) for lag in (0.02, 0.08, 0.2)]
    bounds = ([0, 1e-3, -6, -6, 0.2, 0, 0], [MAX_DELAY, MAX_DELAY, 8, 8, 5, 9 * top, 9 * top])
    options = {"loss": "soft_l1", "f_scale": scale, "ftol": 1e-3, "max_nfev": 30}
    units = np.array([0.1, 0.1, 0.5, 0.5, 0.1, top / 5, top / 5])

    def slopes(model: np.ndarray) -> np.ndarray:
        errors = windows.errors(model + np.vstack((np.zeros(7), np.diag(units * NUDGE))))
        return (errors[1:] - errors[0]).T / (units * NUDGE)

    fits = [
        least_squares(lambda model: windows.errors(model[None])[0], guess, slopes, bounds, x_scale=units, **options)
        for guess in guesses
    ]
    fit = min(fits, key=lambda one: one.cost)

    errors = fit.fun.clip(-4 * scale, 4 * scale) + 1e-12
    correlation = min(max(float(errors[1:] @ errors[:-1] / (errors @ errors)), 0.0), 0.9)
    variance = max(float(np.mean(errors**2)), (0.005 * top) ** 2) * (1 + correlation) / (1 - correlation)
    covariance = np.linalg.inv(fit.jac.T @ fit.jac / variance + np.diag((10 * units) ** -2))
    hard = windows.hard_stops(fit.x, HARD * top)
    return Response(
        braking=math.exp(fit.x[3]),
        braking_error=math.sqrt(covariance[3, 3]),
        weakest=math.exp(fit.x[3]) * _weakest_share(windows, fit.x, hard, variance),
        stops=int(hard.sum()),
        reaction_time=float(fit.x[0] + fit.x[1]),
        reaction_error=math.sqrt(covariance[:2, :2].sum()),
        misfit=float(np.abs(fit.fun).mean() / max(np.abs(windows.values).mean(), 1e-9)),
        fitted=Series(windows.times, windows.values + fit.fun),
    )


def _best_guess(windows: Windows, top: float, lag: float) -> np.ndarray:
    """The fit has local minima, in which a slow ramp stands in for a lag, so it starts from several lags."""
    rates = np.log(top / np.array([0.15, 0.4, 1.0, 2.5]))
    models = [(delay, lag, rate, rate, 1, 1.1 * top, 1.1 * top) for delay in (0.02, 0.15, 0.3, 0.6) for rate in rates]
    return np.array(models[np.abs(windows.errors(np.array(models))).sum(axis=1).argmin()])


def _weakest_share(windows: Windows, model: np.ndarray, hard: np.ndarray, variance: float) -> float:
    """The least share of the fitted braking that explains one window's stop far better than all of it does."""
    changes = np.array([[(late, 0, 0, math.log(share), 0, 0, 0) for share in WEAKER] for late in JITTER])
    costs = np.min([windows.costs(model + row) for row in changes], axis=0)
    best = costs.min(axis=0)
    weak = hard & (costs[-1] - best > 25 * variance) & (best < costs[-1] / 3)
    return float(WEAKER[costs.argmin(axis=0)][weak].min(initial=1.0))
