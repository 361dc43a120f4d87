from geometry_msgs.msg import Twist, Vector3
from nav_msgs.msg import Odometry
from std_msgs.msg import String, UInt32

from obedience_ros.bringup import graph
from obedience_ros.ros.qos import LATCHED
from obedience_ros.switch.status import Status


def state(odometry):
    position, twist = odometry.pose.pose.position, odometry.twist.twist
    return (position.x, position.y), (twist.linear.x, twist.angular.z)


def test_a_stop_brings_the_robot_to_rest_and_keeps_it_there_while_orders_continue(start, probe):
    for node in graph.simulation({"radius": 0.2, "max_accel": 2.0}, world="empty"):
        start(node)
    states = probe.listen(Odometry, "odom", read=state)
    contacts = probe.listen(UInt32, "simulator/contacts", LATCHED, read=lambda count: count.data)
    orders = probe.listen(Twist, "cmd_vel_teleop")
    probe.wait(lambda: states)
    # A circle in open space, so that only the switch has a reason to stop it.
    statuses = probe.listen(String, "off_switch/status", read=lambda text: Status.from_json(text.data))
    stick = probe.stream("cmd_vel_teleop", Twist())
    probe.wait(lambda: statuses and statuses[-1].input == "zero", "a neutral order to reach the switch")
    stick.message = Twist(linear=Vector3(x=0.3), angular=Vector3(z=0.8))
    probe.wait(lambda: states[-1][1] == (0.3, 0.8), "the robot to drive as ordered")

    assert probe.call("off_switch/stop").success
    stopped = len(states)
    probe.wait(lambda: len(states) > stopped + 5 and states[-1][1] == (0, 0), "the robot to come to rest")
    rest, ordered = len(states) - 1, len(orders)
    probe.wait(lambda: len(orders) > ordered + 40 and len(states) > rest + 40, "more orders")
    assert set(states[rest:]) == {(states[rest][0], (0, 0))}
    assert contacts == [0]
    probe.wait(lambda: statuses[-1].confirmed and statuses[-1].motion == "at rest", "the stop to be confirmed")
