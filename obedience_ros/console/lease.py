"""Who drives, and when their order ends.

Every frame sent to a page bears the time on the server's clock, and every order quotes the frame that its sender
last drew. An order lasts until that frame is `timeout` old. So a frozen page and a stalled link both end it, and an
order that waited in any queue has expired on arrival, whatever the page's own clock says.
"""

from collections.abc import Hashable
from dataclasses import dataclass

HANDOVER = 1.5
"""Seconds for which a driver who has let go keeps the lease: longer than a pause between keys, or a simulated delay."""


@dataclass(frozen=True)
class Deflection:
    """Deflections from -1 to 1, forwards and to the left."""

    ahead: float = 0.0
    left: float = 0.0
    insist: bool = False

    @property
    def neutral(self) -> bool:
        return not (self.ahead or self.left)


class DriverLease:
    """One page drives at a time. Motion starts only with a page's own move from neutral, never by itself."""

    def __init__(self, timeout: float) -> None:
        self.timeout = timeout
        self.driver: Hashable | None = None
        self.stick = Deflection()
        self._sticks: dict[Hashable, Deflection] = {}
        self._expires = 0.0
        self._handover = 0.0

    def order(self, page: Hashable, stick: Deflection, seen: float, now: float) -> None:
        """Take a page's answer to the frame of time `seen`."""
        self.advance(now)
        was_neutral = page in self._sticks and self._sticks[page].neutral
        self._sticks[page] = stick
        fresh = self.is_fresh(seen, now)
        if self.driver is None and fresh and was_neutral and not stick.neutral:
            self.driver = page
        if self.driver != page:
            return
        if not fresh:
            self.end()
            return
        self.stick, self._expires = stick, seen + self.timeout
        if not stick.neutral:
            self._handover = now + HANDOVER

    def advance(self, now: float) -> None:
        """End an order whose time is up."""
        if now >= self._expires or (self.stick.neutral and now >= self._handover):
            self.end()

    def end(self) -> None:
        """End the order. A stick that is still held will not start another."""
        self.driver, self.stick = None, Deflection()

    def forget(self, page: Hashable) -> None:
        """End this page's order, and assume nothing about its stick."""
        self._sticks.pop(page, None)
        if self.driver == page:
            self.end()

    def is_refused(self, page: Hashable) -> bool:
        """Whether the page is holding a stick that counts for nothing."""
        return self.driver != page and not self._sticks.get(page, Deflection()).neutral

    def is_fresh(self, seen: float, now: float) -> bool:
        return 0 <= now - seen < self.timeout
