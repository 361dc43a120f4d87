import errno
import os
import time
from threading import Event

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from obedience_ros import storage
from obedience_ros.switch import latch as latch_module
from obedience_ros.switch.latch import Latch, left_running
from obedience_ros.switch.state import State, Stop

STOPPED = State(Stop("e-stop /e_stop", 1700000000.5), frozenset({"e-stop /e_stop"}))
VERSION_1 = (
    '{"format": "off_switch", "version": 1, '
    '"stop": {"source": "e-stop /e_stop", "time": 1700000000.5}, "held": ["e-stop /e_stop"]}'
)
RELEASED = '{"format": "off_switch", "version": 1, "stop": null, "held": []}'


@pytest.fixture
def path(tmp_path):
    return tmp_path / "latch.json"


@pytest.fixture
def latch(path):
    latch = Latch(path)
    yield latch
    latch.close(0)


@pytest.fixture
def reboot(tmp_path, monkeypatch):
    (tmp_path / "boot_id").write_text("another boot")
    return lambda: monkeypatch.setattr(latch_module, "BOOT_ID", tmp_path / "boot_id")


def reopened(path):
    latch = Latch(path)
    latch.close(30)
    return latch.found


def fail(_):
    raise OSError(errno.ENOSPC, "No space left on device")


def test_a_clean_exit_leaves_no_stop(path):
    assert [reopened(path), reopened(path)] == [State(), State()]


def test_a_crash_is_a_stop_that_then_outlives_a_reboot(latch, path, reboot):
    assert reopened(path).stop.source == "crash"
    reboot()
    assert reopened(path).stop.source == "crash"


def test_a_power_cut_is_no_stop(latch, path, reboot):
    reboot()
    assert reopened(path) == State()


def test_version_2_opens_whole(path):
    path.write_text(VERSION_1.replace(": 1,", ': 2, "running": null, "heard": [["e-stop /e_stop", "010f"]],'))
    assert reopened(path) == State(STOPPED.stop, STOPPED.held, frozenset({("e-stop /e_stop", "010f")}))


@pytest.mark.parametrize(("text", "state"), [(VERSION_1, STOPPED), (RELEASED, State())])
def test_version_1_opens_whole(path, text, state):
    path.write_text(text)
    assert reopened(path) == state


def test_the_last_of_many_changes_is_what_is_stored(latch, path):
    for state in [State(), STOPPED] * 500:
        latch.keep(state)
    assert latch.wait(30)
    assert reopened(path) == STOPPED


@pytest.mark.parametrize(
    "text",
    ["", "{}", "null", RELEASED[:-9], RELEASED.replace("1", "3"), RELEASED.replace("null", "false"), "[" * 10**5],
    ids=lambda text: text[-20:],
)
def test_a_file_that_cannot_be_read_is_a_stop_and_is_left_alone(path, text):
    path.write_text(text)
    assert reopened(path).stop.source == "state file"
    assert path.read_text() == text


@settings(max_examples=40, suppress_health_check=list(HealthCheck))
@given(st.integers(0, len(VERSION_1)), st.integers(0, 40), st.binary(max_size=4))
def test_no_damage_turns_a_stop_into_a_release(path, start, length, noise):
    path.write_bytes(VERSION_1[:start].encode() + noise + VERSION_1[start + length :].encode())
    assert reopened(path).stop


def test_a_resume_keeps_a_copy_of_a_file_that_was_not_ours(path):
    path.write_text("my notes")
    latch = Latch(path)
    latch.keep(State())
    latch.close(30)
    assert (reopened(path), latch.problem) == (State(), None)
    assert path.with_name("latch.json.unreadable").read_text() == "my notes"


@pytest.mark.parametrize("make", [os.mkdir, os.mkfifo])
def test_what_is_not_a_file_is_a_stop_and_is_never_replaced(path, make):
    make(path)
    latch = Latch(path)
    latch.keep(State())
    latch.close(30)
    assert latch.found.stop
    assert "not a regular file" in latch.problem
    assert not path.is_file()


def test_a_file_that_cannot_be_written_is_a_stop(path, monkeypatch):
    path.write_text(RELEASED)
    monkeypatch.setattr(os, "fsync", fail)
    assert reopened(path).stop.source == "state file"


def test_a_stop_on_a_full_disk_outlives_a_reboot(latch, path, monkeypatch, reboot):
    with monkeypatch.context() as full:
        full.setattr(os, "fsync", fail)
        latch.keep(STOPPED)
        assert not latch.wait(30)
        assert "No space left" in latch.problem
        latch.close(30)
    reboot()
    assert reopened(path).stop


def test_a_stop_is_written_once_the_disk_recovers(latch, path, monkeypatch):
    with monkeypatch.context() as full:
        full.setattr(os, "fsync", fail)
        latch.keep(STOPPED)
        assert not latch.wait(30)
    deadline = time.monotonic() + 30
    while latch.problem and time.monotonic() < deadline:
        time.sleep(0.01)
    assert reopened(path) == STOPPED


def test_a_disk_that_hangs_holds_up_nobody_and_the_stop_outlives_a_crash(latch, path, monkeypatch):
    recovered = Event()
    monkeypatch.setattr(storage, "save", lambda *_: recovered.wait())
    latch.keep(STOPPED)
    assert not latch.wait(0)
    assert Latch(path).found.stop
    recovered.set()


def test_only_an_unclean_exit_leaves_it_running(tmp_path):
    path = tmp_path / "latch.json"
    assert not left_running(path)
    latch = Latch(path)
    assert left_running(path)
    latch.close(timeout=30)
    assert not left_running(path)
