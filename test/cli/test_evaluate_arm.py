import json

import pytest

from obedience_ros.cli import main
from obedience_ros.sim import arm_operators
from obedience_ros.studies.arms import comparison


def test_it_compares_four_policies_and_draws_them(tmp_path, capsys, monkeypatch):
    pytest.importorskip("matplotlib")
    monkeypatch.setattr(comparison, "ARM_HANDS", {"joystick": arm_operators.ARM_HANDS["joystick"]})
    monkeypatch.setattr("obedience_ros.cli.evaluate_arm.GROUPS", {"imperfect": ["joystick"]})
    monkeypatch.setattr(arm_operators, "TIME_LIMIT", 15.0)
    picture = tmp_path / "arm.png"
    assert main(["evaluate", "--arm", "--worlds", "2", "--jobs", "1", "--json", "--plot", str(picture)]) == 0
    scores = json.loads(capsys.readouterr().out)["scores"]["imperfect"]
    listed = {policy: score["seconds"]["listed"]["mean"] for policy, score in scores.items()}
    assert max(listed["blending"], listed["hindsight"], listed["reacher"]) < listed["direct"]
    assert scores["hindsight"]["finished"] < scores["reacher"]["finished"] == 1
    assert picture.stat().st_size > 10_000


@pytest.mark.parametrize("options", [["--layout", "rooms"], ["--worlds", "1"], ["--seed", "-1"]])
def test_bad_options_get_one_line(options, capsys):
    assert main(["evaluate", "--arm", "--no-plot", *options]) != 0
    assert options[0].strip("-") in capsys.readouterr().err
