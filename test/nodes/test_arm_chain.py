"""From a stick on `joy` to the arm and its gripper, with the tool and the camera placed by TF."""

import json

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from geometry_msgs.msg import Point, Pose, PoseArray, Quaternion, Transform, TransformStamped, TwistStamped, Vector3
from rclpy.serialization import serialize_message
from reaching import CAMERA, TABLE, practised, towards
from sensor_msgs.msg import Joy
from std_msgs.msg import Bool, Header, String

from obedience_ros import storage
from obedience_ros.bringup.arm import ArmLaunch
from obedience_ros.nodes.arm_simulator import cloud_message
from obedience_ros.nodes.reacher.senses import read_pose_array
from obedience_ros.profiles import FORMAT
from obedience_ros.ros.qos import LATCHED
from obedience_ros.sim.arm_tasks import pointing

DOWN = Quaternion(y=1.0, w=0.0)


def poses(*positions, frame="base_link"):
    listed = [Pose(position=Point(x=x, y=y, z=z), orientation=DOWN) for x, y, z in positions]
    return PoseArray(header=Header(frame_id=frame), poses=listed)


@pytest.mark.parametrize("frame", ["", "a", "abc", "base", "cámara_1"])
@pytest.mark.parametrize("count", [0, 1, 3])
def test_a_serialised_list_is_read_whatever_its_padding(frame, count):
    message = poses(*[(0.1, 0.2, float(index)) for index in range(count)], frame=frame)
    message.header.stamp.sec, message.header.stamp.nanosec = 7, 500_000_000
    stamp, name, rows = read_pose_array(serialize_message(message))
    assert (stamp, name, rows.tolist()) == (7.5, frame, [[0.1, 0.2, index, 0, 1, 0, 0] for index in range(count)])


def test_the_chain(start, probe, tmp_path):
    tf_message = pytest.importorskip("tf2_msgs.msg").TFMessage
    reacher, switch = ArmLaunch(joy_modes=("x/y", "pitch/roll", "z/yaw"), gripper_button=1).nodes()
    storage.save(tmp_path / "reacher/default.json", FORMAT, 1, {"state": practised("tremor").state()})
    start(reacher, profile_folder=str(tmp_path), tool_timeout=2.0, order_timeout=5.0)
    start(switch, timeout=2.0)
    decisions = probe.listen(String, "reacher/decisions", read=lambda text: json.loads(text.data))
    summaries = probe.listen(String, "reacher/summary", LATCHED, read=lambda text: json.loads(text.data))
    commands, grips = (
        probe.listen(TwistStamped, "cmd_vel"),
        probe.listen(Bool, "close_gripper", read=lambda it: it.data),
    )
    modes = probe.listen(String, "reacher/joy_mode", LATCHED, read=lambda text: text.data)
    reports = probe.listen(DiagnosticArray, "/diagnostics", read=lambda array: array.status[0])
    tool = np.array([0.2, 0.0, 0.4])

    def header(frame):
        return Header(frame_id=frame, stamp=probe.node.get_clock().now().to_msg())

    def transforms():
        if commands:
            linear = commands[-1].twist.linear
            tool[:] += np.array([linear.x, linear.y, linear.z]) / 20
        links = {"tool0": (tool, DOWN), "camera": (CAMERA, Quaternion())}
        placed = {
            child: Transform(translation=Vector3(**dict(zip("xyz", at.tolist(), strict=True))), rotation=turn)
            for child, (at, turn) in links.items()
        }
        return tf_message(
            transforms=[
                TransformStamped(header=header("base_link"), child_frame_id=child, transform=one)
                for child, one in placed.items()
            ]
        )

    def send(buttons=(0, 0)):
        """Hold these buttons, with the stick centred, until they have been answered a few times."""
        joy.message, since = Joy(axes=[0.0, 0.0], buttons=buttons), len(decisions)
        probe.wait(lambda: len(decisions) > since + 3, "decisions")

    def steer():
        ahead, left = towards(pointing([0.6, 0.2, tool[2]]), pointing(tool))[:2] / 0.2
        return Joy(axes=[left, ahead], buttons=[0, 0])

    probe.stream("tf", transforms)
    probe.stream("points", lambda: cloud_message(header("camera"), TABLE - CAMERA), rate=5)
    probe.stream("goals", poses((0.6, 0.2, 0.08), (0.3, -0.4, 0.08)), rate=2)
    holding, joy = probe.stream("holding", Bool()), probe.stream("joy", Joy(axes=[0.0, 0.0], buttons=[0, 0]))
    probe.wait(lambda: decisions and decisions[-1]["reason"] == "no order" and summaries[-1]["tool"], "the scene")

    # A move across is also lowered, through space that the camera sees clear. Then the height's mode is offered.
    def moves():
        send()
        joy.message, since = steer, len(decisions)
        probe.wait(lambda: len(decisions) > since + 5, "decisions")
        return tool[0] > 0.2

    probe.wait(moves, "the switch and the reacher to have seen neutral")
    probe.wait(lambda: tool[2] < 0.3 and tool[0] > 0.58, "help on an idle axis")
    send(buttons=(1, 0))
    send()
    assert modes[-1] == "z/yaw"

    # A stop sends the gripper nothing, and a press made during it is not carried out later.
    send(buttons=(0, 1))
    holding.message = Bool(data=True)
    probe.wait(lambda: grips == [True] and summaries[-1]["holding"] and not summaries[-1]["goals"], "the grasp")
    assert probe.call("off_switch/stop").success
    send()
    send(buttons=(0, 1))
    probe.wait(lambda: probe.call("off_switch/resume").success, "a resume")
    send(buttons=(0, 1))
    send()
    assert grips == [True]
    send(buttons=(0, 1))
    probe.wait(lambda: grips == [True, False], "the release")

    def fails(words):
        failing = lambda it: it.name == "/reacher" and it.level == DiagnosticStatus.ERROR and words in it.message  # noqa: E731
        probe.wait(lambda: any(map(failing, reports)), words)

    joy.message = Joy(axes=[1.0], buttons=[0, 0])
    fails("joy_axes")
    send()
    joy.message = None
    probe.stream("cmd_vel_teleop", TwistStamped(header=Header(frame_id="teleop_twist_joy")))
    fails("'teleop_twist_joy'")
