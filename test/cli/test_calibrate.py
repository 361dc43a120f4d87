import json
import math
from dataclasses import replace

import numpy as np
import pytest

from obedience_ros.bringup.parameter_files import read_robot
from obedience_ros.cli import main

pytest.importorskip("rosbags")
from benchmarks.bags import recording
from benchmarks.calibrate import Base, verdict, wall_gap, write_drive
from obedience_ros.commissioning.calibration.calibration import UNITS

BASE = Base(max_accel=0.6, reaction_time=0.25, scan_latency=0.2, lag=0.3, speeding=0.7, noise=0.02, gain=1.05)


@pytest.fixture(scope="module")
def drive(tmp_path_factory):
    write_drive(path := tmp_path_factory.mktemp("bags") / "drive", BASE, seconds=30)
    return path


@pytest.fixture
def calibrate(capsys):
    def run(path, *words):
        code = main(["calibrate", str(path), "--json", *map(str, words)])
        printed = capsys.readouterr()
        return printed.err if code else json.loads(printed.out)

    return run


def write_straight(path, commands, speeds, twist=1.0, pace=1.0, age=0.0):
    """At 20 Hz by the stamps, which run at `pace` times the recorder's clock."""
    with recording(path) as bag:
        for tick, (command, speed, x) in enumerate(zip(commands, speeds, np.cumsum(speeds) / 20, strict=True)):
            bag.order(tick / 20 / pace, command)
            bag.odometry(tick / 20 / pace + age, twist * speed, pose=(x - speed / 40, 0, 0), stamp=tick / 20)
    return path


def follow(commands, accel=1.0, delay=4):
    speeds = [0.0] * (delay + 1)
    for command in commands[: -delay - 1]:
        speeds.append(speeds[-1] + np.clip(command - speeds[-1], -accel / 20, accel / 20))
    return speeds


STOPS = np.tile(np.repeat((0.0, 0.8), 40), 4)


def test_its_file_is_near_the_truth_on_the_safe_side_and_stops_short_of_a_wall(drive, calibrate, tmp_path):
    (own := tmp_path / "robot.yaml").write_text("radius: 0.3\nmax_speed: 0.8\nmax_accel: 3.0\nmax_turn_accel: 1.0")
    found = calibrate(drive, "--params", own, "--output", tmp_path / "measured.yaml")
    assert found["max_turn_accel"] == 1 and "stays at your 1" in found["notes"][0]
    assert found["measured"]["max_turn_accel"] == pytest.approx(BASE.max_turn_accel, rel=0.05)
    assert {verdict(name, found[name], getattr(BASE, name)) for name in UNITS.keys() - {"max_turn_accel"}} == {"good"}
    robot = read_robot([str(own), str(tmp_path / "measured.yaml")])
    written = {name: (vars(robot.assistant) | vars(robot.sensors))[name] for name in UNITS}
    assert wall_gap(BASE, {"max_accel": 3.0}) < 0 < wall_gap(BASE, written) < 0.1


def test_it_prints_writes_and_draws_but_never_replaces_a_file_of_the_users(tmp_path, monkeypatch, capsys, calibrate):
    pytest.importorskip("matplotlib")
    monkeypatch.chdir(tmp_path)
    bag = write_straight(tmp_path / "drive", STOPS, follow(STOPS))
    (own := tmp_path / "robot.yaml").write_text("max_accel: 0.2")
    assert main(["calibrate", str(bag), "--params", str(own), "--allow-higher"]) == 0
    assert "never changed its turn" in (printed := capsys.readouterr().out) and "no LaserScan" in printed
    assert "max_accel: 0.9" in (tmp_path / "out/calibration.yaml").read_text()
    assert (tmp_path / "out/calibration.png").exists()
    assert "left alone" in calibrate(bag, "--output", own) and own.read_text() == "max_accel: 0.2"


def test_one_weak_stretch_sets_the_braking(tmp_path, calibrate):
    write_drive(tmp_path / "drive", replace(BASE, lag=0.0), seconds=40, worn_after=30)
    assert calibrate(tmp_path / "drive")["max_accel"] == pytest.approx(0.55 * BASE.max_accel, abs=0.06 * BASE.max_accel)


@pytest.mark.parametrize("fault", [{"twist": 0.0}, {"twist": -1.0}, {"pace": 0.4}, {"age": 0.2}])
def test_a_wrong_twist_a_slow_simulator_or_late_odometry_changes_nothing(tmp_path, calibrate, fault):
    found = calibrate(write_straight(tmp_path / "drive", STOPS, follow(STOPS), **fault))
    assert (verdict("max_accel", found["max_accel"], 1), verdict("", found["reaction_time"], 0.2)) == ("good", "good")


def test_it_says_what_a_drive_cannot_show(tmp_path, calibrate):
    gentle, noise = 0.3 * np.sin(np.arange(400) / 25), np.random.default_rng(0).normal(0, 0.01, 400)
    drives = {
        "too gentle": (gentle, follow(gentle) + noise),
        "only repeats": (STOPS, STOPS),
        "does not follow": (STOPS, noise[:320]),
    }
    for cause, drive in drives.items():
        found = calibrate(write_straight(tmp_path / cause, *drive))
        assert found["max_accel"] is None and cause in found["notes"][0]
    assert "too few usable" in calibrate(write_straight(tmp_path / "nan", STOPS, STOPS * math.nan))
    with recording(tmp_path / "blind") as bag:
        bag.order(0, 0.2)
    assert "no odometry" in calibrate(tmp_path / "blind")
