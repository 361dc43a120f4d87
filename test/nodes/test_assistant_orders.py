"""Orders as real input devices send them."""

import math
import time

import pytest
from assistant_rig import PATIENT, ZERO, Rig, twist
from geometry_msgs.msg import TwistStamped
from nav_msgs.msg import Odometry
from rclpy.duration import Duration
from scan_shapes import BOX, wall
from sensor_msgs.msg import Joy
from std_msgs.msg import Bool, Empty, Header

from obedience_ros.bringup.graph import NodeSpec
from obedience_ros.bringup.presets import preset_path
from obedience_ros.ros.diagnostics import WARN


def test_unusable_orders_give_zero_and_a_huge_one_gives_the_limit(start, probe):
    start("assistant", **PATIENT)
    rig = Rig(probe)
    for speed in (math.nan, math.inf):
        rig.push(0.3)
        rig.settles((0.3,))
        rig.push(speed)
        rig.settles(ZERO)
        rig.decides(mode="bad_order", order=[0, 0], command=[0, 0])
    rig.push(1e30)
    rig.settles((0.5,))
    assert max(speed for speed, _, _ in rig.commands) <= 0.5


def test_stamped_orders_work_whatever_their_stamps(start, probe):
    node = start("assistant", **PATIENT)
    rig = Rig(probe, stick=TwistStamped(twist=twist(0.2)))
    rig.settles((0.2,))
    late = TwistStamped(twist=twist(0.3))
    late.header.stamp.sec = probe.node.get_clock().now().seconds_nanoseconds()[0] - 116
    rig.stick.message = late
    rig.settles((0.3,))
    assert node.output.count("stamp") <= 1


def test_orders_with_old_stamps_are_dropped_until_neutral_once_the_clock_was_right(start, probe):
    def stamped(speed, age):
        stamp = (probe.node.get_clock().now() - Duration(seconds=age)).to_msg()
        return TwistStamped(header=Header(stamp=stamp), twist=twist(speed))

    start("assistant", **PATIENT)
    rig = Rig(probe, stick=stamped(0.0, 0))
    rig.stick.message = lambda: stamped(0.3, 0)
    rig.settles((0.3,), count=20)
    rig.stick.message = lambda: stamped(0.3, 10)
    rig.settles(ZERO)
    rig.stick.message = lambda: stamped(0.3, 0)
    rig.reports(WARN, "neutral")
    rig.settles(ZERO)


def test_repeats_of_one_order_and_of_zero_do_not_end_the_burn_in(start, probe):
    start("assistant", **PATIENT)
    rig = Rig(probe)
    for order in (0.0, 0.3):
        flood = probe.stream("cmd_vel_teleop", twist(order), rate=200)
        rig.settles((order,), count=200)
        flood.message = None
    heard = len(rig.summaries)
    probe.wait(lambda: len(rig.summaries) > heard)
    assert rig.summaries[-1]["rounds"] <= 10
    assert not rig.summaries[-1]["steering"]


@pytest.mark.parametrize("use_sim_time", [False, True])
def test_one_order_is_guarded_and_then_dropped_even_if_the_clock_never_runs(start, probe, use_sim_time):
    node = start("assistant", **{**PATIENT, "order_timeout": 0.5}, use_sim_time=use_sim_time)
    rig = Rig(probe)
    rig.push(0.3)
    rig.settles((0.3,))
    rig.stick.message = None
    rig.settles(ZERO, count=1)
    probe.wait(lambda: "order_timeout" in node.output and "order_heartbeat" in node.output, "the log to say why")


def test_the_keyboard_preset_bridges_the_gap_before_a_key_repeats(start, probe):
    start(NodeSpec("assistant", files=[preset_path("keyboard")]), footprint=BOX, scan_timeout=5.0)
    rig = Rig(probe)
    rig.push(0.1)
    rig.settles((0.1,))
    rig.stick.message = None
    rig.settles(ZERO, count=1)

    pressed, since = time.monotonic(), len(rig.commands)
    rig.stick.publisher.publish(twist(0.3))
    probe.wait(lambda: ZERO in rig.commands[since:], "the key stroke to lapse")
    assert time.monotonic() - pressed > 0.66  # A busy machine can only make this longer.
    assert set(rig.commands[since:]) == {(0.3, 0, 0), ZERO}


def test_an_order_sent_on_change_is_held_and_guarded_only_while_the_heartbeat_lives(start, probe):
    node = start("assistant", **{**PATIENT, "order_timeout": 0.2}, order_heartbeat="pad/alive")
    rig, beat = Rig(probe), probe.stream("pad/alive", Empty())
    probe.wait(beat.publisher.get_subscription_count)
    rig.push(0.3)
    rig.settles((0.3,))
    rig.stick.message = None
    rig.settles((0.3,), count=15)
    rig.see(wall(0.26))
    rig.decides(order=[0.3, 0], obeyed=False)
    beat.message = None
    probe.wait(lambda: "order_heartbeat" in node.output, "the log to say why")
    rig.see(wall(5))
    beat.message = Empty()
    rig.reports(0)
    rig.reports(0)
    assert rig.commands[-1] == ZERO


def test_sideways_motion_and_the_speed_that_odometry_shows_are_guarded(start, probe):
    start("assistant", **PATIENT)
    rig = Rig(probe)
    rig.push(0.0, 0.0, 0.3)
    rig.settles((0.0, 0.0, 0.3))
    rig.see(wall(0.22, math.pi / 2))
    rig.settles(ZERO)
    rig.push(0.0, 0.0, -0.3)
    rig.settles((0.0, 0.0, -0.3))
    rig.see(wall(0.75))
    rig.push(0.1)
    rig.settles((0.1,))
    rolling = Odometry()
    rolling.twist.twist.linear.x = 0.8
    probe.stream("odom", rolling)
    rig.settles(ZERO)


def test_insisting_by_topic_or_button_creeps_until_it_lapses(start, probe):
    start("assistant", **PATIENT, insist_button=2)
    rig = Rig(probe)
    rig.see(wall(0.27))
    rig.push(0.4)
    pad = probe.stream("joy", Joy(buttons=[1]))
    rig.decides(mode="braking")
    insist = probe.stream("insist", Bool(data=True))
    rig.settles((0.15,))
    insist.message = None
    rig.settles(lambda speed, *_: speed < 0.01)
    pad.message = Joy(buttons=[0, 0, 1])
    rig.settles((0.15,))
    pad.message = Joy(buttons=[0, 0, 0])
    rig.settles(lambda speed, *_: speed < 0.01)
