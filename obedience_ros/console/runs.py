"""Runs in the simulator: the last result with help and without, contacts, and what to try next."""

import math
from dataclasses import dataclass

from obedience_ros.sim.messages import RunMessage

CONTACT_TIME = 2.0  # s for which a contact is shown after it ends.
_CONTACTS = {"person": "You drove into a person", "drop": "You drove over the drop"}


@dataclass(frozen=True)
class Sliders:
    """What the page's sliders did to the hand. Two runs can be compared only if these are equal."""

    pace: float = 1.0
    tremor: float = 0.0
    delay: float = 0.0


@dataclass(frozen=True)
class FinishedRun:
    seconds: float
    contacts: int
    falls: int
    sliders: Sliders


class RunLog:
    def __init__(self) -> None:
        self.results: tuple[FinishedRun | None, FinishedRun | None] = (None, None)
        """With help, and without."""
        self._last: RunMessage | None = None
        self._help: set[bool] = set()
        """Whether help was on, at any time of this run."""
        self._sliders: set[Sliders] = set()
        """Each way in which they were set while this run was driven."""
        self._touched = -math.inf
        self._reversing = self._hit_reversing = False
        """Whether the robot last moved backwards, and whether it did so into its last contact."""

    def use(self, sliders: Sliders) -> None:
        """Note the sliders of an order to move."""
        if not (self._last and self._last.arrived):
            self._sliders.add(sliders)

    def follow(self, run: RunMessage, helped: bool, now: float) -> None:
        """Note contacts, and keep the result of a run that has just arrived.

        Args:
            run: The simulator's latest state.
            helped: Whether help is on.
            now: Seconds on the steady clock.
        """
        last, self._last = self._last, run
        if last is None or run.run != last.run or run.seconds < last.seconds:
            self._help, self._sliders, self._touched = set(), set(), -math.inf
            return
        (x, y, yaw), (last_x, last_y, _) = run.pose, last.pose
        if advance := (x - last_x) * math.cos(yaw) + (y - last_y) * math.sin(yaw):
            self._reversing = advance < 0
        if is_new := run.contacts + run.falls > last.contacts + last.falls:
            self._hit_reversing = self._reversing
        if run.touching or is_new:
            self._touched = now
        if run.seconds and not last.arrived:
            self._help.add(helped)
            if run.arrived and not self._changed():
                result = FinishedRun(run.seconds, run.contacts, run.falls, next(iter(self._sliders), Sliders()))
                self.results = (result, self.results[1]) if helped else (self.results[0], result)

    def contact(self, run: RunMessage | None, now: float) -> str:
        """What the robot is touching or has just touched, and how to get away from it."""
        if not (run and run.last_contact and now < self._touched + CONTACT_TIME):
            return ""
        what = _CONTACTS.get(run.last_contact.kind, "You hit an obstacle")
        return f"{what}. To get away, {'drive forwards' if self._hit_reversing else 'back off'} before you turn."

    def advice(self, run: RunMessage, helped: bool) -> str:
        aided, unaided = self.results
        if not run.arrived:
            if not helped:
                return "Drive to the green goal. Nothing will brake for you."
            return "Drive to the green goal. On the way, aim at a wall, or set Tremor to 50%."
        if self.warning():
            return "You arrived. To compare, drive both runs with the same settings."
        if not (aided and unaided):
            return f"You arrived. Now drive it again {'without' if aided else 'with'} help."
        return "You arrived. Now try more Tremor or Delay."

    def warning(self) -> str:
        """Why this run does not count, or why the two results cannot be compared."""
        if changed := self._changed():
            return f"{changed} changed on the way, so this run does not count."
        differed = _differences({result.sliders for result in self.results if result})
        return f"{' and '.join(differed)} differed, so these runs cannot be compared." if differed else ""

    def _changed(self) -> str:
        return " and ".join((["Help"] if len(self._help) > 1 else []) + _differences(self._sliders))


def _differences(settings: set[Sliders]) -> list[str]:
    """The names of the sliders that were not the same in all of these."""
    return [name.title() for name in vars(Sliders()) if len({getattr(one, name) for one in settings}) > 1]
