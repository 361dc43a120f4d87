"""`version_1.json` is a whole profile that release 0.1.0 wrote, after 400 simulated orders to each of its policies."""

import json
import shutil
from pathlib import Path

import pytest

from obedience_ros.policy import PolicySettings
from obedience_ros.profiles import Profiles
from obedience_ros.supervisor.operator_policy import MIGRATIONS, OperatorPolicy

STORED = Path(__file__).with_name("version_1.json")
STATES = json.loads(STORED.read_text())["state"]["policies"]


def holds(new, old):
    return all(holds(new[key], old[key]) for key in old) if isinstance(old, dict) else new == old


@pytest.mark.parametrize("name", ["consent", "burn_in", "irl", "mixed", "blind"])
def test_a_profile_of_the_first_release_opens_whole(tmp_path, name):
    shutil.copy(STORED, tmp_path / "ann.json")
    profiles = Profiles(tmp_path, "ann", lambda: OperatorPolicy(name, PolicySettings()), migrations=MIGRATIONS)
    policy = profiles.learner.policy
    assert not profiles.problem
    assert not profiles.learner.may_act_unasked
    kept = profiles.learner.state()["policies"]
    assert all(holds(kept[stored]["state"], STATES[stored]) for stored in STATES)
    assert all(learnt["features"] == ["risk", "time"] for learnt in kept.values())
    if name == "consent":
        assert policy.weights == pytest.approx([-1.66596251, -0.45659845]) and policy.model.trust.earned
    elif name != "blind":
        assert policy.learner.weights == pytest.approx([-1.4927152, -0.36073729], rel=1e-3)
