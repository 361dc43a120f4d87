"""The tally of one operator's day, and the rule for a near miss. Both read the JSON of `assistant/decisions`."""

import math
from collections import Counter, deque
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from obedience_ros import storage
from obedience_ros.errors import StorageError

FORMAT, VERSION = "obedience_ros day", 1
MAX_GAP = 0.5
"""Seconds between decisions beyond which the robot was not being driven."""
HELP = {
    "person": ("braking", "someone"),
    "drop": ("braking", "drop"),
    "obstacle": ("braking", ""),
    "steering": ("assisting", "obstacle"),
    "steadying": ("assisting", ""),
    "no_scan": ("no_scan", ""),
    "insisting": ("insisting", ""),
    "limit": ("", ""),
}
"""Each kind of help, with the mode and a word of the reason that show it. The first that fits counts."""


def kind_of_help(decision: Mapping[str, Any]) -> str:
    mode, reason = decision["mode"], decision["reason"]
    return next(kind for kind, (wanted, word) in HELP.items() if wanted in (mode, "") and word in reason)


def speed_of(decision: Mapping[str, Any]) -> float:
    """In m/s over the ground: by odometry, or else as it was sent."""
    if decision["velocity"]:
        return math.hypot(decision["velocity"][0], decision["velocity"][2])
    sent = "order" if decision["shadow"] and not decision["blocked"] else "command"
    return math.hypot(decision[sent][0], decision["sideways"][sent == "command"])


def count(decision: Mapping[str, Any], seconds: float) -> dict[str, float]:
    """What a decision that stood for so long adds to the day: `metres`, `seconds`, and those of its kind of help."""
    if not 0 < seconds < MAX_GAP:
        return {}
    added = {"metres": speed_of(decision) * seconds}
    if (any(decision["order"]) or decision["sideways"][0]) and not decision["blocked"]:
        added["seconds"] = seconds
        if decision["shadow"] or not decision["obeyed"]:
            added["shadow" if decision["shadow"] else kind_of_help(decision)] = seconds
    return added


class HardBrakeDetector:
    """A hard brake takes away a third of the top speed, against the order, at over half of the rated braking."""

    def __init__(self, max_speed: float, max_accel: float) -> None:
        self._drop = max_speed / 3
        self._window = max(2 * self._drop / max_accel, MAX_GAP)
        self._speeds: deque[tuple[float, float]] = deque()
        """Only those from while the guard was braking, so that the operator's own slowing does not count."""
        self._braked = -math.inf

    def observe(self, time: float, decision: Mapping[str, Any]) -> bool:
        """True once for each hard brake."""
        speed, ordered = speed_of(decision), math.hypot(decision["order"][0], decision["sideways"][0])
        if decision["mode"] not in ("braking", "no_scan") or ordered < 0.9 * speed:
            return False
        while self._speeds and not 0 <= time - self._speeds[0][0] <= self._window:
            self._speeds.popleft()
        self._speeds.append((time, speed))
        if min(max(earlier for _, earlier in self._speeds), ordered) - speed < self._drop:
            return False
        before, self._braked = self._braked, time
        return time - before > self._window


def read_day(path: Path) -> tuple[str, Counter[str]]:
    """The operator and the totals; none if there is no such file. Raises `StorageError`."""
    content = storage.load(path, FORMAT, VERSION) or {"totals": {}}
    totals = content.get("totals")
    if not isinstance(totals, dict) or not all(type(n) in (int, float) and 0 <= n < 1e9 for n in totals.values()):
        raise StorageError(f"{path} is damaged: its totals are not numbers")
    return str(content.get("operator", "")), Counter(totals)


def add_to_day(path: Path, operator: str, added: Counter[str]) -> None:
    """Raises `StorageError`, and leaves the file as it was."""
    storage.save(path, FORMAT, VERSION, {"operator": operator, "totals": read_day(path)[1] + added})
