"""Every test runs offline from real robots and from the user's stored state. Tests of the core need no ROS."""

import os
import signal
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from obedience_ros.bringup.graph import NodeSpec
from obedience_ros.bringup.processes import Processes

ROOT = Path(__file__).parents[1]
HAS_ROS = find_spec("rclpy") is not None
collect_ignore = [] if HAS_ROS else ["bringup/test_processes.py", "ros", "nodes", "console", "scenarios", "gazebo"]

os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(variable, "1")
os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"  # Humble always checks a field's type, and later releases only if asked.

# A shell's background job ignores Ctrl-C, and the commands that we test with it would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("repeatable", deadline=None, derandomize=True, suppress_health_check=[HealthCheck.too_slow])
settings.load_profile("repeatable")


@pytest.fixture(autouse=True)
def processes():
    """This test's own ROS domain and ROS_HOME. What its processes printed is shown if the test fails."""
    with Processes() as running:
        yield running
        for process in running.started:
            print(f"--- {process.name} (exit code {process.exit_code})\n{process.output[-4000:]}")


@pytest.fixture
def start(processes):
    """`start("off_switch", timeout=0.5)` or `start(NodeSpec(...))` starts a node, and returns its `Process`."""
    pytest.importorskip("rclpy")

    def start_node(node, **parameters):
        return processes.start((NodeSpec(node) if isinstance(node, str) else node).having(**parameters))

    return start_node


@pytest.fixture
def probe(processes):
    """A spinning node in this test's domain. Its waits fail at once if a process crashes."""
    pytest.importorskip("rclpy")
    from obedience_ros.ros.probe import Probe

    with Probe(processes.check) as spinning:
        yield spinning
