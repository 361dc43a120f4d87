"""An arm's order through the reacher and the switch, beside two bare rclpy relays. Exits with 1 if it is too slow.

Meanwhile another process streams 1,000 jittering goals at 30 Hz, and a 320 × 240 cloud at 5 Hz.

python -m benchmarks.arm_latency [--seconds 40] [--quick]
"""

import argparse
import itertools
import json
import random
import sys
import time
from collections import Counter
from collections.abc import Sequence
from functools import partial
from statistics import median

import numpy as np
from geometry_msgs.msg import PoseArray, PoseStamped, Twist
from rclpy.node import Node
from rclpy.serialization import serialize_message
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import Bool, Header, String

from benchmarks.latency import PERIOD, RELAY
from benchmarks.station import Station, cpu_seconds, first, motion, spread
from obedience_ros.bringup.arm_simulation import arm_simulation
from obedience_ros.bringup.processes import Processes
from obedience_ros.nodes.arm_simulator import cloud_message, pose_message
from obedience_ros.reach.poses import moved, twists_to
from obedience_ros.ros.qos import LATCHED
from obedience_ros.ros.runtime import ros
from obedience_ros.ros.twists import TwistOutput, Velocity
from obedience_ros.sim.arm_tasks import LIMITS, table
from obedience_ros.sim.arm_world import CAMERA, ArmWorld

MOST_RATIO = 1.5
TASK = table(np.random.default_rng(0))


def stream() -> None:
    """The goals are serialised beforehand, so that their sender does not take the processor from the race."""
    rng, node = np.random.default_rng(0), Node("detector")
    goals, clouds = node.create_publisher(PoseArray, "goals", 1), node.create_publisher(PointCloud2, "points", 1)
    grasps = [moved(goal, rng.uniform(-1, 1, 6) * 0.1 * LIMITS) for goal in TASK.goals for _ in range(250)]
    lists = [
        serialize_message(PoseArray(poses=[pose_message(moved(one, rng.normal(0, 0.001, 6))) for one in grasps]))
        for _ in range(5)
    ]
    points = np.resize(ArmWorld(TASK).cloud(rng) - CAMERA, (320 * 240, 3))
    cloud = serialize_message(cloud_message(Header(frame_id="camera"), points + rng.normal(0, 0.005, points.shape)))
    for tick in itertools.count():
        goals.publish(lists[tick % len(lists)])
        if tick % 6 == 0:
            clouds.publish(cloud)
        time.sleep(1 / 30)


class Race:
    """In each period come the tool's pose, an order to our nodes and one to the relays, in random order."""

    def __init__(self, station: Station) -> None:
        self.station, self.tool, self.ticks = station, TASK.start, 0
        self.relay, self.relayed = TwistOutput(station, "a", stamped=False), station.record(Twist, "c", motion)
        self.poses = station.create_publisher(PoseStamped, "tool_pose", 1)
        self.times: dict[str, list[float]] = {"order": [], "two relays": []}

    def time(self, name, send, heard) -> None:
        start = time.monotonic()
        send()
        answer = self.station.pause(1, lambda: first(heard, start, lambda _: True))
        self.times[name].append(answer.arrived - start if answer else 1.0)

    def order(self) -> None:
        """Cross to above a cup in two seconds, with the tool following the order, and then begin again."""
        self.ticks += 1
        self.tool = self.tool if self.ticks % 40 else TASK.start
        way = twists_to(TASK.grasp[None], self.tool)[:, 0] / LIMITS * (1, 1, 0, 0, 0, 0)
        order = way / max(np.abs(way).max(), 1) * LIMITS
        self.tool = moved(self.tool, order * PERIOD)
        self.time("order", partial(self.station.stick.publish, *Velocity.from_axes(order)), self.station.commands)

    def run(self, seconds: float, moving: bool = True) -> None:
        turns = [
            lambda: self.poses.publish(PoseStamped(pose=pose_message(self.tool))),
            self.order if moving else self.station.stick.publish,
            lambda: self.time("two relays", self.relay.publish, self.relayed),
        ]
        for _ in range(round(seconds / PERIOD)):
            for turn in random.sample(turns, len(turns)):
                end = time.monotonic() + PERIOD / len(turns)
                turn()
                self.station.pause(end - time.monotonic())


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=40)
    parser.add_argument("--quick", action="store_const", const=6, dest="seconds")
    parser.add_argument("--stream", action="store_true", help="be the process that streams")
    arguments = parser.parse_args(argv)
    if arguments.stream:
        with ros([]):
            stream()
    reacher, switch, _ = arm_simulation()
    with Processes(reacher.having(steering="always"), switch) as processes, ros([]):
        processes.run("detector", [sys.executable, "-m", "benchmarks.arm_latency", "--stream"])
        for source, target in ("ab", "bc"):
            processes.run(source, [sys.executable, "-c", RELAY, source, target])
        race = Race(station := Station(processes.check))
        station.create_publisher(Bool, "holding", LATCHED).publish(Bool(data=False))
        station.wait(lambda: station.statuses and race.relay.listeners and station.stick.listeners, "the nodes")
        race.run(4, moving=False)
        race.times["two relays"].clear()
        start, before = time.monotonic(), cpu_seconds(processes["reacher"].pid)
        race.run(arguments.seconds)
        cpu = (cpu_seconds(processes["reacher"].pid) - before) / (time.monotonic() - start)
        times = {name: list(times) for name, times in race.times.items()}
        decisions = station.record(String, "reacher/decisions", lambda text: json.loads(text.data))
        race.run(4)  # Only now, since a listener costs the reacher time.
        station.destroy_node()
    for name, samples in times.items():
        print(f"{name:>10}: {spread(samples)}")
    modes, goals = Counter(one.content["mode"] for one in decisions), len(decisions[-1].content["belief"])
    print(f"   reacher: {cpu:.1%} of a core, with {goals} goals; modes: {dict(modes)}")
    ratio = median(times["order"]) / median(times["two relays"])
    missed = ratio > MOST_RATIO or not modes["assisting"]
    print(f"order to cmd_vel, against two relays: {ratio:.2f} (at most {MOST_RATIO}){' MISSED' * missed}")
    return int(missed)


if __name__ == "__main__":
    raise SystemExit(main())
