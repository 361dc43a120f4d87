"""Cuts and heals the link between an operator's station and a robot. Exits with 1 if the robot stops late or restarts.

python -m benchmarks.link [--cuts 20] [--quick]

Both are in new network namespaces, joined to each other by a veth pair and to nothing else. It needs `unshare`,
`nsenter` and `ip`.
"""

import argparse
import os
import random
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from sensor_msgs.msg import LaserScan
from std_msgs.msg import Empty, Float64

from benchmarks.station import BODY, Station, first, is_zero, laser_scan, spread
from obedience_ros.bringup.graph import NodeSpec
from obedience_ros.bringup.processes import Processes
from obedience_ros.ros.runtime import ros

TIMEOUT = 0.5
LONG_CUT = 25.0  # s, after which DDS has forgotten the other side.
# Orders outlast the heartbeat here, so that nothing else can be what stops the robot.
NODES = (
    NodeSpec("assistant", {**BODY, "order_timeout": 5}),
    NodeSpec("off_switch", {"heartbeats": ["heartbeat"], "heartbeat_timeout": TIMEOUT}),
)
OPERATOR = """
import rclpy
from geometry_msgs.msg import Twist
from std_msgs.msg import Empty, Float64
rclpy.init()
node, order = rclpy.create_node("operator"), Twist()
stick, heart = node.create_publisher(Twist, "cmd_vel_teleop", 10), node.create_publisher(Empty, "heartbeat", 10)
node.create_subscription(Float64, "hand", lambda speed: setattr(order.linear, "x", speed.data), 10)
node.create_timer(0.05, lambda: (stick.publish(order), heart.publish(Empty())))
rclpy.spin(node)
"""


def shell(command: str) -> str:
    return subprocess.check_output(command.split(), text=True)


def connect_operator(processes: Processes) -> None:
    """Start the operator's station at the far end of a veth pair."""
    pid = processes.run("namespace", ["unshare", "--net", "sleep", "infinity"]).pid
    while Path(f"/proc/{pid}/ns/net").samefile("/proc/self/ns/net"):
        time.sleep(0.01)
    far = f"nsenter --target {pid} --net "
    shell(f"ip link add robot type veth peer name station netns {pid}")
    for prefix, device, address in (("", "robot", "192.0.2.1"), (far, "station", "192.0.2.2")):
        shell(f"{prefix}ip address add {address}/24 dev {device}")
        shell(f"{prefix}ip link set lo up")
        shell(f"{prefix}ip link set {device} up")
    for command in ("ip link show robot", f"{far}ip link show station"):
        while "state UP" not in shell(command):  # DDS ignores an interface that is not yet running when it starts.
            time.sleep(0.1)
    # Shared memory would carry messages round the cut.
    environment = {**os.environ, "FASTDDS_BUILTIN_TRANSPORTS": "UDPv4"}
    processes.run("operator", [*far.split(), sys.executable, "-c", OPERATOR], environment)


def measure(lengths: Sequence[float]) -> int:
    with Processes() as processes:
        os.environ.update(ROS_AUTOMATIC_DISCOVERY_RANGE="SUBNET", ROS_LOCALHOST_ONLY="0")  # That is, the veth pair.
        connect_operator(processes)
        for node in NODES:
            processes.start(node)
        with ros([]):
            station, scan = Station(processes.check), laser_scan([4.0] * 360)
            scans, hand = station.create_publisher(LaserScan, "scan", 5), station.create_publisher(Float64, "hand", 10)
            beats = station.record(Empty, "heartbeat", lambda _: None)
            station.repeat(10, lambda: scans.publish(scan))
            results = [cut(station, hand, beats, length) for length in lengths]
            station.destroy_node()
    delays, restarts = [delay for delay, _ in results], sum(restarted for _, restarted in results)
    print(f"from the last heartbeat before a cut to the zero, with a timeout of {TIMEOUT} s: {spread(delays)}")
    print(f"restarts after the link healed, with the stick still pushed: {restarts} of {len(results)}")
    return int(max(delays) > TIMEOUT or restarts > 0)


def cut(station: Station, hand, beats, length: float) -> tuple[float, bool]:
    """How long the robot took to stop, and whether it started again."""

    def moves():
        hand.publish(Float64(data=0.0))
        station.resume()
        station.pause(0.3)
        now = time.monotonic()
        hand.publish(Float64(data=0.3))
        station.pause(0.3 + random.uniform(0, 0.05))
        return first(station.commands, now, any) and not is_zero(station.commands[-1].content)

    station.wait(moves, "the robot to drive")
    start = time.monotonic()
    shell("ip link set robot down")
    zero = station.wait(lambda: first(station.commands, start, is_zero), "a stop")
    station.pause(length)
    delay, healed = zero.sent - beats[-1].sent, time.monotonic()
    shell("ip link set robot up")
    station.wait(lambda: first(station.statuses, healed, lambda it: not it.blockers), "the heartbeat's return")
    station.pause(1.5)
    released = not station.statuses[-1].content.engaged
    return delay, released or bool(first(station.commands, zero.sent, any))


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cuts", type=int, default=20)
    parser.add_argument("--quick", action="store_const", const=2, dest="cuts")
    cuts = parser.parse_args(argv).cuts
    lengths = [LONG_CUT if number % 10 == 9 else round(random.uniform(0.1, 3), 2) for number in range(cuts)]
    inside = f"from benchmarks.link import measure; raise SystemExit(measure({lengths}))"
    return subprocess.call(["unshare", "--map-root-user", "--net", sys.executable, "-c", inside])


if __name__ == "__main__":
    raise SystemExit(main())
