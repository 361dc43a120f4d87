"""The scenarios, on the real launch files. By hand: `launch_test test/scenarios/launch_tests.py`."""

import atexit
import os
import runpy
import shutil
import signal
import unittest
from contextlib import ExitStack
from pathlib import Path

import launch_testing
import launch_testing.actions
import launch_testing.asserts
from ament_index_python import get_packages_with_prefixes
from launch import LaunchDescription
from launch.actions import IncludeLaunchDescription, RegisterEventHandler
from launch.event_handlers import OnProcessStart
from launch.launch_description_sources import PythonLaunchDescriptionSource

from obedience_ros.bringup.processes import Processes
from obedience_ros.ros.probe import Probe

ROOT = Path(__file__).resolve().parents[2]
scenarios = runpy.run_path(str(Path(__file__).with_name("scenarios.py")))
privacy = ExitStack()
atexit.register(privacy.close)


def enter_private_domain():
    """A fresh one for each scenario. A checkout that colcon has not built gets the least index that finds its nodes."""
    privacy.close()
    prefix = privacy.enter_context(Processes()).home
    if not os.environ.get("AMENT_PREFIX_PATH") or "obedience_ros" not in get_packages_with_prefixes():
        shutil.copytree(ROOT / "resource", prefix / "share/ament_index/resource_index/packages")
        shutil.copytree(ROOT / "scripts", prefix / "lib/obedience_ros")
        os.environ["AMENT_PREFIX_PATH"] = os.pathsep.join([str(prefix), os.environ.get("AMENT_PREFIX_PATH", "")])


@launch_testing.parametrize("name", list(scenarios["SCENARIOS"]))
def generate_test_description(name):
    enter_private_domain()
    launch_file, arguments, _ = scenarios["SCENARIOS"][name]
    source = PythonLaunchDescriptionSource(str(ROOT / "launch" / f"{launch_file}.launch.py"))
    pids = {}
    actions = [
        RegisterEventHandler(
            OnProcessStart(on_start=lambda event, _: pids.update({Path(event.cmd[0]).name: event.pid}))
        ),
        IncludeLaunchDescription(source, launch_arguments=arguments.items()),
        launch_testing.actions.ReadyToTest(),
    ]
    return LaunchDescription(actions), {"pids": pids}


class TestScenario(unittest.TestCase):
    def test_it(self, name, pids):
        launch_file, arguments, play = scenarios["SCENARIOS"][name]
        launch = scenarios["LAUNCHES"][launch_file].parse(arguments)
        with Probe(namespace=launch.namespace) as probe:

            def crash(node):
                os.kill(pid := pids[node], signal.SIGKILL)
                probe.wait(lambda: pids[node] != pid, f"{node} to respawn")

            scenarios["wait_for_nodes"](probe, launch.nodes())
            play(probe, crash)


@launch_testing.post_shutdown_test()
class TestShutdown(unittest.TestCase):
    def test_exit_codes(self, proc_info):
        launch_testing.asserts.assertExitCodes(proc_info)
