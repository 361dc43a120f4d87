"""Whether orders may be acted on: the switch is alive and released, and the order has not been held up."""

import math

STOPPED, NO_SWITCH = "stopped", "the off switch is absent or dead"
HELD_UP = "this order was held up by a freeze or a stop, so it may be stale"
_DRAIN_TIME = 0.3
"""Seconds after a freeze of this node in which every order is refused, whatever its sender's clock says."""
_MAX_LAG = 3.0
"""An order that was sent before a freeze or a stop is refused, but only for this many seconds afterwards.

A sender whose clock is slow makes all its orders look old, and must not be refused for ever.
"""


class Liveness:
    """The times, on a steady clock, of the switch's last message and stop, and of this node's last freeze."""

    def __init__(self, switch_timeout: float) -> None:
        self._timeout = switch_timeout
        self.last_switch = self.last_stop = self._last_freeze = -math.inf
        self._last_tick = math.inf

    def tick(self, now: float) -> bool:
        """Notice a freeze, and say whether the switch is alive."""
        if now - self._last_tick > self._timeout / 3:
            self._last_freeze = now
        self._last_tick = now
        return now - self.last_switch <= self._timeout

    def worked(self, seconds: float) -> None:
        """Say how much CPU time the last order took, since that was no freeze."""
        self._last_tick += seconds

    def held_up(self, now: float, lag: float) -> bool:
        """Whether an order that was sent `lag` seconds ago waited through a freeze or a stop."""
        since_freeze, since_stop = now - self._last_freeze, now - self.last_stop
        return since_freeze < _DRAIN_TIME or min(since_freeze, since_stop) < min(lag, _MAX_LAG)
