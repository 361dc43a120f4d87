"""The operator's veto by steering against a correction (promise 4)."""

import math

from obedience_ros.teleop.steering.tuning import CANCELS, OPPOSED, OPPOSED_FOR, YIELD


class CounterSteering:
    """Turns are shares of the limit, and positive to the left."""

    def __init__(self) -> None:
        self._since, self._side, self._until = math.inf, 0.0, -math.inf
        self._time = -math.inf

    def follow(self, time: float, steadied_turn: float, correction: float) -> bool:
        """Whether the operator has just vetoed. The veto lasts while they steer that way, and for `YIELD` more."""
        if not 0 <= time - self._time < YIELD:
            self._since, self._until = math.inf, -math.inf
        self._time = time
        if time < self._until:
            if steadied_turn * self._side < -OPPOSED:
                self._until = time + YIELD
            if correction * self._side >= 0:
                return False
        side = math.copysign(1.0, correction)
        opposed = steadied_turn * side < -OPPOSED and abs(correction) > CANCELS * abs(steadied_turn)
        self._since = min(self._since, time) if opposed else math.inf
        if time - self._since < OPPOSED_FOR:
            return False
        self._since, self._side, self._until = math.inf, side, time + YIELD
        return True

    def forbids(self, time: float, correction: float) -> bool:
        """Whether a correction to this side stands vetoed."""
        return time < self._until and correction * self._side > 0
