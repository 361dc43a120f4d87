"""What is learnt about one operator: how they push for a given distance, how late, how noisily, and how precisely.

Where a reach ended is where its operator wanted to go, listed or not. So each reach is learnt from in hindsight, and a
shaky hand is never mistaken for an unknown goal.
"""

from dataclasses import dataclass, fields
from typing import Annotated, Any

import numpy as np

from obedience_ros.errors import InputError, SettingError
from obedience_ros.irl.checks import Array
from obedience_ros.policy.detector import Detector
from obedience_ros.reach.approach import Detours, approaches
from obedience_ros.reach.history import ReachHistory
from obedience_ros.reach.poses import twists_to
from obedience_ros.reach.settings import ReacherSettings
from obedience_ros.schema import Length, Within, plain, read

DISTANCES = np.array([0.05, 0.1, 0.18, 0.28, 0.42, 0.62, 0.9, 1.3, 1.9, 2.8])
"""The knots of the response: seconds at full speed to the wanted pose, on the farthest of the axes being worked."""
PRIOR_RESPONSE = np.minimum(DISTANCES, 1.0)
DELAYS = np.arange(16) / 10
"""The delays considered, in seconds."""
DELAY_PENALTY, MIN_RESIDUAL = 0.2, 0.005
"""The chosen delay minimises log(residual + MIN_RESIDUAL) + DELAY_PENALTY · delay. The penalty is needed because an
on-off device's orders fit any delay that is too long."""
MIN_NOISE, MIN_SLACK = 0.06, 0.045
MIN_RISE = 0.07
"""A smaller rise of the response between two knots is taken for an error of the fit."""
MIN_ROUNDS = 5
"""A shorter reach teaches nothing."""
MEMORY = 10
"""Reaches over which an operator is averaged."""
FIRST_NUDGE_MEMORY, NUDGE_MEMORY = 5, 20
"""For how many reaches a nudge is expected: from a new operator, and from one who has just made a nudge."""
BURN_IN, WINDOW, TOLERANCE, RECOVERY = 2, 10, 0.7, 0.5
"""The detector makes one check a reach: whether it ended at a listed goal, with no veto."""
_EDGES = np.sqrt(DISTANCES[1:] * DISTANCES[:-1])
_STEPS = np.diff(DISTANCES)
_Count = Annotated[float, Within(0, 1e12)]
_Spread = Annotated[float, Within(0.01, 1e12)]
_Signed = Annotated[float, Within(-1e12, 1e12)]
_KNOTS, _ROWS = Length(len(DISTANCES), len(DISTANCES)), Length(len(DELAYS), len(DELAYS))


@dataclass(frozen=True)
class StoredProfile:
    """Version 1 of the reacher's profile. The fields are those of `ArmOperatorModel`."""

    reaches: _Count
    noise: _Spread
    slack: _Spread
    total: _Spread
    wariness: _Count
    squares: Annotated[tuple[Annotated[tuple[_Count, ...], _KNOTS], ...], _ROWS, np.array]
    products: Annotated[tuple[Annotated[tuple[_Signed, ...], _KNOTS], ...], _ROWS, np.array]
    detector: dict[str, Any]
    preferences: dict[str, Any]


class ArmOperatorModel:
    """The operator orders response(distance) along the error that they saw `delay` seconds ago, plus noise."""

    def __init__(self) -> None:
        self.detector = Detector(BURN_IN, TOLERANCE, window=WINDOW, recovery=RECOVERY)
        self.preferences: dict[str, Any] = {}
        self.reaches, self.delay, self.response = 0.0, 0.3, PRIOR_RESPONSE
        self.noise = 0.3
        """The spread of an order about the expected one, as a share of the round's `noise_scale`."""
        self.slack = MIN_SLACK
        """How far from the wanted pose an axis is when the operator turns to another."""
        self.wariness = float(FIRST_NUDGE_MEMORY)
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
        return np.interp(
            distances, _EDGES, np.maximum(np.diff(self.response) - MIN_RISE * self.response[1:], 0) / _STEPS
        )

    def find_detours(self, order: Array, seen: Array, detours: Detours) -> tuple[Array, Array]:
        """For each goal, the `Detours.fit` that best explains an order.

        The gain depends on how far the aim is, and the aim on the gain, so the two are found in turn.

        Args:
            order: Shares of the limits.
            seen: The errors to the goals, as the operator saw them.
            detours: Where else they may be aiming.
        """
        worked, found = order != 0, np.zeros_like(seen)
        for _ in range(2):
            gain = self.gain(np.abs(seen - found)[worked].max(0))
            found, weights = detours.fit(seen - order[:, None] / gain, worked)
        return found, weights

    def judge(self, explained: bool, nudge: bool) -> None:
        """Count whether a reach ended at a listed goal with no veto, and whether it was a nudge."""
        self.detector.observe(explained)
        self.wariness = float(NUDGE_MEMORY) if nudge else max(self.wariness - 1, 0.0)

    def learn(self, history: ReachHistory) -> None:
        """Fit the orders of a finished reach to the errors from its last pose, as they were seen at each delay."""
        rounds = [round for round in history.rounds if not round.withdraws]
        if len(rounds) < MIN_ROUNDS:
            return
        times, orders, axes, _, scales, released, *_ = map(np.array, zip(*rounds, strict=True))
        seen = np.maximum(np.searchsorted(history.times, times - DELAYS[:, None] + 1e-3) - 1, 0)
        ways = -twists_to(np.array(history.tools), history.tools[-1])
        errors = np.einsum("rij,jdr->dri", axes, ways[:, seen])  # By delay, round and axis.
        residuals = self._regress(errors, orders, scales)
        self.reaches += 1
        self.noise = self._average(self.noise, max(np.sqrt(np.mean(residuals**2)), MIN_NOISE))
        # An axis along the approach, or the vertical, may be left far from the goal on purpose.
        directions = np.abs(axes[:, :, :3] @ np.hstack([approaches(history.tools[-1][None]), [[0], [0], [1]]]))
        released &= (directions < directions.max(1, keepdims=True) / 2 + 1e-9).all(2)
        if released.any():
            self.slack = self._average(self.slack, max(np.sqrt(np.mean(errors[0][released] ** 2)), MIN_SLACK))

    def _regress(self, errors: Array, orders: Array, scales: Array) -> Array:
        """Add a reach to the weighted least squares of the response, solve them, and return the reach's residuals."""
        worked, outputs = errors * (orders != 0), orders / scales[:, None]
        distances = np.maximum(np.abs(worked).max(2), DISTANCES[0])
        knots = np.searchsorted(_EDGES, distances)
        inputs = worked * (self.gain(distances) / self.response[knots] / scales)[..., None]
        cells = (np.arange(len(DELAYS))[:, None] * len(DISTANCES) + knots).ravel()
        squares, products = (
            np.bincount(cells, (inputs * factor).sum(2).ravel(), self.squares.size).reshape(self.squares.shape)
            for factor in (inputs, outputs)
        )
        kept = 1 - 1 / MEMORY
        self.squares, self.products = kept * self.squares + squares, kept * self.products + products
        self.total = kept * self.total + float(np.square(outputs).sum())
        best = self._solve()
        return (outputs - self.response[knots[best], None] * inputs[best])[orders != 0]

    def _solve(self) -> int:
        """Take up the delay whose response explains most, and return its index."""
        responses = (self.products + PRIOR_RESPONSE) / (self.squares + 1)
        explained = (responses * (2 * self.products - responses * self.squares)).sum(1) / self.total
        best = int((np.log(np.maximum(1 - explained, 0) + MIN_RESIDUAL) + DELAY_PENALTY * DELAYS).argmin())
        self.delay, self.response = float(DELAYS[best]), np.clip(responses[best], 0.01, 1.0)
        return best

    def _average(self, mean: float, sample: float) -> float:
        """Geometric, so that a reach in which the operator changed their mind counts for little."""
        return float(mean * (sample / mean) ** (1 / min(self.reaches + 1, MEMORY)))

    def state(self) -> dict[str, Any]:
        """What was learnt, ready for JSON."""
        learnt = {field.name: getattr(self, field.name) for field in fields(StoredProfile)}
        return plain(learnt | {"detector": self.detector.state()})

    def restore(self, state: Any) -> None:
        """Take up a `state()`, or raise InputError and change nothing."""
        stored, model = read(StoredProfile, state, "the reaching profile"), ArmOperatorModel()
        model.detector.restore(stored.detector)
        try:
            preferences = ReacherSettings.read_preferences(stored.preferences)
        except SettingError as error:
            raise InputError(f"cannot use the reaching profile: {error}") from None
        vars(model).update(vars(stored), detector=model.detector, preferences=preferences)
        if model.reaches:
            model._solve()
        vars(self).update(vars(model))
