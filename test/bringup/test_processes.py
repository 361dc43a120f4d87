import os
import signal
import socket
import sys
from pathlib import Path

import pytest
import rclpy
from std_msgs.msg import String

from obedience_ros.bringup import processes as module
from obedience_ros.bringup.graph import NodeSpec
from obedience_ros.bringup.processes import Processes
from obedience_ros.errors import ObedienceError


def alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def test_the_domain_is_private_and_the_environment_comes_back(processes, monkeypatch):
    monkeypatch.setenv("ROS_STATIC_PEERS", "localhost")
    before = dict(os.environ)
    with Processes() as inner:
        assert inner.domain != processes.domain
        assert os.environ["ROS_HOME"] == str(inner.home)
        assert os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] == "LOCALHOST"
        assert "ROS_STATIC_PEERS" not in os.environ
    assert dict(os.environ) == before
    assert not inner.home.exists()


def test_no_middlewares_own_discovery_leads_out_of_it(monkeypatch):
    monkeypatch.setenv("ROS2_EASY_MODE", "127.0.0.1")
    monkeypatch.setenv("ZENOH_SESSION_CONFIG_URI", "robot.json5")
    monkeypatch.setenv("ZENOH_CONFIG_OVERRIDE", 'connect/endpoints=["tcp/localhost:7447"]')
    with Processes():
        assert not {"ROS2_EASY_MODE", "ZENOH_SESSION_CONFIG_URI"} & os.environ.keys()
        zenoh = dict(pair.split("=") for pair in os.environ["ZENOH_CONFIG_OVERRIDE"].split(";"))
    assert zenoh["connect/endpoints"] == "[]"
    assert "127.0.0.1" in zenoh["listen/endpoints"] and "127.0.0.1" in zenoh["scouting/multicast/interface"]


def test_a_killed_process_is_not_blamed_on_its_last_line(probe):
    with Processes() as inner:
        child = inner.run("shell", ["sh", "-c", "echo all is well; kill -9 $$"])
        probe.wait(lambda: child.exit_code)
        with pytest.raises(ObedienceError, match=r"^shell was killed by SIGKILL$"):
            inner.check()


def test_a_domain_with_a_node_in_it_is_never_taken(processes, monkeypatch):
    monkeypatch.setattr(module, "_DOMAINS", [processes.domain])
    monkeypatch.setattr(module, "_RESERVATION_PORT", 22300)
    monkeypatch.delenv("ROS_DOMAIN_ID")
    with socket.socket(type=socket.SOCK_DGRAM) as node:
        node.bind(("127.0.0.1", 7410 + 250 * processes.domain))
        with pytest.raises(ObedienceError, match="no ROS domain"), Processes():
            pass


def test_children_and_grandchildren_end_with_the_block(probe):
    with Processes() as inner:
        child = inner.run("shell", ["sh", "-c", "sleep 600 & echo $!; wait"])
        grandchild = int(probe.wait(lambda: child.output))
    probe.wait(lambda: not alive(child.pid) and not alive(grandchild))


def test_children_end_even_if_their_owner_is_killed(processes, probe, tmp_path):
    script = (
        "from obedience_ros.bringup.processes import Processes\n"
        "with Processes() as p: print(p.run('s', ['sleep', '600']).pid); p['s'].wait()"
    )
    owner = processes.run("owner", [sys.executable, "-c", script], {**os.environ, "TMPDIR": str(tmp_path)})
    orphan = int(probe.wait(lambda: owner.output))
    assert owner.kill() == -signal.SIGKILL
    probe.wait(lambda: not alive(orphan))


def test_a_crash_cuts_a_wait_short_with_its_last_words(processes, probe):
    processes.run("crasher", ["sh", "-c", "echo no disk; exit 3"])
    with pytest.raises(ObedienceError, match="crasher ended with code 3: no disk"):
        probe.wait(lambda: False)


def test_the_probe_hears_what_it_says(probe):
    heard = probe.listen(String, "words", read=lambda message: message.data)
    probe.publish("words", String(data="once"))
    probe.stream("words", String(data="again"), rate=100)
    probe.wait(lambda: "once" in heard and heard.count("again") > 2)


@pytest.mark.parametrize("with_file", [False, True])
def test_parameters_reach_ros_as_they_were_given_whatever_a_file_says(probe, tmp_path, with_file):
    (file := tmp_path / "own.yaml").write_text("/**: {ros__parameters: {a: 1}}\nx: {ros__parameters: {digits: '1'}}")
    given = {"small": 1e-5, "name": "zoë: 'yes' #1", "digits": "007", "on": True, "list": [1.0, 2.5], "names": ["a b"]}
    arguments = NodeSpec("x", {**given, "nested": [[1, 2.0]]}, [file] * with_file).ros_arguments()
    node = rclpy.create_node(
        "x",
        context=probe.context,
        cli_args=["--ros-args", *arguments],
        automatically_declare_parameters_from_overrides=True,
    )
    assert {name: node.get_parameter(name).value for name in given} == given
    assert node.get_parameter("nested").value == "[[1, 2.0]]"
    node.destroy_node()
