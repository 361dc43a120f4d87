"""The recorder's folder: one folder for each operator, which only its owner can read, within a size limit."""

import shutil
from contextlib import suppress
from pathlib import Path

from obedience_ros.errors import StorageError
from obedience_ros.profiles import file_stem
from obedience_ros.storage import state_folder

_DAY = "[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]"
DAYS, INCIDENTS, DRAFTS = f"{_DAY}.json", f"{_DAY}T??-??-??*.mcap", ".draft-*"
"""Patterns of the names that the recorder gives. No other file is ever read or deleted."""


class RecordFolder:
    """`path` is the recorder's `folder` setting; if None, `records` in this robot's state folder."""

    def __init__(self, path: str | Path | None = None, namespace: str = "/") -> None:
        self.path = Path(path or state_folder(namespace) / "records").expanduser()

    def of(self, operator: str) -> Path:
        """This operator's folder, made if need be."""
        folder = self.path / file_stem(operator)
        for one in (self.path, folder):
            one.mkdir(mode=0o700, parents=True, exist_ok=True)
        return folder

    def prune(self, max_bytes: float, newest: Path) -> None:
        """Delete the oldest incidents until the folder is within its limit. `newest` stays, and so do the days."""
        incidents = sorted((file.stat().st_mtime, file.stat().st_size, file) for file in self._all(INCIDENTS))
        total = sum(size for _, size, _ in incidents) + sum(file.stat().st_size for file in self._all(DAYS))
        for _, size, file in (incident for incident in incidents if incident[2] != newest):
            if total <= max_bytes:
                return
            file.unlink()
            total -= size

    def remove_drafts(self) -> None:
        """Delete what a killed recorder had half written."""
        for draft in self._all(DRAFTS):
            shutil.rmtree(draft, ignore_errors=True)

    def forget(self, operator: str) -> None:
        """Delete every record of this operator, or raise `StorageError`."""
        folder = self.path / file_stem(operator)
        try:
            for file in (*folder.glob(f"{DAYS}*"), *folder.glob(INCIDENTS)):
                file.unlink(missing_ok=True)
            with suppress(FileNotFoundError):  # The assistant and the recorder may both be at it.
                for draft in folder.glob(DRAFTS):
                    shutil.rmtree(draft)
                if not any(folder.iterdir()):
                    folder.rmdir()
        except OSError as error:
            raise StorageError(f"cannot delete the records of {operator!r}: {error}") from error

    def _all(self, pattern: str) -> list[Path]:
        return list(self.path.glob(f"*/{pattern}"))
