import json
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from obedience_ros.errors import SettingError
from obedience_ros.profiles import MAX_NAME, Profiles, file_stem

VERSION_1 = '{"format": "obedience_ros profile", "version": 1, "operator": "ann", "state": {"count": 3}}'
WRITER = """
import sys, pathlib
from obedience_ros.profiles import Profiles
class Busy:
    count = 0
    def state(self):
        self.count += 1
        return {"count": self.count, "padding": "x" * 200_000}
profiles = Profiles(pathlib.Path(sys.argv[1]), "ann", Busy)
profiles.flush()
print(flush=True)
while True:
    profiles.flush()
"""


class Tally:
    count = 0

    def state(self):
        return {"count": self.count}

    def restore(self, state):
        self.count = int(state["count"])


def test_a_version_1_file_opens(tmp_path):
    (tmp_path / "ann.json").write_text(VERSION_1)
    assert Profiles(tmp_path, "ann", Tally).learner.count == 3


def test_each_operator_keeps_their_own(tmp_path):
    profiles = Profiles(tmp_path, "ann", Tally)
    for count, name in enumerate(["ann", "Ann", "../Zoë"], 1):
        profiles.switch(name)
        profiles.learner.count = count
        profiles.save()
    profiles.flush()
    assert [Profiles(tmp_path, name, Tally).learner.count for name in ("ann", "Ann", "../Zoe\u0308")] == [1, 2, 3]


@given(st.lists(st.text(min_size=1, max_size=MAX_NAME).filter(str.isprintable), min_size=2, max_size=2))
def test_any_name_is_a_plain_file_name(names):
    stems = [file_stem(name) for name in names]
    assert all(stem[0].isalnum() and len(stem.encode()) <= MAX_NAME and not {*stem} & {*"/\\.*?[ "} for stem in stems)
    assert (stems[0] == stems[1]) == (names[0] == names[1])


@pytest.mark.parametrize("name", ["", "a\nb", "\0", "a\u202eb", "x" * (MAX_NAME + 1)])
def test_a_bad_name_changes_nothing(tmp_path, name):
    profiles = Profiles(tmp_path, "ann", Tally)
    with pytest.raises(SettingError, match="operator must be"):
        profiles.switch(name)
    assert profiles.operator == "ann"


@pytest.mark.parametrize(
    "damage", ["", VERSION_1[:40], "[]", VERSION_1.replace('n": 1', 'n": 2'), VERSION_1.replace("count", "other")]
)
def test_what_cannot_be_read_is_set_aside_whole(tmp_path, damage):
    for number in 1, 2:
        (tmp_path / "ann.json").write_text(damage)
        profiles = Profiles(tmp_path, "ann", Tally)
        assert profiles.learner.count == 0 and f"ann.aside-{number}" in profiles.problem
        profiles.learner.count = 5
        profiles.flush()
    assert [path.read_text() for path in tmp_path.glob("*.aside-*")] == [damage] * 2


@pytest.mark.parametrize("name", ["Anne\u00a0Marie", "علی\u200cرضا", "山田\u3000花子"])
def test_a_name_may_have_the_spaces_and_joiners_of_its_script(tmp_path, name):
    profiles = Profiles(tmp_path, name, Tally)
    profiles.learner.count = 3
    profiles.flush()
    assert Profiles(tmp_path, name, Tally).learner.count == 3


def test_forgetting_leaves_no_trace_and_spares_others(tmp_path):
    for name in "ann.json", "ann.aside-1", "ann.json.part", "ann.json.bak", "anna.json":
        (tmp_path / name).write_text(VERSION_1)
    profiles = Profiles(tmp_path, "ann", Tally)
    profiles.learner.count = 4
    profiles.save()
    profiles.forget()
    profiles.flush()
    assert profiles.learner.count == 0 and {path.name for path in tmp_path.iterdir()} == {"ann.json.bak", "anna.json"}


def test_a_failing_disk_is_reported_and_tried_again(tmp_path):
    profiles = Profiles(tmp_path / "folder", "ann", Tally)
    (tmp_path / "folder").touch()
    profiles.learner.count = 1
    profiles.flush()
    assert "cannot write" in profiles.problem
    (tmp_path / "folder").unlink()
    profiles.flush()
    assert not profiles.problem and json.loads(profiles.path.read_text())["state"] == {"count": 1}


def test_a_kill_in_mid_write_leaves_a_whole_profile(tmp_path):
    with subprocess.Popen([sys.executable, "-c", WRITER, tmp_path], stdout=subprocess.PIPE) as writer:
        try:
            writer.stdout.readline()
            for _ in range(30):  # A frozen process leaves on the disk what a killed one would.
                writer.send_signal(signal.SIGSTOP)
                assert Profiles(tmp_path, "ann", Tally).learner.count > 0
                writer.send_signal(signal.SIGCONT)
                time.sleep(0.003)
        finally:
            writer.kill()
    assert Profiles(tmp_path, "ann", Tally).learner.count > 0


def stored(folder):
    return sorted(json.loads(path.read_text())["state"]["count"] for path in folder.iterdir())


def test_a_second_holder_overwrites_nothing(tmp_path):
    first, second = Profiles(tmp_path, "ann", Tally), Profiles(tmp_path, "ann", Tally)
    for profiles, count in (second, 299), (first, 1), (second, 300), (first, 2):
        profiles.learner.count = count
        profiles.flush()
    assert Profiles(tmp_path, "ann", Tally).learner.count == 300
    assert stored(tmp_path) == [2, 300] and "ann.aside-1" in first.problem


def test_holders_that_take_turns_add_to_one_profile(tmp_path):
    first, second = Profiles(tmp_path, "ann", Tally), Profiles(tmp_path, "ann", Tally)
    for profiles, count in (first, 300), (second, 1), (first, 1):
        profiles.save()
        profiles.learner.count += count
        profiles.flush()
    assert stored(tmp_path) == [302] and not first.problem + second.problem


def test_holders_that_write_at_once_damage_nothing(tmp_path):
    def learn(profiles, counts):
        for profiles.learner.count in counts:
            profiles.flush()

    holders = [Profiles(tmp_path, "ann", Tally) for _ in range(2)]
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(learn, holders, [range(10), range(10**9, 10**9 + 10)]))
    assert stored(tmp_path) == [9, 10**9 + 9]


@pytest.mark.parametrize("returns", [False, True])
def test_a_write_that_fails_as_the_operator_changes_loses_nothing(tmp_path, returns):
    profiles = Profiles(tmp_path, "ann", Tally)
    (tmp_path / "ann.json.part").mkdir()
    profiles.learner.count = 280
    profiles.switch("bo")
    assert "cannot write" in profiles.problem and "ann" in profiles.problem
    if returns:
        profiles.switch("ann")
        assert profiles.learner.count == 280
    (tmp_path / "ann.json.part").rmdir()
    profiles.save()
    profiles.flush()
    assert not profiles.problem and stored(tmp_path) == [280]


def test_an_older_state_passes_through_each_migration_once(tmp_path):
    (tmp_path / "ann.json").write_text(VERSION_1)
    steps = [lambda state: {"count": state["count"] + 1}, lambda state: {"count": state["count"] * 10}]
    profiles = Profiles(tmp_path, "ann", Tally, migrations=steps[:1])
    profiles.learner.count += 1
    profiles.flush()
    assert Profiles(tmp_path, "ann", Tally, migrations=steps).learner.count == 50
