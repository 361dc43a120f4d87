"""Messages that were held up on their way."""

import math

DRIFT = 0.2  # s by which the usual lag may grow in a second.
STALE = 1.0  # s by which a header stamp may be off.
CLOCK_CHANGE = 30.0  # s of stale stamps, after which it is the sender's clock that has changed.


class Backlog:
    """Tells a message that was held up on its way from one whose sender's clock is merely wrong.

    A message's lag is its arrival by our clock less its sending by the sender's, so it includes their offset.
    A message is late if it lags `limit` seconds more than is usual. A backlog arrives in a burst, with ever smaller
    lags. A wrong clock or a slow link gives the same lag for a long time, and after `limit` that is the usual one.
    """

    def __init__(self, limit: float) -> None:
        self._limit = limit
        self._usual, self._last = 0.0, -math.inf
        self._candidate = self._since = math.inf

    def delay(self, lag: float) -> float:
        """For how long a message was held up."""
        return max(lag - self._usual, 0.0)

    def is_late(self, now: float, lag: float) -> bool:
        """Judge the message that arrived at `now`, on a steady clock."""
        if self.delay(lag) <= self._limit:
            self._usual = min(self._usual + DRIFT * min(now - self._last, self._limit), lag)
            self._candidate, self._last = math.inf, now
            return False
        if abs(lag - self._candidate) > self._limit / 2:
            self._candidate, self._since = lag, now
        if now - self._since < self._limit:
            return True
        self._usual, self._candidate = lag, math.inf
        return False


class StampCheck:
    """Finds messages that a bridge held up and then published afresh, by their header stamps.

    Stamps count only once the sender's clock has been seen to agree with ours, since many senders' never do.
    """

    def __init__(self, limit: float) -> None:
        self._limit = max(limit, STALE)
        self._trusted, self._stamp, self._stale_since = False, 0.0, math.inf

    def is_stale(self, now: float, stamp: float, ros_time: float) -> bool:
        """Whether a message's stamp is too old.

        Args:
            now: When it arrived, in seconds on a steady clock.
            stamp: Its header's, in seconds; zero if it has none.
            ros_time: When it arrived, in seconds on the ROS clock.
        """
        if stamp and stamp != self._stamp:  # A repeated stamp says nothing new.
            self._trusted |= abs(ros_time - stamp) <= STALE
            stale = self._trusted and ros_time - stamp > self._limit
            self._stale_since = min(self._stale_since, now) if stale else math.inf
        if not stamp or now - self._stale_since > CLOCK_CHANGE:
            self._trusted, self._stale_since = False, math.inf
        self._stamp = stamp
        return self._stale_since <= now
