"""What is learnt about one operator: how they push for a given distance, how late, how noisily, and how precisely.

Where a reach ended is where its operator wanted to go, listed or not. So each reach is learnt from in hindsight, and a
shaky hand is never mistaken for an unknown goal.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from obedience_ros.errors import InputError, ObedienceError
from obedience_ros.irl.checks import Array
from obedience_ros.policy.detector import Detector
from obedience_ros.reach.history import ReachHistory
from obedience_ros.reach.poses import twists_to
from obedience_ros.reach.settings import ReacherSettings

DISTANCES = np.array([0.05, 0.1, 0.18, 0.28, 0.42, 0.62, 0.9, 1.3, 1.9, 2.8])
"""The knots of the response: seconds at full speed to the wanted pose, on the farthest of the axes being worked."""
PRIOR_RESPONSE = np.minimum(DISTANCES, 1.0)
DELAYS = np.arange(16) / 10
"""The delays considered, in seconds."""
DELAY_PRIOR, MISFIT = 0.2, 0.005
"""A delay that is a second longer must lower the log of the residual by the first; the second is the least residual.

An on-off device's orders fit any delay that is too long, and help would wait that long for the operator's verdict."""
MIN_NOISE, MIN_SLACK = 0.06, 0.045
FLAT = 0.07
"""A smaller rise of the response between two knots is taken for an error of the fit."""
MEMORY = 10
"""Reaches over which an operator is averaged."""
FIRST_WARINESS, WARINESS = 5, 20
"""Reaches for which a nudge is expected: of a new operator, and of one who has just made one."""
BURN_IN, WINDOW, TOLERANCE, RECOVERY = 2, 10, 0.7, 0.5
"""The detector makes one check a reach: whether it ended at a listed goal, with no veto."""
_EDGES = np.sqrt(DISTANCES[1:] * DISTANCES[:-1])
_STEPS = np.diff(DISTANCES)
_NUMBERS = ("reaches", "noise", "slack", "total", "wariness")
_SUMS = ("squares", "products")


class ArmOperatorModel:
    def __init__(self) -> None:
        self.detector = Detector(BURN_IN, TOLERANCE, window=WINDOW, recovery=RECOVERY)
        self.preferences: dict[str, Any] = {}
        self.reaches, self.delay, self.response = 0.0, 0.3, PRIOR_RESPONSE
        self.noise = 0.3
        """The spread of an order about the expected one, as a share of the round's `noise_scale`."""
        self.slack = MIN_SLACK
        """How far from the wanted pose an axis is when the operator turns to another."""
        self.wariness = float(FIRST_WARINESS)
        """Reaches for which to expect a nudge: a move to no goal, that leaves most axes as they are."""
        self.squares, self.products = np.zeros((2, len(DELAYS), len(DISTANCES)))
        """The normal equations of the response, for each delay."""
        self.total = 1.0
        """The sum of the squared orders, weighted likewise."""

    def gain(self, distances: Array) -> Array:
        """The expected order on an axis, for each second of error on it."""
        distances = np.maximum(distances, DISTANCES[0])
        return np.interp(distances, DISTANCES, self.response) / distances

    def slope(self, distances: Array) -> Array:
        """How much the expected order grows with the distance. It is zero for a stick at its stop, or a switch."""
        return np.interp(distances, _EDGES, np.maximum(np.diff(self.response) - FLAT * self.response[1:], 0) / _STEPS)

    def judge(self, explained: bool, nudge: bool) -> None:
        """Count how a reach ended."""
        self.detector.observe(explained)
        self.wariness = float(WARINESS) if nudge else max(self.wariness - 1, 0.0)

    def learn(self, history: ReachHistory) -> None:
        """Fit the orders of a finished reach, by weighted least squares, to the errors seen at each delay."""
        times, orders, axes, _, scales, released, _ = map(np.array, zip(*history.rounds, strict=True))
        seen = np.maximum(np.searchsorted(history.times, times - DELAYS[:, None] + 1e-3) - 1, 0)
        twists = -twists_to(np.array(history.tools), history.tools[-1])
        errors = np.einsum("rij,jdr->dri", axes, twists[:, seen])
        worked = errors * (orders != 0)
        distances = np.maximum(np.abs(worked).max(2), DISTANCES[0])
        knots = np.searchsorted(_EDGES, distances)
        inputs = worked * (self.gain(distances) / self.response[knots] / scales)[..., None]
        outputs, cells = orders / scales[:, None], (np.arange(len(DELAYS))[:, None], knots)
        for sums, terms in (self.squares, inputs * inputs), (self.products, inputs * outputs):
            sums *= 1 - 1 / MEMORY
            np.add.at(sums, cells, terms.sum(2))
        self.total = self.total * (1 - 1 / MEMORY) + float(np.square(outputs).sum())
        best = self._solve()
        residuals = (outputs - self.response[knots[best], None] * inputs[best])[orders != 0]
        self.reaches += 1
        self.noise = self._average(self.noise, max(np.sqrt(np.mean(residuals**2)), MIN_NOISE))
        if released.any():
            self.slack = self._average(self.slack, max(np.sqrt(np.mean(errors[0][released] ** 2)), MIN_SLACK))

    def _solve(self) -> int:
        """Take up the delay whose response explains most, and return its index."""
        responses = (self.products + PRIOR_RESPONSE) / (self.squares + 1)
        explained = (responses * (2 * self.products - responses * self.squares)).sum(1) / self.total
        best = int((np.log(np.maximum(1 - explained, 0) + MISFIT) + DELAY_PRIOR * DELAYS).argmin())
        self.delay, self.response = float(DELAYS[best]), np.clip(responses[best], 0.01, 1.0)
        return best

    def _average(self, mean: float, sample: float) -> float:
        """Geometric, so that a reach in which the operator changed their mind counts for little."""
        return float(mean * (sample / mean) ** (1 / min(self.reaches + 1, MEMORY)))

    def state(self) -> dict[str, Any]:
        """What was learnt, ready for JSON."""
        learnt = {name: np.asarray(getattr(self, name)).tolist() for name in (*_NUMBERS, *_SUMS)}
        return {**learnt, "detector": self.detector.state(), "preferences": dict(self.preferences)}

    def restore(self, state: Mapping[str, Any]) -> None:
        """Take up a `state()`, or raise InputError and change nothing."""
        model = ArmOperatorModel()
        try:
            for name in (*_NUMBERS, *_SUMS):
                value = np.array(state[name], dtype=float)
                if value.shape != np.shape(getattr(model, name)) or not (np.abs(value) < 1e12).all():
                    raise ValueError(f"its {name} is of the wrong size, or not finite")
                setattr(model, name, value if name in _SUMS else float(value))
            counts, spreads = (model.reaches, model.wariness, *model.squares.flat), (model.noise, model.slack)
            if min(counts) < 0 or min(*spreads, model.total) < 0.01:
                raise ValueError("one of its figures is too small")
            model.detector.restore(state["detector"])
            model.preferences = ReacherSettings.read_preferences(dict(state["preferences"]))
        except (KeyError, TypeError, ValueError, OverflowError, ObedienceError) as error:
            raise InputError(f"not a reaching profile: {error!r:.200}") from None
        if model.reaches:
            model._solve()
        vars(self).update(vars(model))
