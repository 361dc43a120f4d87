import time

import pytest
from geometry_msgs.msg import Twist, TwistStamped, Vector3
from rclpy.duration import Duration
from std_msgs.msg import Header, String
from switch_rig import Rig, ahead

from obedience_ros.bringup.graph import NodeSpec
from obedience_ros.ros.probe import Probe
from obedience_ros.switch.status import Status


def test_either_type_goes_in_and_comes_out_and_stamps_are_ours(start, probe):
    start("off_switch", base_frame="chair")
    rig = Rig(probe, stick=TwistStamped, robot=TwistStamped)
    headers = probe.listen(TwistStamped, "cmd_vel", read=lambda sent: sent.header)
    rig.drive()
    rig.push(0.3)
    rig.stick.message.header.stamp.sec = int(time.time()) - 116
    rig.settles(0.3)
    assert headers[-1].frame_id == "chair"
    assert headers[-1].stamp.sec == pytest.approx(time.time(), abs=50)


def test_it_follows_a_change_of_type_while_the_old_publisher_lingers(start, probe, processes):
    start("off_switch")
    rig = Rig(probe)
    rig.drive()
    rig.push(None)
    with Probe(processes.check) as other:
        other.stream("cmd_vel_assisted", TwistStamped(twist=Twist())).message.twist.linear.x = 0.2
        rig.settles(0.2)


def test_a_forced_mismatch_names_both_types_and_the_parameter(start, probe):
    start("off_switch", stamped=True)
    Rig(probe).reports_error("for geometry_msgs/msg/Twist,", "geometry_msgs/msg/TwistStamped", "stamped to false")


def test_all_six_axes_and_the_frame_are_kept_but_a_zero_is_in_the_base_frame(start, probe):
    start("off_switch")
    rig, sent = Rig(probe, stick=TwistStamped, robot=TwistStamped), probe.listen(TwistStamped, "cmd_vel")
    rig.drive()
    twist = Twist(linear=Vector3(x=0.1, y=0.2, z=0.3), angular=Vector3(x=0.4, y=0.5, z=0.6))
    rig.stick.message = TwistStamped(header=Header(frame_id="tool0"), twist=twist)
    assert probe.wait(lambda: sent[-1].twist == twist and sent[-1]).header.frame_id == "tool0"
    rig.call("stop")
    assert probe.wait(lambda: sent[-1].twist == Twist() and sent[-1]).header.frame_id == "base_link"


def test_max_speed_limits_the_speed_and_not_each_axis(start, probe):
    start("off_switch", max_speed=0.25)
    rig = Rig(probe)
    rig.drive(0.1)
    rig.stick.message = Twist(linear=Vector3(x=0.25, y=0.25, z=0.25))
    assert probe.wait(lambda: rig.speeds[-1] > 0.1 and rig.speeds[-1]) == pytest.approx(0.25 / 3**0.5)


def test_a_remapped_name_is_not_remapped_again(start, probe):
    start(NodeSpec("off_switch", remappings={"cmd_vel_assisted": "cmd_vel", "cmd_vel": "/diff_drive/cmd_vel"}))
    sent = probe.listen(Twist, "/diff_drive/cmd_vel", read=lambda command: command.linear.x)
    statuses = probe.listen(String, "off_switch/status", read=lambda text: Status.from_json(text.data))
    stick = probe.stream("cmd_vel", TwistStamped())
    probe.wait(lambda: statuses and statuses[-1].input == "zero", "a neutral order")
    stick.message = ahead(0.5, TwistStamped)
    probe.wait(lambda: 0.5 in sent, "the order")


def test_orders_that_a_bridge_held_up_are_dropped_and_then_it_waits_for_neutral(start, probe):
    def stamped(speed, age):
        message = ahead(speed, TwistStamped)
        message.header.stamp = (probe.node.get_clock().now() - Duration(seconds=age)).to_msg()
        return message

    start("off_switch")
    rig = Rig(probe, stick=TwistStamped)
    rig.drive()
    rig.stick.message = lambda: stamped(0.3, age=0)
    rig.settles(0.3)
    since, rig.stick.message = len(rig.speeds), lambda: stamped(0.7, age=10)
    rig.settles(0.0)
    rig.stays_still()
    rig.stick.message = lambda: stamped(0.7, age=0)
    assert rig.status(lambda status: status.input == "moving").waiting_for_neutral
    assert 0.7 not in rig.speeds[since:]
    rig.drive()
