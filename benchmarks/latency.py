"""The assistant and the switch beside bare rclpy relays, in turns within one run. Exits with 1 if a target is missed.

python -m benchmarks.latency [--seconds 60] [--beams 360] [--camera [cloud|image]] [--stock] [--quick]
"""

import argparse
import json
import random
import sys
import time
from collections import Counter
from collections.abc import Callable, Sequence
from statistics import median

from geometry_msgs.msg import Twist
from std_msgs.msg import Bool, String

from benchmarks import camera
from benchmarks.station import BODY, Station, World, cpu_seconds, first, is_zero, megabytes, motion, spread
from obedience_ros.bringup.graph import robot
from obedience_ros.bringup.processes import Processes
from obedience_ros.ros.runtime import ros
from obedience_ros.ros.twists import TwistOutput

PERIOD = 0.05
RELAY = """
import sys, rclpy
from geometry_msgs.msg import Twist
rclpy.init()
node = rclpy.create_node("relay_" + sys.argv[1])
node.create_subscription(Twist, sys.argv[1], node.create_publisher(Twist, sys.argv[2], 10).publish, 10)
rclpy.spin(node)
"""


class Race:
    """In each period come a scan, an order to our nodes and one to the relays, in random order and well apart."""

    def __init__(self, station: Station, beams: int) -> None:
        self.station, self.world, self.rng = station, World(station, beams), random.Random(0)
        self.inputs = {topic: TwistOutput(station, topic, stamped=False) for topic in ("a", "x")}
        self.outputs = {topic: station.record(Twist, topic, motion) for topic in ("c", "y")}
        self.times: dict[str, list[float]] = {name: [] for name in ("order", "two relays", "e-stop", "one relay")}

    def period(self, *turns: Callable[[], None]) -> None:
        for turn in self.rng.sample(turns, len(turns)):
            end = time.monotonic() + PERIOD / len(turns)
            turn()
            self.station.pause(end - time.monotonic())

    def time(self, name: str, send: Callable[[], None], heard, passes=lambda _: True) -> None:
        start = time.monotonic()
        send()
        answer = self.station.pause(1, lambda: first(heard, start, passes))
        self.times[name].append(answer.arrived - start if answer else 1.0)

    def order(self) -> None:
        order = self.world.simulation.order()
        if any(order):
            self.time("order", lambda: self.station.stick.publish(*order), self.station.commands)
        else:  # A zero order skips most of the work.
            self.station.stick.publish()

    def two_relays(self) -> None:
        self.time("two relays", self.inputs["a"].publish, self.outputs["c"])

    def one_relay(self) -> None:
        self.time("one relay", self.inputs["x"].publish, self.outputs["y"])

    def e_stop(self) -> None:
        pressed, commands = Bool(data=True), self.station.commands
        if not is_zero(commands[-1].content):
            self.time("e-stop", lambda: self.station.e_stop.publish(pressed), commands, is_zero)

    def rest(self) -> None:
        for _ in range(round(1 / PERIOD)):
            self.period(self.world.sense, self.station.stick.publish)

    def drive(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            self.period(self.world.sense, self.order, self.two_relays)

    def stop(self) -> None:
        station = self.station
        self.period(self.world.sense, station.stick.publish)
        self.period(self.world.sense, lambda: station.stick.publish(0.0, self.rng.choice([-0.3, 0.3])))
        self.period(self.e_stop, self.one_relay)
        station.e_stop.publish(Bool(data=False))
        station.resume()


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60, help="of driving; half as long again goes to stops")
    parser.add_argument("--beams", type=int, default=360)
    parser.add_argument(
        "--camera",
        nargs="?",
        const="cloud",
        choices=camera.SETTINGS,
        help="while a 640 × 480 depth camera streams at 15 Hz",
    )
    parser.add_argument("--stock", action="store_true", help="our nodes on rclpy's own executor")
    parser.add_argument("--quick", action="store_const", const=6, dest="seconds")
    arguments = parser.parse_args(argv)
    with Processes() as processes, ros([]):
        for node in robot(**BODY, **camera.SETTINGS.get(arguments.camera, {})):
            stock = [sys.executable, "-m", "benchmarks.stock_executor", node.name, *node.command()[3:]]
            processes.run(node.name, stock if arguments.stock else node.command())
        if arguments.camera:
            processes.run("camera", [sys.executable, "-m", "benchmarks.camera", arguments.camera])
        for source, target in ("ab", "bc", "xy"):
            processes.run(source, [sys.executable, "-c", RELAY, source, target])
        pids = {name: processes[name].pid for name in ("assistant", "off_switch", "a")}
        race = Race(station := Station(processes.check), arguments.beams)
        station.wait(lambda: station.statuses and all(one.listeners for one in race.inputs.values()), "the nodes")
        station.wait(lambda: station.stick.listeners, "the assistant")
        race.rest()
        race.drive(arguments.seconds / 3)  # Through the burn-in, so that the assistant does all its work.
        for times in race.times.values():
            times.clear()
        start, before = time.monotonic(), {name: cpu_seconds(pid) for name, pid in pids.items()}
        race.drive(arguments.seconds)
        cpu = {name: (cpu_seconds(pid) - before[name]) / (time.monotonic() - start) for name, pid in pids.items()}
        decisions = station.record(String, "assistant/decisions", lambda text: json.loads(text.data)["mode"])
        race.drive(arguments.seconds / 10)  # Only now, since a listener costs the assistant time.
        modes = Counter(decision.content for decision in decisions)
        for _ in range(round(arguments.seconds / 6 / PERIOD)):
            race.stop()
        memory = {name: megabytes(pid) for name, pid in pids.items()}
        station.destroy_node()
    for name, times in race.times.items():
        print(f"{name:>10}: {spread(times)}")
    print(f"     modes: {dict(modes)}")
    for name in pids:
        print(f"{'a relay' if name == 'a' else name:>10}: {cpu[name]:.1%} of a core, {memory[name]:.0f} MB")
    medians = {name: median(times) for name, times in race.times.items()}
    figures = [
        ("share of decisions made without a sensor", modes["no_scan"] / modes.total(), 0.02),
        ("order to cmd_vel, against two relays", medians["order"] / medians["two relays"], 1.3),
        ("e-stop to zero, against one relay", medians["e-stop"] / medians["one relay"], 2),
        (
            "per cent of a core for both nodes",
            100 * (cpu["assistant"] + cpu["off_switch"]),
            25 if arguments.camera else 10,
        ),
        ("the switch's memory, against a relay", memory["off_switch"] / memory["a"], 1.2),
    ]
    for name, value, target in figures:
        print(f"{name}: {value:.2f} (at most {target}){'' if value <= target else ' MISSED'}")
    return int(any(value > target for _, value, target in figures))


if __name__ == "__main__":
    raise SystemExit(main())
