"""The switch's state on disk. A thread of its own writes it, so that no disk can hold up a stop.

While the switch runs, the file names the computer's present boot. Only a clean exit takes that out, so the next start
knows of a crash even if the switch had no time to write anything.
"""

import os
import shutil
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Condition, Thread

from obedience_ros import schema, storage
from obedience_ros.errors import InputError, StorageError
from obedience_ros.switch.state import State, Stop

FORMAT, VERSION = "off_switch", 2
MIGRATIONS = (lambda content: content | {"heard": [], "running": None},)
BOOT_ID = Path("/proc/sys/kernel/random/boot_id")
RETRY = 1.0  # s between attempts on a disk that fails.
FIRST_WRITE = 3.0  # s that the disk gets at start-up to show that it can be written.
Record = tuple[State, str | None]
"""A state, and the boot in which its switch is running."""


@dataclass(frozen=True)
class LatchFile:
    """A `Record` as it is stored. No field has a default, so that a damaged file is never read as a release."""

    stop: Stop | None
    held: list[str]
    heard: list[tuple[str, str]]
    running: str | None

    def __post_init__(self) -> None:
        if self.held and not self.stop:
            raise ValueError("a button is held, but there is no stop")


def recover(record: Record, boot: str) -> State:
    """The state to start in. A switch that died during this boot may have missed a stop, or failed to store one."""
    state, running = record
    return _stopped(state, "crash") if running == boot else state


def left_running(path: Path) -> bool:
    """Whether the last switch to use this file did not exit cleanly. Unlike a `Latch`, this writes nothing."""
    with suppress(StorageError, OSError):
        return path.is_file() and bool((storage.load(path, FORMAT, VERSION, MIGRATIONS) or {}).get("running"))
    return False


class Latch:
    """Reads the file and proves that it can be written. If either fails, `found` is a stop, and `problem` says why."""

    def __init__(self, path: Path) -> None:
        self.path = Path(os.path.realpath(path))
        self.problem: str | None = None
        self._changed, self._boot = Condition(), BOOT_ID.read_text().strip()
        self._stored: Record | None = None
        self._unreadable = self._closed = False
        try:
            self.found = recover(self._read(), self._boot)
        except (InputError, StorageError, OSError) as error:
            # Leave the file alone until a resume: it may be somebody else's, and it means stopped as it is.
            self.problem, self._unreadable, self.found = str(error), True, _stopped(State(), "state file")
        self._wanted: Record = (self.found, self._boot)
        self._tried: Record | None = None
        Thread(target=self._work, daemon=True).start()
        if not self.found.stop and not self.wait(FIRST_WRITE):
            self.found = _stopped(self.found, "state file")
            self.keep(self.found)

    def keep(self, state: State, *, running: bool = True) -> None:
        """Have `state` written, and return at once."""
        with self._changed:
            self._wanted = (state, self._boot if running else None)
            self._changed.notify_all()

    def wait(self, timeout: float) -> bool:
        """Whether the state is on the disk, after at most `timeout` seconds."""
        with self._changed:
            self._changed.wait_for(lambda: self._tried == self._wanted, timeout)
            return self._stored == self._wanted

    def close(self, timeout: float) -> None:
        """Record a clean exit, and end the thread."""
        self.keep(self._wanted[0], running=False)
        self.wait(timeout)
        self._closed = True

    def _read(self) -> Record:
        self._refuse_special_file()
        if (content := storage.load(self.path, FORMAT, VERSION, MIGRATIONS)) is None:
            return State(), None
        file = schema.read(LatchFile, content, str(self.path))
        return State(file.stop, frozenset(file.held), frozenset(file.heard)), file.running

    def _work(self) -> None:
        while not self._closed:
            with self._changed:
                self._changed.wait_for(lambda: self._tried != self._wanted, RETRY)
                record = self._wanted
            if record == self._stored or self._closed:
                continue
            self._stored = self._tried = None
            try:
                if not (self._unreadable and record[0].stop):
                    self._write(*record)
                    self.problem = None
                self._stored = record
            except (StorageError, OSError) as error:
                self.problem = str(error)
            with self._changed:
                self._tried = record
                self._changed.notify_all()

    def _write(self, state: State, running: str | None) -> None:
        self._refuse_special_file()
        if self._unreadable and self.path.exists() and self.path.stat().st_size:
            shutil.copy(self.path, f"{self.path}.unreadable")
        self._unreadable = False
        file = LatchFile(state.stop, sorted(state.held), sorted(state.heard), running)
        try:
            storage.save(self.path, FORMAT, VERSION, schema.plain(file))
        except StorageError:
            if state.stop:
                with suppress(OSError):
                    os.truncate(self.path, 0)  # An empty file means stopped, and a full disk allows one.
            raise

    def _refuse_special_file(self) -> None:
        if self.path.exists() and not self.path.is_file():
            raise StorageError(f"{self.path} is not a regular file")


def _stopped(state: State, source: str) -> State:
    return replace(state, stop=state.stop or Stop(source, time.time()))
