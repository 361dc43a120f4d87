import time

import pytest
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import Int32

from obedience_ros.ros.loop import TURN, Loop
from obedience_ros.ros.runtime import ros


@pytest.fixture
def node():
    with ros([]):
        node = Node("example")
        yield node
        node.destroy_node()


def send(node, topic, numbers):
    publisher = node.create_publisher(Int32, topic, 1000)
    while not publisher.get_subscription_count():
        time.sleep(0.01)
    for number in numbers:
        publisher.publish(Int32(data=number))
    assert publisher.wait_for_all_acked()


def spin(node, done):
    loop, deadline = Loop(node), time.monotonic() + 30
    while not done() and time.monotonic() < deadline:
        loop.spin_once(0.1)


def test_a_slow_flood_does_not_keep_the_others_waiting(node):
    heard = []
    node.create_subscription(Int32, "flood", lambda _: (heard.append("flood"), time.sleep(TURN)), 1000)
    node.create_subscription(Int32, "stop", lambda _: heard.append("stop"), 1)
    send(node, "flood", range(100))
    send(node, "stop", [1])
    spin(node, lambda: "stop" in heard)
    assert heard == ["flood", "stop"]


def test_a_callback_may_fail_or_destroy_a_subscription_that_is_ready(node, capfd):
    heard = []

    def divide(number):
        node.destroy_subscription(doomed)
        heard.append(6 // number.data)

    node.create_subscription(Int32, "numbers", divide, 10)
    doomed = node.create_subscription(Int32, "numbers", heard.append, 10)
    send(node, "numbers", [0, 2])
    spin(node, lambda: heard)
    assert heard == [3]
    assert "ZeroDivisionError" in "".join(capfd.readouterr())


@pytest.mark.filterwarnings("ignore:Deprecated in favor:DeprecationWarning")
def test_an_incompatible_publisher_is_reported_and_does_not_make_the_loop_spin(node, capfd):
    node.create_subscription(Int32, "numbers", print, 10)
    node.create_publisher(Int32, "numbers", qos_profile_sensor_data)
    spin(node, lambda: "incompatible QoS" in "".join(capfd.readouterr()))
    loop, end, rounds = Loop(node), time.monotonic() + 0.2, 0
    while time.monotonic() < end:
        loop.spin_once(0.1)
        rounds += 1
    assert rounds < 10
