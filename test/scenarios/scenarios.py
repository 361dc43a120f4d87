"""What each launch file must do, written once. They run on plain processes, and under launch_testing.

A scenario gets a probe in the launch's namespace, and `crash(name)`, which kills a node that is then respawned.
"""

import itertools
import json
import math
from pathlib import Path

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Twist, TwistStamped, Vector3
from nav_msgs.msg import Odometry
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Bool, Header, String

from obedience_ros.bringup.arguments import RobotLaunch, SimLaunch, SupervisorLaunch
from obedience_ros.bringup.arm import ArmLaunch
from obedience_ros.irl.people import noisy
from obedience_ros.ros.qos import LATCHED

LAUNCHES = {"arm": ArmLaunch, "robot": RobotLaunch, "sim": SimLaunch, "supervisor": SupervisorLaunch}
SCENARIOS = {}


def scenario(launch_file, **arguments):
    def register(play):
        SCENARIOS[play.__name__] = (launch_file, arguments, play)
        return play

    return register


def wait_for_nodes(probe, nodes):
    """Until a node has reported, it may not yet be able to exit cleanly."""
    reports = probe.listen(DiagnosticArray, "/diagnostics", read=lambda array: array.status[0].name.split("/")[-1])
    probe.wait(lambda: {node.name for node in nodes} <= set(reports), "every node's diagnostics")


def listen_json(probe, topic, qos=1000):
    return probe.listen(String, topic, qos, read=lambda message: json.loads(message.data))


def wait_for_more(probe, heard, count):
    start = len(heard)
    probe.wait(lambda: len(heard) >= start + count, f"{count} more messages")
    return heard[start:]


def forward(speed):
    return Twist(linear=Vector3(x=speed))


def open_space():
    limits = {"angle_increment": math.tau / 360, "angle_max": math.tau * 359 / 360, "range_max": 10.0}
    return LaserScan(header=Header(frame_id="base_link"), ranges=[math.inf] * 360, **limits)


def drive_from_neutral(probe, orders, order, speeds, speed, expect=None):
    """Let go and push, as a person would, until every node has found the others and heard a neutral order."""
    beats = probe.listen(Bool, "off_switch/engaged")

    def drives():
        orders.message = order(0.0)
        wait_for_more(probe, beats, 3)
        orders.message, start = order(speed), len(speeds)
        wait_for_more(probe, beats, 3)
        return (expect or speed) in speeds[start:]

    probe.wait(drives, "the robot to drive")


def play_game(probe, rounds, seen):
    """The paper's game, in which the robot sees the first `seen` of ten features. Gives each order's advantage."""
    actions, summaries = listen_json(probe, "actions"), listen_json(probe, "supervisor/summary", LATCHED)
    ids = itertools.count()

    def act(table, order):
        options = {str(row): {f"f{column}": table[row, column] for column in range(seen)} for row in range(10)}
        probe.wait(lambda: summaries and summaries[-1]["ready"], "the supervisor")
        sent = {"id": next(ids), "order": str(order), "options": options}
        probe.publish("orders", String(data=json.dumps(sent)))
        answer = probe.wait(lambda: next((one for one in actions if one["id"] == sent["id"]), None), "an action")
        # On a stalled computer the switch can seem dead for a moment, and the order is rightly refused.
        return act(table, order) if answer["action"] is None else int(answer["action"])

    random = np.random.default_rng(1)
    tables = random.standard_normal((rounds, 10, 10))
    values = tables @ random.standard_normal(10)
    orders = noisy(2.0)(values, random)
    taken = list(map(act, tables, orders))
    return values[range(rounds), taken] - values[range(rounds), orders]


@scenario("supervisor", policy="burn_in")
def it_obeys_through_the_burn_in_and_then_gains(probe, crash):
    advantages = play_game(probe, rounds=150, seen=10)
    assert not advantages[:10].any()
    assert advantages[50:].mean() > 0.5


@scenario("supervisor", policy="burn_in")
def with_features_missing_the_detector_keeps_it_obedient(probe, crash):
    assert not play_game(probe, rounds=60, seen=1).any()


@scenario("sim", preset="turtlebot4,keyboard", world="empty", console="true", console_port="0", record="true")
def a_stop_brings_the_robot_to_rest_while_orders_go_on(probe, crash):
    states = probe.listen(Odometry, "odom", read=lambda odometry: (odometry.twist.twist.linear.x, odometry.pose.pose))
    speeds = probe.listen(Twist, "cmd_vel_assisted", read=lambda command: command.linear.x)
    drive_from_neutral(probe, probe.stream("cmd_vel_teleop", forward(0.0)), forward, speeds, 0.2)
    probe.wait(lambda: states and states[-1][0] > 0.15, "the robot to move")
    assert probe.call("off_switch/stop").success
    wait_for_more(probe, states, 20)
    resting = probe.wait(lambda: states[-1][0] == 0 and states[-1], "the robot to rest")
    assert all(state == resting for state in wait_for_more(probe, states, 20))
    assert probe.call("recorder/save").success


@scenario("arm", cmd_vel_topic="servo_node/delta_twist_cmds")
def with_no_goals_an_arm_obeys_until_a_stop(probe, crash):
    speeds = probe.listen(TwistStamped, "servo_node/delta_twist_cmds", read=lambda stamped: stamped.twist.linear.x)
    drive_from_neutral(probe, probe.stream("cmd_vel_teleop", forward(0.0)), forward, speeds, 0.1)
    assert probe.call("off_switch/stop").success
    probe.wait(lambda: speeds[-1] == 0, "the stop")
    assert not any(wait_for_more(probe, speeds, 20))


@scenario(
    "robot",
    namespace="r1",
    preset="jackal",
    params_file=str(Path(__file__).with_name("slow.yaml")),
    cmd_vel_topic="base/cmd_vel",
    cmd_vel_teleop_topic="/pad",
    scan_topic="front/scan",
)
def a_stop_outlives_a_respawn(probe, crash):
    speeds = probe.listen(TwistStamped, "base/cmd_vel", read=lambda stamped: stamped.twist.linear.x)
    engaged = probe.listen(Bool, "off_switch/engaged", LATCHED, read=lambda message: message.data)
    probe.stream("front/scan", open_space(), rate=10)
    orders = probe.stream("/pad", forward(0.0))
    drive_from_neutral(probe, orders, forward, speeds, 1.0, expect=0.3)
    assert probe.call("off_switch/stop").success
    probe.wait(lambda: engaged[-1] and speeds[-1] == 0, "the stop")
    stopped = len(speeds), len(engaged)
    crash("off_switch")
    wait_for_more(probe, engaged, 10)
    wait_for_more(probe, speeds, 10)
    assert not any(speeds[stopped[0] :])
    assert all(engaged[stopped[1] :])
    crash("assistant")
    wait_for_more(probe, listen_json(probe, "assistant/summary"), 2)
    assert probe.call("off_switch/resume").success
    drive_from_neutral(probe, orders, forward, speeds, 1.0, expect=0.3)
    assert max(speeds) == 0.3  # The user's limit, and not the preset's.
