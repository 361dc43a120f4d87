"""The recorder's rules: what is kept in memory, when it is saved, and what is added to the day."""

from collections import Counter, defaultdict, deque
from collections.abc import Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from obedience_ros.profiles import file_stem
from obedience_ros.records.archive import Archive
from obedience_ros.records.decisions import HardBrakeDetector, HeardDecision
from obedience_ros.records.description import LASTING, Description, IncidentCause
from obedience_ros.records.incident import RawMessage
from obedience_ros.records.journal import WARM_UP
from obedience_ros.records.scene import SceneHistory
from obedience_ros.settings import Settings, setting

TALLY_PERIOD, RETRY_PERIOD = 10.0, 2.0
MAX_CAUSES = 500
"""Past this many causes in one incident, only stops and requests are added to its list."""
MAX_TRANSFORMS = 100
REACTION_TIME = 3.0
"""Seconds by which a person's stop, veto or request may follow the close approach that prompted it."""


@dataclass(frozen=True, kw_only=True)
class RecorderSettings(Settings):
    folder: str | None = setting(None, "Holds a folder of records for each operator. Unset: under `ROS_HOME`.")
    before: float = setting(30.0, "How much is saved from before an incident.", unit="s", low=1, high=600)
    after: float = setting(5.0, "How much is saved from after it.", unit="s", low=0, high=60)
    max_size: float = setting(
        2000.0, "Past this, old incidents are deleted, stops last.", unit="MB", low=0.01, high=1e7
    )
    max_memory: float = setting(250.0, "Past this, less than `before` is kept.", unit="MB", low=1, high=1e5)


@dataclass
class _Pending:
    """An incident that is saved again at `end`, with what followed it."""

    start: float
    end: float
    began: float
    """The same instant as `start`, on the ROS clock."""
    date: datetime
    reason: str
    causes: tuple[IncidentCause, ...] = ()


class Recording:
    """Times are seconds on a steady clock. Call `tick` a few times a second, and `flush` at exit."""

    def __init__(self, settings: RecorderSettings, archive: Archive) -> None:
        self._settings, self._archive = settings, archive
        self.operator, self.scene = "default", SceneHistory()
        self.transforms: deque[RawMessage] = deque(maxlen=MAX_TRANSFORMS)
        """Static ones, which are sent once and belong in every incident."""
        self._messages: deque[tuple[float, RawMessage]] = deque()
        self._bytes = 0
        self._pending: _Pending | None = None
        self._added = defaultdict[date, Counter[str]](Counter)
        self._tallied = self._retried = 0.0
        self._brakes: HardBrakeDetector | None = None
        self._last: HeardDecision | None = None

    def keep(self, time: float, message: RawMessage) -> None:
        """Add a message, and drop those that are too old or too many."""
        self._messages.append((time, message))
        self._bytes += len(message.data)
        self.scene.drop_before(self._pending.began if self._pending else message.stamp / 1e9)
        oldest = (self._pending.start if self._pending else time) - self._settings.before - WARM_UP
        while self._messages and (self._messages[0][0] < oldest or self._bytes > self._settings.max_memory * 1e6):
            self._bytes -= len(self._messages.popleft()[1].data)

    def snapshot(self, time: float, snapshot: Mapping[str, Any]) -> None:
        """Take in one of the journal's. An operator's incident holds nothing of another's driving."""
        if file_stem(operator := str(snapshot["operator"])) != file_stem(self.operator):
            self.flush(time)
            self._clear()
            self.operator = operator
        if self._brakes is None or snapshot["changed"]:
            self._brakes = HardBrakeDetector(*(snapshot["settings"][name] for name in ("max_speed", "max_accel")))

    def decision(self, time: float, decision: HeardDecision) -> None:
        if self._brakes is None:  # The operator is not known yet.
            return
        last, self._last = self._last, decision
        self.scene.add(decision)
        if last:
            self._added[date.today()].update(last.count(decision.time - last.time))
        if self._brakes.observe(decision):
            self.trigger(time, "hard_brake", decision.reason)
        if decision.vetoed:
            self.trigger(time, "veto")

    def trigger(self, time: float, kind: str, detail: str = "") -> "Future[str] | None":
        """Save what is in memory at once, in case the power is cut next. A later cause joins the same incident.

        Args:
            time: Now.
            kind: `stop`, `request`, `hard_brake` or `veto`.
            detail: What caused a stop, or why the robot braked.

        Returns:
            The file's path to come, or None if this cause waits for the incident's end.
        """
        first, now = self._pending is None, datetime.now().astimezone()
        self._added[now.date()][kind] += 1
        if self._pending is None:
            reason = self._last.reason if self._last else ""
            began = self._messages[-1][1].stamp / 1e9 if self._messages else 0.0
            self._pending = _Pending(time, time, began, now, reason)
        pending = self._pending
        pending.end = min(time, pending.start + self._settings.before) + self._settings.after
        if kind in LASTING or len(pending.causes) < MAX_CAUSES:
            pending.causes += (IncidentCause(kind, detail, time - pending.start),)
        if not (first or kind in LASTING):
            return None
        self._tally(time)
        return self._save(pending)

    def tick(self, time: float) -> None:
        if self._pending and time >= self._pending.end:
            self.flush(time)
        elif time - self._tallied >= TALLY_PERIOD:
            self._tally(time)
        if time - self._retried >= RETRY_PERIOD:
            self._retried = time
            self._archive.retry()

    def flush(self, time: float) -> None:
        """Start to write all that is not on the disk."""
        if self._pending:
            self._save(self._pending)
            self._pending = None
        self._tally(time)

    def forget(self, operator: str) -> str:
        """Delete all that is known of an operator, in memory too, and say what was done. Raises `StorageError`."""
        if file_stem(operator) == file_stem(self.operator):
            self._clear()
        return self._archive.forget(operator)

    def _clear(self) -> None:
        self._messages.clear()
        self.scene.clear()
        self._added.clear()
        self._bytes, self._pending, self._last = 0, None, None

    def _save(self, pending: _Pending) -> "Future[str]":
        messages = [message for _, message in self._messages]
        start = messages[0].stamp if messages else 0
        static = [message._replace(stamp=start) for message in self.transforms]
        when, kind = pending.date, pending.causes[0].kind
        scene = self.scene.describe(pending.began, 0.0 if kind == "hard_brake" else REACTION_TIME)
        description = Description(
            **vars(scene), operator=self.operator, time=when.isoformat(), causes=pending.causes, reason=pending.reason
        )
        name = f"{when:%Y-%m-%dT%H-%M-%S}.{when.microsecond // 1000:03}_{kind}.mcap"
        return self._archive.save(self.operator, name, description, static + messages)

    def _tally(self, time: float) -> None:
        self._tallied = time
        while self._added:
            day, added = self._added.popitem()
            if +added:
                self._archive.add(self.operator, day.isoformat(), added)
