"""What a question costs, and when a check is due."""

import math
from dataclasses import dataclass

from obedience_ros.policy.consent import tuning
from obedience_ros.schema import Count, NonNegative


@dataclass
class QuestionBudget:
    """Rations questions. Each order earns `QUESTION_SHARE` of a question as `credit`, and each question spends one.

    The price of a question grows exponentially as the credit falls. So it settles where only that share of orders is
    worth asking about, and questions go to the largest gains. A run of vetoes or of unanswered questions spends extra
    credit, so questions become rare. An unusually large gain can still be asked about.
    """

    orders: Count = 0
    unanswered: Count = 0
    """Questions in a row that got no answer."""
    vetoes: Count = 0
    """Questions in a row whose answer was no."""
    credit: float = tuning.MAX_CREDIT
    due: NonNegative = 0.0
    """The number of checks that trusted overrides have made due."""

    def accrue(self) -> None:
        """Count an order."""
        self.orders += 1
        self.credit = tuning.MAX_CREDIT if self.free else min(self.credit + tuning.QUESTION_SHARE, tuning.MAX_CREDIT)

    def price(self, learning: bool) -> float:
        """What a question must be worth. While the robot is `learning` whether to trust itself, any answer helps."""
        if self.free:
            return 0.0
        growth = math.exp(min((tuning.MAX_CREDIT - self.credit) / tuning.PRICE_SCALE, 100.0))
        return tuning.MIN_PRICE * (growth - learning)

    def check_due(self, suspicion: float) -> bool:
        """Count a trusted override, and say whether to ask about it all the same, as a check.

        `suspicion` is its risk of a hidden cost over that of an ordinary option. The longer it is since the last check,
        the less suspicion is needed.
        """
        self.due += tuning.CHECK_SHARE
        return self.due * max(suspicion, 1.0) > tuning.CHECK_RISK

    def spend(self, allow: bool | None, guess: bool = False) -> None:
        """Count a question and its answer. A veto of a free `guess` was expected, so it is not counted in `vetoes`."""
        self.due = max(self.due - 1, 0.0)
        self.unanswered = self.unanswered + 1 if allow is None else 0
        if allow is None:
            self.credit -= tuning.ABSENT_CHARGE if self.unanswered >= tuning.ABSENT_AFTER else 1.0
        elif allow:
            self.credit -= 1
            self.end_fading()
        elif not (guess and self.free):
            self.vetoes += 1
            self.credit -= 2 ** min(max(self.vetoes - tuning.FADE_AFTER, 0), tuning.FADE_DOUBLINGS)

    def end_fading(self) -> None:
        """End the run of vetoes, and refund the debt that it caused."""
        if self.fading:
            self.credit = max(self.credit, 0.0)
        self.vetoes = 0

    @property
    def fading(self) -> bool:
        """Whether the person keeps saying no."""
        return self.vetoes > tuning.FADE_AFTER

    @property
    def free(self) -> bool:
        """Whether questions are free: in the first `FREE_ORDERS`, unless they are ignored or keep being vetoed."""
        return self.orders <= tuning.FREE_ORDERS and self.unanswered < tuning.ABSENT_AFTER and not self.fading
