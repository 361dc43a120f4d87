"""Another package adds a policy with one file and one line."""

import pytest
from sample_orders import install_contrary_policy

from obedience_ros.errors import SettingError
from obedience_ros.policy import make_policy


def test_an_entry_point_adds_a_policy(tmp_path, monkeypatch):
    install_contrary_policy(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    assert make_policy("contrary", 1).decide([[0], [1]], 0).action == 1
    with pytest.raises(SettingError, match="did you mean 'contrary'"):
        make_policy("contrari", 1)


def test_an_entry_point_that_cannot_be_loaded_is_named(tmp_path, monkeypatch):
    install_contrary_policy(tmp_path, "absent_module:Contrary")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(SettingError, match=r"cannot load the policy 'contrary'.*absent_module"):
        make_policy("contrary", 1)
