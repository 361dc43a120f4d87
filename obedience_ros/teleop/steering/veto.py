"""The operator's veto by steering against a correction (promises 4 and 7)."""

import math

from obedience_ros.teleop.steering.tuning import OPPOSED, VETO_AFTER


class CounterSteering:
    """Watches one kind of correction. Turns are shares of the limit, and positive to the left.

    Attributes:
        side: While a veto stands, the sign of the turn that the operator insists on. Otherwise 0.
    """

    def __init__(self) -> None:
        self.side, self._cancelled_for = 0.0, 0.0

    def follow(self, seconds: float, readings: tuple[float, float], corrected: float) -> bool:
        """Whether the operator has just vetoed. The veto then stands for as long as they steer that way.

        Args:
            seconds: Since the order before.
            readings: Two averages of their turn. It counts only as far as both agree, so a tremor's swing is no veto.
            corrected: What the correction adds to that turn.
        """
        turn = sorted((0.0, *readings))[1]
        if turn * self.side > OPPOSED:
            return False
        opposed = abs(turn) > OPPOSED and -2 * corrected / turn > 1
        self._cancelled_for = self._cancelled_for + seconds if opposed else 0.0
        self.side = math.copysign(1.0, turn) if self._cancelled_for > VETO_AFTER else 0.0
        return bool(self.side)
