"""A seven-joint arm, on Pinocchio, behind the nodes of `arm.launch.py`."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
from geometry_msgs.msg import Point, Pose, PoseArray, PoseStamped, Quaternion, Twist, TwistStamped, Vector3
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from reaching import towards
from scipy.spatial.transform import Rotation
from std_msgs.msg import Bool, Header, String

from obedience_ros.bringup.arm import ArmLaunch
from obedience_ros.reach.poses import moved, twists_to
from obedience_ros.ros.qos import LATCHED
from obedience_ros.switch.status import Status

pinocchio = pytest.importorskip("pinocchio")
PERIOD = 0.025
HOME = np.array([0, 0.1, 0, 1.6, 0, 1.2, 0])
SERVO = "/servo_node/delta_twist_cmds"


def as_pose(row):
    x, y, z, *turn = map(float, row)
    return Pose(position=Point(x=x, y=y, z=z), orientation=Quaternion(**dict(zip("xyzw", turn, strict=True))))


def axes_of(twist):
    return np.array([getattr(part, axis) for part in (twist.linear, twist.angular) for axis in "xyz"])


class Arm:
    """Follows commands as MoveIt Servo does: stamped, in a named frame, about the tool, within its joints' limits."""

    def __init__(self, probe):
        self.model = pinocchio.buildModelFromUrdf(str(Path(__file__).with_name("arm.urdf")))
        self._data, self._tool = self.model.createData(), self.model.getFrameId("tool0")
        self._clock, self.joints = probe.node.get_clock(), HOME
        self.commands, self.pose = probe.listen(TwistStamped, SERVO), self._forward()
        self.poses = probe.stream("tool_pose", self._advance, 1 / PERIOD)

    def _forward(self):
        pinocchio.framesForwardKinematics(self.model, self._data, self.joints)
        return pinocchio.SE3ToXYZQUAT(self._data.oMf[self._tool])

    def _advance(self):
        if self.commands:
            command = self.commands[-1]
            frame = {"base_link": pinocchio.LOCAL_WORLD_ALIGNED, "tool0": pinocchio.LOCAL}[command.header.frame_id]
            jacobian = pinocchio.computeFrameJacobian(self.model, self._data, self.joints, self._tool, frame)
            speeds = np.linalg.pinv(jacobian, 1e-3) @ axes_of(command.twist)
            speeds /= max(np.abs(speeds / self.model.velocityLimit).max(), 1)
            self.joints = np.clip(
                self.joints + speeds * PERIOD, self.model.lowerPositionLimit, self.model.upperPositionLimit
            )
            self.pose = self._forward()
        header = Header(frame_id="base_link", stamp=self._clock.now().to_msg())
        return PoseStamped(header=header, pose=as_pose(self.pose))


class Rig:
    """The operator aims at `wanted`, if there is one, and otherwise holds `order`."""

    def __init__(self, start, probe, **parameters):
        self.probe, self.arm = probe, Arm(probe)
        self.wanted, self.order, self.frame = None, np.zeros(6), "base_link"
        reacher, switch = ArmLaunch(cmd_vel_topic=SERVO).nodes()
        self.reacher = start(reacher, tool_timeout=2.0, order_timeout=5.0, **parameters)
        start(switch, timeout=2.0)
        self.decisions = probe.listen(String, "reacher/decisions", read=lambda text: json.loads(text.data))
        self.summaries = probe.listen(String, "reacher/summary", LATCHED, read=lambda text: json.loads(text.data))
        self._statuses = probe.listen(String, "off_switch/status", read=lambda text: Status.from_json(text.data))
        self.home = self.arm.pose
        ways = [0.2, 0.2, -0.2, 0.2, 0.2, 0.5], [0.15, -0.25, -0.15, -0.3, 0.0, -0.5], [0.25, 0, 0.1, 0, -0.5, 0]
        self.goals = np.array([moved(self.home, np.array(way)) for way in ways])
        self._goals = probe.publisher(PoseArray, "goals", LATCHED, listeners=0)
        self.list_goals(self.goals)
        probe.stream("cmd_vel_teleop", self._order)
        self.await_neutral()
        self.decides(reason="no order")  # It has the tool's pose and the goals, and has seen neutral too.

    def _order(self):
        order = self.order if self.wanted is None else towards(self.wanted, self.arm.pose)
        if self.wanted is not None and self.frame == "tool0":
            order = Rotation.from_quat(self.arm.pose[3:]).inv().apply(order.reshape(2, 3))
        linear, angular = (Vector3(x=x, y=y, z=z) for x, y, z in np.reshape(order, (2, 3)).tolist())
        return TwistStamped(header=Header(frame_id=self.frame), twist=Twist(linear=linear, angular=angular))

    def list_goals(self, rows, frame="base_link"):
        self._goals.publish(PoseArray(header=Header(frame_id=frame), poses=[*map(as_pose, rows)]))

    def await_neutral(self):
        since = len(self._statuses)
        self.probe.wait(
            lambda: any(
                not (it.engaged or it.waiting_for_neutral) and it.input == "zero" for it in self._statuses[since:]
            ),
            "neutral",
        )

    def decides(self, words="", **fields):
        since = len(self.decisions)
        matches = lambda it: fields.items() <= it.items() and words in it["reason"]  # noqa: E731
        return self.probe.wait(lambda: next(filter(matches, self.decisions[since:]), None), f"{fields} {words}")

    def sends(self, order, count=3):
        since = len(self.arm.commands)
        self.probe.wait(
            lambda: [axes_of(it.twist).tolist() for it in self.arm.commands[since:][-count:]] == [list(order)] * count,
            f"commands of {order}",
        )

    def reach(self, wanted):
        """The decisions on the way there."""
        since, self.wanted = len(self.decisions), wanted
        self.probe.wait(lambda: not towards(wanted, self.arm.pose).any(), "the tool to arrive")
        return self.decisions[since:]

    def set(self, name, value):
        request = SetParameters.Request(parameters=[Parameter(name, value=value).to_parameter_msg()])
        assert self.probe.call("reacher/set_parameters", request, SetParameters).results[0].successful


@pytest.mark.parametrize("frame", ["base_link", "tool0"])
def test_an_arm_is_helped_to_a_listed_pose_and_obeyed_to_an_unlisted_one(start, probe, frame):
    rig = Rig(start, probe, steering="always")
    rig.frame = frame
    decisions = rig.reach(rig.goals[0])
    assert {it["goal"] for it in decisions if it["mode"] == "assisting"} == {0}
    assert rig.arm.commands[-1].header.frame_id == frame and rig.arm.commands[-1].header.stamp.sec
    rig.decides(reason="no order")
    decisions = rig.reach(moved(rig.home, np.array([0.05, 0.15, 0.0, 0.3, 0.0, 0.0])))
    modes = [it["mode"] for it in decisions if any(it["order"])]
    assert modes.count("assisting") < 0.3 * len(modes)
    assert max(it["unlisted"] for it in decisions) > 0.9


def test_a_stop_in_mid_reach_halts_the_arm_until_neutral(start, probe):
    rig = Rig(start, probe, steering="always")
    probe.client("off_switch/stop")
    rig.wanted = rig.goals[1]
    rig.decides(mode="assisting")
    assert probe.call("off_switch/stop").success
    rig.sends([0.0] * 6)
    joints = rig.arm.joints
    probe.wait(lambda: probe.call("off_switch/resume").success, "a resume")
    rig.decides("neutral")
    assert (rig.arm.joints == joints).all() and np.abs(twists_to(rig.goals[1:2], rig.arm.pose)).max() > 0.02
    rig.wanted = None
    rig.decides(reason="no order")
    rig.await_neutral()
    rig.reach(rig.goals[1])


def test_bad_input_insist_and_shadow_pass_the_order_on(start, probe):
    rig, creep = Rig(start, probe), [0.0, 0.0, 0.0, 0.0, 0.0, 0.06]
    rig.order = creep
    for rows, frame, words in [
        (np.zeros((1, 7)), "", "quaternion has length 0"),
        (rig.goals * math.nan, "", "NaN"),
        (rig.goals, "camera", "'camera' to neither"),
        (np.tile(rig.home, (1001, 1)), "", "over 1000 goals"),
    ]:
        rig.list_goals(rows, frame)
        rig.decides(words, mode="no_goals")
        rig.sends(creep)
    probe.wait(lambda: "over 1000 goals" in rig.reacher.output, "a line in the log")
    rig.list_goals(rig.goals)
    rig.decides(mode="burn_in")
    insist = probe.stream("insist", Bool(data=True))
    rig.decides(mode="insisting")
    insist.message, rig.order = Bool(), [0.3, 0.0, 0.0, 0.0, 0.0, 0.0]
    rig.arm.poses.message = None
    rig.sends([0.2, 0.0, 0.0, 0.0, 0.0, 0.0])
    rig.set("shadow", True)
    rig.sends(rig.order)
    rig.decides("pose is unknown", mode="no_goals")
    rig.set("steering", "never")
    rig.set("operator", "another")
    probe.wait(lambda: (rig.summaries[-1]["operator"], rig.summaries[-1]["steering"]) == ("another", "auto"))
    rig.set("operator", "default")
    probe.wait(lambda: rig.summaries[-1]["steering"] == "never", "the first operator's choice")
