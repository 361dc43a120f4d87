"""The five promises, on the real node."""

import math
import os
import signal
import subprocess
import sys
import time
from itertools import product

import pytest
from geometry_msgs.msg import Twist
from rcl_interfaces.srv import SetParameters
from rclpy.duration import Duration
from rclpy.parameter import Parameter
from rclpy.qos import QoSProfile
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Joy
from std_msgs.msg import Bool, Empty, Header
from switch_rig import Rig, ahead

from obedience_ros.bringup.graph import NodeSpec
from obedience_ros.nodes.off_switch.buttons import DURABILITIES, RELIABILITIES
from obedience_ros.ros.qos import LATCHED

# rclpy's own note that a publisher matches only some of the switch's subscriptions.
pytestmark = pytest.mark.filterwarnings("ignore:Deprecated in favor:DeprecationWarning")
WITH_CYCLONES_INFO = """
import pathlib, signal, sys, time
from rclpy.impl.implementation_singleton import rclpy_implementation as rclpy
from obedience_ros.nodes.off_switch import main

def take_message(*arguments, take=rclpy.Subscription.take_message):
    taken = take(*arguments)
    info = {"received_timestamp": time.time_ns(), "publication_sequence_number": None}
    return taken and (taken[0], info | {"source_timestamp": taken[1]["source_timestamp"]})

def stall(*_):
    print("stalled")
    while not pathlib.Path(sys.argv[1]).exists():
        time.sleep(0.01)

signal.signal(signal.SIGUSR1, stall)
rclpy.Subscription.take_message = take_message
raise SystemExit(main())
"""


def test_the_switch_and_its_commands_import_nothing_learnt():
    code = "import sys, obedience_ros.nodes.off_switch, obedience_ros.ros.remote, obedience_ros.cli.stop as _"
    loaded = subprocess.check_output([sys.executable, "-c", f"{code}; print(*sys.modules)"], text=True).split()
    assert "obedience_ros.switch.rules" in loaded
    assert not {"obedience_ros.irl", "obedience_ros.policy", "obedience_ros.teleop", "scipy", "matplotlib"} & {*loaded}


def test_a_stop_is_repeated_outlives_a_crash_and_a_resume_waits_for_neutral(start, probe):
    switch, rig = start("off_switch"), Rig(probe)
    rig.drive()
    assert rig.call("stop").success
    rig.settles(0.0)
    since = len(rig.speeds)
    rig.push(None)
    rig.stays_still(count=40)
    rig.push(0.5)
    changes = [Parameter("state_file", value="other.json"), Parameter("timeout", value=1.0)]
    request = SetParameters.Request(parameters=[change.to_parameter_msg() for change in changes])
    assert not any(one.successful for one in probe.call("off_switch/set_parameters", request, SetParameters).results)
    stop = rig.status().stop
    assert stop.source == "service"
    assert stop.time == pytest.approx(time.time(), abs=600)

    switch.kill()
    start("off_switch")
    rig.restarted()
    assert rig.status(lambda status: status.input == "moving").stop == stop
    engaged = probe.listen(Bool, "off_switch/engaged", LATCHED)
    assert probe.wait(lambda: engaged)[0].data
    rig.resume()
    rig.status(lambda status: status.waiting_for_neutral)
    rig.stays_still(since)
    rig.drive()


def test_an_e_stop_is_heard_at_every_qos_and_blocks_a_resume_while_held(start, probe):
    topics = dict(zip("abcd", product(RELIABILITIES, DURABILITIES), strict=True))
    start("off_switch", e_stops=list(topics))
    rig = Rig(probe)
    for topic, (reliability, durability) in topics.items():
        rig.drive()
        button = probe.stream(
            topic, Bool(data=True), qos=QoSProfile(depth=1, reliability=reliability, durability=durability)
        )
        assert rig.status(lambda status: status.engaged).stop.source == f"e-stop /{topic}"
        rig.settles(0.0)
        refusal = rig.call("resume")
        assert not refusal.success
        assert f"e-stop /{topic} is held" in refusal.message
        button.message = Bool(data=False)
        assert rig.status(lambda status: not status.blockers).engaged
        rig.resume()


def test_a_stop_from_before_the_start_is_heard_and_stays_held_through_a_crash(start, probe):
    button = probe.publisher(Bool, "e_stop", LATCHED, listeners=0)
    button.publish(Bool(data=True))
    switch, rig = start("off_switch"), Rig(probe)
    rig.status(lambda status: status.engaged)
    rig.push(0.5)
    probe.wait(lambda: "disk" not in rig.call("stop").message, "the latch")
    probe.node.destroy_publisher(button)
    switch.kill()
    start("off_switch")
    rig.restarted()
    assert rig.status().blockers == ["e-stop /e_stop is held"]
    rig.stays_still(since=0)
    probe.publish("e_stop", Bool(data=False))
    rig.resume()


def test_a_short_press_is_not_lost_in_a_flood(start, probe):
    start("off_switch")
    rig = Rig(probe)
    rig.drive()
    button, idle = probe.publisher(Bool, "e_stop", 5000, listeners=2), Bool(data=False)
    for step in range(400):
        for _ in range(8):
            rig.stick.send()
        button.publish(Bool(data=True) if step == 300 else idle)
    assert rig.status(lambda status: status.engaged).stop.source == "e-stop /e_stop"
    rig.settles(0.0)


def test_a_flood_and_a_shared_topic_need_no_message_info_from_rclpy(processes, probe, tmp_path):
    """Cyclone DDS on Jazzy gives rclpy no sender and no sequence number, and "received" is the time of the take."""
    switch = processes.run("off_switch", [sys.executable, "-c", WITH_CYCLONES_INFO, str(tmp_path / "go on")])
    rig, held, idle = Rig(probe), *(probe.publisher(Bool, "e_stop", 5000, listeners=2) for _ in range(2))
    rig.drive()
    switch.send(signal.SIGUSR1)
    probe.wait(lambda: "stalled" in switch.output, "the switch to stall while its queue fills")
    for _ in range(1000):
        idle.publish(Bool(data=False))
    assert idle.wait_for_all_acked(Duration(seconds=60))
    (tmp_path / "go on").touch()
    assert rig.status(lambda status: status.engaged).stop.source == "a flood on /e_stop"

    held.publish(Bool(data=True))
    pressed = rig.status(lambda status: status.blockers)
    probe.node.create_timer(0.05, lambda: idle.publish(Bool(data=False)))
    assert rig.status(lambda status: status.clock > pressed.clock + 2).blockers == ["e-stop /e_stop is held"]
    held.publish(Bool(data=False))
    rig.resume()


def test_a_joystick_button_and_heartbeats_of_any_type(start, probe):
    start("off_switch", stop_button=1, heartbeats=["radio", "tablet"], heartbeat_timeout=1)
    rig, joy = Rig(probe), probe.stream("joy", Joy(buttons=[1, 0]))
    probe.stream("radio", Empty())
    tablet = probe.stream("tablet", Header())
    rig.resume()
    rig.drive()
    joy.message = Joy(buttons=[0, 1])
    assert rig.status(lambda status: status.engaged).stop.source == "button 1 on /joy"
    joy.message = Joy(buttons=[0])
    rig.reports_error("stop_button is 1", "1 buttons")
    assert not rig.call("resume").success
    joy.message = Joy(buttons=[0, 0])
    rig.resume()
    rig.drive()
    tablet.message = None
    assert rig.status(lambda status: status.engaged).stop.source == "heartbeat /tablet"
    assert "heartbeat /tablet is missing" in rig.call("resume").message
    tablet.message = Header()
    assert rig.status(lambda status: not status.blockers).engaged
    rig.stays_still()


def test_silence_and_bad_numbers_mean_zero_whatever_the_ros_clock_does(start, probe):
    start("off_switch", use_sim_time=True, max_speed=1)
    rig, clock = Rig(probe), probe.stream("/clock", Clock())
    rig.drive()
    for seconds, (speed, sent) in zip([9, 10**9, 5], [(math.nan, 0.0), (math.inf, 0.0), (-1e30, -1.0)], strict=True):
        clock.message.clock.sec = seconds
        rig.push(speed)
        rig.settles(sent)
        rig.push(0.3)
        rig.settles(0.3)
    rig.push(None)
    rig.settles(0.0)

    def falls_silent():
        count = len(rig.speeds)
        return rig.status() and rig.status() and len(rig.speeds) == count

    probe.wait(falls_silent, "the zeros to end")
    assert rig.speeds[-1] == 0


def test_a_backlog_is_not_played_out(start, probe):
    switch, rig = start("off_switch"), Rig(probe)
    rig.drive()
    switch.send(signal.SIGSTOP)
    rig.push(None)
    for _ in range(100):
        rig.stick.publisher.publish(ahead(0.7))
    time.sleep(0.6)  # The commands' age, and not a wait for anything.
    switch.send(signal.SIGCONT)
    rig.settles(0.0)
    assert 0.7 not in rig.speeds


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_its_last_word_is_a_zero(start, probe, number):
    switch, rig = start("off_switch", timeout=5), Rig(probe)
    rig.drive()
    assert switch.stop(number) == 0
    probe.wait(lambda: rig.speeds[-1] == 0, "a last zero")
    assert "Traceback" not in switch.output


def test_it_starts_stopped_if_nothing_can_be_written_and_reports_a_bypass(processes, probe, tmp_path):
    (tmp_path / "file").touch()
    processes.run("off_switch", NodeSpec("off_switch").command(), {**os.environ, "ROS_HOME": str(tmp_path / "file")})
    rig = Rig(probe)
    assert rig.status().stop.source == "state file"
    rig.reports_error("off_switch.json")
    rig.resume()
    rig.drive()
    response = rig.call("stop")
    assert response.success
    assert "not on the disk" in response.message
    rig.settles(0.0)
    probe.publisher(Twist, "cmd_vel")
    rig.reports_error("/probe also publishes on /cmd_vel")


def test_robots_in_two_namespaces_share_no_stop(start, probe, processes):
    rigs = [Rig(probe, "/r1"), Rig(probe, "/r2")]
    for name in ("r1", "r2"):
        start(NodeSpec("off_switch", namespace=name))
    rigs[0].call("stop")
    rigs[1].drive()
    for switch in list(processes.started):
        switch.stop()
    latches = {path.parent.suffix: "service" in path.read_text() for path in processes.home.rglob("off_switch.json")}
    assert latches == {".r1": True, ".r2": False}
