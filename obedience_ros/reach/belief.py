"""The posterior over the pose that the operator wants.

Eq. 1 gives two likelihoods. Which axes to work next is a choice among six, worth the seconds left on each. How to push
them is a choice whose worth falls with the squared distance from the operator's usual response, so it is Gaussian.

An operator need not aim at the goal itself: see `approach.py`. Orders are compared with the aim that fits them best.

Each goal stands for three hypotheses: the wanted pose is exactly there, a few centimetres off, or anywhere (unlisted).
The log-likelihood is kept as a quadratic in the offset δ from the goal, −(c − 2aδ + bδ²)/2 on each axis, so the last
two are integrated in closed form. Arrays have a row for each axis and a column for each goal.
"""

import math
from typing import NamedTuple

import numpy as np

from obedience_ros.irl.checks import Array
from obedience_ros.irl.choice import order_probabilities
from obedience_ros.reach.approach import Detours
from obedience_ros.reach.history import ReachRound
from obedience_ros.reach.operator_model import ArmOperatorModel

UNLISTED, MISPLACED = 0.3, 0.3
"""Priors: that the wanted pose is unlisted, at least; that a goal's position, or its orientation, is a little off."""
NEAR, FAR = 0.17, 1.0
"""The spreads of the offset, in seconds at full speed, for a misplaced goal and for an unlisted pose."""
INDEPENDENT_AFTER, MEMORY = 0.5, 2.0
"""Seconds of work on an axis that count as one independent order, and after which its orders are forgotten."""
MAX_RESIDUAL = 2.0
"""A lift or a retreat is evidence only if some goal explains it, with a mean squared residual under this many
variances. It is also evidence once the operator has pushed on from the likeliest goal, or has changed their mind."""
CHANGE_OF_MIND = 4.0
"""An order that leads away from the likeliest goal, and is this many spreads from the one expected, is a change of
mind. All earlier evidence is dropped, since no one pose could explain both."""
CHOICE_BETA, CHOICE_LAPSE = 0.3, 0.2
"""β for the choice of axes, in seconds, and the share of choices that are made from habit."""
ARRIVED, PUSH_RATE, PASSED = 0.04, 8.0, 2.0
"""While the operator sees the tool within ARRIVED of a goal and pushes on, evidence against that goal grows by
PUSH_RATE nats a second. From PASSED nats on, help no longer holds the tool there."""
FIRM_PUSH = 0.5
"""An order near a goal that departs this far from the expected one passes it at once."""
NEW_GOAL_DISTANCE = 0.15
"""A goal that is farther than this from all of the last list is a new one, and not one that has moved."""
NEGLIGIBLE = 5e-4
"""A goal with less than this share of the likeliest one's probability lends no weight to any help."""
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
    """The probability of each goal.

    Args:
        objects: The number of the object that each goal is a grasp of. Objects are equally likely at first, however
            many grasps they have.
        unlisted: The share of this operator's recent reaches that ended at no goal.
    """

    def __init__(self, objects: Array, unlisted: float = UNLISTED) -> None:
        count, self.objects = len(objects), objects
        self.unlisted = self._prior = min(max(unlisted, UNLISTED), 0.9)
        self.chances = (1 - self.unlisted) / np.bincount(objects)[objects] / (objects.max(initial=0) + 1)
        """That each goal is the wanted one, exactly or nearly."""
        self.likely = LikelyGoals(np.zeros(0, int), np.zeros(0), *np.zeros((3, 6, 0), bool))
        self.detours = np.zeros((6, count))
        """For each goal, from where the operator seems to be aiming to the goal."""
        self.eagerness = np.zeros(count)
        """For each goal, the last order as a share of the one expected."""
        self._orders, self._releases = np.zeros((2, 4, 6, count))  # a, b, c, and the information about δ.
        self._pushes, self._choices = np.zeros((2, count)), np.zeros(count)
        self._changed_mind = False

    def best(self) -> tuple[int, float]:
        """The likeliest grasp of the likeliest object, and the probability of that object."""
        pooled = np.bincount(self.objects, self.chances)
        return int((self.chances * (self.objects == pooled.argmax())).argmax()), float(pooled.max())

    def observe(
        self, round: ReachRound, errors: Array, seen: Array, detours: Detours, operator: ArmOperatorModel
    ) -> None:
        """Weigh a round.

        Args:
            round: The order.
            errors: From the tool to each goal, in seconds at full speed on the order's axes.
            seen: The same, as the operator saw them one delay ago.
            detours: Where else than at each goal they may be aiming.
            operator: How they push.
        """
        worked = round.order != 0
        self._releases[:, worked] = 0.0
        if round.released.any():  # An axis that is left alone is where the operator wants it.
            detour, weights = detours.fit(errors, round.released)
            left, precision = (errors - detour)[round.released], weights[round.released] / operator.slack**2
            self._releases[:, round.released] = -left * precision, precision, left**2 * precision, precision
        self._orders[:, worked] *= math.exp(-round.seconds / MEMORY)
        self._weigh_order(round, seen, detours, operator)
        if round.fresh and not round.withdraws:
            odds = order_probabilities(np.abs(errors.T), CHOICE_BETA) @ worked / worked.mean()
            self._choices = self._choices / 2 + np.log(CHOICE_LAPSE + (1 - CHOICE_LAPSE) * odds)
        self._infer()

    def relist(self, old: Array, new: Array, objects: Array) -> None:
        """Follow a change of goals. Each takes the evidence of the nearest old one.

        Args:
            old: The errors to the last list.
            new: The errors to the new list.
            objects: The object of each new goal.
        """
        rows = np.vstack([2 * old, -np.square(old).sum(0)]).astype(np.float32)
        nearest = (np.vstack([new, np.ones(new.shape[1])]).T.astype(np.float32) @ rows).argmax(1)
        shift = new - old[:, nearest]
        jumped = np.abs(shift).max(0) >= NEW_GOAL_DISTANCE
        shift *= jumped
        self.objects, self.detours, self.eagerness = objects, self.detours[:, nearest], self.eagerness[nearest]
        self._orders, self._releases = self._orders[..., nearest], self._releases[..., nearest]
        for a, b, c, _ in self._orders, self._releases:
            c += (b * shift - 2 * a) * shift
            a -= b * shift
        self._pushes, self._choices = self._pushes[:, nearest] * ~jumped, self._choices[nearest] * ~jumped
        self._infer()

    def _weigh_order(self, round: ReachRound, seen: Array, detours: Detours, operator: ArmOperatorModel) -> None:
        worked, spread, best = round.order != 0, operator.noise * round.noise_scale, self.chances.argmax()
        self.detours, weights = operator.find_detours(round.order, seen, detours)
        aims = (seen - self.detours)[worked]
        sizes = np.abs(aims)
        distances = sizes.max(0)
        gain = operator.gain(distances)
        expected = gain * aims
        residuals = round.order[worked, None] - expected
        self.eagerness = round.order[worked] @ expected / (np.square(expected).sum(0) + 1e-9)
        departed = self._changed_mind or self._pushes[0, best] >= PASSED
        self._count_pushes(round, seen, np.abs(round.order[worked, None] - gain * seen[worked]).max(0) > FIRM_PUSH)
        if round.withdraws and not departed and np.square(residuals).mean(0).min() > MAX_RESIDUAL * spread**2:
            return
        if (
            self.unlisted < 0.5
            and self.eagerness[best] <= 0
            and np.abs(residuals[:, best]).max() > CHANGE_OF_MIND * spread
        ):
            for evidence in self._orders, self._releases, self._choices:
                evidence[:] = 0.0
            self._changed_mind = True
        # A stick at its stop says nothing of how far the goal is, so the farthest axis informs only by its slope.
        informs = np.where(sizes < distances, gain, np.minimum(operator.slope(distances), gain))
        weights = weights[worked]
        terms = np.array([weights * gain * residuals, weights * gain**2, residuals**2, weights * informs**2])
        self._orders[:, worked] += terms * (round.seconds / INDEPENDENT_AFTER / spread**2)

    def _count_pushes(self, round: ReachRound, seen: Array, firm: Array) -> None:
        worked = round.order != 0
        # Rising through a goal's height, far from it, is not pushing on from it.
        from_goal = np.abs(seen[worked | (_BLOCKS[:, 0] == 0) & round.withdraws]).max(0)
        arriving = (round.order @ seen > 0) & (from_goal > ARRIVED)
        leaving = (from_goal < NEAR) & firm & ~arriving
        pushes = (from_goal < ARRIVED) * (round.seconds * PUSH_RATE) + leaving * PASSED
        self._pushes += np.outer(worked.reshape(2, 3).any(1), pushes)

    def _infer(self) -> None:
        a, b, c, information = self._orders + self._releases
        offsets = a / (b + 1 / _VARIANCES)
        near, far = (a * offsets - np.log1p(information * _VARIANCES)) / 2  # Log Bayes factors over δ = 0.
        near = near.reshape(2, 3, -1).sum(1) + math.log(MISPLACED)
        listed = np.logaddexp(near, math.log(1 - MISPLACED) - self._pushes)
        # An unlisted pose may lie among the goals, and then prompts the same choices of axes.
        unlisted = far.sum(0) + np.logaddexp(self._choices, 0.0) + math.log(self._prior / (1 - self._prior) / 2)
        values = np.array([listed.sum(0) + self._choices, unlisted]) - np.log(np.bincount(self.objects))[self.objects]
        posterior = order_probabilities((values - c.sum(0) / 2).ravel()).reshape(2, -1)
        self.chances, self.unlisted = posterior[0], float(posterior[1].sum())
        kept = np.flatnonzero(self.chances > NEGLIGIBLE * self.chances.max())
        misplaced, passed = np.exp(near - listed)[_BLOCKS, kept], self._pushes[_BLOCKS, kept] >= PASSED
        self.likely = LikelyGoals(kept, self.chances[kept], misplaced, offsets[0][:, kept], passed)
