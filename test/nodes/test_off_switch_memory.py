"""No stop is forgotten or undone: by a restart, a late request, a slow sender or a second switch."""

import json
import signal
import time

import pytest
from geometry_msgs.msg import Twist
from sensor_msgs.msg import Joy
from std_msgs.msg import Bool, String
from std_srvs.srv import Trigger
from switch_rig import Rig, ahead

from obedience_ros.ros.resumption import NOT_NEUTRAL, Resumption

pytestmark = pytest.mark.filterwarnings("ignore:Deprecated in favor:DeprecationWarning")


def press_and_release(rig, button):
    button.publish(Bool(data=True))
    rig.status(lambda status: status.blockers)
    button.publish(Bool(data=False))
    rig.status(lambda status: not status.blockers)


def test_an_on_change_e_stop_pressed_during_a_restart_stops_the_robot(start, probe):
    switch, rig, button = start("off_switch"), Rig(probe), probe.publisher(Bool, "e_stop", listeners=2)
    press_and_release(rig, button)
    rig.resume()
    switch.stop()
    button.publish(Bool(data=True))
    start("off_switch")
    rig.restarted()
    assert rig.status().engaged
    assert "e-stop /e_stop has not spoken" in rig.call("resume").message
    button.publish(Bool(data=False))
    rig.resume()


def test_a_kill_at_the_first_zero_or_at_any_other_time_is_a_stop(start, probe):
    switch, rig = start("off_switch"), Rig(probe)
    stop = probe.client("off_switch/stop")
    rig.drive()
    watch = probe.node.create_subscription(
        Twist, "cmd_vel", lambda sent: sent.linear.x or switch.send(signal.SIGKILL), 10
    )
    stop.call_async(Trigger.Request())
    assert switch.wait() == -signal.SIGKILL
    probe.node.destroy_subscription(watch)
    for _ in range(2):
        switch = start("off_switch")
        rig.restarted()
        assert rig.status().engaged
        rig.resume()
        rig.drive()
        switch.kill()


def test_a_held_button_is_not_released_by_another_on_its_topic_even_after_a_restart(start, probe):
    switch, rig, held = start("off_switch"), Rig(probe), probe.publisher(Bool, "e_stop", listeners=2)
    idle = probe.stream("e_stop", Bool(data=False))
    held.publish(Bool(data=True))
    rig.status(lambda status: status.engaged)
    probe.wait(lambda: idle.publisher.get_subscription_count() and rig.status(), "the idle button")
    assert not rig.call("resume").success
    switch.stop()
    start("off_switch")
    rig.restarted()
    assert not any(rig.status() and rig.call("resume").success for _ in range(3))
    held.publish(Bool(data=False))
    rig.resume()


def test_a_resume_that_a_stop_has_overtaken_clears_nothing(start, probe):
    switch, rig, button = start("off_switch"), Rig(probe), probe.publisher(Bool, "e_stop", listeners=2)
    press_and_release(rig, button)
    rig.resume()
    assert rig.call("stop").success
    seen = rig.status()
    switch.send(signal.SIGSTOP)
    resume = probe.client("off_switch/resume").call_async(Trigger.Request())
    for down in (True, False):
        button.publish(Bool(data=down))
    time.sleep(0.2)  # Long enough for all three to be waiting when it wakes.
    switch.send(signal.SIGCONT)
    probe.wait(resume.done, "an answer")
    assert not resume.result().success

    request = rig.resume_at(seen.clock)
    probe.wait(request.publisher.get_subscription_count, "the switch to listen")
    assert all(rig.status().engaged for _ in range(3))
    request.message.data = rig.status().clock
    rig.status(lambda status: not status.engaged)


def test_a_repeated_resume_that_was_early_or_refused_never_releases_the_switch(start, probe, processes):
    start("off_switch")
    rig, button = Rig(probe), probe.publisher(Bool, "e_stop", listeners=2)
    button.publish(Bool(data=True))
    held = rig.status(lambda status: status.blockers)
    request = rig.resume_at(held.clock)
    probe.wait(lambda: "is held" in processes["off_switch"].output, "the refusal")
    button.publish(Bool(data=False))
    rig.status(lambda status: not status.blockers)
    request.message.data = ahead_of_it = rig.status().clock + 0.4
    assert rig.status(lambda status: status.clock > ahead_of_it + 0.2).engaged


def test_a_second_switch_on_the_same_computer_refuses_to_start(start, probe):
    start("off_switch")
    rig = Rig(probe)
    rig.drive()
    second = start("off_switch")
    assert second.wait(30) == 1
    assert "another off switch" in second.output
    rig.settles(0.5)


def test_a_switch_gives_way_to_an_older_one_on_another_computer(start, probe):
    older = {"engaged": False, "stop": None, "blockers": [], "waiting_for_neutral": False, "input": "zero"}
    probe.stream("off_switch/status", String(data=json.dumps(older | {"problems": [], "started": 5, "clock": 500})))
    second = start("off_switch")
    assert second.wait(30) == 1
    assert "another off switch" in second.output


def test_an_order_held_at_1_hz_through_a_stop_and_a_resume_moves_nothing(start, probe):
    start("off_switch")
    rig = Rig(probe)
    rig.drive()
    rig.push(None)
    slow = probe.listen(Twist, "cmd_vel_assisted")
    probe.stream("cmd_vel_assisted", ahead(0.5), rate=0.9)
    assert rig.call("stop").success
    rig.settles(0.0)
    since, orders = len(rig.speeds), len(slow)
    rig.resume()
    probe.wait(lambda: len(slow) >= orders + 3 and rig.status(), "three more orders")
    assert not any(rig.speeds[since:])


def test_a_first_start_waits_for_neutral(start, probe):
    rig = Rig(probe)
    rig.push(0.5)
    start("off_switch")
    assert rig.status(lambda status: status.input == "moving").waiting_for_neutral
    rig.stays_still(since=0)
    rig.drive()


def test_the_resume_button_resumes_when_held(start, probe):
    start("off_switch", stop_button=0, resume_button=1)
    rig, joy = Rig(probe), probe.stream("joy", Joy(buttons=[1, 0]))
    rig.status(lambda status: status.engaged)
    joy.message = Joy(buttons=[0, 0])
    rig.status(lambda status: not status.blockers and not status.problems)
    joy.message, pressed = Joy(buttons=[0, 1]), time.monotonic()
    rig.status(lambda status: not status.engaged)
    assert time.monotonic() - pressed >= 1


def test_other_nodes_take_what_is_neutral_from_the_running_switch(start, probe):
    resumption = Resumption(probe.node, lambda: None)
    assert resumption.block_reason([0.1]) == NOT_NEUTRAL
    start("off_switch", deadband=0.15)
    probe.wait(lambda: not resumption.block_reason([0.1]), "the wider deadband")
    resumption.require_neutral()
    assert resumption.block_reason([0.2]) == NOT_NEUTRAL
