"""When a message was measured, by its stamp where the sender's clock is believable."""

import math
from collections.abc import Iterable
from typing import Any

from obedience_ros.control.transforms import read_stamp

EARLIEST, LATEST = -0.02, 1.0
"""The delays, in seconds, that a sender's clock may show and still be taken for the same as another clock."""
CLOCK_SET = 10.0
"""Seconds of sudden lateness that mean a clock was set, and not that messages are held up."""
DRIFT = 1e-3
"""The share by which two clocks' rates may differ."""


class StampClock:
    """Dates one sender's messages. If its clock is off, only the delay beyond its quickest message can be told."""

    def __init__(self) -> None:
        self.stamp, self.arrived, self.interval = 0.0, -math.inf, math.nan
        self.offset: float | None = None
        """The last message's arrival less its stamp, on the receiver's clock. None if it had no stamp."""
        self.delay: float | None = None
        """The last message's delay, if its stamp could tell."""
        self.repeated, self.count = False, 0
        self._quickest = math.inf

    def date(self, time: float, message: Any, clock: float, others: Iterable[float] = ()) -> float:
        """The seconds by which a message is known to be late.

        Args:
            time: Its arrival, on a steady clock.
            message: Anything with a header.
            clock: Its arrival on the clock that stamps should follow.
            others: The offsets of other senders' clocks, one of which this sender may share.
        """
        stamp = read_stamp(message)
        if 0 <= (seconds := time - self.arrived) < math.inf:
            self.interval = seconds if math.isnan(self.interval) else 0.9 * self.interval + 0.1 * seconds
            self._quickest += DRIFT * seconds
        self.repeated, self.stamp, self.arrived = bool(stamp) and stamp == self.stamp, stamp, time
        self.count += 1
        self.offset, self.delay = clock - stamp if stamp else None, None
        if self.offset is None or self.repeated:
            return 0.0
        lag = time - stamp
        self._quickest = lag if lag > self._quickest + CLOCK_SET else min(self._quickest, lag)
        if EARLIEST <= self.offset <= LATEST:
            self.delay = max(self.offset, 0.0)
            return self.delay
        late = lag - self._quickest
        shared = next((self.offset - other for other in others if EARLIEST <= self.offset - other <= LATEST), None)
        self.delay = None if shared is None else max(shared, late)
        return self.delay or late
