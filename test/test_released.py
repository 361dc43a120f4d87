"""What release 0.2.0 stored opens whole. Its own code wrote the files, for a simulated operator: never edit them."""

import json
import shutil
from datetime import date
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

from obedience_ros.cli import main
from obedience_ros.policy import PolicySettings
from obedience_ros.profiles import Profiles
from obedience_ros.studies.logs.replay import read_rounds, replay_log
from obedience_ros.studies.logs.table import read_log
from obedience_ros.switch.latch import Latch
from obedience_ros.switch.state import Stop

LEARNERS = {
    "assistant": ("teleop.steering.operator_model", lambda module: module.OperatorModel()),
    "reacher": ("reach.operator_model", lambda module: module.ArmOperatorModel()),
    "supervisor": ("supervisor.operator_policy", lambda module: module.OperatorPolicy("consent", PolicySettings())),
}


@pytest.fixture
def stored(tmp_path):
    """A copy, since opening a file may also write it."""
    return shutil.copytree(Path(__file__).with_name("released") / "0.2.0" / "stored", tmp_path / "stored")


def assert_kept(opened, written):
    """Every value that was written is there, though a later release may have added more."""
    if isinstance(written, dict):
        for key in written:
            assert_kept(opened[key], written[key])
    else:
        assert opened == written or np.allclose(opened, written)


def test_the_latch_still_holds_its_stop_and_its_button(stored):
    latch, button = Latch(stored / "off_switch.json"), "e-stop /e_stop"
    latch.close(timeout=5)
    assert latch.problem is None and latch.found.stop == Stop(button, 1799092026.49029)
    assert latch.found.held == {button} and latch.found.heard == {(button, "010f78fd7c288bc40000000000000903")}


@pytest.mark.parametrize("node", LEARNERS)
def test_a_profile_keeps_all_that_was_learnt(stored, node):
    folder, (name, make) = stored / "profiles" / node, LEARNERS[node]
    module, written = import_module(f"obedience_ros.{name}"), json.loads((folder / "simulated.json").read_text())
    profiles = Profiles(folder, "simulated", lambda: make(module), migrations=getattr(module, "MIGRATIONS", ()))
    assert not profiles.problem
    if node == "assistant":
        assert_the_driver_is_known(profiles.learner, written["state"])
    else:
        assert_kept(profiles.learner.state(), written["state"])


def assert_the_driver_is_known(model, written):
    """The three ways of earning help are now one estimate, and the weights that never moved are no longer features."""
    opened, weights = model.state(), dict(zip(written["features"], written["belief"]["mean"], strict=True))
    assert_kept(opened, {key: written[key] for key in ("detector", "rounds", "preferences")})
    assert opened["belief"]["mean"] == [weights[name] for name in opened["features"]]
    assert weights.keys() - set(opened["features"]) == {"order", "room near", "room midway", "room far"}
    assert (model.tremor.rates, model.tremor.roughness) == (written["tremor"]["rates"], written["roughness"])
    assert model.need.shown == (written["needs_help"] or written["overshoots"] or written["tremor"]["shaky"])


def test_the_days_tally_and_the_incident_are_in_the_history(stored):
    pytest.importorskip("rosbags")
    from obedience_ros.records.report.history import read_history

    history = read_history(stored / "records")
    assert history.operator == "simulated" and not history.notes
    totals = json.loads((stored / "records" / "simulated" / "2027-01-04.json").read_text())["totals"]
    assert history.days == {date(2027, 1, 4): totals}
    (incident,) = history.incidents
    assert [(cause.kind, cause.detail) for cause in incident.causes] == [("stop", "e-stop /e_stop")]
    assert len(incident.surroundings.points) and len(incident.path)


def test_the_incident_replays(stored, capsys):
    pytest.importorskip("rosbags")
    assert main(["replay", str(next(stored.glob("records/*/*.mcap"))), "--json"]) == 0
    replay = json.loads(capsys.readouterr().out)
    assert replay["incident"]["operator"] == "simulated" and replay["topics"]["scans"] == ["/scan"]
    assert replay["seconds"]["bag"] == pytest.approx(7.02, abs=0.01) and replay["seconds"]["judged"] > 2


def test_the_studys_log_replays_to_the_same_actions_and_can_be_fitted(stored):
    rounds, log = list(read_rounds(stored / "log.csv")), read_log(stored / "log.csv")
    assert len(rounds) == len(log.sizes) == 40 and log.names == ("risk", "time")
    replayed = replay_log(rounds)
    assert replayed.matches == 1 and replayed.outcomes["allowed"] == 5
