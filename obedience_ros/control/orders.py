"""Keeps the latest order, heartbeat and insist, and applies their timeouts. The result is a `Request`.

The nodes and the replay of a bag all run on it. Times are of arrival, in seconds on a steady clock.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from obedience_ros.settings import Settings, setting

Order = TypeVar("Order", bound=tuple[float, ...])
"""One speed for each axis: a `Motion` for a base, and six numbers for an arm."""
TICK = 0.06
"""Seconds without an order after which `tick` is due: a little over the period of the usual 20 Hz."""
LAPSE = 0.5
"""Seconds after which insist or a heartbeat is too old."""


@dataclass(frozen=True, kw_only=True)
class InputSettings(Settings):
    order_timeout: float = setting(0.5, "An order older than this is dropped.", unit="s", low=0.1)
    order_heartbeat: str = setting(
        "", "A topic of any type. While it beats at over 2 Hz, orders are held: for pads that send only on change."
    )
    insist_latch: float = setting(0.0, "How long a press of `insist` lasts, for one switch.", unit="s", low=0, high=10)
    shadow: bool = setting(False, "Learn and report, but pass orders on unchanged. Can be set while running.")

    @property
    def max_delay(self) -> float:
        """The seconds for which an order may be held up on its way, and still count."""
        return min(self.order_timeout, 1.0)

    @property
    def lapse_reason(self) -> str:
        """What the log says when a moving order was not renewed in time."""
        if self.order_heartbeat:
            return f"neither an order nor a beat on {self.order_heartbeat} (order_heartbeat) came in time"
        return (
            f"no order came within order_timeout ({self.order_timeout:g} s). "
            "For a pad that publishes only on change, set order_heartbeat"
        )


@dataclass(frozen=True)
class Request(Generic[Order]):
    """An order that is due a decision, with all else that the operator is saying. It is enough to replay that."""

    time: float
    order: Order
    insist: bool = False
    latched: bool = False
    """Whether `insist` is on only because of `insist_latch`."""
    blocked: str = ""
    """Why the robot must not move; empty if it may."""
    instructive: bool = True
    """Whether the operator gave this order, so that it may be learnt from."""
    dropped: bool = False
    """Whether this zero ends a moving order that was not renewed."""


class OrderCache(Generic[Order]):
    """Call `order` on each order, and `tick` between them.

    Args:
        still: The order that moves nothing.
        settings: The timeouts.
        block_reason: Is shown every order that the operator is known to be giving. It returns why that order must
            not move the robot, or an empty string.
    """

    def __init__(
        self, still: Order, settings: InputSettings, block_reason: Callable[[Order], str] = lambda order: ""
    ) -> None:
        self.still, self.settings, self._block_reason = still, settings, block_reason
        self._order: Order | None = None
        self._ordered = self._beat = self._pressed = -math.inf
        self._insisted: dict[str, float] = {}
        self.blocked = ""

    def order(self, time: float, order: Order, age: float = 0.0) -> Request[Order]:
        """Take a new order. One that is not finite ends the last order, and is not kept.

        Args:
            time: Its arrival.
            order: What the operator asks for.
            age: Seconds for which it was held up on the way.
        """
        valid = all(map(math.isfinite, order))
        self._order, self._ordered = order if valid else None, time - age
        self.blocked = self._block_reason(order)
        return self._request(time, order, instructive=valid)

    def tick(self, time: float) -> Request[Order] | None:
        """The last order again, or the zero that ends it once it has lapsed. After that, None."""
        if (order := self._order) is None:
            return None
        if time - self._beat <= LAPSE:
            self.blocked = self._block_reason(order)
        elif time + TICK >= self._ordered + self.settings.order_timeout:
            self._order, self.blocked = None, "no order has come" if any(order) else ""
            return self._request(time, self.still, instructive=False, dropped=any(order))
        return self._request(time, order)

    def block(self, reason: str) -> None:
        """Halt the order, and end a latched insist, until `block_reason` next admits an order."""
        self.blocked, self._pressed = reason, -math.inf

    def heartbeat(self, time: float) -> None:
        """The operator's pad is alive."""
        self._beat = time

    def insist(self, time: float, held: bool, source: str = "") -> None:
        """Take the state of an insist button. A press starts the latch, and a second press ends it.

        Args:
            time: Its arrival.
            held: Whether the button is down.
            source: Names the button, so that releasing one does not cancel another that is held.
        """
        if held and time - self._insisted.get(source, -math.inf) > LAPSE:
            self._pressed = -math.inf if self._latch_is_on(time) else time
        self._insisted[source] = time if held else -math.inf

    def _latch_is_on(self, time: float) -> bool:
        return time - self._pressed < self.settings.insist_latch

    def _request(self, time: float, order: Order, instructive: bool = True, dropped: bool = False) -> Request[Order]:
        held = any(time - heard <= LAPSE for heard in self._insisted.values())
        latched = not held and self._latch_is_on(time)
        return Request(time, order, held or latched, latched, self.blocked, instructive, dropped)
