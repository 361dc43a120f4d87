"""How one axis of a base answers its commands, fitted to its measured motion by simulating the drive.

The model is a delay, a gain, top speeds, one rate limit for speeding up and one for braking, and a first-order lag.
The lag lengthens a stop by no more than a delay does, so the reaction time is their sum.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import least_squares

from obedience_ros.commissioning.calibration.windows import Series, Windows

MAX_DELAY, NUDGE = 1.5, 0.01
"""The longest delay or lag, in seconds; and the step of a finite difference, as a share of each number's scale."""
EARLY = 0.15
"""The delay may seem negative by so many seconds, as with early stamps. A bound at zero would inflate the braking."""
STARTS = ((False, 0.15), (False, 0.02), (True, 0.1))
"""The `servo` and the lag of each start. The fit has local minima, in which a slow ramp stands in for a lag. The servo
comes last: it can mimic the other model, but then overstates the delay."""
PLAUSIBLE = 1.1
"""A fit whose cost is within this factor of the least may be the true one."""
HIDDEN_LAG = 0.06
"""A servo whose lag is under so many seconds can pass for the other model, and a longer lag shows."""
LEAST_NOISE = 0.005
"""The share of the top speed to which a measurement is believed, at best."""
HARD = 0.15
"""The share of its top speed by which a braking base must trail its command, for a stop to show the limit."""
WEAKER = np.geomspace(0.25, 1.0, 24)
"""The shares of the usual braking that are tried on each stop."""
JITTER = (-0.03, 0.0, 0.03, 0.06)
"""Seconds by which one stop may begin early or late without counting as weak."""


@dataclass(frozen=True)
class Response:
    """One axis's fit.

    Attributes:
        braking: In m/s² or rad/s².
        braking_error: Its standard error, as a share of it.
        weakest: The braking of the weakest stop, if that was clearly weaker than the rest.
        stops: How many windows had a stop that was hard enough to show the limit.
        reaction_time: The delay and the lag together, in seconds.
        reaction_error: Its standard error, in seconds.
        gain: The steady velocity over the command.
        misfit: The mean error of the model, as a share of that of the guess that the base stands still.
        fitted: The model's velocity at each measurement.
    """

    braking: float
    braking_error: float
    weakest: float
    stops: int
    reaction_time: float
    reaction_error: float
    gain: float
    misfit: float
    fitted: Series

    def divided_by(self, scale: float) -> "Response":
        """The fit that measurements would have given, had they not been `scale` times too large."""
        fitted = Series(self.fitted.times, self.fitted.values / scale)
        return replace(self, braking=self.braking / scale, weakest=self.weakest / scale, fitted=fitted)


def fit_response(commands: Series, measured: Series, span: float = 0.0) -> Response | None:
    """Of the plausible fits from `STARTS`, the one that brakes least, with the longest delay.

    Args:
        commands: What the base was told.
        measured: What it did.
        span: The seconds over which each measurement is a mean.

    Returns:
        None if the commands never change while there are measurements.
    """
    starts = [(Windows(commands, measured, span, servo), lag) for servo, lag in STARTS]
    if len(starts[0][0].values) < 20:
        return None
    fits = [_fit(windows, lag) for windows, lag in starts]
    least, best = min(fits, key=lambda fit: fit[0])
    plausible = [fit for cost, fit in fits if cost <= PLAUSIBLE * least]
    weakest = min(plausible, key=lambda fit: fit.braking)
    reaction_time = min(max(fit.reaction_time for fit in plausible), best.reaction_time + HIDDEN_LAG)
    return replace(weakest, reaction_time=reaction_time, reaction_error=plausible[0].reaction_error)


def _fit(windows: Windows, lag: float) -> tuple[float, Response]:
    """The cost and the fit, by robust least squares from one starting lag.

    Neighbouring errors are correlated, so their variance is inflated by (1 + ρ) / (1 − ρ) for the standard errors.
    """
    top = max(float(np.percentile(np.abs(windows.values), 98)), 1e-3)
    scale = max(1.5 * float(np.median(np.abs(np.diff(windows.values, 2)))) / math.sqrt(6), 0.02 * top)
    bounds = ([-EARLY, 1e-3, -6, -6, 0.2, 0, 0], [MAX_DELAY, MAX_DELAY, 8, 8, 5, 9 * top, 9 * top])
    options = {"loss": "soft_l1", "f_scale": scale, "ftol": 1e-3, "max_nfev": 30}
    units = np.array([0.1, 0.1, 0.5, 0.5, 0.1, top / 5, top / 5])

    def slopes(model: np.ndarray) -> np.ndarray:
        errors = windows.errors(model + np.vstack((np.zeros(7), np.diag(units * NUDGE))))
        return (errors[1:] - errors[0]).T / (units * NUDGE)

    guess = _best_guess(windows, top, lag)
    fit = least_squares(lambda model: windows.errors(model[None])[0], guess, slopes, bounds, x_scale=units, **options)
    errors = fit.fun.clip(-4 * scale, 4 * scale) + 1e-12
    correlation = min(max(float(errors[1:] @ errors[:-1] / (errors @ errors)), 0.0), 0.9)
    variance = max(float(np.mean(errors**2)), (LEAST_NOISE * top) ** 2) * (1 + correlation) / (1 - correlation)
    covariance = np.linalg.inv(fit.jac.T @ fit.jac / variance + np.diag((10 * units) ** -2))
    hard = windows.hard_stops(fit.x, HARD * top)
    response = Response(
        braking=math.exp(fit.x[3]),
        braking_error=math.sqrt(covariance[3, 3]),
        weakest=math.exp(fit.x[3]) * _weakest_share(windows, fit.x, hard, variance),
        stops=int(hard.sum()),
        reaction_time=max(float(fit.x[0] + fit.x[1]), 0.0),
        reaction_error=math.sqrt(covariance[:2, :2].sum()),
        gain=float(fit.x[4]),
        misfit=float(np.abs(fit.fun).mean() / max(np.abs(windows.values).mean(), 1e-9)),
        fitted=Series(windows.times, windows.values + fit.fun),
    )
    # A perfect fit is no better than one within the least noise that a real base has.
    return fit.cost + len(errors) * (LEAST_NOISE * top) ** 2 / 2, response


def _best_guess(windows: Windows, top: float, lag: float) -> np.ndarray:
    """The best of a coarse grid of delays and rates, for a base whose top speed is `top`."""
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
