import json
import math

import pytest

from obedience_ros.cli import main


@pytest.fixture
def log(tmp_path):
    """Nine of twelve orders are for the faster option. The ramp is offered once, and taken."""
    rows = [f"{n},fast,{n % 4 > 0},1,0,7\n{n},slow,{n % 4 == 0},0,0,7\n" for n in range(12)]
    path = tmp_path / "log.csv"
    path.write_text("round,action,ordered,[b]speed,ramp,age\n" + "".join(rows) + "12,up,1,0,1,7\n12,on,0,0,0,7\n")
    return str(path)


def test_json_has_the_exact_answer(log, capsys):
    assert main(["fit", log, "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["weights"]["[b]speed"] == pytest.approx(math.log(3))
    assert report["standard_errors"]["[b]speed"] == pytest.approx(2 / 3, rel=1e-4)
    assert report["log_likelihood"] == pytest.approx(9 * math.log(0.75) + 3 * math.log(0.25))
    assert (report["obedience"], report["detector"], report["undetermined"]) == (10 / 13, "passed", ["ramp"])


def test_the_table_says_it_in_words(log, capsys):
    assert main(["fit", log]) == 0
    shown = capsys.readouterr().out
    for words in "[b]speed", "1.0986", "undetermined", "76.9% of the orders", "passed", "age is constant":
        assert words in shown


def test_a_prior_settles_an_undetermined_weight(log, capsys):
    assert main(["fit", log, "--json", "--estimator", "map", "--prior-std", "1,0.001", "--burn-in", "20"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["weights"]["ramp"] == pytest.approx(0, abs=1e-5)
    assert (report["undetermined"], report["detector"]) == ([], "too few rounds")


def test_dominated_orders_trip_the_detector(tmp_path, capsys):
    rows = [f"{n},{x},{x == n % 3},{x}\n" for n in range(10) for x in range(3)]
    (tmp_path / "log.csv").write_text("round,action,ordered,x\n" + "".join(rows))
    assert main(["fit", str(tmp_path / "log.csv")]) == 0
    assert "tripped" in capsys.readouterr().out


@pytest.mark.parametrize("column", ["round.operator", "participant"])
def test_operators_with_opposite_wishes_are_each_fitted_and_the_pool_is_named(tmp_path, capsys, column):
    """Each takes their own side three times in four. Only the second is ever offered the ramp."""
    text = f"round,action,ordered,{column},speed,ramp\n"
    for n in range(48):
        name, fast = ("hasty", n % 8 > 1) if n % 2 else ("wary", n % 8 < 2)
        text += f"{n},fast,{fast},{name},1,0\n{n},slow,{not fast},{name},0,0\n"
    (log := tmp_path / "log.csv").write_text(text + "48,up,1,wary,0,1\n48,on,0,wary,0,0\n")
    assert main(["fit", str(log), "--json"]) == 0
    report = json.loads(capsys.readouterr().out, parse_constant=pytest.fail)
    speeds = {name: own["weights"]["speed"] for name, own in report["operators"].items()}
    assert speeds == pytest.approx({"hasty": math.log(3), "wary": -math.log(3)}, rel=1e-4)
    assert report["pooled"] == 2 and report["operators"]["hasty"]["undetermined"] == ["ramp"]
    assert main(["fit", str(log)]) == 0
    each, pooled = capsys.readouterr().out.split("All 2 operators, pooled")
    assert each.count("Detector") == 2 and "Detector" not in pooled


def test_faults_get_one_line(log, capsys):
    faults = (
        "--beta=-1",
        "--beta=1e308",
        "--beta=1e-308",
        "--prior-std=1,2,3",
        "--prior-std=1e308",
        "--prior-mean=1e308",
    )
    for words in [log + ".gone"], *([log, fault] for fault in faults):
        assert main(["fit", *words]) == 1
        assert capsys.readouterr().err.count("\n") == 1
