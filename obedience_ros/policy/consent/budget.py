"""What a question costs, and when a check is due."""

import math

from obedience_ros.policy.consent import tuning


class QuestionBudget:
    """A token bucket of questions. Their price rises as it empties, so that it is spent on the best of them."""

    def __init__(self) -> None:
        self.orders = self.unanswered = 0
        self.credit, self.due = tuning.MAX_CREDIT, 0.0

    def accrue(self) -> None:
        """Count an order."""
        self.orders += 1
        self.credit = tuning.MAX_CREDIT if self._free else min(self.credit + tuning.QUESTION_SHARE, tuning.MAX_CREDIT)

    def price(self, learning: bool) -> float:
        """What a question must be worth. While the robot is `learning` whether to trust itself, any answer helps."""
        if self._free:
            return 0.0
        if self.credit < self._charge:
            return math.inf
        return (0.0 if learning else tuning.MIN_PRICE) + 2 * math.exp(-self.credit)

    def check_due(self, suspicion: float) -> bool:
        """Count a trusted override, and say whether to ask. The longer since a check, the less `suspicion` it takes."""
        self.due += tuning.CHECK_SHARE
        return self.due * max(suspicion, 1.0) > tuning.CHECK_RISK and self.credit >= self._charge

    def spend(self) -> None:
        """Count a question."""
        self.credit, self.due = max(self.credit - self._charge, 0.0), max(self.due - 1, 0.0)

    @property
    def _free(self) -> bool:
        return self.orders <= tuning.FREE_ORDERS and self.unanswered < tuning.ABSENT_AFTER

    @property
    def _charge(self) -> float:
        return tuning.ABSENT_CHARGE if self.unanswered >= tuning.ABSENT_AFTER else 1.0
