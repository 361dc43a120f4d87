import csv
import json

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from sample_orders import profile, sample_order
from supervisor_rig import SupervisorRig

from obedience_ros.cli import main
from obedience_ros.errors import StorageError
from obedience_ros.studies.logs.replay import read_rounds, replay_log
from obedience_ros.studies.logs.table import read_log
from obedience_ros.supervisor.replies import Action, Proposal
from obedience_ros.supervisor.study_log import StudyLog, read_cell, write_cell


def study(folder, policy="consent", rounds=150, seed=0):
    """A visit with everything that can happen in one. Returns the actions taken."""
    rng, log = np.random.default_rng(seed), StudyLog(folder / "log.csv")
    rig = SupervisorRig(folder, profile(trusted=True), policy, log, burn_in=3, seed=seed)
    for id in range(rounds):
        table = rng.normal(size=(2, 2))
        values = table @ [-1.5, -0.5]
        rows = [[*row, str(rng.choice(["top", "=low", "1,5"])) if id > 60 else None] for row in table.tolist()]
        order = ("left", "right")[np.argmax(values + 1.5 * rng.gumbel(size=2))], *rows, ("risk", "time", "shelf")
        for attempt in range(1 + (rng.random() < 0.1)):
            reply = rig.order(sample_order(f"{id}.{attempt}", *order, insist=bool(rng.random() < 0.03)))[-1]
            if isinstance(reply, Proposal) and rng.random() < 0.85:
                rig.answer(reply.id, bool(values[("left", "right").index(reply.proposal)] > values.mean()))
        if rng.random() < 0.06:
            rig.switch(True)
            rig.switch(False)
        if id % 40 == 20:
            rig.profiles.learner.grant(id < 100)
        if id in (110, 125):
            rig.profiles.switch("ann" if id == 125 else "=cmd|' /C calc'!A0")
    rig.rules.close()
    return [reply for reply in rig.sent if isinstance(reply, Action)]


@pytest.mark.parametrize(("policy", "seed"), [("consent", 0), ("consent", 1), ("mixed", 0)])
def test_a_log_replays_to_the_same_actions(tmp_path, policy, seed):
    actions = study(tmp_path, policy, seed=seed) + study(tmp_path, policy, rounds=20, seed=5)
    rounds = list(read_rounds(tmp_path / "log.csv"))
    replayed = replay_log(rounds)
    acted = [action for action, round in zip(replayed.actions, rounds, strict=True) if round.facts["taken"]]
    assert acted == [action.action for action in actions] and replayed.matches == 1
    assert replayed.outcomes["allowed"] == sum(action.outcome == "allowed" for action in actions)
    assert sum(not action.obeyed for action in actions) > 5
    assert read_log(tmp_path / "log.csv").names[:2] == ("risk", "time")


def test_other_conditions_can_be_compared_and_their_new_questions_are_unanswered(tmp_path, capsys):
    study(tmp_path, "blind", rounds=60)
    conditions = ["--policy", "consent", "--policy", "irl", "--set", "estimator=map"]
    assert main(["replay", str(tmp_path / "log.csv"), "--json", *conditions]) == 0
    consent, irl = json.loads(capsys.readouterr().out)["replays"]
    assert consent["outcomes"]["unanswered"] > 3 and consent["matches"] == 1
    assert irl["outcomes"]["overridden"] > 3 and irl["matches"] < 1


@given(st.text(max_size=8))
@example("=1+1")
@example("TRUE")
@example("a;@b")
def test_a_name_stays_text_and_is_read_back(name):
    cell = write_cell(name)
    assert read_cell(" ".join(cell.split())) == name and cell[0] not in "=+-@0123456789" and not {*cell} & {*",;\t\n\r"}


def test_no_cell_of_a_log_is_a_formula(tmp_path):
    rig = SupervisorRig(tmp_path, log=StudyLog(tmp_path / "log.csv"))
    options = {"=A1": {"@x": 1, "round": "+y"}, "-B": {"@x": 2, "round": "-z"}}
    rig.order(json.dumps({"id": "=id", "order": "=A1", "options": options}))
    cells = [cell for row in csv.reader((tmp_path / "log.csv").read_text().splitlines()) for cell in row]
    assert not [cell for cell in cells if cell.startswith(tuple("=+-@"))]
    (round,) = read_rounds(tmp_path / "log.csv")
    assert (round.order.options, round.order.values) == (("=A1", "-B"), {"@x": [1, 2], "round": ["+y", "-z"]})


def test_another_file_is_never_written_to(tmp_path):
    (tmp_path / "notes.csv").write_text("mine")
    with pytest.raises(StorageError, match="something other"):
        StudyLog(tmp_path / "notes.csv")
    assert (tmp_path / "notes.csv").read_text() == "mine"


def test_a_log_that_a_spreadsheet_saved_is_continued_or_its_bad_line_is_named(tmp_path):
    rig = SupervisorRig(tmp_path, log=StudyLog(path := tmp_path / "log.csv"))
    rig.order(sample_order(1))
    rig.rules.close()
    rows = list(csv.reader(path.read_text().splitlines()))
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, quoting=csv.QUOTE_ALL).writerows(rows)
    rig = SupervisorRig(tmp_path, log=StudyLog(path))
    rig.order(sample_order(2))
    rig.rules.close()
    assert [row[0] for row in csv.reader(path.read_text().splitlines()[1:])] == ["1", "1", "2", "2"]
    path.write_text(path.read_text() + "Total,4\n")
    with pytest.raises(StorageError, match="line 6 does not start with a round's number"):
        StudyLog(path)


def test_rounds_outlast_a_failing_disk(tmp_path):
    rig = SupervisorRig(tmp_path, log=StudyLog(tmp_path / "log.csv"))
    (tmp_path / "log.csv.part").mkdir()
    assert rig.order(sample_order(1))[0].obeyed and "cannot write" in rig.rules.log.problem
    (tmp_path / "log.csv.part").rmdir()
    rig.order(sample_order(2))
    assert len(read_log(tmp_path / "log.csv").sizes) == 2 and not rig.rules.log.problem


def test_a_log_without_its_profiles_replays_and_says_so(tmp_path, capsys):
    study(tmp_path, rounds=5)
    assert main(["replay", str((tmp_path / "log.csv").rename(tmp_path / "moved.csv"))]) == 0
    shown = capsys.readouterr()
    assert "moved.csv.starts" in shown.err and "as logged" in shown.out
