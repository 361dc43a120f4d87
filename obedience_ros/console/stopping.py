"""Stops and resumes on their way to the off switch."""

import math
from collections.abc import Callable, Hashable

from obedience_ros.console.state import RobotState

STOP_PERIOD = 0.5  # s
RESUME_TIME = 2.0  # s for which a resume is repeated, since it travels by best effort.


class SwitchRequests:
    """Repeats a stop until the switch reports it. A resume quotes the switch's clock, so it clears no later stop.

    Args:
        state: Holds the switch's status.
        stop: Sends one stop.
        resume: Sends one resume, given the switch's clock.
    """

    def __init__(self, state: RobotState, stop: Callable[[], None], resume: Callable[[float], None]) -> None:
        self._state, self._send_stop, self._send_resume = state, stop, resume
        self.stopping = False
        """Whether a stop has been asked for that the switch has not reported."""
        self.stopper: Hashable | None = None
        """The page whose stop is the one in force, or on its way."""
        self.stop_asked: float | None = None
        self.resume_failure = ""
        """Why the last resume of this stop did nothing."""
        self._stop_sent = -math.inf
        self._earlier_stop: float | None = None
        self._resume: tuple[float, float] | None = None

    def stop(self, page: Hashable, now: float) -> None:
        """Send a page's stop, and give up any resume that is on its way."""
        self._send_stop()
        status = self._state.status.get(now)
        if not (self.stopping or (status and status.engaged)):
            self.stopper = page
        self._earlier_stop = status.last_stop if status else None
        self.stopping, self.stop_asked, self._stop_sent, self._resume = True, now, now, None

    def resume(self, clock: float, fresh: bool, now: float) -> None:
        """Send a resume, or say why not.

        Args:
            clock: The switch's clock when the person began to resume.
            fresh: Whether the request came in time.
            now: Seconds on the steady clock.
        """
        if fresh and not self.stopping:
            self._resume, self.resume_failure = (clock, now + RESUME_TIME), ""
            self.repeat(now)
        else:
            why = "a stop was still on its way" if self.stopping else "it came too late"
            self.resume_failure = f"the last resume was dropped, since {why}: press it again"

    def update(self, now: float) -> None:
        """Take note of what the switch has reported since the last stop was asked for."""
        if (status := self._state.status.get(now, since=self.stop_asked or -math.inf)) is None:
            return
        if status.engaged and status.last_stop != self._earlier_stop:
            self.stopping = False
        elif not (status.engaged or self.stopping):
            self.stopper, self._resume, self.resume_failure = None, None, ""
        if self._resume and (refusals := status.refusals(self._resume[0])):
            self._resume, self.resume_failure = None, f"the last resume was refused: {refusals[0]}"

    def repeat(self, now: float) -> None:
        """Send again a stop or a resume that the switch has not yet answered. Call it often."""
        self.update(now)
        if self.stopping and now >= self._stop_sent + STOP_PERIOD:
            self._stop_sent = now
            self._send_stop()
        elif self._resume and now < self._resume[1]:
            self._send_resume(self._resume[0])
        elif self._resume:
            self._resume, self.resume_failure = None, "the last resume got no answer"
