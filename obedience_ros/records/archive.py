"""Writes the recorder's files, in a thread of its own, so that a slow disk loses no message."""

import os
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from obedience_ros.errors import StorageError
from obedience_ros.records.days import add_to_day
from obedience_ros.records.folder import RecordFolder
from obedience_ros.records.incident import RawMessage, write_incident

MAX_WAITING = 4
NICENESS = 10


class Archive:
    """Trouble with the disk is not raised, but stands in `problem`. Nothing is deleted to make room for a write."""

    def __init__(self, folder: RecordFolder, max_bytes: float) -> None:
        self.folder, self._max_bytes = folder, max_bytes
        self._thread = ThreadPoolExecutor(1, "archive", os.nice, (NICENESS,))
        self._waiting: list[Future[str]] = []
        self._unsaved = defaultdict[tuple[str, str], Counter[str]](Counter)
        self._incident_problem = self._day_problem = ""
        self._thread.submit(folder.remove_drafts)

    @property
    def problem(self) -> str:
        """Why the last incident or the day's tally is not on the disk; empty if both are."""
        return self._incident_problem or self._day_problem

    def save(
        self, operator: str, name: str, description: Mapping[str, Any], messages: Sequence[RawMessage]
    ) -> "Future[str]":
        """Start to write an incident. The result is its path, or empty if it was not written."""
        self._waiting = [job for job in self._waiting if not job.done()]
        if len(self._waiting) >= MAX_WAITING and self._waiting.pop(1).cancel():
            self._incident_problem = f"the disk is too slow for {self.folder.path}, so an incident was not saved"
        self._waiting.append(self._thread.submit(self._write, operator, name, description, messages))
        return self._waiting[-1]

    def add(self, operator: str, day: str, added: Counter[str]) -> None:
        """Start to add to a day's tally. What cannot be written is kept for the next time."""
        self._thread.submit(self._add, operator, day, added)

    def forget(self, operator: str) -> None:
        """Delete an operator's records, after any that are being written. Raises `StorageError`."""
        self._thread.submit(self._forget, operator).result()

    def close(self) -> None:
        """Return when all has been written."""
        self._thread.shutdown()

    def _write(self, operator: str, name: str, description: Mapping[str, Any], messages: Sequence[RawMessage]) -> str:
        try:
            write_incident(path := Path(self.folder.of(operator), name), description, messages)
            self.folder.prune(self._max_bytes, path)
        except Exception as error:  # Nobody may be waiting for the result, so even a fault of ours must be shown.
            self._incident_problem = f"cannot save an incident in {self.folder.path}: {error}"
            return ""
        self._incident_problem = ""
        return str(path)

    def _add(self, operator: str, day: str, added: Counter[str]) -> None:
        self._unsaved[operator, day] += added
        self._day_problem = ""
        for (name, date), totals in list(self._unsaved.items()):
            try:
                add_to_day(self.folder.of(name) / f"{date}.json", name, totals)
                del self._unsaved[name, date]
            except (OSError, StorageError) as error:
                self._day_problem = f"cannot save the day's tally: {error}"

    def _forget(self, operator: str) -> None:
        for key in [key for key in self._unsaved if key[0] == operator]:
            del self._unsaved[key]
        self.folder.forget(operator)
