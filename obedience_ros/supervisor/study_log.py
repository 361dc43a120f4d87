"""A study's log: every round, as a CSV file that `obedience fit` and `obedience replay` read.

It has a row for each option: `round`, `action`, `ordered`, what happened in `round.*`, and then the features.
Whenever a profile is opened, it is copied with the settings to the folder NAME.starts, and `round.start` names it.
"""

import csv
import io
import json
import re
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from obedience_ros import profiles, storage
from obedience_ros.errors import StorageError
from obedience_ros.supervisor.messages import Order
from obedience_ros.supervisor.operator_policy import MIGRATIONS, OperatorPolicy
from obedience_ros.supervisor.replies import Action, Refusal

KEYS = ("round", "action", "ordered")
FACTS = (
    *("version", "time", "id", "operator", "policy", "may_act_unasked", "start", "insist", "veto"),
    *("proposed", "answer", "confidence", "taken", "outcome"),
)
"""The `round.*` columns. `veto` says whether the last override was objected to `before` this round, or `during` it."""
VERSION, MAX_FEATURE_COLUMNS = 1, 2000
_HEADER = [*KEYS, *(f"round.{fact}" for fact in FACTS)]
_RESERVED = {*KEYS, "true", "false", "yes", "no", "na", "null", "nan", "inf", "infinity"}


def write_cell(value: Any) -> str:
    """A value as a CSV cell. Text that is not plain words is written as a JSON string, with its quotes.

    A spreadsheet then never takes it for a number, a formula or two cells.
    """
    if not isinstance(value, str):
        return "" if value is None else str(value).lower()
    if re.fullmatch(r"[^\W\d]\w*( \w+)*", value) and value.lower() not in _RESERVED:
        return value
    return re.sub(r"[,;|]| (?= )", lambda mark: f"\\u{ord(mark[0]):04x}", json.dumps(value))


def read_cell(text: str) -> str:
    """The text that `write_cell` was given."""
    try:
        return json.loads(text) if text.startswith('"') else text
    except ValueError:
        return text


def starts_folder(log: Path) -> Path:
    """Where the profiles that a log's rounds began with are."""
    return log.with_name(f"{log.name}.starts")


class StudyLog:
    """Appends to the log at `path`. Raises `StorageError` if that is another kind of file, or another node has it.

    Later trouble stands in `problem`, and what could not be written is tried again with the next round.
    """

    def __init__(self, path: Path) -> None:
        self.path, self.problem, self._lock = path, "", ExitStack()
        self._rows: list[list[str]] = []
        self._starts: dict[str, dict[str, Any]] = {}
        self._start: str | None = None
        try:
            self._lock.enter_context(storage.locked(starts_folder(path)))
            path.touch(mode=0o600)
            self._written, self._round = _reopen(path)
        except (OSError, ValueError, csv.Error) as error:
            raise StorageError(f"cannot use the log_file {path}: {error}") from None
        self._features = dict.fromkeys(map(read_cell, self._written[len(_HEADER) :]))

    def start(self, learner: OperatorPolicy) -> None:
        """Note what the next round begins with."""
        made_of = {"policy": learner.name, "settings": vars(learner.settings), "prior_weights": learner.prior_weights}
        self._start = f"profile_{time.time_ns()}"
        self._starts[self._start] = {**made_of, "state": learner.state()}

    def add(self, order: Order, reply: Action | Refusal, may_act_unasked: bool, veto: str | None) -> None:
        """Write a round that has ended.

        Args:
            order: The round.
            reply: How it ended.
            may_act_unasked: The grant that was in force.
            veto: Whether the last override was vetoed "before" or "during" this round, or else None.
        """
        self._round += 1
        known = {"version": VERSION, "may_act_unasked": may_act_unasked, "insist": order.insist, "veto": veto}
        known |= {**vars(reply), "taken": reply.action, "start": self._start}
        facts = [write_cell(known[fact]) for fact in FACTS]
        self._start = None
        new = [name for name in order.values if name not in self._features]
        self._features |= dict.fromkeys(new[: MAX_FEATURE_COLUMNS - len(self._features)])
        for row, option in enumerate(order.options):
            cells = (write_cell(order.values[name][row]) if name in order.values else "" for name in self._features)
            self._rows.append([str(self._round), write_cell(option), str(int(row == order.index)), *facts, *cells])
        self.flush()

    def flush(self) -> None:
        """Write whatever is waiting."""
        try:
            for name in list(self._starts):
                path = starts_folder(self.path) / f"{name}.json"
                storage.save(path, profiles.FORMAT, len(MIGRATIONS) + 1, self._starts[name])
                del self._starts[name]
            header = [*_HEADER, *map(write_cell, self._features)]
            if header != self._written or not self.path.exists():
                self._replace_header(header)
            self._append(_as_csv(self._rows))
            self._rows, self.problem = [], ""
        except (OSError, StorageError) as error:
            self.problem = f"cannot write the log, so {len(self._rows)} rows are kept in memory: {error}"

    def close(self) -> None:
        """Let another node have the log."""
        self.flush()
        self._lock.close()

    def _append(self, text: bytes) -> None:
        """All or nothing, so that a full disk leaves no half round."""
        with self.path.open("ab", buffering=0) as file:
            size = file.tell()
            if file.write(text) != len(text):
                file.truncate(size)
                raise OSError("the disk is full")

    def _replace_header(self, header: list[str]) -> None:
        """New features go last, so the earlier rows stay as they are."""
        rows = self.path.read_bytes().partition(b"\n")[2] if self.path.exists() else b""
        storage.replace_file(self.path, _as_csv([header]) + rows)
        self._written = header


def _reopen(path: Path) -> tuple[list[str], int]:
    """A log's header and its last round's number. Raises `ValueError` unless rows can be appended to it."""
    advice = "if a spreadsheet has changed it, set log_file to a new file"
    with path.open("r+", encoding="utf-8", newline="") as file:
        line, last_round = file.readline(), 0
        header = next(csv.reader([line.removeprefix("\ufeff")]))
        if line and header[: len(_HEADER)] != _HEADER:
            raise ValueError(f"it holds something other than a supervisor's log; {advice}")
        for number, line in enumerate(file, 2):
            if not (cell := line.partition(",")[0].strip('" \r\n') or "0").isdecimal():
                raise ValueError(f"line {number} does not start with a round's number; {advice}")
            last_round = max(last_round, int(cell))
        file.write("\n" if line and not line.endswith("\n") else "")
    return header, last_round


def _as_csv(rows: list[list[str]]) -> bytes:
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(rows)
    return text.getvalue().encode()
