"""What the run of orders says about the person: how often they slip, and whether their wishes have changed."""

import math
from dataclasses import dataclass

from obedience_ros.irl.checks import Array, Numbers
from obedience_ros.irl.choice import log_softmax
from obedience_ros.policy.consent import tuning
from obedience_ros.schema import Count, NonNegative


@dataclass
class SlipRate:
    """The `rate` of orders that are picked at random, by online expectation-maximisation."""

    slips: NonNegative = tuning.PRIOR_SLIPS
    orders: NonNegative = tuning.PRIOR_ORDERS

    @property
    def rate(self) -> float:
        return self.slips / self.orders

    def observe(self, chance: float, options: int) -> float:
        """Count an order to which Eq. 1 gave this chance, and return the probability that it was meant."""
        meant, slipped = (1 - self.rate) * chance, self.rate / options + 1e-12
        share = meant / (meant + slipped)
        self.slips = (1 - tuning.FORGET) * self.slips + 1 - share
        self.orders = (1 - tuning.FORGET) * self.orders + 1
        return share


@dataclass
class ChangeDetector:
    """Page's CUSUM test of whether the weights have stopped predicting the orders better than chance.

    An order's evidence is the log of its predicted chance over a uniform one. `record` sums that evidence until the
    model has proved itself. From then on, `alarm` sums the evidence against it. While `alarm` is above zero, the test
    uses the weights from before, since learning would otherwise hide the change.
    """

    weights: Numbers
    record: float = 0.0
    alarm: NonNegative = 0.0
    surprises: Count = 0
    """The orders that were less likely than chance, since `alarm` was last zero."""

    @property
    def suspected(self) -> bool:
        return self.alarm > tuning.CHANGE_SUSPECTED

    @property
    def found(self) -> bool:
        return self.alarm >= tuning.CHANGE_FOUND and self.surprises >= tuning.MIN_SURPRISES

    def observe(self, table: Array, order: int, weights: Array, chance: float) -> None:
        """Count an order.

        Args:
            table: A standardised row for each option.
            order: The ordered row.
            weights: The present estimate.
            chance: The probability that those weights gave the order.
        """
        if self.alarm:
            chance = math.exp(log_softmax(table @ self.weights)[order])
        else:
            self.weights, self.surprises = weights, 0
        evidence = math.log((1 - tuning.SLIP_ALLOWANCE) * len(table) * chance + tuning.SLIP_ALLOWANCE)
        if self.record < tuning.MIN_RECORD:
            self.record = max(self.record + evidence, -tuning.MIN_RECORD)
        else:
            self.alarm = min(max(self.alarm - evidence, 0.0), tuning.CHANGE_FOUND)
            self.surprises += evidence < 0

    def confirm_slip(self) -> None:
        """The person has agreed that an order was a slip, so it is no sign of new wishes."""
        self.surprises = max(self.surprises - 1, 0)
