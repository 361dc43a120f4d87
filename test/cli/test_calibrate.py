import json
import math
from dataclasses import replace

import numpy as np
import pytest

from obedience_ros.bringup.arguments import RobotLaunch
from obedience_ros.bringup.parameter_files import read_robot, read_values
from obedience_ros.cli import main
from obedience_ros.commissioning.stopping import narrowest_door
from obedience_ros.teleop import Assistant, AssistantSettings

pytest.importorskip("rosbags")
from benchmarks.bags import recording
from benchmarks.calibrate import CAMERA, FRONT, REAR, SENSORS, Base, truths, verdict, wall_gap, write_drive
from obedience_ros.commissioning.calibration.result import UNITS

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
    (own := tmp_path / "robot.yaml").write_text(
        f"radius: 0.3\nmax_speed: 0.8\nmax_accel: 3.0\nmax_turn_accel: 1.0\nlidar_pose: {[*FRONT]}"
    )
    found = calibrate(drive, "--params", own, "--output", tmp_path / "measured.yaml")
    assert found["max_turn_accel"] == 1 and "stays at your 1" in found["notes"][0]
    assert found["measured"]["max_turn_accel"] == pytest.approx(BASE.max_turn_accel, rel=0.05)
    assert {verdict(name, found[name], getattr(BASE, name)) for name in UNITS.keys() - {"max_turn_accel"}} == {"good"}
    robot = read_robot([str(own), str(tmp_path / "measured.yaml")])
    written = {name: (vars(robot.assistant) | vars(robot.sensors))[name] for name in UNITS}
    assert wall_gap(BASE, {"max_accel": 3.0}) < 0 < wall_gap(BASE, written) < 0.1
    assert 1 < found["stopping_distance"] / (0.8 * BASE.reaction_time + 0.8**2 / 2 / BASE.max_accel) < 1.2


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
        assert found["max_accel"] is None and cause in " ".join(found["notes"])
    assert "too few usable" in calibrate(write_straight(tmp_path / "nan", STOPS, STOPS * math.nan))
    with recording(tmp_path / "blind") as bag:
        bag.order(0, 0.2)
    assert "no odometry" in calibrate(tmp_path / "blind")


@pytest.fixture
def sensors_file(tmp_path):
    (path := tmp_path / "sensors.yaml").write_text(json.dumps({"radius": 0.3, **SENSORS}))
    return path


@pytest.mark.parametrize(
    ("base", "words"),
    [
        (Base(max_accel=0.6, odometry="open_loop", stamped=True), "only repeats the commands"),
        (Base(odometry="none", scan_rate=5), "counted in reaction_time"),
        (Base(1.5, 3.0, 0.17, turn=0.8, lag=0.7, servo=True, kick=math.radians(3), stamped=True), ""),
    ],
    ids=["open-loop odometry", "no odometry", "kicking casters"],
)
def test_the_scans_give_safe_figures_where_odometry_cannot(tmp_path, calibrate, sensors_file, base, words):
    write_drive(tmp_path / "drive", base, seconds=40)
    found = calibrate(tmp_path / "drive", "--params", sensors_file, "--output", output := tmp_path / "measured.yaml")
    assistant, *_ = RobotLaunch(preset="whill", params_file=str(output)).nodes()
    assert ("odom" in assistant.remappings) == (base.odometry == "open_loop")
    assert ("speed_gain" in read_values([str(output)])) == (base.odometry != "wheels")
    assert {verdict(name, found[name], truth) for name, truth in truths(base).items()} == {"good"}
    assert words in " ".join(found["notes"])


def test_a_simulated_base_that_answers_at_once_is_not_taken_for_open_loop(tmp_path, calibrate, sensors_file):
    write_drive(tmp_path / "drive", Base(reaction_time=0.0, scan_latency=0.02, noise=0.0, stamped=True), seconds=20)
    found = calibrate(tmp_path / "drive", "--params", sensors_file)
    assert found["reaction_time"] < 0.1 and 0.02 <= found["scan_latency"] < 0.1


def test_wheels_that_skid_or_spin_on_blocks_are_not_believed(tmp_path, calibrate):
    """The odometry is that of a base that brakes at 2 m/s². The room shows 0.6, or no motion at all."""
    rng, wheels = np.random.default_rng(0), follow(STOPS, accel=2.0)
    beams = np.exp(1j * np.linspace(-math.pi, math.pi, 360, endpoint=False) + 1e-9j)
    for name, speeds in (("skid", follow(STOPS, accel=0.6)), ("blocks", 0 * STOPS)):
        with recording(tmp_path / name) as bag:
            for tick, x in enumerate(np.cumsum(speeds) / 20 - 3):
                bag.order(tick / 20, STOPS[tick])
                bag.odometry(tick / 20, wheels[tick] + rng.normal(0, 0.005))
                ranges = np.minimum((5 * np.sign(beams.real) - x) / beams.real, 3 / np.abs(beams.imag))
                bag.scan(tick / 20, ranges + rng.normal(0, 0.005, 360))
    skid = calibrate(tmp_path / "skid")
    assert verdict("max_accel", skid["max_accel"], 0.6) == "good" and "The scans disagree" in " ".join(skid["notes"])
    assert calibrate(tmp_path / "blocks")["max_accel"] is None


def test_it_places_a_camera_by_the_floor_and_a_second_lidar_by_the_first(tmp_path, calibrate, sensors_file):
    write_drive(tmp_path / "drive", Base(rear_error=(0.04, -0.03, 0.05), tilt_error=5.0, scan_rate=5), seconds=30)
    found = calibrate(tmp_path / "drive", "--params", sensors_file, "--output", tmp_path / "measured.yaml")
    camera = found["sensors"]["/camera/depth"]
    assert camera["tilt"] == pytest.approx(35, abs=0.5) and camera["height"] == pytest.approx(1.2, abs=0.01)
    assert camera["noise"] == pytest.approx(0.004 * 2**2, rel=0.3)
    written = read_robot([str(sensors_file), str(tmp_path / "measured.yaml")]).sensors
    assert written.lidar_pose == pytest.approx([*FRONT, *np.add(REAR, (0.04, -0.03, 0, 0, 0, 0.05))], abs=0.005)
    assert written.depth_pose == pytest.approx(np.add(CAMERA, (0, 0, 0, -math.radians(5), 0, 0)), abs=0.01)

    # With nothing to place them, they are still measured, but nothing is written over a guess at their x and y.
    found = calibrate(tmp_path / "drive")
    assert found["sensors"]["/camera/depth"]["tilt"] == pytest.approx(35, abs=0.5) and "depth_pose" not in found
    assert verdict("max_accel", found["max_accel"], 0.8) == "good" and "Nothing places /rear" in found["notes"][0]


def test_a_camera_that_faces_a_wall_gets_no_pose(tmp_path, calibrate, sensors_file):
    with recording(tmp_path / "wall") as bag:
        bag.depth(0.0, np.full((45, 80), 0.6), 42.0)
    found = calibrate(tmp_path / "wall", "--params", sensors_file)
    assert not found["sensors"] and "too little floor" in found["notes"][-1] and "has no scan" in found["notes"][0]


def test_the_guard_passes_the_narrowest_door_unslowed_and_not_one_a_little_narrower():
    robot = {"footprint": [(0.8, 0.3), (-0.3, 0.3), (-0.3, -0.3), (0.8, -0.3)], "max_speed": 1.0, "max_accel": 1.2}
    width = narrowest_door(AssistantSettings(**robot), 1.0, noise=0.0)

    def slowest(width):
        assistant, jambs = Assistant(**robot, steering="never"), [-width / 2, width / 2]
        steps = (
            assistant.step(t, (1.0, 0.0), (1.0, 0.0), [(2.5 - t, y) for y in jambs]) for t in np.arange(0, 3, 0.05)
        )
        return min(step.command[0] for step in steps)

    assert slowest(width + 0.002) == 1.0 > slowest(width - 0.01)
