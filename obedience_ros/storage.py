"""Versioned JSON files that survive a crash or a power cut in mid-write."""

import fcntl
import json
import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from obedience_ros.errors import StorageError

MAX_BYTES = 256 * 2**20
_LOCK_TIMEOUT = 2.0  # s
Migration = Callable[[dict[str, Any]], dict[str, Any]]
"""Turns what one version stored into what the next would have."""


def state_folder(namespace: str = "/") -> Path:
    """Where a robot keeps its state. Robots that share a computer differ in ROS domain or namespace."""
    home = Path(os.environ.get("ROS_HOME") or "~/.ros").expanduser()
    domain = int(os.environ.get("ROS_DOMAIN_ID") or 0)
    return home / "obedience_ros" / f"domain_{domain}{namespace.rstrip('/').replace('/', '.')}"


def save(path: Path, kind: str, version: int, content: dict[str, Any]) -> None:
    """Write a JSON file that names its format and version. Raises `StorageError`.

    Args:
        path: The file, which is replaced all at once.
        kind: The format's name.
        version: The format's present version.
        content: The other keys, ready for JSON.
    """
    try:
        replace_file(path, json.dumps({"format": kind, "version": version, **content}, allow_nan=False).encode())
    except (OSError, ValueError) as error:
        raise StorageError(f"cannot write {path}: {error}") from error


def replace_file(path: Path, content: bytes) -> None:
    """Replace the file all at once, and return only when it is on the disk. Raises `OSError`."""
    draft = path.with_name(path.name + ".part")
    path.parent.mkdir(parents=True, exist_ok=True)
    draft.touch(mode=0o600)  # A profile says how steady a named person's hand is.
    draft.write_bytes(content)
    sync(draft)
    draft.replace(path)
    sync(path.parent)


def load(path: Path, kind: str, version: int, migrations: Sequence[Migration] = ()) -> dict[str, Any] | None:
    """The content that `save` was given, or None if there is no such file. Raises `StorageError` for any other file.

    Args:
        path: The file.
        kind: The format that it must name.
        version: The format's present version.
        migrations: The steps that lead up to `version`, oldest first. An older file passes through those that it needs.
    """
    try:
        with path.open("rb") as file:
            content = json.loads(file.read(min(os.fstat(file.fileno()).st_size, MAX_BYTES)))
    except FileNotFoundError:
        return None
    except (OSError, ValueError, RecursionError) as error:
        raise StorageError(f"cannot read {path}: {error}") from error
    if not isinstance(content, dict) or content.pop("format", None) != kind:
        raise StorageError(f"{path} is not a file of format {kind!r}")
    oldest = version - len(migrations)
    if (found := content.pop("version", None)) not in range(oldest, version + 1):
        raise StorageError(f"{path} has version {found!r:.20}, but this release reads version {version}")
    for migrate in migrations[int(found) - oldest :]:
        content = migrate(content)
    return content


def stamp(path: Path) -> tuple[int, ...] | None:
    """The file's inode, time and size, which change whenever it is replaced; None if there is no such file."""
    with suppress(OSError):
        status = path.stat()
        return status.st_ino, status.st_mtime_ns, status.st_size
    return None


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other nodes from writing in the folder. Raises `StorageError` if another keeps it locked for 2 s."""
    folder.mkdir(parents=True, exist_ok=True)
    descriptor, deadline = os.open(folder, os.O_RDONLY), time.monotonic() + _LOCK_TIMEOUT
    try:
        while True:
            with suppress(BlockingIOError):
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            if time.monotonic() > deadline:
                raise StorageError(f"another node has locked {folder}")
            time.sleep(0.01)
        yield
    finally:
        os.close(descriptor)


def sync(path: Path) -> None:
    """Return when this file or folder is on the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
