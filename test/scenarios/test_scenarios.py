import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from scenarios.scenarios import LAUNCHES, SCENARIOS, wait_for_nodes

from obedience_ros.ros.probe import Probe


@pytest.mark.parametrize("name", SCENARIOS)
def test_on_plain_processes(name, processes):
    launch_file, arguments, play = SCENARIOS[name]
    launch = LAUNCHES[launch_file].parse(arguments)
    nodes = {node.name: node for node in launch.nodes()}
    for node in nodes.values():
        processes.start(node)

    def crash(name):
        processes[name].kill()
        processes.start(nodes[name])

    with Probe(processes.check, namespace=launch.namespace) as probe:
        wait_for_nodes(probe, nodes.values())
        play(probe, crash)
    assert {name: processes[name].stop() for name in nodes} == dict.fromkeys(nodes, 0)


@pytest.mark.skipif(not find_spec("launch_testing"), reason="ROS's launch system is absent: no wheel of it exists")
def test_under_launch_testing():
    command = [sys.executable, "-m", "launch_testing.launch_test", str(Path(__file__).with_name("launch_tests.py"))]
    result = subprocess.run(command, capture_output=True, text=True, timeout=900)
    assert result.returncode == 0, result.stdout + result.stderr
    assert result.stderr.count("Ran 1 test") + result.stdout.count("Ran 1 test") == 2 * len(SCENARIOS)
