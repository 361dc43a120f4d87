"""Resuming never starts motion: the input must first be neutral."""

from collections.abc import Iterable

DEADBAND = 0.02  # m/s or rad/s
SILENCE = 1.0  # s without input that count as neutral.
DISCOVERY = 3.0  # s more after a restart, when hearing nothing may only mean that DDS has yet to find the stick.
MAX_STEP = 0.25  # s. Over a longer gap between updates we were not listening, which is not the same as silence.


class NeutralGate:
    """Shuts on a stop, and opens once the stop is over and the input is neutral.

    Give every input to `admit`, stopped or not, and call `watch` from a timer, at 4 Hz or more.
    """

    def __init__(self, *, deadband: float = DEADBAND, is_open: bool = False) -> None:
        self.is_open = is_open
        self._deadband = deadband
        self._stopped = self.is_neutral = False
        self._silence = 0.0 if is_open else -DISCOVERY
        self._updated: float | None = None

    def hold(self, stopped: bool) -> None:
        """Say whether the robot is stopped. Saying it again changes nothing."""
        self._stopped = stopped
        self._settle()

    def admit(self, now: float, axes: Iterable[float]) -> bool:
        """Whether this input may move the robot. NaN is not neutral."""
        self.is_neutral = all(abs(axis) <= self._deadband for axis in axes)
        self._silence, self._updated = 0.0, now
        self._settle()
        return self.is_open

    def watch(self, now: float) -> None:
        """Count the silence since the last input."""
        if self._updated is not None:
            self._silence += min(max(now - self._updated, 0.0), MAX_STEP)
        self._updated = now
        self.is_neutral |= self._silence >= SILENCE
        self._settle()

    def _settle(self) -> None:
        self.is_open = not self._stopped and (self.is_open or self.is_neutral)
