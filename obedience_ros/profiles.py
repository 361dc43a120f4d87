"""What has been learnt about each named operator, in one versioned file apiece."""

import os
import re
import unicodedata
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from hashlib import sha256
from itertools import count, filterfalse
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar

from obedience_ros import storage
from obedience_ros.errors import ObedienceError, SettingError, StorageError
from obedience_ros.storage import Migration

FORMAT = "obedience_ros profile"
MAX_NAME = 200
LEFTOVERS = r"(\.aside-\d+)?(\.part)?"
"""Matches what we may add to a file's name: when it is set aside, and while it is being written."""
_NOT_IN_A_NAME = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
"""Control codes, line breaks, overrides of the writing direction, and surrogates. Joiners and wide spaces are fine."""


class Storable(Protocol):
    """Anything that can be kept. `state` is a JSON-able snapshot, and `restore` raises if one does not fit."""

    def state(self) -> dict[str, Any]: ...

    def restore(self, state: dict[str, Any]) -> None: ...


L = TypeVar("L", bound=Storable)


def file_stem(operator: str) -> str:
    """An operator's name as the stem of a file: the name itself if it is plain, or else its letters and a digest.

    The stem is never a path, and no two names share one. Raises `SettingError` for a name that cannot be used.
    """
    if not 0 < len(operator) <= MAX_NAME or _NOT_IN_A_NAME.search(operator):
        raise SettingError(f"operator must be a name of 1 to {MAX_NAME} printable characters, not {operator!r:.80}")
    if re.fullmatch(r"[a-z0-9][a-z0-9_-]*", operator):
        return operator
    name = unicodedata.normalize("NFC", operator)
    letters = "-".join(re.findall(r"[a-z0-9]+", name.lower()))[:40] or "operator"
    return f"{letters}+{sha256(name.encode()).hexdigest()[:16]}"


def spare_path(path: Path) -> Path:
    """An unused name under which to set a file aside: its suffix is replaced by `.aside-1`, `.aside-2` and so on."""
    spares = (path.with_suffix(f".aside-{number}") for number in count(1))
    return next(filterfalse(os.path.lexists, spares))


def read_profile(path: Path, migrations: Sequence[Migration] = ()) -> dict[str, Any] | None:
    """All that a profile holds, its state brought up to date, or None if there is no file. Raises `StorageError`."""
    steps: list[Any] = [lambda old, step=step: {**old, "state": step(old["state"])} for step in migrations]
    try:
        content = storage.load(path, FORMAT, len(steps) + 1, steps)
        return None if content is None else {**content, "state": {**content["state"]}}
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise StorageError(f"{path} is damaged ({error!r:.200})") from error


def read_state(path: Path, migrations: Sequence[Migration] = ()) -> dict[str, Any] | None:
    """The state alone, of what `read_profile` returns."""
    return content["state"] if (content := read_profile(path, migrations)) else None


class _Profile(Generic[L]):
    """One operator's `learner`, and its file. It never replaces a file that it has not read.

    Args:
        folder: Holds one file for each operator.
        operator: Their name.
        make: Builds a learner that knows nothing yet.
        migrations: Bring a stored state up to date.
    """

    def __init__(self, folder: Path, operator: str, make: Callable[[], L], migrations: Sequence[Migration]) -> None:
        self.operator, self.path, self.version = operator, folder / f"{file_stem(operator)}.json", len(migrations) + 1
        self.notice = self.write_error = ""
        self.stamp, self.learner = storage.stamp(self.path), make()
        try:
            if (state := read_state(self.path, migrations)) is not None:
                self.learner.restore(state)
        except Exception as error:  # Whatever a damaged file makes a learner raise, the robot must still start.
            self.learner = make()
            self._set_aside(str(error) if isinstance(error, ObedienceError) else f"it is damaged ({error!r:.200})")
        self.saved = self.learner.state()

    def _set_aside(self, cause: str) -> None:
        try:
            fate = f"is set aside as {self.path.rename(spare_path(self.path))}"
        except OSError as error:
            fate = f"is left alone ({error})"
        self.stamp, self.notice = None, f"the profile of {self.operator!r} {fate}: {cause}; starting obedient"

    @property
    def changed_elsewhere(self) -> bool:
        return storage.stamp(self.path) not in (self.stamp, None)

    def write(self, state: dict[str, Any]) -> None:
        try:
            with storage.locked(self.path.parent):
                if self.changed_elsewhere:
                    self.path = spare_path(self.path)
                    self.notice = f"another node also holds the profile of {self.operator!r}: ours is now {self.path}"
                try:
                    storage.save(self.path, FORMAT, self.version, {"operator": self.operator, "state": state})
                finally:
                    self.stamp = storage.stamp(self.path)
            self.saved, self.write_error = state, ""
        except (OSError, StorageError) as error:
            self.write_error = f"cannot write the profile of {self.operator!r}, so it is kept in memory: {error}"


class Profiles(Generic[L]):
    """Holds the present `operator` and their `learner`, and keeps each operator's profile on the disk.

    A background thread writes, so that a slow disk delays no order. A failure is not raised: `problem` describes it,
    and the write is tried again. If another node changes the file, its profile is taken up. If both nodes have learnt
    something, both files are kept.

    Args:
        folder: Holds one file for each operator.
        operator: The first operator's name.
        make: Builds a learner that knows nothing yet.
        use: Called with the learner whenever it is replaced.
        migrations: Bring a stored state up to date: the first from version 1 to 2, and so on.
    """

    def __init__(
        self,
        folder: Path,
        operator: str,
        make: Callable[[], L],
        use: Callable[[L], object] = lambda _: None,
        migrations: Sequence[Migration] = (),
    ) -> None:
        self._load, self._use = lambda name: _Profile(folder, name, make, migrations), use
        self._held: dict[str, _Profile[L]] = {}  # The present profile, and earlier ones until they are written.
        self._writer = ThreadPoolExecutor(1, "profiles")
        self._writes: list[Future[None]] = []
        self._select(self._load(operator))

    @property
    def path(self) -> Path:
        """The present operator's file."""
        return self._present.path

    @property
    def problem(self) -> str:
        """Why a profile cannot be saved or was set aside; empty if all is well."""
        return next((held.write_error for held in self._held.values() if held.write_error), self._present.notice)

    def save(self) -> None:
        """Start to write what has changed, unless a write is still under way. Returns at once."""
        if not all(write.done() for write in self._writes):
            return
        self._writes = []
        for stem, held in list(self._held.items()):
            if (state := held.learner.state()) != held.saved:
                self._writes.append(self._writer.submit(held.write, state))
            elif held is not self._present:
                del self._held[stem]
            elif held.changed_elsewhere and not held.notice:
                self._select(self._load(self.operator))

    def flush(self) -> None:
        """Save, and return when the disk has it. Call this at exit."""
        wait(self._writes)
        for held in self._held.values():
            if (state := held.learner.state()) != held.saved:
                held.write(state)

    def switch(self, operator: str) -> None:
        """Save this operator's profile, and take up another's. Raises `SettingError` for a bad name."""
        if file_stem(operator) != file_stem(self.operator):
            self.flush()
            held = self._held.get(file_stem(operator))
            self._select(held if held and held.write_error else self._load(operator))

    def forget(self) -> None:
        """Start afresh, and delete each file that we wrote for this operator. Raises `StorageError` if one remains."""
        wait(self._writes)
        try:
            for path in self.path.parent.glob(f"{self.path.stem}.*"):
                if re.fullmatch(rf"[^.]+(\.json)?{LEFTOVERS}", path.name):
                    path.unlink()
        except OSError as error:
            raise StorageError(f"cannot delete the profile of {self.operator!r}: {error}") from error
        self._select(self._load(self.operator))

    def _select(self, profile: _Profile[L]) -> None:
        self._present = self._held[file_stem(profile.operator)] = profile
        self.operator, self.learner = profile.operator, profile.learner
        self._use(self.learner)
