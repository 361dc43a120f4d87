import json

import pytest

from obedience_ros.cli import main


def test_it_compares_policies_on_whole_tasks_and_draws_them(tmp_path, capsys):
    pytest.importorskip("matplotlib")
    picture, animation = tmp_path / "arm.png", tmp_path / "arm.gif"
    options = ["--worlds", "2", "--jobs", "1", "--operators", "joystick", "--policies", "direct", "reacher", "--json"]
    assert main(["evaluate", "--arm", *options, "--plot", str(picture), "--animate", str(animation)]) == 0
    direct, reacher = json.loads(capsys.readouterr().out)["scores"]["joystick"].values()
    assert reacher["seconds"]["mean"] < 0.9 * direct["seconds"]["mean"] and reacher["switches"] < direct["switches"]
    assert (reacher["touches"], reacher["spills"], reacher["finished"]) == (0, 0, 1)
    assert min(picture.stat().st_size, animation.stat().st_size) > 10_000


@pytest.mark.parametrize(
    "options", [["--layout", "rooms"], ["--worlds", "1"], ["--seed", "-1"], ["--policies", "braking"]]
)
def test_bad_options_get_one_line(options, capsys):
    assert main(["evaluate", "--arm", "--no-plot", *options]) != 0
    assert options[0].strip("-") in capsys.readouterr().err


def test_an_arms_operator_cannot_drive(capsys):
    assert main(["evaluate", "--operators", "slow_switch"]) != 0
    assert "needs --arm" in capsys.readouterr().err
