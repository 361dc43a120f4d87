"""Who drives, and when their order ends.

Every frame sent to a page bears the time on the server's clock, and every order quotes the frame that its sender
last drew. An order lasts until that frame is `timeout` old. So a frozen page and a stalled link both end it, and an
order that waited in any queue has expired on arrival, whatever the page's own clock says.
"""

from collections.abc import Hashable

HANDOVER = 1.5
"""Seconds for which a driver who has let go keeps the lease: longer than a pause between keys, or a simulated delay."""


class DriverLease:
    """One page drives at a time. Motion starts only with a page's own move from neutral, never by itself."""

    def __init__(self, timeout: float) -> None:
        self.timeout = timeout
        self.driver: Hashable | None = None
        self._neutral: dict[Hashable, bool] = {}
        self._expires = self._handover = 0.0

    def order(self, page: Hashable, neutral: bool, seen: float, now: float) -> None:
        """Take a page's order, which may start, extend or end its lease.

        Args:
            page: Identifies one open page.
            neutral: Whether its stick is centred.
            seen: The time on the frame that it last drew.
            now: Seconds on the steady clock.
        """
        self.advance(now)
        was_neutral = self._neutral.get(page, False)
        self._neutral[page] = neutral
        fresh = self.is_fresh(seen, now)
        if self.driver is None and fresh and was_neutral and not neutral:
            self.driver = page
        if self.driver != page:
            return
        if not fresh:
            self.end()
            return
        self._expires = seen + self.timeout
        if not neutral:
            self._handover = now + HANDOVER

    def advance(self, now: float) -> None:
        """End an order whose time is up."""
        if now >= self._expires or (self._neutral.get(self.driver) and now >= self._handover):
            self.end()

    def end(self) -> None:
        """End the order. A stick that is still held will not start another."""
        self.driver = None

    def forget(self, page: Hashable) -> None:
        """End this page's order, and assume nothing about its stick."""
        self._neutral.pop(page, None)
        if self.driver == page:
            self.end()

    def is_refused(self, page: Hashable) -> bool:
        """Whether the page is holding a stick that counts for nothing."""
        return self.driver != page and not self._neutral.get(page, True)

    def is_fresh(self, seen: float, now: float) -> bool:
        return 0 <= now - seen < self.timeout
