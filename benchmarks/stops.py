"""An e-stop's zero on a robot with 20 action servers, half of which never answer, and on one with none.

python -m benchmarks.stops [--stops 500] [--against CHECKOUT] [--quick]

The robots take turns within one run. With --against, another checkout's switch, such as a `git worktree` of a release,
also runs beside 20 such servers. Exits with 1 if the actions make the median over a tenth slower than any other's.
"""

import argparse
import random
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median

from geometry_msgs.msg import Twist
from std_msgs.msg import Bool, Float64, String

from benchmarks.station import Station, cpu_seconds, first, is_zero, megabytes, motion, spread
from obedience_ros.bringup.graph import NodeSpec
from obedience_ros.bringup.processes import Processes
from obedience_ros.ros.runtime import ros
from obedience_ros.ros.twists import TwistOutput
from obedience_ros.switch.status import Status

SERVERS = """
import sys, rclpy
from action_msgs.msg import GoalStatus, GoalStatusArray
from action_msgs.srv import CancelGoal
from std_msgs.msg import Bool
from obedience_ros.ros.qos import LATCHED

def serve(node, name):
    status = node.create_publisher(GoalStatusArray, name + "/_action/status", LATCHED)
    def cancel(_, response):
        status.publish(GoalStatusArray())
        return response
    node.create_service(CancelGoal, name + "/_action/cancel_goal", cancel)
    return status

def start_goals(engaged, was=[True]):
    for status in statuses if was[0] and not engaged.data else ():
        status.publish(GoalStatusArray(status_list=[GoalStatus(status=GoalStatus.STATUS_EXECUTING)]))
    was[0] = engaged.data

rclpy.init()
answering, deaf = (rclpy.create_node(name, namespace=sys.argv[1]) for name in ("answering", "deaf"))
statuses = [serve(answering, f"answering_{index}") for index in range(10)]
unheard = [serve(deaf, f"deaf_{index}") for index in range(10)]
answering.create_subscription(Bool, "off_switch/engaged", start_goals, LATCHED)
rclpy.spin(answering)
"""


class Contestant:
    """The topics of one robot's switch. Each answering server gets a new goal after every resume."""

    def __init__(self, station: Station, namespace: str) -> None:
        self._station, self.times = station, list[float]()
        self._commands = station.record(Twist, f"/{namespace}/cmd_vel", motion)
        self.statuses = station.record(String, f"/{namespace}/off_switch/status", lambda it: Status.from_json(it.data))
        self._stick = TwistOutput(station, f"/{namespace}/cmd_vel_assisted", stamped=False)
        self._button = station.create_publisher(Bool, f"/{namespace}/e_stop", 10)
        self._resumes = station.create_publisher(Float64, f"/{namespace}/off_switch/resume_at", 10)

    def drive(self) -> None:
        def moves() -> bool:
            if (status := self.statuses[-1].content).engaged:
                self._resumes.publish(Float64(data=status.clock))
            start = time.monotonic()
            for speed in (0.0, 0.5):
                self._stick.publish(speed)
                self._station.pause(0.02)
            return bool(first(self._commands, start, any))

        self._station.wait(moves, "the robot to move")

    def stop(self) -> None:
        start = time.monotonic()
        self._button.publish(Bool(data=True))
        zero = self._station.wait(lambda: first(self._commands, start, is_zero), "a zero")
        self.times.append(zero.arrived - start)
        self._station.pause(0.03)
        self._button.publish(Bool(data=False))


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stops", type=int, default=500)
    parser.add_argument("--against", type=Path, metavar="CHECKOUT")
    parser.add_argument("--quick", action="store_const", const=40, dest="stops")
    arguments, rng = parser.parse_args(argv), random.Random(0)
    checkouts = {"actions": Path.cwd(), "no_actions": Path.cwd()} | (
        {"against": arguments.against} if arguments.against else {}
    )
    with Processes() as processes, ros([]):
        for name, checkout in checkouts.items():
            processes.run(name, ["env", "-C", str(checkout), *NodeSpec("off_switch", namespace=name).command()])
            if name != "no_actions":
                processes.run("servers", [sys.executable, "-c", SERVERS, name])
        station = Station(processes.check)
        robots = {name: Contestant(station, name) for name in checkouts}
        station.wait(lambda: all(robot.statuses for robot in robots.values()), "the switches")
        station.wait(lambda: len(robots["actions"].statuses[-1].content.cancels) == 20, "the actions")
        start, before = time.monotonic(), {name: cpu_seconds(processes[name].pid) for name in robots}
        for _ in range(arguments.stops):
            for robot in rng.sample(list(robots.values()), len(robots)):
                robot.drive()
                station.pause(rng.uniform(0.01, 0.05))
                robot.stop()
        for name, robot in robots.items():
            cpu = (cpu_seconds(pid := processes[name].pid) - before[name]) / (time.monotonic() - start)
            print(f"{name:>10}: {spread(robot.times)}; {cpu:.1%} of a core, {megabytes(pid):.0f} MB")
        station.destroy_node()
    ours = median(robots.pop("actions").times)
    ratios = {name: ours / median(robot.times) for name, robot in robots.items()}
    print(*(f"with actions, against {name}: {ratio:.2f}" for name, ratio in ratios.items()), sep="\n")
    return int(max(ratios.values()) > 1.1)


if __name__ == "__main__":
    raise SystemExit(main())
