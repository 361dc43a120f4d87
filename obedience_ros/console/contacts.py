"""What the simulated base has just run into, and how to get away from it."""

import math

from obedience_ros.sim.messages import RunMessage

CONTACT_TIME = 2.0  # s for which a contact is shown after it ends.
_CONTACTS = {"person": "You drove into a person", "drop": "You drove over the drop"}


class ContactWatch:
    """Follows the simulator's state, to know which way the robot was moving when it last touched something."""

    def __init__(self) -> None:
        self._last: RunMessage | None = None
        self._touched = -math.inf
        self._reversing = self._hit_reversing = False

    def follow(self, run: RunMessage, now: float) -> None:
        """Take the simulator's newest state."""
        last, self._last = self._last or run, run
        (x, y, yaw), (last_x, last_y, _) = run.pose, last.pose
        if advance := (x - last_x) * math.cos(yaw) + (y - last_y) * math.sin(yaw):
            self._reversing = advance < 0
        if is_new := run.contacts + run.falls > last.contacts + last.falls:
            self._hit_reversing = self._reversing
        if run.touching or is_new:
            self._touched = now

    def describe(self, run: RunMessage | None, now: float) -> str:
        """The present or recent contact in words, or nothing if there is none."""
        if not (run and run.last_contact and now < self._touched + CONTACT_TIME):
            return ""
        what = _CONTACTS.get(run.last_contact.kind, "You hit an obstacle")
        return f"{what}. To get away, {'drive forwards' if self._hit_reversing else 'back off'} before you turn."
