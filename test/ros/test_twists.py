import time

import pytest
from geometry_msgs.msg import Twist, TwistStamped
from switch_rig import Rig

from obedience_ros.ros.probe import Probe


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
