"""What has been learnt about each named operator, in one versioned file apiece."""

import re
import unicodedata
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from hashlib import sha256
from itertools import count
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar

from obedience_ros import storage
from obedience_ros.errors import ObedienceError, SettingError, StorageError

FORMAT, VERSION = "obedience_ros profile", 1
MAX_NAME = 200


class Learner(Protocol):
    """Anything that can be kept. `state` is a JSON-able snapshot, and `restore` raises if one does not fit."""

    def state(self) -> dict[str, Any]: ...

    def restore(self, state: dict[str, Any]) -> None: ...


L = TypeVar("L", bound=Learner)


def file_stem(operator: str) -> str:
    """The name itself if it is plain, otherwise its plain letters and a digest. Never a path, and never shared."""
    if not 0 < len(operator) <= MAX_NAME or not operator.isprintable():
        raise SettingError(f"operator must be a name of 1 to {MAX_NAME} printable characters, not {operator!r:.80}")
    if re.fullmatch(r"[a-z0-9][a-z0-9_-]*", operator):
        return operator
    name = unicodedata.normalize("NFC", operator)
    letters = "-".join(re.findall(r"[a-z0-9]+", name.lower()))[:40] or "operator"
    return f"{letters}+{sha256(name.encode()).hexdigest()[:16]}"


class Profiles(Generic[L]):
    """Holds the present `operator` and their `learner`, which `make` builds afresh.

    `switch`, `forget` and `set_aside` replace `learner`, and pass the new one to `use`. Files are written by a
    background thread, so that a slow disk delays no order. Trouble with them is not raised, but stands in `problem`.
    """

    def __init__(
        self, folder: Path, operator: str, make: Callable[[], L], use: Callable[[L], object] = lambda _: None
    ) -> None:
        self._folder, self._make, self._use = folder, make, use
        self._writer = ThreadPoolExecutor(1, "profiles")
        self._writing: Future[None] | None = None
        self._rejected = self._unwritten = ""
        self._open(operator)

    @property
    def path(self) -> Path:
        """The present operator's file."""
        return self._folder / f"{file_stem(self.operator)}.json"

    @property
    def problem(self) -> str:
        """Why this operator's profile cannot be saved or was set aside; empty if all is well."""
        return self._unwritten or self._rejected

    def save(self) -> None:
        """Start to write what has changed, unless a write is still under way. Returns at once."""
        if (self._writing is None or self._writing.done()) and (state := self.learner.state()) != self._saved:
            self._writing = self._writer.submit(self._write, state)

    def flush(self) -> None:
        """Save, and return when the disk has it. Call this at exit."""
        self._wait()
        if (state := self.learner.state()) != self._saved:
            self._write(state)

    def switch(self, operator: str) -> None:
        """Put this operator's profile away, and take up another's."""
        if file_stem(operator) != file_stem(self.operator):
            self.flush()
            self._open(operator)

    def forget(self) -> None:
        """Start afresh, and delete every file about this operator. Raises `StorageError` if one remains."""
        self._wait()
        self._start_afresh()
        try:
            for path in self._folder.glob(f"{self.path.stem}.*"):
                path.unlink()
        except OSError as error:
            raise StorageError(f"cannot delete the profile of {self.operator!r}: {error}") from error

    def set_aside(self, cause: str) -> None:
        """Start afresh, keeping the stored profile whole under another name."""
        self.flush()
        self._start_afresh()
        names = (self.path.with_suffix(f".aside-{number}") for number in count(1))
        try:
            kept = self.path.rename(next(name for name in names if not name.exists()))
            fate = f"is set aside as {kept}"
        except OSError as error:
            self._protected = True
            fate = f"is left alone, and nothing will be saved ({error})"
        self._rejected = f"the profile of {self.operator!r} {fate}: {cause}; starting obedient"

    def _open(self, operator: str) -> None:
        file_stem(operator)
        self.operator = operator
        self._start_afresh()
        try:
            if (content := storage.load(self.path, FORMAT, VERSION)) is not None:
                learner = self._make()
                learner.restore(content["state"])
                self._take_up(learner)
        except Exception as error:  # Whatever a damaged file makes a learner raise, the robot must still start.
            self.set_aside(str(error) if isinstance(error, ObedienceError) else f"it is damaged ({error!r:.200})")

    def _start_afresh(self) -> None:
        self._take_up(self._make())
        self._rejected = self._unwritten = ""
        self._protected = False

    def _take_up(self, learner: L) -> None:
        self.learner, self._saved = learner, learner.state()
        self._use(learner)

    def _wait(self) -> None:
        if self._writing is not None:
            self._writing.result()

    def _write(self, state: dict[str, Any]) -> None:
        if self._protected:
            return
        try:
            storage.save(self.path, FORMAT, VERSION, {"operator": self.operator, "state": state})
        except StorageError as error:
            self._unwritten = str(error)
        else:
            self._saved, self._unwritten = state, ""
