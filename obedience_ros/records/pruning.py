"""Keeps the recorder's folder within its size, by deleting the incidents that matter least."""

import os
from functools import lru_cache
from pathlib import Path

from obedience_ros.errors import InputError
from obedience_ros.profiles import spare_path
from obedience_ros.records.bag import Bag
from obedience_ros.records.description import LASTING
from obedience_ros.records.folder import DAYS, INCIDENTS, RecordFolder
from obedience_ros.records.incident import read_description

TIME_STEP = 2.0
"""Seconds between two files' times that every file system tells apart. FAT is the coarsest."""


def prune(folder: RecordFolder, max_bytes: float, newest: Path) -> None:
    """Delete incidents until the folder fits: first those with no stop or request, and of each sort the oldest.

    The days' tallies always stay, and so does the last incident in that order.

    Args:
        folder: The recorder's.
        max_bytes: The limit for all operators together.
        newest: The incident that has just been written.
    """
    for stray in (file for file in folder.own_files(INCIDENTS) if not file.is_file()):
        stray.rename(spare_path(stray))
    found = {file: file.lstat() for file in folder.own_files(INCIDENTS) if file != newest}
    # A file's time is its place in the order of writing, even after the clock has been set back.
    latest = max((status.st_mtime for status in found.values()), default=0.0)
    if newest.stat().st_mtime <= latest:
        os.utime(newest, (latest + TIME_STEP,) * 2)
    found[newest] = newest.stat()
    days = sum(file.lstat().st_size for file in folder.own_files(DAYS))
    excess = days + sum(status.st_size for status in found.values()) - max_bytes
    oldest_first = sorted(found, key=lambda file: found[file].st_mtime)
    for lasting in (False, True):
        for file in oldest_first:
            if excess <= 0 or len(found) == 1:
                return
            if file in found and _lasts(file, found[file].st_mtime) == lasting:
                file.unlink(missing_ok=True)
                excess -= found.pop(file).st_size


@lru_cache(maxsize=2**14)
def _lasts(file: Path, _modified: float) -> bool:
    """Whether an incident holds a stop or a request. Its name gives only its first cause."""
    try:
        with Bag(file) as bag:
            return (description := read_description(bag)) is None or description.is_lasting
    except InputError:
        return file.stem.endswith(LASTING)
