"""Stopping, setting up, and what the assistant node shows."""

import json
import random
import signal

import pytest
from assistant_rig import OPEN, PATIENT, ZERO, Rig, twist
from geometry_msgs.msg import Twist
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from scan_shapes import BOX, wall
from std_msgs.msg import Bool, String
from visualization_msgs.msg import MarkerArray

from obedience_ros.bringup.graph import NodeSpec
from obedience_ros.bringup.presets import preset_path
from obedience_ros.ros.diagnostics import WARN
from obedience_ros.ros.qos import LATCHED


def set_parameter(probe, name, value, node="assistant"):
    request = SetParameters.Request(parameters=[Parameter(name, value=value).to_parameter_msg()])
    return probe.call(f"{node}/set_parameters", request, SetParameters).results[0].successful


def test_a_stick_held_through_stop_and_resume_moves_nothing_even_when_the_obstacle_leaves(start, probe):
    start("assistant", **PATIENT)
    start("off_switch", stamped=False)
    rig, speeds = Rig(probe), probe.listen(Twist, "cmd_vel", read=lambda sent: sent.linear.x)
    engaged = probe.listen(Bool, "off_switch/engaged", LATCHED, read=lambda state: state.data)
    rig.push(0.0)
    status = probe.listen(String, "off_switch/status", LATCHED, read=lambda text: json.loads(text.data))
    probe.wait(lambda: engaged and status and status[-1]["input"] == "zero" and not status[-1]["waiting_for_neutral"])
    rig.centre()
    rig.push(0.5)
    probe.wait(lambda: speeds and speeds[-1] > 0.4)
    rig.see(wall(0.27))
    rig.decides(mode="braking")
    assert probe.call("off_switch/stop").success
    rig.decides(reason="the off switch is engaged")
    probe.wait(lambda: speeds[-1] == 0)
    since = len(speeds)
    assert probe.call("off_switch/resume").success
    rig.see(OPEN)
    rig.reports(WARN, "neutral")
    assert set(rig.next_commands(25)) == {ZERO}
    assert not any(speeds[since:])
    rig.push(0.0)
    rig.decides(order=[0, 0])
    rig.push(0.5)
    probe.wait(lambda: speeds[-1] > 0.4)


def test_a_stop_that_it_may_have_missed_also_needs_neutral(start, probe):
    start("assistant", **PATIENT)
    rig, switch = Rig(probe), probe.stream("off_switch/engaged", Bool(data=True), qos=LATCHED)
    rig.push(0.0)
    rig.decides(reason="the off switch is engaged")
    switch.message = Bool(data=False)
    probe.wait(lambda: "switch" not in rig.decisions[-1]["reason"], "the resume")
    rig.centre()
    rig.push(0.3)
    rig.settles((0.3,))
    switch.message = None
    rig.settles(ZERO)
    switch.message = Bool(data=False)
    assert set(rig.next_commands(10)) == {ZERO}


def test_what_is_learnt_is_kept_for_each_operator_across_a_restart(start, probe):
    node = start("assistant", **PATIENT, operator="ada")
    rig, hand = Rig(probe), random.Random(0)
    rig.see(wall(1.0))
    rig.centre()
    rig.stick.message = lambda: twist(hand.uniform(0.1, 0.5), hand.uniform(-1, 1))
    learnt = probe.wait(lambda: rig.summaries and rig.summaries[-1]["rounds"], "a round to be learnt")
    rig.stick.message = None
    assert node.stop() == 0
    start("assistant", **PATIENT, operator="grace")
    assert probe.wait(lambda: rig.summaries[-1]["operator"] == "grace" and rig.summaries[-1])["rounds"] == 0
    assert set_parameter(probe, "operator", "ada")
    assert probe.wait(lambda: rig.summaries[-1]["operator"] == "ada" and rig.summaries[-1])["rounds"] >= learnt


def test_steering_and_lowered_limits_are_set_while_running_and_kept_for_each_operator(start, probe):
    start("assistant", **PATIENT, operator="ada")
    rig = Rig(probe)
    rig.push(0.4, 0.8)
    assert set_parameter(probe, "max_speed", 0.2) and set_parameter(probe, "steering", "never")
    assert not set_parameter(probe, "steering", "sometimes")
    for operator, command, mode in ("grace", (0.4, 0.8), "auto"), ("ada", (0.2, 0.4), "never"):
        assert set_parameter(probe, "operator", operator)
        rig.settles(ZERO)  # The stick is still held, and the last operator's limits must not lift under it.
        rig.centre()
        rig.push(0.4, 0.8)
        rig.settles(command)
        probe.wait(lambda mode=mode: rig.summaries[-1]["steering_mode"] == mode)


def test_a_signal_ends_it_with_a_zero_and_every_start_waits_for_neutral(start, probe):
    rig = Rig(probe)
    rig.stick.message = twist(0.3)
    for number in (signal.SIGINT, signal.SIGTERM):
        node = start("assistant", **PATIENT)
        rig.reports(WARN, "neutral")
        rig.settles(ZERO)
        rig.centre()
        rig.push(0.3)
        rig.settles((0.3,))
        assert node.stop(number) == 0
        probe.wait(lambda: rig.commands[-1] == ZERO, "a last zero")
        assert "Traceback" not in node.output


@pytest.mark.parametrize(
    ("parameters", "words"),
    [
        ({}, ["footprint", "radius"]),
        ({"radius": 0.2, "max_sped": 1}, ["max_sped", "max_speed"]),
        ({"radius": 0.2, "order_timeout": -1}, ["order_timeout", "at least"]),
    ],
)
def test_it_refuses_to_start_in_one_line(start, parameters, words):
    node = start("assistant", **parameters)
    assert node.wait() == 1
    (line,) = node.output.strip().splitlines()
    assert all(word in line for word in words)


def test_two_robots_in_namespaces_share_nothing(start, probe, processes):
    for name, robot in (("r1", "turtlebot3"), ("r2", "jackal")):
        files = [preset_path(robot), preset_path("joystick")]
        start(NodeSpec("assistant", files=files, namespace=name), scan_timeout=5.0, order_timeout=5.0)
    first, second = Rig(probe, "/r1"), Rig(probe, "/r2")
    for rig, top in ((first, 0.22), (second, 2.0)):
        rig.push(3.0)
        rig.settles((top,))
    probe.publisher(Bool, "/r1/off_switch/engaged", LATCHED).publish(Bool(data=True))
    first.settles(ZERO)
    second.settles((2.0,))
    for name in "r1", "r2":
        assert set_parameter(probe, "max_turn", 0.5, f"/{name}/assistant")
        probe.wait(lambda name=name: list(processes.home.glob(f"obedience_ros/*.{name}/**/default.json")), "a profile")


def test_shadow_mode_changes_at_run_time_and_decisions_are_drawn(start, probe):
    start("assistant", **PATIENT)
    rig, drawn = Rig(probe), probe.listen(MarkerArray, "assistant/markers")
    rig.see(wall(0.27))
    rig.push(0.3)
    rig.decides(mode="braking")

    def push_drawn():
        shown = {one.ns: one for one in drawn[-1].markers} if drawn else {}
        return len(shown) == 4 and shown["order"].points[-1].x and shown

    shown = probe.wait(push_drawn)
    assert shown["order"].points[-1].x == pytest.approx(0.6)
    assert shown["command"].points[-1].x < 0.02
    assert set_parameter(probe, "shadow", True)
    rig.settles((0.3,))
    rig.decides(mode="braking", obeyed=False)
    assert not set_parameter(probe, "max_speed", 2.0)
    assert probe.wait(lambda: rig.summaries and rig.summaries[-1]["shadow"] and rig.summaries[-1])["footprint"] == BOX
    assert set_parameter(probe, "shadow", False)
    rig.settles(lambda speed, *_: speed < 0.01)
