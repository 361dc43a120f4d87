"""A stop reaches the robot's other ways to move: its goals, and an arm's joints and other inputs."""

import signal
import sys
import time

import pytest
import rclpy
from geometry_msgs.msg import PoseStamped, TwistStamped
from nav_msgs.msg import Odometry
from sensor_msgs.msg import JointState
from switch_rig import Rig, ahead

from obedience_ros.bringup.arm import ArmLaunch
from obedience_ros.cli import main
from obedience_ros.ros import wiring

pytestmark = pytest.mark.filterwarnings("ignore:Deprecated in favor:DeprecationWarning")
SERVO = "/servo_node/delta_twist_cmds"
STUBBORN_SERVER = """
import rclpy, rclpy.action, rclpy.task
from drive_actions.action import Drive

async def never_end(goal):
    await rclpy.task.Future()

def refuse(goal):
    print("asked to cancel")
    return rclpy.action.CancelResponse.REJECT

rclpy.init()
node = rclpy.create_node("docking_server")
server = rclpy.action.ActionServer(node, Drive, "dock", never_end, cancel_callback=refuse)
rclpy.spin(node)
"""


@pytest.fixture
def actions():
    return pytest.importorskip("action_rig", reason="the action type of .ci/drive_actions is not built")


@pytest.fixture
def obedience(capsys):
    return lambda *words: (main(list(words)), "".join(capsys.readouterr()))


def test_a_goal_moves_nothing_after_a_stop_and_a_resume(start, probe, actions, obedience):
    start("off_switch")
    rig = Rig(probe)
    rig.push(None)
    navigator = actions.DriveServer(probe, "navigate_to_pose", "cmd_vel_assisted")
    arm = actions.DriveServer(probe, "arm_controller/follow_joint_trajectory")
    spared = [actions.DriveServer(probe, name) for name in ("gripper_controller/follow_joint_trajectory", "r2/dock")]
    goals = [server.send_goal() for server in (navigator, arm, *spared)]
    rig.settles(0.5)
    assert rig.call("stop").success
    rig.settles(0.0)
    since = len(rig.speeds)
    probe.wait(lambda: not any(goal.is_active for goal in goals[:2]), "the goals to end")

    late = navigator.send_goal()
    probe.wait(lambda: not late.is_active, "a goal that was sent during the stop to end")
    assert [goal.status for goal in (*goals, late)] == [actions.CANCELED] * 2 + [actions.EXECUTING] * 2 + [
        actions.CANCELED
    ]
    rig.resume()
    said = obedience("status")[1]  # This takes longer than a retry would.
    assert not any(rig.speeds[since:])
    assert "cancels the goals of /arm_controller/follow_joint_trajectory, /navigate_to_pose" in said
    assert "does not cancel /gripper_controller/follow_joint_trajectory, /r2/dock" in said
    navigator.send_goal()
    rig.settles(0.5)


def test_a_goal_that_will_not_end_blocks_a_resume_until_its_server_is_gone(start, probe, processes, actions, obedience):
    server = processes.run("server", [sys.executable, "-c", STUBBORN_SERVER])
    switch, rig = start("off_switch"), Rig(probe)
    actions.send_goal(probe, "dock")
    rig.status()
    switch.kill()  # The next one starts stopped, and finds a goal that is older than itself.
    start("off_switch")
    rig.status(lambda status: status.blockers)
    assert rig.call("resume").message == "/dock still has an active goal"
    assert obedience("resume") == (1, "obedience: cannot resume: /dock still has an active goal\n")
    code, said = obedience("stop", "--timeout", "0.5")
    assert code == 1 and "/dock has not ended its goal" in said
    actions.DriveServer(probe, "dock")  # Its successor has had no goal, so it publishes no status.
    server.stop()
    rig.resume()


def test_a_server_that_a_restarted_switch_finds_only_after_the_resume_is_still_cancelled(
    start, probe, processes, actions
):
    server = processes.run("server", [sys.executable, "-c", STUBBORN_SERVER])
    switch, rig = start("off_switch"), Rig(probe)
    actions.send_goal(probe, "dock")
    rig.status()
    server.send(signal.SIGSTOP)  # So that the next switch cannot find it.
    switch.kill()
    start("off_switch")
    rig.status(lambda status: status.engaged)
    rig.resume()
    assert "asked to cancel" not in server.output
    server.send(signal.SIGCONT)
    probe.wait(lambda: "asked to cancel" in server.output, "a request to cancel", timeout=20)


def turning(name):
    return lambda: JointState(name=[name], position=[time.monotonic() % 6], velocity=[1.0])


def test_joints_show_rest_only_where_there_is_no_odometry(start, probe, obedience):
    start("off_switch", cancel_actions=["*", "dokc"])
    rig = Rig(probe)
    rig.problem("no server has /dokc")
    code, said = obedience("stop")
    assert code == 0 and "cannot tell" in said and "confirmed" not in said and not rig.status().confirmed
    probe.stream("joint_states", turning("lidar"))
    rig.status(lambda status: status.motion == "moving")
    code, said = obedience("stop", "--timeout", "0.5")
    assert code == 1 and "joint_states (lidar) shows the robot still moving" in said
    probe.stream("odom", Odometry())
    code, said = obedience("stop", "--timeout", "30")
    assert code == 0 and "the stop is confirmed" in said


def test_an_arm_on_a_base_gets_zeros_in_its_frame_and_must_rest_and_have_no_other_source(start, probe, obedience):
    (switch,) = (one for one in ArmLaunch(cmd_vel_topic=SERVO, base_frame="link0").nodes() if one.name == "off_switch")
    start(switch)
    rig, order = Rig(probe, stick=TwistStamped), ahead(0.0, TwistStamped)
    sent = probe.listen(TwistStamped, SERVO, read=lambda command: (command.twist.linear.x, command.header.frame_id))
    order.header.frame_id, rig.stick.message = "teleop_twist_joy", order
    probe.stream("odom", Odometry())
    elbow = probe.stream("joint_states", turning("elbow"), rate=200)
    probe.stream("joint_states", JointState(name=["finger"], position=[0.02]), rate=10)
    rig.status(lambda status: status.input == "zero" and not status.waiting_for_neutral)
    order.twist.linear.x = 0.1
    probe.wait(lambda: (0.1, "teleop_twist_joy") in sent, "the order")
    code, said = obedience("stop", "--timeout", "1")
    assert code == 1 and "joint_states (elbow) shows the robot still moving" in said
    assert {frame for speed, frame in sent if not speed} == {"link0"} and sent[-1] == (0, "link0")

    elbow.message = JointState(name=["elbow"], position=[1.0], velocity=[0.0])
    rig.status(lambda status: status.confirmed)
    probe.publisher(PoseStamped, "/servo_node/pose_target_cmds", listeners=0)
    rig.status(lambda status: status.rivals)
    code, said = obedience("stop")
    assert code == 1 and "/probe also publishes on /servo_node/pose_target_cmds" in said


def test_servos_inputs_are_found_under_any_name(probe, monkeypatch):
    monkeypatch.setattr(wiring, "JOINT_JOG", "sensor_msgs/msg/JointState")  # No wheel has control_msgs.
    servo = rclpy.create_node("servo", context=probe.context)
    for kind, topic in ((TwistStamped, "twists"), (JointState, "jogs"), (PoseStamped, "targets")):
        servo.create_subscription(kind, topic, print, 1)
        probe.publisher(kind, topic)
    assert not wiring.rivals(probe.node, "twists", "/probe")
    found = " ".join(rival.message for rival in wiring.rivals(probe.node, "twists", "/off_switch"))
    assert "on /jogs" in found and "on /targets" in found
