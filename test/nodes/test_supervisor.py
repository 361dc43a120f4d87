import json
from queue import Queue

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticArray
from rcl_interfaces.srv import GetParameters, SetParameters
from rclpy.parameter import Parameter
from sample_orders import answer, install_contrary_policy, profile, sample_order
from std_msgs.msg import String

from benchmarks.consent_game import Case
from obedience_ros import storage
from obedience_ros.profiles import FORMAT
from obedience_ros.ros.probe import PATIENCE
from obedience_ros.ros.qos import LATCHED
from obedience_ros.studies.logs.replay import read_rounds, replay_log


class Client:
    def __init__(self, probe):
        self.probe, self.replies = probe, Queue()
        self.listen("actions")
        self.summaries = probe.listen(String, "supervisor/summary", LATCHED, read=lambda it: json.loads(it.data))
        self.reports = probe.listen(DiagnosticArray, "/diagnostics", read=lambda array: array.status[0].message)

    def listen(self, topic):
        self.probe.node.create_subscription(String, topic, lambda it: self.replies.put(json.loads(it.data)), 1000)

    def reply(self):
        return self.replies.get(timeout=PATIENCE)

    def send(self, text, topic="orders"):
        self.probe.publish(topic, String(data=text))
        return self.reply()

    def ready(self):
        """Wait for two fresh summaries, by when discovery has long been over."""
        since = len(self.summaries)
        self.probe.wait(lambda: [one["ready"] for one in self.summaries[since:][-2:]] == [True] * 2, "readiness")

    def reports_that(self, words):
        self.probe.wait(lambda: any(words in report for report in self.reports), words)

    def become(self, operator):
        return self.set("operator", operator)

    def set(self, name, value):
        request = SetParameters.Request(parameters=[Parameter(name, value=value).to_parameter_msg()])
        return self.probe.call("supervisor/set_parameters", request, SetParameters).results[0].successful


@pytest.fixture
def client(probe):
    return Client(probe)


def test_the_papers_robot_obeys_then_gains_unless_it_sees_too_little(start, client):
    start("off_switch")
    start("supervisor", policy="burn_in", switch_timeout=60)
    client.ready()
    rng = np.random.default_rng(0)

    def play(seen, episodes, rounds):
        drawn, actions = Case(seen).draw(rng, episodes, rounds), []
        for episode, (tables, orders) in enumerate(zip(drawn.features.tolist(), drawn.orders, strict=True)):
            assert client.become(f"{seen} features, episode {episode}")
            for id, (table, order) in enumerate(zip(tables, orders, strict=True)):
                options = {row: dict(enumerate(features)) for row, features in enumerate(table)}
                text = json.dumps({"id": id, "order": str(order), "options": options})
                client.probe.publish("orders", String(data=text))
            actions.append([int(client.reply()["action"]) for _ in orders])
        return drawn.outcome(np.array(actions))

    outcome = play(seen=10, episodes=4, rounds=200)
    assert outcome.obedience[:, :10].all() and outcome.advantage[:, 100:].mean() > 0.9
    assert play(seen=1, episodes=2, rounds=100).obedience.all()


def test_proposals_stops_and_a_dead_switch(start, client, probe, tmp_path):
    storage.save(tmp_path / "supervisor/default.json", FORMAT, 1, {"state": profile()})
    supervisor = start("supervisor", profile_folder=tmp_path, answer_timeout=3600, switch_timeout=4)
    client.reports_that("absent")
    client.reports_that("nobody is listening")
    switch = start("off_switch")
    client.ready()
    assert "nobody is listening" in client.send(sample_order(1))["reason"]

    client.listen("proposals")
    client.ready()
    assert client.send(sample_order(2)).items() >= {"id": 2, "order": "left", "proposal": "right"}.items()
    action = client.send(answer(2, True), "answers")
    assert action.items() >= {"id": 2, "order": "left", "action": "right", "obeyed": False}.items()
    assert "proposal" not in action
    assert client.send(sample_order(3, left=(1, [])))["action"] is None
    assert "proposal" in client.send(sample_order(4, left=(6, 14)))

    probe.call("off_switch/stop")
    stopped = [client.reply(), client.reply(), client.send(sample_order(5))]
    assert [(reply["id"], reply["action"], reply["reason"]) for reply in stopped] == [
        (id, None, "stopped") for id in (2, 4, 5)
    ]
    assert [reply["outcome"] for reply in stopped] == ["withdrawn", "withdrawn", "refused"]
    probe.call("off_switch/resume")
    client.ready()
    assert client.send(sample_order(6, "right"))["obeyed"]
    switch.kill()
    assert client.reply().items() >= {"id": 6, "action": None}.items()
    assert "dead" in client.send(sample_order(7))["reason"]
    assert supervisor.stop() == 0
    assert supervisor.output.count("bad order 3: 'time' of option 'left'") == 1 and "Traceback" not in supervisor.output


def test_profiles_survive_a_kill_and_can_be_switched_and_forgotten(start, client, probe, tmp_path):
    path = tmp_path / "supervisor/ann.json"
    storage.save(path.with_name("bo.json"), FORMAT, 1, {"state": profile()})
    path.write_text("{ damaged")
    client.listen("proposals")
    start("off_switch")
    parameters = {"operator": "ann", "profile_folder": tmp_path, "answer_timeout": 0.1, "switch_timeout": 60}
    first = start("supervisor", **parameters)
    client.ready()
    client.reports_that("set aside")
    assert client.send(sample_order(1))["reason"] == "burn-in: order 1 of 10"
    probe.wait(path.exists, "a saved profile")
    first.kill()

    start("supervisor", **parameters)
    client.ready()
    assert client.send(sample_order(2))["reason"] == "burn-in: order 2 of 10"
    assert client.become("bo") and not client.become("")
    assert {"proposal", "action"} <= {*client.send(sample_order(3)), *client.reply()}
    client.reports_that("no answer came in time")
    assert client.become("ann") and probe.call("supervisor/forget").success
    assert [path.name for path in path.parent.iterdir()] == ["bo.json"]
    assert client.send(sample_order(4))["reason"] == "burn-in: order 1 of 10"


def test_another_packages_policy_runs_in_the_node(start, client, tmp_path, monkeypatch):
    install_contrary_policy(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    start("off_switch")
    start("supervisor", policy="contrary", switch_timeout=60)
    client.ready()
    assert client.send(sample_order(1))["action"] == "right"


def test_a_grant_follows_its_operator_and_the_log_replays(start, client, probe, tmp_path):
    def parameter():
        request = GetParameters.Request(names=["may_act_unasked"])
        return probe.call("supervisor/get_parameters", request, GetParameters).values[0].bool_value

    storage.save(tmp_path / "supervisor/default.json", FORMAT, 1, {"state": profile(trusted=True)})
    client.listen("proposals")
    start("off_switch")
    log = tmp_path / "study.csv"
    node = start("supervisor", profile_folder=tmp_path, log_file=log, answer_timeout=3600, switch_timeout=60)
    client.ready()
    assert client.summaries[-1]["earned"] and "timeout" in client.send(sample_order(1))
    assert client.send(answer(1, True), "answers")["outcome"] == "allowed"
    assert client.set("may_act_unasked", True)
    assert client.send(sample_order(2, left=(0.9, 10)))["outcome"] == "overridden"
    assert client.become("bo")
    probe.wait(lambda: not parameter() and not client.summaries[-1]["may_act_unasked"], "bo's own grant")
    assert client.send(json.dumps({"id": 3, "note": "x" * 8_000_000})).items() >= {"id": 3, "action": None}.items()
    assert client.send(sample_order(4))["operator"] == "bo" and client.become("default")
    probe.wait(parameter, "the grant's return")
    assert node.stop() == 0
    assert replay_log(list(read_rounds(log))).actions == ["right", "right", "left"]
