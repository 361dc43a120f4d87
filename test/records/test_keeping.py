"""Records lose nothing that matters, whatever the disk, the clock and other people do."""

import errno
import os
import time
from datetime import date, datetime
from pathlib import Path
from threading import Event

import pytest

pytest.importorskip("rosbags")
from recording_rig import Rig
from rosbags.interfaces import QosDurability
from rosbags.rosbag2 import Reader

from benchmarks.records import SNAPSHOT
from obedience_ros.errors import StorageError
from obedience_ros.records import recording
from obedience_ros.records.bag import TRANSFORMS
from obedience_ros.records.folder import RecordFolder, forget_everywhere
from obedience_ros.records.incident import TEXT, TWIST, RawMessage
from obedience_ros.storage import state_folder


@pytest.fixture
def rig(tmp_path):
    return Rig(tmp_path / "records")


def causes(rig):
    return [[cause["kind"] for cause in one["causes"]] for one in rig.incidents()]


def test_one_riders_vetoes_push_out_no_stop_or_request_of_another(tmp_path):
    rig = Rig(tmp_path, max_bytes=5.7e5, before=1)
    for kinds in (["stop"], ["request"], ["veto", "stop"]):
        rig.drive(7)
        for kind in kinds:
            rig.recording.trigger(rig.now, kind)
        rig.day()
    rig.recording.snapshot(rig.now, SNAPSHOT | {"operator": "vetoer"})
    vetoes = [rig.drive(7) or rig.save("veto") for _ in range(5)]
    assert causes(rig) == [["stop"], ["request"], ["veto", "stop"], ["veto"]] and Path(vetoes[-1]).exists()


def test_a_folder_full_of_stops_gives_none_up_for_a_veto(tmp_path):
    rig = Rig(tmp_path, max_bytes=3e5, before=1)
    for kind in ("stop", "stop", "veto"):
        rig.drive(7)
        rig.save(kind)
    assert causes(rig) == [["stop"], ["stop"]]


def test_the_oldest_goes_first_after_the_clock_is_set_back(tmp_path):
    rig = Rig(tmp_path, max_bytes=3e5, before=1)
    paths = [rig.drive(7) or rig.save() for _ in range(2)]
    for number, path in enumerate(paths):
        os.utime(path, (time.time() + 1e6 + number,) * 2)
    paths += [rig.drive(7) or rig.save() for _ in range(2)]
    assert [Path(path).exists() for path in paths] == [False, False, True, True]


def test_every_stop_is_listed_however_many_causes_came_first(rig):
    rig.drive(1)
    for _ in range(600):
        rig.recording.trigger(rig.now, "veto")
    for source in ("e-stop /e_stop", "service"):
        rig.drive(1)
        rig.recording.trigger(rig.now, "stop", source)
    assert causes(rig)[0][-2:] == ["stop", "stop"]
    page = rig.report()
    assert page.count("The off switch stopped the robot") == 2 and page.count("it gave way") == 1


def test_a_stop_on_a_full_disk_is_written_and_counted_once_there_is_room(rig, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    rig.drive(5)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        rig.recording.trigger(rig.now, "stop", "service")
        rig.drive(6, lambda since: 0.0, order=0.0)
        assert causes(rig) == [] and "No space" in rig.archive.problem
    rig.drive(3, lambda since: 0.0, order=0.0)
    assert causes(rig) == [["stop"]] and not rig.archive.problem
    assert rig.incidents()[0]["seconds"] == pytest.approx(10, abs=0.1)
    assert '"stop": 1' in (rig.folder / "simulated" / f"{date.today()}.json").read_text()


def test_a_disk_that_hangs_through_many_stops_loses_none_and_holds_few_whole(rig, monkeypatch):
    wakes = Event()
    monkeypatch.setattr(os, "fsync", lambda _: wakes.wait(30))
    for _ in range(7):
        rig.drive(6)
        rig.recording.trigger(rig.now, "stop", "service")
        time.sleep(0.002)  # An incident is named by its millisecond.
    wakes.set()
    assert causes(rig) == [["stop"]] * 7 and sum(one["seconds"] > 1 for one in rig.incidents()) == 4


def test_a_second_recorder_is_refused_and_leaves_the_firsts_draft(rig):
    (draft := rig.archive.folder.of("simulated") / ".draft-1").mkdir()
    with pytest.raises(StorageError, match="another recorder"):
        Rig(rig.folder)
    assert draft.exists()


def test_an_empty_day_file_is_set_aside_and_the_day_is_saved(rig):
    (day := rig.archive.folder.of("simulated") / f"{date.today()}.json").touch()
    rig.drive(3)
    assert rig.day()["seconds"] == pytest.approx(3, abs=0.1) and day.with_suffix(".aside-1").exists()
    assert "is set aside" in rig.report()


def test_a_dangling_link_is_set_aside_and_pruning_goes_on(tmp_path):
    rig = Rig(tmp_path, max_bytes=3e5, before=1)
    (link := rig.archive.folder.of("simulated") / "2020-01-01T00-00-00.000_stop.mcap").symlink_to("gone")
    paths = [rig.drive(7) or rig.save() for _ in range(3)]
    assert sorted(map(str, tmp_path.glob("*/*.mcap"))) == paths[1:] and link.with_suffix(".aside-1").is_symlink()


def test_a_stop_just_before_midnight_counts_on_its_own_day(rig, monkeypatch):
    def set_clock(now):
        monkeypatch.setattr(recording, "datetime", type("Clock", (datetime,), {"now": lambda: now}))
        monkeypatch.setattr(recording, "date", type("Calendar", (date,), {"today": now.date}))

    set_clock(datetime(2026, 3, 1, 23, 59, 58))
    rig.drive(1)
    rig.recording.trigger(rig.now, "stop", "service")
    rig.drive(1, vetoed=True)
    set_clock(datetime(2026, 3, 2, 0, 0, 1))
    rig.drive(6)
    rig.incidents()
    first, second = ((rig.folder / "simulated" / f"2026-03-0{day}.json").read_text() for day in (1, 2))
    assert '"stop"' in first and '"veto"' in first and '"stop"' not in second and '"veto"' not in second


def test_forgetting_deletes_what_was_set_aside_but_keeps_a_users_copies(rig):
    folder, day = rig.archive.folder.of("simulated"), date.today()
    theirs = {f"{day}.json.bak", f"{day}T09-00-00.000_stop_kitchen.mcap"}
    for name in (*theirs, f"{day}.aside-1", f"{day}.json.part"):
        (folder / name).touch()
    rig.drive(1)
    rig.save()
    said = rig.recording.forget("simulated")
    assert {file.name for file in folder.iterdir()} == theirs and "left the other files" in said


@pytest.mark.parametrize("simulated", [False, True])
def test_a_simulated_run_and_the_real_robot_forget_only_their_own(simulated):
    days = {}
    for kind, path in ((False, None), (True, state_folder() / "simulated" / "records")):
        (folder := RecordFolder(path)).register()
        days[kind] = folder.of("ann") / "2026-03-01.json"
        days[kind].touch()
    forget_everywhere("ann", "/", str(state_folder() / "simulated" / "profiles") if simulated else None)
    assert not days[simulated].exists() and days[not simulated].exists()


def test_playing_an_incident_commands_no_robot_and_latches_its_static_transforms(rig):
    commands = {
        "/cmd_vel": f"{TWIST}Stamped",
        "/chair/cmd_vel_assisted": TWIST,
        "/e_stop": "std_msgs/msg/Bool",
        "/off_switch/status": TEXT,
    }
    rig.drive(1)
    rig.recording.transforms.append(RawMessage(0, "/tf_static", TRANSFORMS, bytes(8)))
    for topic, kind in commands.items():
        rig.recording.keep(rig.now, RawMessage(10**9, topic, kind, bytes(8)))
    with Reader(Path(rig.save())) as reader:
        offers = {one.topic: one.ext.offered_qos_profiles for one in reader.connections}
    assert not offers.keys() & commands.keys() and {f"/recorded{topic}" for topic in commands} <= offers.keys()
    assert [qos.durability for qos in offers["/tf_static"]] == [QosDurability.TRANSIENT_LOCAL]
    assert [qos.durability for qos in offers["/scan"]] == [QosDurability.VOLATILE]
