import time
from functools import partial

import pytest
from builtin_interfaces.msg import Time
from rclpy.parameter import Parameter
from rosgraph_msgs.msg import Clock

from obedience_ros.ros.clock import onward_clock


def has_reached(probe, second):
    probe.publish("/clock", Clock(clock=Time(sec=second)))
    return probe.node.get_clock().now().seconds_nanoseconds()[0] == second


def test_simulated_time_is_followed_forwards_but_never_stands_or_goes_back(probe):
    probe.node.set_parameters([Parameter("use_sim_time", value=True)])
    now, began = onward_clock(probe.node), time.monotonic()
    readings = []
    for second in (1000, 2000, 5):
        probe.wait(partial(has_reached, probe, second), "the clock to be set")
        readings.append(now())
    assert readings == pytest.approx([1000, 2000, 2000], abs=time.monotonic() - began)
    assert readings == sorted(readings)
    probe.wait(lambda: now() > readings[-1] + 0.1, "real time to take over")
