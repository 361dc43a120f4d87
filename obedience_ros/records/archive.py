"""Writes the recorder's files, in a thread of its own, so that a slow disk loses no message."""

import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

from obedience_ros.profiles import file_stem
from obedience_ros.records.days import add_to_day
from obedience_ros.records.description import Description
from obedience_ros.records.folder import RecordFolder
from obedience_ros.records.incident import RawMessage, write_incident
from obedience_ros.records.pruning import prune

MAX_WHOLE, MAX_WAITING = 4, 500
"""How many unwritten incidents keep their messages, and how many keep at least their description."""
NICENESS = 10


class _Unwritten(NamedTuple):
    description: Description
    messages: Sequence[RawMessage]


class Archive:
    """What cannot be written waits in memory for `retry`, and `problem` says why. Nothing is deleted to make room.

    Raises `StorageError` if another recorder has the folder.
    """

    def __init__(self, folder: RecordFolder, max_bytes: float) -> None:
        self.folder, self._max_bytes, self.problem = folder, max_bytes, ""
        with suppress(OSError):  # The first write tries again, and reports it.
            folder.claim()
        self._incidents: dict[tuple[str, str], _Unwritten] = {}
        """By operator and file name. Both threads change it, under the lock."""
        self._lock = Lock()
        self._days = defaultdict[tuple[str, str], Counter[str]](Counter)
        """By operator and date. Only the writing thread uses it."""
        self._thread = ThreadPoolExecutor(1, "archive", os.nice, (NICENESS,))
        self._job: Future[Any] = self._thread.submit(self._write_all)

    def save(self, operator: str, name: str, description: Description, messages: Sequence[RawMessage]) -> "Future[str]":
        """Start to write an incident, in place of any earlier version of it.

        Args:
            operator: Whose it is.
            name: The file's name.
            description: What happened.
            messages: What was heard, oldest first.

        Returns:
            Its path, or empty text if it cannot be written now.
        """
        with self._lock:
            self._incidents[operator, name] = _Unwritten(description, messages)
            ranked = self._ranked()
            self._incidents.update((key, one._replace(messages=())) for key, one in ranked[MAX_WHOLE:])
            for key, _ in ranked[MAX_WAITING:]:
                del self._incidents[key]
        self._job = self._thread.submit(self._write_all)
        path = self.folder.path / file_stem(operator) / name
        return self._thread.submit(lambda: "" if self.problem and (operator, name) in self._incidents else str(path))

    def add(self, operator: str, day: str, added: Counter[str]) -> None:
        """Start to add to a day's tally.

        Args:
            operator: Whose day.
            day: The date, as 2026-03-01.
            added: The amounts, by name.
        """
        self._thread.submit(lambda: self._days[operator, day].update(added))
        self._job = self._thread.submit(self._write_all)

    def retry(self) -> None:
        """Try again to write whatever failed, unless a write is under way."""
        if self.problem and self._job.done():
            self._job = self._thread.submit(self._write_all)

    def forget(self, operator: str) -> str:
        """Delete an operator's records, the unwritten ones too, and say what was done. Raises `StorageError`."""
        return self._thread.submit(self._forget, operator).result()

    def close(self) -> None:
        """Return when all that can be written has been."""
        self._thread.submit(self._write_all)
        self._thread.shutdown()
        self.folder.release()

    def _ranked(self) -> list[tuple[tuple[str, str], _Unwritten]]:
        """Stops and requests come first, and then the newest."""
        newest_first = list(self._incidents.items())[::-1]
        return sorted(newest_first, key=lambda item: not item[1].description.is_lasting)

    def _write_all(self) -> None:
        with self._lock:
            incidents = list(self._incidents)
        writes = [(self._write_day, key) for key in self._days] + [(self._write_incident, key) for key in incidents]
        problem = ""
        for write, key in writes:
            try:
                self.folder.claim()
                write(*key)
            except Exception as error:  # Nobody may be waiting for the result, so even a fault of ours must be shown.
                problem = f"cannot write in {self.folder.path}, and will try again: {error}"
        self.problem = problem

    def _write_day(self, operator: str, day: str) -> None:
        add_to_day(self.folder.of(operator) / f"{day}.json", operator, self._days[operator, day])
        del self._days[operator, day]

    def _write_incident(self, operator: str, name: str) -> None:
        if incident := self._incidents.get((operator, name)):
            write_incident(path := Path(self.folder.of(operator), name), *incident)
            with self._lock:
                if self._incidents.get((operator, name)) is incident:
                    del self._incidents[operator, name]
            prune(self.folder, self._max_bytes, path)

    def _forget(self, operator: str) -> str:
        with self._lock:
            for unwritten in (self._incidents, self._days):
                for key in [key for key in unwritten if file_stem(key[0]) == file_stem(operator)]:
                    del unwritten[key]
        return self.folder.forget(operator)
