import pytest

from obedience_ros.bringup.arguments import GazeboLaunch, RobotLaunch, SimLaunch, SupervisorLaunch
from obedience_ros.bringup.arm import ArmLaunch
from obedience_ros.errors import SettingError
from obedience_ros.gazebo.topics import TOPICS


def nodes(launch):
    return {node.name: node for node in launch.nodes()}


@pytest.fixture
def params(tmp_path):
    def write(text):
        (path := tmp_path / "my robot.yaml").write_text(text)
        return str(path)

    return write


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({}, "never guessed"),
        ({"preset": "keyboard"}, "footprint or radius"),
        ({"preset": "wheelchair,joystick"}, "never guessed"),
        ({"preset": "jakal"}, "did you mean 'jackal'"),
        ({"preset": "jackal", "params_file": "absent.yaml"}, "absent.yaml is not a file"),
        ({"preset": "jackal", "console": "perhaps"}, "console must be true or false"),
        ({"preset": "turtlebot3", "cmd_vel_teleop_topic": "/cmd_vel"}, "a topic of its own"),
        ({"preset": "jackal", "namespace": "r1", "cmd_vel_topic": "/r1/cmd_vel_assisted"}, "a topic of its own"),
        ({"preset": "turtlebot3", "switch_input": "/cmd_vel"}, "the mux's own output"),
    ],
)
def test_bad_arguments_are_refused_before_anything_starts(arguments, cause):
    with pytest.raises(SettingError, match=cause):
        RobotLaunch.parse(arguments).nodes()


def test_a_file_that_ros_cannot_read_is_refused(params):
    with pytest.raises(SettingError, match="ros__parameters"):
        RobotLaunch(preset="jackal", params_file=params("max_speed: 0.2")).nodes()


def test_the_users_file_comes_after_the_presets_and_may_be_for_the_switch_alone(params):
    own = params("off_switch: {ros__parameters: {stamped: false}}")
    switch = nodes(RobotLaunch(preset="jackal, keyboard", params_file=own))["off_switch"]
    assert [path.stem for path in switch.files] == ["jackal", "keyboard", "my robot"]


def test_each_robot_of_a_shared_file_gets_its_own_section(params):
    own = params(
        "/**: {ros__parameters: {radius: 0.3}}\n"
        "/r1/assistant: {ros__parameters: {base_frame: one}}\n"
        "r2: {assistant: {ros__parameters: {base_frame: two}}}"
    )
    for namespace, frame in (("r1", "one"), ("/r2", "two"), ("r3", None)):
        graph = nodes(RobotLaunch(namespace=namespace, params_file=own, console=True))
        assert graph["assistant"].parameters.get("base_frame") == frame
        assert "simulated" not in graph["console"].parameters


def test_the_later_of_two_files_wins_whatever_their_headings(params, tmp_path):
    (measured := tmp_path / "measured.yaml").write_text("/**/assistant: {ros__parameters: {max_accel: 0.3}}")
    own = params("assistant: {ros__parameters: {max_accel: 0.9, margin: 0.1}}")
    assistant = nodes(RobotLaunch(preset="turtlebot3", params_file=f"{own},{measured}"))["assistant"]
    assert (assistant.parameters["max_accel"], assistant.parameters["margin"]) == ("0.3", "0.1")


def test_the_recorder_starts_only_when_asked():
    assert "recorder" not in nodes(RobotLaunch(preset="turtlebot3"))
    assert "recorder" in nodes(RobotLaunch(preset="turtlebot3", record=True))
    assert nodes(SimLaunch(record=True))["recorder"].parameters["folder"].parent.name == "simulated"


def test_a_mux_can_stand_between_the_assistant_and_the_switch():
    graph = nodes(RobotLaunch(preset="turtlebot3", switch_input="cmd_vel_out"))
    assert graph["off_switch"].remappings == {"cmd_vel_assisted": "cmd_vel_out"}
    assert graph["assistant"].remappings == {}


def test_a_preset_wires_its_robot_unless_an_argument_or_the_users_file_does(params):
    own = params("/**/robot_launch: {ros__parameters: {odom_topic: filtered, scan_topic: ignored}}")
    graph = nodes(RobotLaunch(preset="joystick,jackal", params_file=own, scan_topic="scan"))
    assert graph["assistant"].remappings == {
        "cmd_vel": "rc_teleop/cmd_vel",
        "cmd_vel_teleop": "joy_teleop/cmd_vel",
        "joy": "joy_teleop/joy",
        "odom": "filtered",
    }
    assert nodes(SimLaunch(preset="jackal,joystick"))["off_switch"].remappings == {}


def test_unset_arguments_leave_the_files_in_charge():
    assert nodes(SupervisorLaunch())["supervisor"].parameters == {"use_sim_time": False}
    assert nodes(SupervisorLaunch(operator="007"))["supervisor"].parameters["operator"] == "007"


@pytest.mark.parametrize(("preset", "size"), [("", "radius"), ("keyboard", "radius"), ("jackal", "footprint")])
def test_the_simulator_has_the_assistants_body(preset, size):
    graph = nodes(SimLaunch(preset=preset))
    assert graph["simulator"].parameters[size]
    assert graph["simulator"].parameters[size] == graph["assistant"].parameters[size]


def test_gazebos_body_overrides_a_presets():
    assistant = nodes(GazeboLaunch(preset="turtlebot4"))["assistant"]
    assert assistant.parameters["radius"] is None
    assert assistant.parameters["footprint"]


@pytest.mark.parametrize("kind", [SimLaunch, GazeboLaunch])
def test_a_simulation_keeps_its_state_apart_from_the_real_robots(kind, params):
    own = params("/**: {ros__parameters: {state_file: real.json, profile_folder: real}}")
    graph = nodes(kind(params_file=own))
    assert graph["off_switch"].parameters["state_file"].parent.name == "simulated"
    assert graph["assistant"].parameters["profile_folder"].parent.name == "simulated"


def test_topics_are_written_as_ros_gz_bridge_reads_them():
    arguments = set(map(str, TOPICS))
    assert "cmd_vel@geometry_msgs/msg/Twist]gz.msgs.Twist" in arguments
    assert "/clock@rosgraph_msgs/msg/Clock[gz.msgs.Clock" in arguments


def test_an_arms_switch_watches_every_joint_and_servos_inputs_unless_a_file_says_otherwise(tmp_path):
    (file := tmp_path / "arm.yaml").write_text("/**:\n  ros__parameters:\n    joints: [elbow]\n")
    launches = ArmLaunch(), ArmLaunch(cmd_vel_topic="left/delta_twist_cmds", params_file=str(file))
    plain, own = (node.parameters for launch in launches for node in launch.nodes() if node.name == "off_switch")
    assert plain["joints"] == ["*"] and "servo_node/delta_joint_cmds" in plain["rival_topics"]
    assert "joints" not in own and own["rival_topics"] == ["left/delta_joint_cmds", "left/pose_target_cmds"]
