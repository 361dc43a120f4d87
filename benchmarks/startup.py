"""How long each command and node takes to start, beside bare Python and a bare rclpy node."""

import argparse
import subprocess
import sys
import time
from statistics import median

from obedience_ros.bringup.graph import NodeSpec
from obedience_ros.bringup.processes import Processes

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
    "obedience stop, confirmed": ["-m", "obedience_ros", "stop"],
    "off_switch": ["-c", NODE.format("off_switch", "OffSwitch", ["-r", "__ns:=/other"])],
    "assistant": ["-c", NODE.format("assistant", "AssistantNode", ["-p", "radius:=0.3"])],
    "supervisor": ["-c", NODE.format("supervisor", "SupervisorNode", [])],
}


def seconds(words):
    start = time.perf_counter()
    subprocess.run([sys.executable, *words], check=True, capture_output=True)
    return time.perf_counter() - start


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_const", const=1, default=5, dest="turns")
    arguments = parser.parse_args(argv)
    with Processes(NodeSpec("off_switch")):
        turns = [[seconds(words) for words in COMMANDS.values()] for _ in range(arguments.turns)]
    for name, times in zip(COMMANDS, zip(*turns, strict=True), strict=True):
        print(f"{name:>26}: {median(times):.2f} s")


if __name__ == "__main__":
    main()
