import pytest
import yaml

from obedience_ros.bringup.parameter_files import NODE_ONLY, Robot, read_robot
from obedience_ros.bringup.presets import config_folder, preset_path
from obedience_ros.bringup.sections import read_sections
from obedience_ros.errors import ObedienceError
from obedience_ros.settings import specs
from obedience_ros.teleop import AssistantSettings, Footprint

ROBOTS, INPUTS = ("turtlebot3", "turtlebot4", "jackal", "whill"), ("joystick", "keyboard")


def read_text(tmp_path, text):
    (tmp_path / "robot.yaml").write_text(text)
    return read_robot([str(tmp_path / "robot.yaml")])


@pytest.mark.parametrize("robot", ROBOTS)
def test_a_robots_preset_combines_with_any_input_and_pins_the_switch(robot):
    for device in INPUTS:
        first, second = (dict(read_sections(preset_path(name))) for name in (robot, device))
        assert not any(first[node].keys() & second[node].keys() for node in second)
        limits = read_robot([f"{robot},{device}"]).assistant
    assert 0.17 < Footprint(limits).width < 0.7
    switch = yaml.safe_load(preset_path(robot).read_text())["/**/off_switch"]["ros__parameters"]
    assert switch["stamped"] in (True, False)
    assert (switch["max_speed"], switch["max_turn"]) == (limits.max_speed, limits.max_turn)


@pytest.mark.parametrize(
    "text",
    [
        "radius: 0.3\nmax_speed: 1",
        "assistant: {ros__parameters: {radius: 0.3, max_speed: 1e0, use_sim_time: true}}",
        "/**: {ros__parameters: {radius: 0.3, max_speed: 1, stamped: true}}",
        "r1: {assistant: {ros__parameters: {radius: 0.3, max_speed: 1}}, base: {ros__parameters: {radius: 9}}}",
        "/**: {ros__parameters: {radius: 0.3, max_speed: 2}}\n/r1/assistant: {ros__parameters: {max_speed: 1}}",
    ],
)
def test_a_file_is_read_in_any_of_its_layouts(tmp_path, text):
    limits = read_text(tmp_path, text).assistant
    assert (limits.radius, limits.max_speed) == (0.3, 1.0)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not a parameter file"),
        ("radius: [", "line 1"),
        ("a: &a [1]\nfootprint: [*a, *a]", "aliases"),
        ("a: {b: " * 400, "not a parameter file"),
        ("radius: 0.3\nmax_sped: 1", "did you mean 'max_speed'"),
        ("/**: {ros__parameters: {radius: 0.3, max_sped: 1}}", "did you mean 'max_speed'"),
        ("max_speed: 1", "footprint or radius"),
        ("assistant: {ros_parameters: {radius: 0.3}}", "no ros__parameters"),
        ("/a/assistant: {ros__parameters: {}}\n/b/assistant: {ros__parameters: {}}", "several robots"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_file_names_the_cause(tmp_path, text, cause):
    with pytest.raises(ObedienceError, match=cause):
        read_text(tmp_path, text)


@pytest.mark.parametrize(
    ("size", "footprint", "radius"),
    [
        ("robot_radius: 0.22", None, 0.22),
        ("robot_radius: 0.22, footprint: '[]'", None, 0.22),
        ("robot_radius: 0.22, footprint: '[[1, 0], [0, 1], [0, -1]]'", (1, 0, 0, 1, 0, -1), None),
    ],
)
def test_a_whole_nav2_file_gives_the_robots_size(tmp_path, size, footprint, radius):
    text = (
        "amcl: {ros__parameters: {max_beams: 60}}\n"
        "global_costmap: {global_costmap: {ros__parameters: {robot_radius: 9}}}\n"
        f"local_costmap: {{local_costmap: {{ros__parameters: {{{size}, height: 3}}}}}}"
    )
    assert read_text(tmp_path, text) == Robot(AssistantSettings(footprint=footprint, radius=radius))
    limits = read_robot(["jackal", str(tmp_path / "robot.yaml")]).assistant
    assert (limits.footprint, limits.radius, limits.max_speed) == (footprint, radius, 2.0)


def test_every_parameter_of_the_node_is_accepted_and_rviz_shows_its_markers():
    pytest.importorskip("rclpy")
    from obedience_ros.nodes.assistant.node import SETTINGS

    read = {name for part in vars(read_robot(["jackal"])).values() for name in specs(type(part))}
    assert {name for kind in SETTINGS for name in specs(kind)} | {"use_sim_time"} == read | set(NODE_ONLY)
    displays = yaml.safe_load((config_folder() / "assistant.rviz").read_text())["Visualization Manager"]["Displays"]
    assert {display["Topic"]["Value"] for display in displays if "Topic" in display} == {"scan", "assistant/markers"}
