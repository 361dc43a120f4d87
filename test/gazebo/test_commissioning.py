"""`check` and `calibrate` on real Gazebo, whose limits are known."""

import json
import sys
from pathlib import Path

import pytest

from obedience_ros.bringup.graph import NodeSpec
from obedience_ros.gazebo import BODY
from obedience_ros.teleop.base.kinematics import STILL, Motion

pytestmark = pytest.mark.gazebo


def test_check_raises_no_alarm_and_calibrate_finds_the_limits():
    from benchmarks.calibrate import verdict
    from obedience_ros.commissioning.calibration.calibration import calibrate
    from obedience_ros.demos.gazebo import session

    with session(assisted=False) as gazebo:
        recorder = {"use_sim_time": True, "before": 60.0, "folder": str(gazebo.processes.home / "records")}
        gazebo.processes.start(NodeSpec("recorder", recorder))
        gazebo.hold(STILL, 120, until=lambda: gazebo.probe.node.count_subscribers("/cmd_vel") > 2)
        gazebo.hold(STILL, 1.5)
        for order in (Motion(0.7), Motion(-0.7), Motion(0, 1.4), Motion(0, -1.4)) * 2:
            gazebo.hold(order, 0.9)
            gazebo.hold(STILL, 1.0)
        found = calibrate(Path(gazebo.probe.call("recorder/save").message))
        print(found.settings, found.notes)
        for name in ("max_accel", "max_turn_accel"):
            assert verdict(name, found.settings[name], getattr(BODY, name)) == "good"
        assert found.settings["reaction_time"] < 0.1 and found.settings["scan_latency"] < 0.1 and not gazebo.bumps

        gazebo.run_freely()
        check = gazebo.processes.run(
            "check", [sys.executable, "-m", "obedience_ros", "check", "--json", "--timeout", "30"]
        )
        code, findings = check.wait(), json.loads(check.output)["findings"]
        print(*findings, sep="\n")
        # On a busy computer the sensors really are late.
        warnings = [one["message"] for one in findings if one["level"] != "ok" and " s late" not in one["message"]]
        assert code == 0 and warnings == ["the assistant says: shadow mode: orders are passed on unguarded"]
