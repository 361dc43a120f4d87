import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

pytest.importorskip("matplotlib")

SHORT_DEMO = """
from obedience_ros.cli import main
from obedience_ros.demos import drives

drives.TIME_LIMIT = 2
raise SystemExit(main(["demo"]))
"""


def descendants(home):
    """The environments of the processes that inherited this HOME."""
    found = []
    for path in Path("/proc").glob("[0-9]*/environ"):
        try:
            variables = path.read_bytes().decode(errors="replace").split("\0")
        except OSError:
            continue
        if f"HOME={home}" in variables:
            found.append(variables)
    return found


@pytest.fixture
def demo(tmp_path):
    environment = {**os.environ, "HOME": str(tmp_path), "ROS_HOME": str(tmp_path / "ros"), "COLUMNS": "100"}
    environment["MPLCONFIGDIR"] = pytest.importorskip("matplotlib").get_cachedir()
    command, pipe = [sys.executable, "-c", SHORT_DEMO], subprocess.PIPE
    with subprocess.Popen(command, cwd=tmp_path, env=environment, stdout=pipe, stderr=pipe, text=True) as process:
        yield process
        process.kill()


def test_it_shows_a_gain_obedience_a_veto_and_a_stop_and_leaves_only_its_picture(demo, tmp_path):
    report, errors = demo.communicate(timeout=240)
    assert demo.returncode == 0, errors
    assert float(re.search(r"burn_in +10 of 10 +\d+% +0% +(\S+)", report)[1]) > 0.8
    assert re.search(r"burn_in +1 of 10 +100%", report)
    assert re.search(r"robot +Take route . instead.*person +No\.", report, re.DOTALL)
    assert re.search(r"with the assistant +0 ", report)
    assert int(re.search(r"through\s+(\d+)\s+more\s+orders", report)[1]) > 5
    assert [path.relative_to(tmp_path) for path in tmp_path.rglob("*.*")] == [Path("out/demo.png")]
    assert not descendants(tmp_path)


def test_its_nodes_are_private_and_ctrl_c_ends_them_all(demo, tmp_path, probe, processes):
    def nodes():
        return [found for found in descendants(tmp_path) if f"ROS_HOME={tmp_path / 'ros'}" not in found]

    probe.wait(lambda: len(nodes()) >= 4, "the demo's nodes")
    assert not any(f"ROS_DOMAIN_ID={processes.domain}" in variables for variables in nodes())
    demo.send_signal(signal.SIGINT)
    _, errors = demo.communicate(timeout=120)
    assert (demo.returncode, "Traceback" in errors) == (130, False)
    assert not descendants(tmp_path)
    assert not (tmp_path / "ros").exists()
