import json
import math
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from scan_shapes import wall

from obedience_ros.cli import main
from obedience_ros.profiles import Profiles
from obedience_ros.teleop.steering.operator_model import MIGRATIONS, OperatorModel

pytest.importorskip("rosbags")
from benchmarks.bags import EPOCH, FORMATS, recording
from obedience_ros.records.replay import playback, tally

OPEN, BLOCKED = [math.inf] * 90, wall(0.19, count=90)


def write_drive(bag, frame="base_link", yaw=0.0, **order):
    """Four seconds forwards, with a wall in the way during the third."""
    for tick in range(80):
        bag.scan(tick / 20, wall(0.19, -yaw, 90) if 40 <= tick < 60 else OPEN, frame)
        bag.order(tick / 20 + 0.001, 0.2, **order)


@pytest.fixture
def replay(capsys):
    def run(path, *words, params=("--params", "turtlebot4")):
        code = main(["replay", str(path), "--json", *params, *words])
        printed = capsys.readouterr()
        assert code == 0 or len(printed.err.splitlines()) == 1
        return printed.err if code else json.loads(printed.out)

    return run


@pytest.mark.parametrize("storage", FORMATS)
def test_every_format_says_when_and_why_with_a_lidar_facing_backwards(tmp_path, replay, storage):
    path = tmp_path / ("drive.bag" if storage == "ros1" else "drive")
    with recording(path, storage) as bag:
        write_drive(bag, "laser", math.pi, topic="/base/drive", stamped=storage == "mcap")
        bag.transforms(4, [("base_link", "laser", math.pi)])
    report = replay(path)
    assert report["obeyed"] == pytest.approx(0.75, abs=0.02)
    (event,) = report["interventions"]
    assert (event["start"], event["seconds"]) == pytest.approx((2, 1), abs=0.07)
    assert (event["mode"], event["order"]) == ("braking", [0.2, 0])
    assert report["topics"] == {"orders": "/base/drive", "scans": ["/scan"], "odometry": None, "insist": None}
    if storage != "ros1":
        assert [replay(file)["obeyed"] for file in path.iterdir()] == [report["obeyed"]] * 2


def test_an_old_bag_with_no_definitions_unknown_types_and_a_damaged_message_replays(tmp_path, replay):
    with recording(tmp_path / "drive", "sqlite3") as bag:
        write_drive(bag)
        bumps = bag.writer.add_connection("/bump", "maker/msg/Bump", msgdef="maker/Gone gone", rihs01="RIHS01_0")
        bag.writer.write(bumps, EPOCH, b"\0\1\0\0")
        bag.writer.write(bag.connections["/scan"], EPOCH + 5, b"\0\1\0\0\7")
    assert replay(tmp_path / "drive")["obeyed"] == pytest.approx(0.75, abs=0.02)
    with closing(sqlite3.connect(tmp_path / "drive" / "drive.db3")) as database:
        database.executescript("DROP TABLE message_definitions; UPDATE schema SET schema_version = 3")
    report = replay(tmp_path / "drive")
    assert report["obeyed"] == pytest.approx(0.75, abs=0.02)
    assert report["notes"] == ["Skipped 1 messages: /scan could not be decoded"]


@pytest.mark.parametrize("moves", [False, True])
def test_tf_places_a_lidar_whether_or_not_it_moves(tmp_path, replay, moves):
    with recording(tmp_path / "drive.bag", "ros1") as bag:
        write_drive(bag, "/laser", math.pi / 2)
        for second in np.arange(0, 3, 0.1):
            links = [("odom", "base_link", second), ("/base_link", "/laser", math.pi / 2 + moves * second / 100)]
            bag.transforms(second, links, "/tf")
    assert replay(tmp_path / "drive.bag")["obeyed"] == pytest.approx(0.75, abs=0.03)


def test_only_moving_orders_with_fresh_scans_are_judged_and_by_time(tmp_path, replay):
    with recording(tmp_path / "drive") as bag:
        for tick in range(800):
            time, phase = tick / 100, tick // 200
            if phase < 3 and tick % 10 == 0:
                bag.scan(time, BLOCKED if phase < 2 else OPEN)
            if phase == 1 or tick % 20 == 0:
                bag.order(time + 0.001, 0.2 if phase else 0.0)
    report = replay(tmp_path / "drive")
    assert report["seconds"] == pytest.approx({"bag": 7.8, "judged": 4.4, "without_scans": 1.4}, abs=0.1)
    assert report["obeyed"] == pytest.approx(2.4 / 4.4, abs=0.02)


def test_an_order_sent_once_stands_while_the_recorded_robot_follows_it(tmp_path, replay):
    with recording(tmp_path / "drive") as bag:
        bag.order(0, 0.2)
        for tick in range(80):
            bag.scan(tick / 10, OPEN)
            bag.odometry(tick / 10, 0.2 * (10 <= tick < 40 or tick > 70))
    report = replay(tmp_path / "drive")
    assert 3.4 < report["seconds"]["judged"] < 4.1
    assert "order_heartbeat" in report["notes"][0]


def test_insisting_and_a_clock_that_was_set_in_mid_drive(tmp_path, replay):
    (tmp_path / "robot.yaml").write_text("radius: 0.175\norder_heartbeat: alive")
    with recording(tmp_path / "drive") as bag:
        for time in (0.0, 0.1, 0.2, 1e8, 1e8 + 0.1):
            bag.scan(time, BLOCKED)
            bag.insist(time)
            bag.order(time + 0.001, 0.1)
    assert replay(tmp_path / "drive", params=("--params", str(tmp_path / "robot.yaml")))["obeyed"] == 1


def test_topics_are_chosen_by_their_usual_names_or_else_by_the_user(tmp_path, replay):
    with recording(tmp_path / "drive") as bag:
        for robot in ("r1", "r2"):
            for topic in ("scan", "stable_scan"):
                bag.scan(0, OPEN, topic=f"/{robot}/{topic}")
            for topic in ("cmd_vel", "cmd_vel_teleop"):
                bag.order(0, 0.0, topic=f"/{robot}/{topic}")
    assert "/r1/cmd_vel_teleop or /r2/cmd_vel_teleop: choose with --orders" in replay(tmp_path / "drive")
    assert "did you mean '/r2/cmd_vel'" in replay(tmp_path / "drive", "--orders", "/r2/cmd_vell")
    report = replay(tmp_path / "drive", "--orders", "r2/cmd_vel")
    assert (report["topics"]["scans"], report["obeyed"]) == (["/r2/scan"], None)


def test_what_cannot_be_replayed_gets_one_line(tmp_path, replay):
    with recording(tmp_path / "blind") as bag:
        bag.order(0, 0.2)
    assert "LaserScan" in replay(tmp_path / "blind")
    whole = (tmp_path / "blind" / "blind.mcap").read_bytes()
    for name, content in {
        "a.bag": b"#ROSBAG V2.0\n",
        "b.db3": b"junk" * 99,
        "c.mcap": whole[:99],
        "d.zip": b"",
    }.items():
        (tmp_path / name).write_bytes(content)
        assert name in replay(tmp_path / name)
    assert "does not exist" in replay(tmp_path / "absent")


def test_with_no_robot_the_report_says_what_it_assumed_and_draws_it(tmp_path, capsys):
    pytest.importorskip("matplotlib")
    with recording(tmp_path / "drive") as bag:
        for tick in range(20):
            bag.scan(tick / 10, wall(0.125, count=90) if tick > 9 else OPEN)
            bag.odometry(tick / 10, 0.2, pose=(tick / 50, 0, 0))
            bag.order(tick / 10 + 0.001, 0.2)
    assert main(["replay", str(tmp_path / "drive"), "--plot", str(tmp_path / "drive.svg")]) == 0
    report = capsys.readouterr().out
    assert "Obeyed 5" in report and "Interventions: 1" in report and "--params" in report
    assert "braking" in (tmp_path / "drive.svg").read_text()


def test_a_long_drive_keeps_a_thinned_trace_and_the_longest_interventions(tmp_path, monkeypatch):
    monkeypatch.setattr(tally, "MAX_SAMPLES", 20)
    monkeypatch.setattr(tally, "MAX_INTERVENTIONS", 3)
    with recording(tmp_path / "drive") as bag:
        for tick in range(160):
            lap, phase = divmod(tick, 20)
            bag.scan(tick / 10, wall(0.121, count=90) if phase < (9 if lap == 2 else 3) else OPEN)
            bag.order(tick / 10 + 0.001, 0.2)
    result = playback.replay(tmp_path / "drive").tally
    assert result.count == 8 and len(result.interventions()) == 3
    assert max(result.interventions(), key=lambda event: event.seconds).start == pytest.approx(4, abs=0.1)
    assert 10 <= len(result.trace) <= 20 and result.trace[-1].time > 14


def test_depth_images_are_replayed_with_the_camera_info_beside_them(tmp_path, replay):
    (robot := tmp_path / "robot.yaml").write_text("depth_topics: [depth]\ndepth_pose: [0, 0, 0.4, -1.571, 0, -1.571]")
    floor = 0.4 / np.maximum((np.arange(60)[:, None] - 29.5) / 50, 0.05) + np.zeros(80)
    with recording(tmp_path / "drive") as bag:
        for tick in range(20):
            bag.depth(tick / 10, np.minimum(floor, 0.22 if tick >= 10 else 4) + tick / 1000 % 0.002, 50)
            bag.order(tick / 10 + 0.001, 0.2)
    report = replay(tmp_path / "drive", "--params", str(robot))
    assert report["obeyed"] == pytest.approx(0.53, abs=0.1) and report["topics"]["depths"] == ["/camera/depth"]


def board(x):
    return np.array([(x, y, z) for y in np.linspace(-0.5, 0.5, 60) for z in np.linspace(-0.1, 0.1, 50)])


OTHER_SENSORS = {
    "cloud": ([0, 0, 0.4, 0, 0, 0], lambda bag, time, near: bag.cloud(time, board(0.2 if near else 3), "/sensor")),
    "range": ([0.17, 0, 0.2, 0, 0, 0], lambda bag, time, near: bag.range(time, 0.03 if near else 2, "/sensor")),
    "cliff": ([0.2, 0, 0.1, 0, 1.57, 0], lambda bag, time, near: bag.range(time, 0.5 if near else 0.1, "/sensor")),
}


@pytest.mark.parametrize("kind", OTHER_SENSORS)
@pytest.mark.parametrize("lidar", [True, False])
def test_clouds_ranges_and_cliffs_are_replayed_with_or_without_a_lidar(tmp_path, replay, kind, lidar):
    pose, write = OTHER_SENSORS[kind]
    (robot := tmp_path / "robot.yaml").write_text(f"{kind}_topics: [sensor]\n{kind}_pose: {pose}")
    with recording(tmp_path / "drive") as bag:
        for tick in range(20):
            write(bag, tick / 10, tick >= 10)
            if lidar:
                bag.scan(tick / 10, OPEN)
            bag.order(tick / 10 + 0.001, 0.15)
    report = replay(tmp_path / "drive", "--params", str(robot))
    assert report["obeyed"] == pytest.approx(0.53, abs=0.06) and report["topics"][f"{kind}s"] == ["/sensor"]
    assert ("drop" in report["interventions"][0]["reason"]) == (kind == "cliff")
    if lidar:
        assert "Not used: /sensor" in replay(tmp_path / "drive")["notes"][0]


def test_a_replay_starts_from_a_stored_profile_and_leaves_it_alone(tmp_path, replay):
    profiles = Profiles(tmp_path, "rider", OperatorModel, migrations=MIGRATIONS)
    profiles.learner.preferences["max_speed"] = 0.1
    profiles.flush()
    before = (file := tmp_path / "rider.json").read_bytes()
    with recording(tmp_path / "drive") as bag:
        write_drive(bag)
    assert replay(tmp_path / "drive", "--profile", str(file))["obeyed"] == 0 and file.read_bytes() == before
    assert "no profile" in replay(tmp_path / "drive", "--profile", str(tmp_path / "nobody.json"))
