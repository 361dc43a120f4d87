import json

import numpy as np
import pytest
from PIL import Image

from obedience_ros.cli import main

SMALL = ["evaluate", "--worlds", "2", "--practice", "0"]


def test_the_result_is_the_same_on_one_core_or_two(capsys):
    results = []
    for jobs in "12":
        assert (
            main([*SMALL, "--operators", "keys", "--policies", "blind", "never", "--no-plot", "--json", "--jobs", jobs])
            == 0
        )
        results.append(json.loads(capsys.readouterr().out))
    assert results[0] == results[1]
    keys = results[0]["scores"]["keys"]
    assert keys["blind"]["contacts"]["mean"] > keys["never"]["contacts"]["mean"] == 0


def test_the_users_robot_drives_the_users_map(tmp_path, capsys, monkeypatch):
    pytest.importorskip("matplotlib")
    monkeypatch.chdir(tmp_path)
    shades = np.full((60, 120), 254, np.uint8)
    shades[15:, 58:62] = 0
    Image.fromarray(shades).save("flat.png")
    (tmp_path / "flat.yaml").write_text("image: flat.png\nresolution: 0.05\norigin: [5, 5, 1]\n")
    (tmp_path / "robot.yaml").write_text("assistant:\n  ros__parameters:\n    radius: 0.15\n")
    assert main([*SMALL, "--operators", "Steady", "--map", "flat.yaml", "--params", "robot.yaml", "--jobs", "1"]) == 0
    rows = [line.split() for line in capsys.readouterr().out.splitlines() if line.count("100%") == 2]
    assert rows[0][:3] == ["steady", "blind", "0.00"]
    assert Image.open("out/evaluate.png").width > 1000


def test_it_animates_a_drive_among_walkers(tmp_path):
    pytest.importorskip("matplotlib")
    words = ["--layout", "hall", "--operators", "steady", "--policies", "blind", "--no-plot", "--jobs", "1"]
    assert main([*SMALL, *words, "--animate", str(tmp_path / "drive.gif")]) == 0
    with Image.open(tmp_path / "drive.gif") as animation:
        assert 50 < animation.n_frames <= 201


@pytest.mark.parametrize(
    ("words", "cause"),
    [(["--map", "lost.yaml"], "lost.yaml"), (["--params", "jackel"], "jackal"), (["--jobs", "0"], "jobs must be")],
)
def test_bad_input_gets_one_line(capsys, words, cause):
    assert main([*SMALL, *words]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
