"""Buttons that hold a stop, and the one that resumes. Every `now` is in seconds on a steady clock."""

import math
from collections.abc import Iterable

from obedience_ros.switch.gate import DISCOVERY, MAX_STEP

GRAPH_LAG = 0.2  # s by which a publisher's first message may come before its entry in the graph.
HOLD = 1.0  # s for which the resume button must be down.
HOLD_GAP = 0.5  # s without a message, after which a press of the resume button no longer counts.


class StopButton:
    """A topic of one or more buttons. A publisher that may be down blocks a resume until it says otherwise, or ends.

    One may be down if that was its last word, or if it was heard before a restart (`unheard`) and not since.
    Fast DDS gives a message's sender the id that the graph has for it. Cyclone DDS gives another, so there senders are
    counted against the graph's publishers.

    Args:
        now: When the switch started.
        held: Whether the latch says that a button was down.
        unheard: The ids in the graph of the publishers that must speak again.
        momentary: Whether the button springs back, as a joystick's does.
    """

    def __init__(self, now: float, held: bool, unheard: Iterable[str], *, momentary: bool) -> None:
        self._last_word, self._momentary, self._remembered = held, momentary, frozenset(unheard)
        self._unheard = set(self._remembered)
        self._listened, self._seen = 0.0, now
        self._present = frozenset[str]()
        self._down = set[str]()
        self._up: dict[str, float] = {}  # Since when each sender has said so.
        self._ids_match = self._has_spoken = False

    def hear(self, now: float, sender: str, down: bool) -> bool:
        """Take a message, and return whether it is a new press.

        Args:
            now: When it arrived.
            sender: The id of the publisher that sent it.
            down: Whether the button is pressed.
        """
        pressed = down and sender not in self._down
        self._last_word, self._has_spoken = down, True
        self._unheard.discard(sender)
        if down:
            self._down.add(sender)
            self._up.pop(sender, None)
        else:
            self._up.setdefault(sender, now)
            self._down.discard(sender)
        return pressed

    def see(self, now: float, publishers: frozenset[str]) -> None:
        """Take the ids of the topic's publishers in the graph. Call it a few times a second."""
        self._listened, self._seen = self._listened + min(now - self._seen, MAX_STEP), now
        self._ids_match |= not publishers.isdisjoint({*self._up, *self._down})
        if self._present - publishers:  # What a publisher said before it ended must not count for another.
            self._up = {sender: since for sender, since in self._up.items() if sender in publishers}
        self._present = publishers
        if not self._ids_match and self._are_all_up(now):
            self._down.clear()
            self._unheard -= self._running()

    def is_discovering(self) -> bool:
        """Whether a publisher that is missing from the graph may only be yet to appear."""
        return self._listened < DISCOVERY

    def is_held(self) -> bool:
        """Whether a button is known to be down."""
        return self._last_word or bool(self._down & self._running() if self._ids_match else self._down)

    def is_unheard(self) -> bool:
        """Whether a press may have been missed while the switch was not running."""
        return not self._unheard.isdisjoint(self._running())

    def publishers(self) -> frozenset[str]:
        """Those that must speak again after a restart. A momentary button that was up is taken to be up still."""
        running = self._running()
        if self._ids_match:
            return running & {*self._unheard, *self._down, *(() if self._momentary else self._up)}
        return running if self._down or (self._has_spoken and not self._momentary) else running & self._unheard

    def _running(self) -> frozenset[str]:
        return self._present | self._remembered if self.is_discovering() else self._present

    def _are_all_up(self, now: float) -> bool:
        count = len(self._running())
        return sum(now - since >= GRAPH_LAG for since in self._up.values()) >= max(count, self._last_word)


class ResumeButton:
    """Resumes once for each press that lasts `HOLD` seconds. It must be seen up first, so a stuck one never does."""

    def __init__(self) -> None:
        self._was_down, self._since, self._last = True, math.inf, -math.inf

    def hear(self, now: float, down: bool) -> float | None:
        """Take a message. If it makes the press long enough, return the time at which the press began."""
        if not down or now - self._last > HOLD_GAP:
            self._since = math.inf
        if down and not self._was_down:
            self._since = now
        self._was_down, self._last = down, now
        if now - self._since < HOLD:
            return None
        since, self._since = self._since, math.inf
        return since
