import json
from pathlib import Path

import pytest
from geometry_msgs.msg import Twist
from std_msgs.msg import String

from obedience_ros.bringup import graph
from obedience_ros.cli import main
from obedience_ros.storage import state_folder

pytest.importorskip("rosbags")

BODY = {"radius": 0.2, "max_speed": 0.8, "max_turn": 1.5, "max_accel": 1.0, "max_turn_accel": 3.0}


def test_a_stop_is_recorded_replayed_reported_and_forgotten(start, probe, tmp_path, capsys):
    def replay(*words):
        assert main(["replay", str(incident), "--json", *words]) == 0
        return json.loads(capsys.readouterr().out)

    folder = tmp_path / "records"
    start("recorder", folder=str(folder), after=0.5)
    assistant, switch, simulator = graph.simulation(BODY, driver="tremor", world="clutter", seed=1)
    for node in (assistant.having(operator="Rider 1", steering="always"), switch, simulator):
        start(node)
    probe.client("recorder/save")
    decisions = probe.listen(String, "assistant/decisions", read=lambda text: json.loads(text.data))
    probe.wait(lambda: sum(any(one["command"]) for one in decisions) > 150, "a drive")
    assert {"time", "pose", "gap"} <= {key for key, value in decisions[-1].items() if value is not None}
    probe.call("off_switch/stop")
    probe.wait(lambda: list(folder.glob("*/*.mcap")), "an incident")
    incident = Path(probe.call("recorder/save").message)

    same = replay()
    assert same["matches"] >= 0.99 and same["seconds"]["judged"] > 2 and same["obeyed"] < 0.95
    assert same["incident"]["operator"] == "Rider 1"
    (other := tmp_path / "other.yaml").write_text("steering: never")
    assert replay("--params", str(other))["matches"] < 0.9

    with incident.open("rb") as file:
        reader = pytest.importorskip("mcap.reader").make_reader(file, validate_crcs=True)
        topics = {channel.topic for _, channel, _ in reader.iter_messages()}
    commands = {"/cmd_vel", "/cmd_vel_teleop", "/cmd_vel_assisted", "/off_switch/status"}
    assert {"/scan", "/odom", *(f"/recorded{topic}" for topic in commands)} <= topics and not commands & topics
    assert replay("--orders", "/cmd_vel_teleop")["seconds"]["judged"] > 2
    assert probe.node.count_subscribers("/cmd_vel_assisted") == 1

    assert main(["report", str(folder), "-o", str(tmp_path / "page.html")]) == 0
    assert "The off switch stopped the robot" in (tmp_path / "page.html").read_text()
    assert probe.call("assistant/forget").success
    probe.wait(lambda: not list(folder.glob("*/*.mcap")), "the records to go")


def test_the_recorder_is_no_listener_and_saves_without_an_assistant(start, probe, processes):
    start("recorder")
    start("off_switch")
    statuses = probe.listen(String, "off_switch/status", read=lambda text: json.loads(text.data))
    probe.wait(lambda: probe.node.count_subscribers("/cmd_vel"), "the recorder to listen")
    probe.publisher(Twist, "cmd_vel_assisted", listeners=0)
    since = len(statuses) + 6
    probe.wait(lambda: any("nothing listens" in str(one["problems"]) for one in statuses[since:]), "no listener")
    incident = Path(probe.call("recorder/save").message)
    assert incident.is_file() and processes.home in incident.parents
    assert probe.call("recorder/forget").success and not incident.exists()


def test_the_assistant_forgets_the_records_of_a_recorder_that_has_ended_and_no_others(start, probe, tmp_path):
    neighbours = tmp_path / "records" / "default" / "2026-03-01.json"
    usual = state_folder() / "records" / "default" / "2026-03-01.json"
    for file in (neighbours, usual):
        file.parent.mkdir(parents=True)
        file.touch()
    recorder = start("recorder", folder=str(disk := tmp_path / "disk"))
    start("assistant", **BODY, profile_folder=str(tmp_path / "profiles"))
    incident = Path(probe.call("recorder/save").message)
    recorder.stop()

    unplugged = disk.rename(tmp_path / "unplugged")
    answer = probe.call("assistant/forget")
    assert not answer.success and f"cannot reach the records in {disk}" in answer.message and not usual.exists()
    unplugged.rename(disk)
    assert incident.exists() and probe.call("assistant/forget").success
    assert not incident.exists() and neighbours.exists()
