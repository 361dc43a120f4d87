"""Runs in the simulator: the last result with help and without, contacts, and what to try next."""

import math
from dataclasses import dataclass

from obedience_ros.sim.hands import HandSettings
from obedience_ros.sim.messages import RunMessage

CONTACT_TIME = 2.0  # s for which a contact is shown after it ends.
_CONTACTS = {"person": "You drove into a person.", "drop": "You drove over the drop."}


@dataclass(frozen=True)
class FinishedRun:
    seconds: float
    contacts: int
    falls: int
    tremor: float
    delay: float


class RunLog:
    def __init__(self) -> None:
        self.results: tuple[FinishedRun | None, FinishedRun | None] = (None, None)
        """With help, and without."""
        self.hand = HandSettings()
        """Of the page that drove last."""
        self._last: RunMessage | None = None
        self._help: set[bool] = set()
        """Whether help was on, at any time of this run."""
        self._touched = -math.inf

    def follow(self, run: RunMessage, helped: bool, now: float) -> None:
        last, self._last = self._last, run
        if last is None or run.run != last.run or run.seconds < last.seconds:
            self._help, self._touched = set(), -math.inf
            return
        if run.touching or run.contacts + run.falls > last.contacts + last.falls:
            self._touched = now
        if run.seconds and not last.arrived:
            self._help.add(helped)
            if run.arrived and len(self._help) == 1:
                result = FinishedRun(run.seconds, run.contacts, run.falls, self.hand.tremor, self.hand.delay)
                self.results = (result, self.results[1]) if helped else (self.results[0], result)

    def contact(self, run: RunMessage | None, now: float) -> str:
        """What the robot is touching or has just touched, as a sentence."""
        if not (run and run.last_contact and now < self._touched + CONTACT_TIME):
            return ""
        return _CONTACTS.get(run.last_contact.kind, "You hit an obstacle.")

    def advice(self, run: RunMessage, helped: bool) -> str:
        aided, unaided = self.results
        if not run.arrived:
            if not helped:
                return "Drive to the green goal. Nothing will brake for you."
            return "Drive to the green goal. On the way, aim at a wall, or set Tremor to 50%."
        if len(self._help) > 1:
            return "You arrived, but Help changed on the way, so this run does not count."
        if not (aided and unaided):
            return f"You arrived. Now drive it again {'without' if aided else 'with'} help."
        if (aided.tremor, aided.delay) != (unaided.tremor, unaided.delay):
            return "You arrived, but your hand differed between the runs. Repeat the earlier one."
        return "You arrived. Now try more Tremor or Delay."
