"""`obedience stop`, `resume` and `status`."""

import json
import os
import signal
import time

import pytest
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from std_msgs.msg import Bool
from switch_rig import Rig

from obedience_ros.bringup.graph import NodeSpec
from obedience_ros.cli import main
from obedience_ros.errors import ObedienceError
from obedience_ros.ros import remote
from obedience_ros.switch import local

pytestmark = pytest.mark.filterwarnings("ignore:Deprecated in favor:DeprecationWarning")


@pytest.fixture
def obedience(capsys):
    def run(*words, timeout=30):
        code = main([*words, "--timeout", str(timeout)])
        return code, "".join(capsys.readouterr())

    return run


def test_they_work_the_switch_and_say_why_the_robot_stands(start, probe, obedience):
    switch, rig = start(NodeSpec("off_switch", namespace="r1")), Rig(probe, "/r1")
    rig.drive()
    code, said = obedience("stop", "-n", "r1")
    assert (code, said[:18]) == (0, "stopped by service")
    rig.settles(0.0)

    probe.publish("/r1/e_stop", Bool(data=True))
    rig.status(lambda status: status.blockers)
    assert obedience("resume", "-n", "r1") == (1, "obedience: cannot resume: e-stop /r1/e_stop is held\n")
    code, said = obedience("status", "-n", "/r1/", "--json")
    assert (code, json.loads(said)["reasons"]) == (0, ["cannot resume: e-stop /r1/e_stop is held"])

    probe.publish("/r1/e_stop", Bool(data=False))
    rig.status(lambda status: not status.blockers)
    assert obedience("resume", "-n", "r1")[0] == 0
    assert "waiting for neutral" in obedience("status", "-n", "r1")[1]
    probe.wait(lambda: "try --namespace /r1" in obedience("stop", timeout=0.5)[1], "a hint")

    switch.send(signal.SIGSTOP)
    code, said = obedience("stop", "-n", "r1", timeout=0.5)
    assert code == 1
    assert "NOT CONFIRMED" in said


@pytest.mark.parametrize("verb", ["stop", "resume", "status"])
def test_no_answer_is_a_failure(obedience, verb):
    code, said = obedience(verb, timeout=0.1)
    assert code == 1
    assert "no off switch answered" in said


def test_a_bad_namespace_gets_one_line(obedience):
    code, said = obedience("stop", "-n", "my robot")
    assert (code, said.count("\n")) == (1, 1)


@pytest.mark.parametrize("where", ["on the robot's computer", "elsewhere"])
def test_a_stop_is_confirmed_only_at_rest_and_with_no_rival(start, probe, obedience, monkeypatch, where):
    if where == "elsewhere":
        monkeypatch.setattr(local, "_address", lambda name: f"\0obedience_ros/test/{os.getpid()}")
    else:
        monkeypatch.setattr(remote, "hidden_node", None)
    start("off_switch")
    rig, rolling = Rig(probe), Odometry()
    rolling.twist.twist.linear.x = 0.5
    odometry = probe.stream("odom", rolling)
    rig.call("stop")
    rig.status(lambda status: status.motion == "moving")
    if where != "elsewhere":
        code, said = obedience("stop", timeout=1)
        assert (code, "NOT CONFIRMED: odometry shows the robot still moving" in said) == (1, True)
    probe.node.create_timer(0.5, lambda: setattr(odometry, "message", Odometry()))
    code, said = obedience("stop")
    assert (code, said.splitlines()[-1]) == (0, "the stop is confirmed: the robot is at rest")

    probe.publisher(Twist, "cmd_vel")
    rig.status(lambda status: status.rivals)
    code, said = obedience("stop")
    assert (code, "also publishes on /cmd_vel" in said) == (1, True)


def test_a_stop_that_comes_while_resume_is_looking_for_the_switch_stands(start, probe):
    start("off_switch")
    rig = Rig(probe)
    rig.status()
    asked = time.monotonic()
    rig.call("stop")
    with remote.hidden_node("/") as node, pytest.raises(ObedienceError, match="came after this resume"):
        remote.RemoteSwitch(node, 30).resume(asked)
    assert rig.status().engaged
