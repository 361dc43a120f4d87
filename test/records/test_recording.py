import errno
import os
import stat
import subprocess
import sys

import numpy as np
import pytest

pytest.importorskip("rosbags")
from recording_rig import Rig
from rosbags.rosbag2 import Writer

from benchmarks.records import SNAPSHOT, heard
from obedience_ros.records.bag import message_types
from obedience_ros.records.folder import RecordFolder
from obedience_ros.records.incident import CLOUD, RawMessage, thinned
from obedience_ros.teleop.sensing.kinds.cloud import sample


@pytest.fixture
def rig(tmp_path):
    return Rig(tmp_path / "records")


def test_a_stop_is_on_the_disk_at_once_and_again_with_what_followed(rig):
    rig.drive(60)
    rig.recording.trigger(rig.now, "stop", "service")
    assert [one["seconds"] for one in rig.incidents()] == [pytest.approx(35, abs=0.1)]
    rig.drive(2)
    rig.drive(0.05, vetoed=True)
    rig.drive(10)
    (incident,) = rig.incidents()
    assert incident["seconds"] == pytest.approx(42, abs=0.2)
    assert [cause["kind"] for cause in incident["causes"]] == ["stop", "veto"]
    assert {stat.S_IMODE(path.stat().st_mode) for path in (rig.folder, *rig.folder.rglob("*"))} == {0o700, 0o600}


def test_only_a_hard_brake_against_the_order_is_a_near_miss(rig):
    for seconds, slowing, changes in ((8, 0.1, {}), (2, 0.8, {"order": 0.0}), (3, 0.8, {})):
        assert rig.incidents() == []
        rig.drive(5)
        rig.drive(seconds, lambda since, slowing=slowing: max(0.8 - slowing * since, 0), **changes)
    assert [one["causes"][0]["kind"] for one in rig.incidents()] == ["hard_brake"]
    assert rig.day()["hard_brake"] == 1


def test_the_day_adds_up_across_restarts_and_says_why_help_was_given(rig):
    rig.drive(10)
    rig.day()
    rig.archive.close()
    again = Rig(rig.folder)
    again.drive(4, lambda since: 0.6, cause="person")
    again.drive(2, lambda since: 0.6, shadow=True)
    again.drive(3, lambda since: 0.0, blocked=True, mode="idle")
    assert again.day() == pytest.approx({"seconds": 16, "metres": 11.6, "person": 4, "shadow": 2}, abs=0.1)


@pytest.mark.parametrize(
    ("mode", "cause", "kind"),
    [
        ("braking", "obstacle", "obstacle"),
        ("braking", "drop", "drop"),
        ("assisting", "obstacle", "steering"),
        ("assisting", "steadying", "steadying"),
        ("no_scan", "sensor_lost", "no_scan"),
        ("insisting", "obstacle", "insisting"),
        ("obeying", "limit", "limit"),
    ],
)
def test_help_is_told_by_its_cause_whatever_the_wording(mode, cause, kind):
    assert heard(0, 0.5, mode=mode, cause=cause, reason="someone should keep clear of a drop").help == kind


def test_memory_and_the_folder_keep_to_their_limits_and_other_files_stay(tmp_path):
    rig = Rig(tmp_path, max_bytes=3.5e6, max_memory=1, before=600)
    (other := RecordFolder(tmp_path).of("simulated") / "holiday.mcap").write_bytes(b"mine")
    paths = [rig.drive(60) or rig.save() for _ in range(5)]
    assert sorted(map(str, other.parent.glob("2*.mcap"))) == paths[-3:]
    rig.recording.forget("simulated")
    assert list(other.parent.iterdir()) == [other]


def test_an_operator_is_in_no_other_operators_incident_and_can_be_forgotten(rig):
    rig.drive(20)
    rig.save()
    rig.recording.snapshot(rig.now, SNAPSHOT | {"operator": "../Next One"})
    rig.drive(2)
    rig.save()
    assert {one["operator"]: round(one["seconds"]) for one in rig.incidents()} == {"simulated": 20, "../Next One": 2}
    rig.recording.trigger(rig.now, "stop")
    rig.recording.forget("../Next One")
    rig.drive(6, lambda since: 0.0, order=0.0)
    rig.day()
    assert [path.name for path in rig.folder.iterdir()] == ["simulated"]


def test_a_full_disk_loses_no_earlier_record_and_is_reported(rig, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    rig.drive(5)
    rig.save()
    before = {file: file.read_bytes() for file in rig.folder.glob("*/2*[np]")}
    with monkeypatch.context() as patch:
        patch.setattr(Writer, "write", full)
        patch.setattr(os, "fsync", full)
        rig.drive(5)
        assert rig.save() == "" and "No space" in rig.archive.problem
    assert len(before) == 2 and before == {file: file.read_bytes() for file in rig.folder.glob("*/2*[np]")}
    assert rig.save() and not rig.archive.problem and rig.day()["seconds"] == pytest.approx(10, abs=0.1)


def test_a_kill_in_mid_write_leaves_the_earlier_file_whole(rig):
    rig.drive(5)
    script = (
        "import os, sys, pathlib; from obedience_ros.records.incident import write_incident\n"
        "from types import SimpleNamespace as Empty\n"
        "os.fsync = lambda _: os.kill(os.getpid(), 9); write_incident(pathlib.Path(sys.argv[1]), Empty(), [])"
    )
    assert subprocess.run([sys.executable, "-c", script, rig.save()]).returncode == -9
    assert list(rig.folder.glob("*/.draft-*"))
    rig.archive.close()
    assert [round(one["seconds"]) for one in Rig(rig.folder).incidents()] == [5]
    assert not list(rig.folder.glob("*/.draft-*"))


def test_a_large_cloud_is_cut_to_the_points_that_the_assistant_reads():
    types, points = message_types(), np.random.default_rng(0).random((480, 640, 4), np.float32)
    make = {name.rpartition("/")[2]: kind for name, kind in types.types.items()}
    fields = [make["PointField"](name, 4 * axis, 7, 1) for axis, name in enumerate("xyz")]
    layout = (480, 640, fields, False, 16, 16 * 640, points.view(np.uint8).ravel(), False)
    whole = make["PointCloud2"](make["Header"](make["Time"](1, 2), "camera"), *layout)
    thin = thinned(RawMessage(0, "/points", CLOUD, types.serialize_cdr(whole, CLOUD))).data
    assert len(thin) < points.nbytes / 10 and np.array_equal(sample(types.deserialize_cdr(thin, CLOUD)), sample(whole))
