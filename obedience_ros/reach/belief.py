"""The posterior over the pose that the operator wants.

Eq. 1 gives two likelihoods. Which axes to work next is a choice among six, worth the seconds left on each. How to push
them is a choice whose worth falls with the squared distance from the operator's usual response, so it is Gaussian.

Each goal stands for three hypotheses: the wanted pose is exactly there, a few centimetres off, or anywhere (unlisted).
The log-likelihood is kept as a quadratic in the offset δ from the goal, −(c − 2aδ + bδ²)/2 on each axis, so the last
two are integrated in closed form. Arrays have a row for each axis and a column for each goal.
"""

import math
from typing import NamedTuple

import numpy as np

from obedience_ros.irl.checks import Array
from obedience_ros.irl.choice import order_probabilities
from obedience_ros.reach.history import ReachRound
from obedience_ros.reach.operator_model import ArmOperatorModel

UNLISTED, MISPLACED = 0.3, 0.3
"""Priors: that the wanted pose is unlisted, at least; that a goal's position, or its orientation, is a little off."""
NEAR, FAR = 0.17, 1.0
"""The spreads of the offset, in seconds at full speed, for a misplaced goal and for an unlisted pose."""
CORRELATION, MEMORY = 0.5, 2.0
"""Seconds of work on an axis that count as one independent order, and after which its orders are forgotten."""
CHOICE_BETA, CHOICE_LAPSE = 0.3, 0.2
"""β for the choice of axes, in seconds, and the share of choices that are made from habit."""
ARRIVED, PUSH_RATE, PASSED = 0.04, 8.0, 2.0
"""Each second of pushing on, by an operator who can see the tool this near a goal, counts this much against it.
Once the count is at `PASSED`, help no longer holds the tool there."""
FIRM_PUSH = 0.5
"""An order near a goal that departs this far from the expected one passes it at once."""
JUMP = 0.15
"""A goal that is farther than this from all of the last list is a new one, and not one that has moved."""
NEGLIGIBLE = 5e-4
"""A goal that is less likely than this lends no weight to any help."""
_VARIANCES = np.array([NEAR**2, FAR**2])[:, None, None]
_BLOCKS = np.repeat([[0], [1]], 3, 0)


class LikelyGoals(NamedTuple):
    """The goals that are likely enough to bear on a command."""

    indices: Array
    chances: Array
    misplaced: Array
    """Given the goal, the chance that it is a little off."""
    offsets: Array
    """By how much, if so."""
    passed: Array
    """Whether the operator has pushed on from it, in position or in orientation."""


class GoalBelief:
    def __init__(self, count: int, unlisted: float = UNLISTED) -> None:
        self.unlisted = self._prior = min(max(unlisted, UNLISTED), 0.9)
        self.chances = np.full(count, (1 - self.unlisted) / max(count, 1))
        """That each goal is the wanted one, exactly or nearly."""
        self.likely = LikelyGoals(np.zeros(0, int), np.zeros(0), *np.zeros((3, 6, 0)))
        self._orders, self._releases = np.zeros((2, 4, 6, count))  # a, b, c, and the information about δ.
        self._pushes, self._choices = np.zeros((2, count)), np.zeros(count)

    def observe(self, round: ReachRound, errors: Array, seen: Array, operator: ArmOperatorModel) -> None:
        """Weigh a round, given the errors to each goal as they are, and as the operator saw them."""
        worked = round.order != 0
        self._weigh_order(round, seen[worked], worked, operator)
        self._releases[:, worked] = 0.0
        if round.released.any():  # An axis that is left alone is where the operator wants it.
            left = errors[round.released]
            ones = np.ones_like(left)
            self._releases[:, round.released] = np.array([-left, ones, left * left, ones]) / operator.slack**2
        if round.fresh:
            odds = order_probabilities(np.abs(errors.T), CHOICE_BETA) @ worked / worked.mean()
            self._choices = self._choices / 2 + np.log(CHOICE_LAPSE + (1 - CHOICE_LAPSE) * odds)
        self._infer()

    def relist(self, old: Array, new: Array) -> None:
        """Follow a change of goals, given the errors to both lists. Each takes the evidence of the nearest old one."""
        rows = np.vstack([2 * old, -np.square(old).sum(0)]).astype(np.float32)
        nearest = (np.vstack([new, np.ones(new.shape[1])]).T.astype(np.float32) @ rows).argmax(1)
        shift = new - old[:, nearest]
        jumped = np.abs(shift).max(0) >= JUMP
        shift *= jumped
        self._orders, self._releases = self._orders[..., nearest], self._releases[..., nearest]
        for a, b, c, _ in self._orders, self._releases:
            c += (b * shift - 2 * a) * shift
            a -= b * shift
        self._pushes, self._choices = self._pushes[:, nearest] * ~jumped, self._choices[nearest] * ~jumped
        self._infer()

    def _weigh_order(self, round: ReachRound, seen: Array, worked: Array, operator: ArmOperatorModel) -> None:
        sizes = np.abs(seen)
        distances = sizes.max(0)
        gain = operator.gain(distances)
        # A stick at its stop says nothing of how far the goal is, so the farthest axis informs only by its slope.
        slope = operator.slope(distances)
        terms = np.empty((4, *seen.shape))
        residuals = round.order[worked, None] - gain * seen
        terms[0], terms[1], terms[2] = gain * residuals, gain * gain, residuals * residuals
        terms[3] = np.square(np.where(sizes < distances, gain, np.minimum(slope, gain)))
        terms *= round.seconds / CORRELATION / (operator.noise * round.noise_scale) ** 2
        self._orders[:, worked] = self._orders[:, worked] * math.exp(-round.seconds / MEMORY) + terms
        leaving = (distances < NEAR) & (np.abs(residuals).max(0) > FIRM_PUSH)
        pushes = (distances < ARRIVED) * (round.seconds * PUSH_RATE) + leaving * PASSED
        self._pushes += np.outer(worked.reshape(2, 3).any(1), pushes)

    def _infer(self) -> None:
        a, b, c, information = self._orders + self._releases
        offsets = a / (b + 1 / _VARIANCES)
        near, far = (a * offsets - np.log1p(information * _VARIANCES)) / 2  # Log Bayes factors over δ = 0.
        near = near.reshape(2, 3, -1).sum(1) + math.log(MISPLACED)
        listed = np.logaddexp(near, math.log(1 - MISPLACED) - self._pushes)
        # An unlisted pose may lie among the goals, and then prompts the same choices of axes.
        unlisted = far.sum(0) + np.logaddexp(self._choices, 0.0) + math.log(self._prior / (1 - self._prior) / 2)
        values = np.array([listed.sum(0) + self._choices, unlisted])
        posterior = order_probabilities((values - c.sum(0) / 2).ravel()).reshape(2, -1)
        self.chances, self.unlisted = posterior[0], float(posterior[1].sum())
        kept = np.flatnonzero(self.chances > NEGLIGIBLE)
        misplaced, passed = np.exp(near - listed)[_BLOCKS, kept], self._pushes[_BLOCKS, kept] >= PASSED
        self.likely = LikelyGoals(kept, self.chances[kept], misplaced, offsets[0][:, kept], passed)
