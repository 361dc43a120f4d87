"""The recorder's folder: one folder for each operator, which only its owner can read."""

import re
import shutil
from contextlib import ExitStack, suppress
from hashlib import sha256
from pathlib import Path

from obedience_ros.errors import StorageError
from obedience_ros.profiles import LEFTOVERS, file_stem
from obedience_ros.storage import locked, state_folder

_DAY = "[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]"
DAYS, INCIDENTS, SET_ASIDE, DRAFTS = f"{_DAY}.json", f"{_DAY}T??-??-??*.mcap", f"{_DAY}*.aside-*", ".draft-*"
"""Glob patterns of the files that are read, which include those that a user has renamed or copied."""
_OWN_NAME = re.compile(rf"{_DAY}(T[-.\d]+_(stop|request|hard_brake|veto))?(\.json|\.mcap)?{LEFTOVERS}")
"""Exactly the names that the recorder gives. No other file is ever deleted."""


class RecordFolder:
    """`path` is the recorder's `folder` setting; if None, `records` in the state folder of this namespace's robot."""

    def __init__(self, path: str | Path | None = None, namespace: str = "/") -> None:
        self._state = state_folder(namespace).absolute()
        self.path = Path(path or self._state / "records").expanduser()
        self._lock, self._claimed = ExitStack(), False

    def claim(self) -> None:
        """Become this folder's only recorder until `release`, and delete what a killed one had half written.

        Raises:
            StorageError: If another recorder has the folder.
            OSError: If the folder cannot be made.
        """
        if self._claimed:
            return
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            self._lock.enter_context(locked(self.path))
        except StorageError:
            raise StorageError(f"another recorder already uses {self.path}: stop it, or set `folder`") from None
        self._claimed = True
        for draft in self.path.glob(f"*/{DRAFTS}"):
            shutil.rmtree(draft, ignore_errors=True)

    def release(self) -> None:
        """Let another recorder have the folder."""
        self._lock.close()

    def register(self) -> None:
        """Link a folder that is not the usual one from the robot's state, where `forget_everywhere` will find it."""
        target = self.path.absolute()
        if target not in (self._state / "records", self._state / "simulated" / "records"):
            link = self._state / "record_folders" / sha256(bytes(target)).hexdigest()[:16]
            with suppress(OSError):  # It is linked already, or else a failed disk must not end the recording.
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(target)

    def of(self, operator: str) -> Path:
        """This operator's folder, made if need be."""
        folder = self.path / file_stem(operator)
        for one in (self.path, folder):
            one.mkdir(mode=0o700, parents=True, exist_ok=True)
        return folder

    def own_files(self, pattern: str) -> list[Path]:
        """Every operator's files that match a glob pattern and that the recorder named."""
        return [file for file in self.path.glob(f"*/{pattern}") if _OWN_NAME.fullmatch(file.name)]

    def forget(self, operator: str) -> str:
        """Delete every record of this operator, and say what was done. Raises `StorageError` if a record remains."""
        folder = self.path / file_stem(operator)
        try:
            with suppress(FileNotFoundError):  # There may be none, or the assistant and the recorder may both be at it.
                for file in list(folder.iterdir()):
                    if file.match(DRAFTS):
                        shutil.rmtree(file, ignore_errors=True)
                    elif _OWN_NAME.fullmatch(file.name):
                        file.unlink(missing_ok=True)
                if any(folder.iterdir()):
                    return f"deleted the records in {folder}, but left the other files there"
                folder.rmdir()
        except OSError as error:
            raise StorageError(f"cannot delete the records of {operator!r}: {error}") from error
        return f"no records remain in {folder}"


def forget_everywhere(operator: str, namespace: str, profile_folder: str | None) -> str:
    """Delete an operator's records from each folder that this robot's recorder has used, and say what was done.

    Args:
        operator: Whose records.
        namespace: The robot's.
        profile_folder: The assistant's setting. If it is the simulator's, only simulated records are deleted.

    Raises:
        StorageError: If some records may remain. All the others have been deleted.
    """
    state = state_folder(namespace).absolute()
    if profile_folder and Path(profile_folder) == state / "simulated" / "profiles":
        return RecordFolder(state / "simulated" / "records").forget(operator)
    done, failures = [], []
    for folder in (state / "records", *sorted(state.glob("record_folders/*"))):
        try:
            if folder.is_symlink() and not folder.exists():
                raise StorageError(f"cannot reach the records in {folder.readlink()}: if gone, delete {folder}")
            done.append(RecordFolder(folder.resolve()).forget(operator))
        except (OSError, StorageError) as error:
            failures.append(str(error))
    if failures:
        raise StorageError("; ".join(failures))
    return "; ".join(done)
