"""How long each command and node takes to start, beside bare Python and a bare rclpy node.

It also times `obedience stop` and a respawn of the switch to their first zeros, and exits with 1 if either is too slow.
"""

import argparse
import subprocess
import sys
import time
from statistics import median

from benchmarks.station import Station, first, is_zero, spread
from obedience_ros.bringup.graph import NodeSpec
from obedience_ros.bringup.processes import Processes
from obedience_ros.ros.runtime import ros

STOP, RESPAWN = 0.3, 1.0  # s that the medians may take.
SWITCH = NodeSpec("off_switch", remappings={"cmd_vel_assisted": "cmd_vel_teleop"})
BARE_NODE = "import rclpy; rclpy.init(); rclpy.create_node('bare')"
NODE = """
import rclpy, obedience_ros.nodes.{0} as module
rclpy.init(args=["", "--ros-args", *{2}])
module.{1}()
"""
COMMANDS = {
    "bare Python": ["-c", "pass"],
    "obedience --help": ["-m", "obedience_ros", "--help"],
    "a bare rclpy node": ["-c", BARE_NODE],
    "off_switch": ["-c", NODE.format("off_switch.node", "OffSwitch().start", [])],
    "assistant": ["-c", NODE.format("assistant.node", "AssistantNode", ["-p", "radius:=0.3"])],
    "supervisor": ["-c", NODE.format("supervisor", "SupervisorNode", [])],
}


def seconds(words):
    start = time.perf_counter()
    subprocess.run([sys.executable, *words], check=True, capture_output=True)
    return time.perf_counter() - start


def time_stop(processes, station):
    """From starting the command to the first zero, while the robot drives."""
    station.resume()
    station.wait(lambda: station.statuses and not station.statuses[-1].content.engaged, "a release")
    station.speed, now = 0.0, time.monotonic()
    station.wait(lambda: first(station.statuses, now, lambda status: status.input == "zero"), "neutral")
    station.speed, now = 0.5, time.monotonic()
    station.wait(lambda: first(station.commands, now, any), "motion")
    start, command = time.monotonic(), processes.run("stop", [sys.executable, "-m", "obedience_ros", "stop"])
    engaged = station.wait(lambda: first(station.statuses, start, lambda status: status.engaged), "the stop")
    station.wait(lambda: first(station.commands, start, is_zero) and command.exit_code == 0, "its confirmation")
    return engaged.sent - start  # The status follows the zero.


def time_respawn(processes, station):
    processes["off_switch"].kill()
    start = time.monotonic()
    processes.start(SWITCH)
    return station.wait(lambda: first(station.commands, start), "a zero").arrived - start


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_const", const=1, default=5, dest="turns")
    arguments = parser.parse_args(argv)
    with Processes():
        turns = [[seconds(words) for words in COMMANDS.values()] for _ in range(arguments.turns)]
    for name, times in zip(COMMANDS, zip(*turns, strict=True), strict=True):
        print(f"{name:>26}: {median(times):.2f} s")
    with Processes(SWITCH) as processes, ros([]):
        station = Station(processes.check)
        station.hold_stick()
        stops = [time_stop(processes, station) for _ in range(4 * arguments.turns)]
        respawns = [time_respawn(processes, station) for _ in range(4 * arguments.turns)]
        station.destroy_node()
    print(f"obedience stop to the zero and the latch (at most {STOP} s): {spread(stops)}")
    print(f"respawn to the first zero (at most {RESPAWN} s): {spread(respawns)}")
    return int(median(stops) > STOP or median(respawns) > RESPAWN)


if __name__ == "__main__":
    raise SystemExit(main())
