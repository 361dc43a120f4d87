"""The same estimators, one order at a time, at a cost that does not grow with history."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from obedience_ros.errors import InputError
from obedience_ros.irl.checks import Array, Numbers, as_round
from obedience_ros.irl.choice import Rounds
from obedience_ros.irl.estimators import make_prior
from obedience_ros.irl.newton import Quadratic, covariance_of, expand, find_mode
from obedience_ros.irl.posterior import noisy_moments, rational_moments
from obedience_ros.schema import plain, read

_MAX_NUMBERS = 2**21  # The most feature values that are kept whole.
_ROUGH = 1e-2  # Once there are many orders, one step of up to a tenth of a standard error is as good as exact.
_FLOOR = 1e-20  # The least curvature of a weight, as a share of its feature's squared contrasts.
_SURPRISE = 12.0  # If a rival outscores the order by this much, Newton's method is quicker from the prior mean.


@dataclass(frozen=True)
class LearnerState:
    """The stored form of a `Learner`. Each of the `rounds` has a row for each rival: its features less the order's."""

    rounds: list[Numbers]
    folded: Quadratic | None


class Learner:
    """`fit`, online. It is exact for the first 128 orders, or 10 for each feature if that is more.

    From then on it keeps that many rounds whole: those with the most leverage on the estimate. Each of the others is
    folded into a quadratic, its log-likelihood's expansion about the estimate at the time. Rounds so large that those
    kept would pass two million numbers are folded sooner. While some θ explains every order perfectly, the MLE has no
    curvature to fold, so a long spell of that counts only as the rounds kept.

    Args:
        n_features: The number of columns in each table.
        estimator: "mle", "map", or "mean" for the posterior mean.
        beta: The person's noise, in units of reward. For "mean" only, 0 is a rational person.
        prior_mean: Of θ: one number, or one for each feature.
        prior_covariance: A matrix, a variance for each feature, or one for all.
    """

    def __init__(
        self,
        n_features: int,
        estimator: str = "mle",
        beta: float = 1.0,
        *,
        prior_mean: ArrayLike = 0.0,
        prior_covariance: ArrayLike = 1.0,
    ) -> None:
        self.n_features, self.estimator, self.beta = n_features, estimator, beta
        self._prior = make_prior(estimator, beta, prior_mean, prior_covariance, n_features)
        self._folded: Quadratic | None = None
        self._kept = Rounds(np.zeros((1, n_features, 0, 0)), np.zeros(0, int))
        self._mode, self._curvature = self._solve(self._origin())
        self._skew = np.zeros(n_features)  # From the mode to the mean. It changes slowly, so each fold renews it.

    @property
    def weights(self) -> Array:
        """The estimate of θ. Raises InputError if the person was said to be rational, and is not."""
        belief, mode = self._belief(), self._mode[0]
        if self._prior and self.beta == 0:
            return rational_moments([self._kept], self._prior)[0]
        if belief and self.estimator == "mean":
            if not self._folded:
                return self.beta * noisy_moments([self._kept], belief, mode, covariance_of(self._curvature))[0]
            mode = mode + self._skew
        return self.beta * mode

    def observe(self, table: ArrayLike, order: int) -> None:
        """Learn from one round. A bad one raises `InputError` and teaches nothing.

        Args:
            table: A row of features for each option.
            order: The index of the ordered row.
        """
        table, order = as_round(table, order, self.n_features)
        rivals = np.concatenate([table[:order], table[order + 1 :]]) - table[order]
        _, _, most, count = self._kept.contrasts.shape
        most = max(most, len(rivals))
        room = min(max(128, 10 * self.n_features), max(_MAX_NUMBERS // (self.n_features * most + 1), 2))
        if count >= room:
            self._fold(count - room + room // 6 + 1)
        self._keep(rivals)
        surprised = (rivals @ self._mode[0]).max(initial=0.0) > _SURPRISE
        start = self._origin() if surprised else self._mode
        self._mode, self._curvature = self._solve(start, _ROUGH) if self._folded else self._solve(start)

    def state(self) -> dict[str, Any]:
        """What was learnt, ready for JSON. It holds only evidence, so it suits any estimator, prior and β."""
        contrasts = self._kept.contrasts[0].T
        rounds = [rivals[: len(rivals) - spare] for rivals, spare in zip(contrasts, self._kept.padding, strict=True)]
        return plain(LearnerState(rounds, self._folded))

    def restore(self, state: Mapping[str, Any]) -> None:
        """Take up a `state()`, or raise InputError and change nothing."""
        stored, size = read(LearnerState, state, "the stored learner"), self.n_features
        shapes = [(size,), (size,), (size, size)]
        folded_fits = not stored.folded or [part.shape for part in vars(stored.folded).values()] == shapes
        if not folded_fits or any(rivals.shape[1:] != (size,) and rivals.shape != (0,) for rivals in stored.rounds):
            raise InputError(f"this is not the state of a learner with {size} features")
        lengths = np.fromiter(map(len, stored.rounds), int)
        most = lengths.max(initial=0)
        self._kept = Rounds(np.zeros((1, size, most, len(lengths))), most - lengths)
        for index, rivals in enumerate(stored.rounds):
            self._kept.contrasts[0, :, : len(rivals), index] = rivals.T
        self._folded = stored.folded
        self._mode, self._curvature = self._solve(self._origin())
        self._skew = self._kept.uncertainty(self._kept.likelihood(self._mode)[1], covariance_of(self._curvature))[1]

    def _origin(self) -> Array:
        belief = self._belief()
        return belief.centre[None] if belief else np.zeros((1, self.n_features))

    def _belief(self) -> Quadratic | None:
        """Everything known besides the kept rounds. A rational person's rounds are best ranked by the MLE."""
        if self.beta == 0:
            return None
        return self._folded + self._prior if self._folded and self._prior else self._folded or self._prior

    def _solve(self, start: Array, tolerance: float = 1e-10) -> tuple[Array, Array]:
        floor = _FLOOR * np.einsum("efi,efi->f", self._kept.rows, self._kept.rows)
        mode = find_mode([self._kept], start, self._belief(), tolerance, floor)
        return mode.weights, mode.curvature[0]

    def _keep(self, rivals: Array) -> None:
        _, size, most, count = self._kept.contrasts.shape
        widest = max(most, len(rivals))
        contrasts = np.zeros((1, size, widest, count + 1))
        contrasts[..., :most, :count] = self._kept.contrasts
        contrasts[0, :, : len(rivals), count] = rivals.T
        self._kept = Rounds(contrasts, np.append(self._kept.padding + widest - most, widest - len(rivals)))

    def _fold(self, count: int) -> None:
        self._mode, self._curvature = self._solve(self._mode, _ROUGH**2)  # Folding is irreversible.
        log_likelihood, chances = self._kept.likelihood(self._mode)
        leverage, self._skew = self._kept.uncertainty(chances, covariance_of(self._curvature))
        ranked = leverage.argsort(kind="stable")
        # At the norm's bound, the rounds furthest from a tie say nothing.
        if self._folded or log_likelihood[0] < -1e-6:
            _, slope, precision = expand([self._kept.select(ranked[:count])], self._mode)
            folded = Quadratic(self._mode[0], slope[0], precision[0])
            self._folded = folded + self._folded if self._folded else folded
        self._kept = self._kept.select(ranked[count:])
