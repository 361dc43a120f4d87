import sys
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from importlib import import_module

import pytest
from rclpy.node import Node
from rclpy.parameter import Parameter

from obedience_ros.bringup.sections import MISSPELLING
from obedience_ros.errors import SettingError
from obedience_ros.ros.parameters import declare
from obedience_ros.ros.runtime import ros
from obedience_ros.settings import Settings, setting, specs


@dataclass(frozen=True, kw_only=True)
class Example(Settings):
    timeout: float = setting(0.5, "How long.", unit="s", low=0.1, high=5)
    topics: tuple[str, ...] = setting(("one",), "Which.")
    corners: tuple[float, ...] | None = setting(None, "Where.")
    shadow: bool = setting(False, "Whether.")


@pytest.fixture
def started(tmp_path, monkeypatch):
    @contextmanager
    def with_parameters(*assignments, yaml=None):
        words = ["node", "--ros-args", "-r", "__ns:=/r1", *(word for one in assignments for word in ("-p", one))]
        if yaml:
            (tmp_path / "robot.yaml").write_text(yaml)
            words += ["--params-file", str(tmp_path / "robot.yaml")]
        monkeypatch.setattr(sys, "argv", words)
        with ros():
            node = Node("example")
            try:
                yield node
            finally:
                node.destroy_node()

    return with_parameters


def test_values_are_accepted_as_people_type_them_and_described(started):
    with started("timeout:=1", "topics:=[]", "corners:='[[1, 2], [3, 4.5]]'", "shadow:='True'") as node:
        assert declare(node, Example) == (Example(timeout=1.0, topics=(), corners=(1, 2, 3, 4.5), shadow=True),)
        assert node.get_parameter("timeout").type_ == Parameter.Type.DOUBLE
        described = node.describe_parameter("timeout")
        assert (described.description, described.additional_constraints) == ("How long.", "a number from 0.1 to 5 s")


@pytest.mark.parametrize(
    ("assignments", "yaml", "line"),
    [
        (["timeout:=9"], None, "timeout must be a number from 0.1 to 5 s, not 9"),
        (["timout:=1"], None, "unknown parameter 'timout' .did you mean 'timeout'.*topics, corners"),
        (["radius:=1"], None, "unknown parameter 'radius'"),
        ([], "/**/example: {ros__parameters: {radius: 1}}", "unknown parameter 'radius'"),
        ([], "/**: {ros__parameters: {Timeout: 1}}", "did you mean 'timeout'"),
    ],
)
def test_a_misspelt_or_impossible_value_gets_one_line(started, assignments, yaml, line):
    with started(*assignments, yaml=yaml) as node, pytest.raises(SettingError, match=line):
        declare(node, Example)


def test_a_shared_section_may_hold_what_other_nodes_need(started):
    yaml = "/**: {ros__parameters: {use_sim_time: true, radius: 1, scan_timeout: 2, arm: {reach: 1}, timeout: 3}}"
    with started(yaml=yaml) as node:
        assert declare(node, Example)[0].timeout == 3


def test_no_parameter_of_a_node_looks_like_a_misspelling_to_its_neighbour():
    modules = [import_module(f"obedience_ros.nodes.{name}") for name in ("off_switch", "assistant", "supervisor")]
    names = [{name for settings in module.SETTINGS for name in specs(settings)} for module in modules]
    for own in names:
        assert not [name for name in set().union(*names) - own if get_close_matches(name, own, cutoff=MISSPELLING)]


def test_only_live_parameters_change_and_only_to_checked_values(started):
    with started() as node:
        heard = []
        declare(node, Example, live={"shadow": heard.append})
        changes = [("shadow", "on"), ("shadow", "maybe"), ("timeout", 1.0)]
        results = node.set_parameters([Parameter(name, value=value) for name, value in changes])
        assert [result.successful for result in results] == [True, False, False]
        assert "true or false" in results[1].reason
        assert heard == [True]


@pytest.mark.parametrize("parameters", [{"timout": 1}, {"e_stops": ["bad-name"]}], ids=str)
def test_a_node_exits_with_that_line(start, parameters):
    switch = start("off_switch", **parameters)
    assert switch.wait() == 1
    (line,) = switch.output.splitlines()
    assert "timout" in line or "bad-name" in line
