"""The burn-in detector (Eq. 3): obey for a while, and stay obedient if the model cannot explain the orders."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from obedience_ros.errors import InputError
from obedience_ros.schema import Count, plain, read

_ROUNDING = 1e-9  # A share of exactly 1 − ε passes.


@dataclass(frozen=True)
class DetectorState:
    """The stored form of a `Detector`."""

    seen: Count
    tripped: bool
    checks: list[bool]


class Detector:
    """Counts checks of the model, such as whether an order was undominated, and trips if too many fail.

    Without a `window` this is Eq. 3: the first `burn_in` checks decide for good, and a share of failures above
    `tolerance` (ε) trips it. With one, it goes on to judge the latest `window` checks, and once tripped it recovers
    when their share of failures is down to `recovery`, which defaults to `tolerance`.

    Read `trusted` before observing an order, so that the last order of the burn-in is obeyed too.

    Args:
        burn_in: The number of checks before the first verdict (B).
        tolerance: The share of failures above which it trips (ε).
        window: The number of recent checks that it goes on judging, or None to decide once.
        recovery: The share of failures at which it recovers.
    """

    def __init__(
        self, burn_in: int = 10, tolerance: float = 0.2, *, window: int | None = None, recovery: float | None = None
    ) -> None:
        self.burn_in, self.tolerance, self.window = burn_in, tolerance, window
        self.recovery = tolerance if recovery is None else recovery
        self.seen, self.tripped = 0, False
        self._checks: deque[bool] = deque(maxlen=window or burn_in)

    @property
    def burning_in(self) -> bool:
        """Whether it is too early to say."""
        return self.seen < self.burn_in

    @property
    def trusted(self) -> bool:
        """Whether the burn-in is over and the model has passed."""
        return not (self.burning_in or self.tripped)

    @property
    def doubt(self) -> float:
        """The share of the judged checks that failed."""
        return self._checks.count(False) / max(len(self._checks), 1)

    def observe(self, passed: bool) -> None:
        """Count one check."""
        if self.burning_in or self.window:
            self._checks.append(bool(passed))
            self.seen += 1
            limit = self.recovery if self.tripped else self.tolerance
            self.tripped = not self.burning_in and self.doubt > limit + _ROUNDING

    def state(self) -> dict[str, Any]:
        """What was counted, ready for JSON."""
        return plain(DetectorState(self.seen, self.tripped, list(self._checks)))

    def restore(self, state: Mapping[str, Any]) -> None:
        """Take up a `state()`, or raise InputError and change nothing."""
        stored = read(DetectorState, state, "the stored detector")
        if stored.seen < len(stored.checks):
            raise InputError("the stored detector has more checks than it has seen")
        self.seen, self.tripped = stored.seen, stored.tripped
        self._checks = deque(stored.checks, maxlen=self._checks.maxlen)
