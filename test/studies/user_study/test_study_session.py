"""Enrolment, the rows on the disk, and carrying on from them."""

import csv
import os
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from study_rig import PLAN, begin, complete

from obedience_ros.errors import InputError, SettingError
from obedience_ros.studies.user_study.analysis import analyse
from obedience_ros.studies.user_study.session import StudySession
from obedience_ros.studies.user_study.tables import ANSWERS, INTERRUPTED, TRIALS

THREE = {**PLAN["conditions"], "zq_nothing": {"help": "none"}}


def test_participants_fill_the_square_whatever_their_codes_and_keep_their_sequence(tmp_path):
    codes = ["k7", "P01", "007", "Zoë", "a-b", "P02", "P13", "k7"]
    assert [begin(tmp_path, code, conditions=THREE).record.sequence for code in codes] == [1, 2, 3, 4, 5, 6, 1, 1]
    assert begin(tmp_path, "P20", sequence=5, conditions=THREE).record.sequence == 5
    with pytest.raises(SettingError, match="already begun sequence 2"):
        begin(tmp_path, "P01", sequence=3, conditions=THREE)


@pytest.mark.parametrize("code", ["", "Ann Smith", "../P01", "=1+1", "-1", "P" * 41, "P01\n"])
def test_a_participant_is_a_code(tmp_path, code):
    with pytest.raises(InputError, match="such as P01"):
        begin(tmp_path, code)


@pytest.mark.parametrize(
    "changes", [{"repeats": 2}, {"conditions": dict(reversed(PLAN["conditions"].items()))}, {"robot": {}}]
)
def test_a_folder_holds_one_plan_on_one_kind_of_robot(tmp_path, changes):
    begin(tmp_path)
    with pytest.raises(SettingError, match="choose a new --folder"):
        begin(tmp_path, "P02", **changes)


def test_a_session_carries_on_from_every_step_and_repeats_an_interrupted_trial(tmp_path):
    session = begin(tmp_path)
    session.write(outcome=INTERRUPTED)
    for done in range(len(session.steps)):
        session = StudySession(session.folder)
        assert session.remaining == session.steps[done:]
        complete(session, steps=1)
    assert StudySession(session.folder).step is None
    with (session.folder / "trials.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["outcome"] for row in rows] == [INTERRUPTED] + ["finished"] * 6
    assert [rows[-1][name] for name in ("version", "condition", "task", "practice", "seconds", "contacts")] == [
        *("1", "zq_steers", "far", "false", "10.0", "")
    ]


def test_a_write_that_fails_changes_nothing(tmp_path, monkeypatch):
    complete(session := begin(tmp_path), steps=1)
    before = (session.folder / "trials.csv").read_bytes()
    monkeypatch.setattr(os, "fsync", lambda descriptor: os.close(-1))
    with pytest.raises(OSError, match="Bad file"):
        complete(session, steps=1)
    assert (session.folder / "trials.csv").read_bytes() == before and session.step.name == "near"


@settings(max_examples=25)
@given(st.text(st.characters(), min_size=1, max_size=30))
@example('=HYPERLINK("x");=1+1\t@a\r\n+1,"\x1f\0\ud800')
@example("1/2")
def test_text_stays_text_in_a_spreadsheet_and_comes_back_whole(tmp_path_factory, text):
    session = begin(tmp_path_factory.mktemp("study"), "007")
    del session.remaining[:10]
    session.write(text=text)
    (row,) = ANSWERS.read(session.folder)
    assert (row["participant"], row["text"]) == ("007", text)
    _, line = (session.folder / "answers.csv").read_bytes().decode().removesuffix("\n").split("\n")
    (cells,) = csv.reader([line])
    assert cells[1][0] == cells[-1][0] == '"' and not set(line) & set(";\t\r")


def test_a_file_that_a_spreadsheet_saved_is_read_and_added_to_in_its_own_shape(tmp_path):
    complete(session := begin(tmp_path), steps=2)
    path = session.folder / "trials.csv"
    lines = path.read_text().replace(",", ";").replace("10.0", "10").replace("false", "FALSE").splitlines()
    path.write_text("\ufeff" + "\r\n".join(f"{note};{line}" for note, line in zip("Nab", lines, strict=True)))
    complete(StudySession(session.folder), seconds=lambda step: 1.234, steps=1)
    assert [(row["task"], row["seconds"]) for row in TRIALS.read(session.folder)][1:] == [("near", 10), ("far", 1.23)]


def test_a_folder_of_version_1_carries_on_and_is_analysed():
    folder = Path(__file__).parent / "version_1"
    step = StudySession(folder / "P01").step
    assert (step.condition, step.name) == ("assistant", "tlx_physical")
    assert ANSWERS.read(folder / "P01")[7]["text"] == "Fine; thanks"
    assert analyse(folder).measures["seconds"].means == {"braking": 17.5, "assistant": 14.5}
