"""A long run at ten times the usual rates, with bad messages mixed in. Exits with 1 if memory or latency grows.

python -m benchmarks.soak [--minutes 20] [--quick]
"""

import argparse
import math
import random
import sys
import time
from collections.abc import Sequence
from statistics import median

from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from std_msgs.msg import String

from benchmarks.latency import RELAY
from benchmarks.station import BODY, Station, World, first, is_zero, laser_scan, megabytes, motion, task
from obedience_ros.bringup.graph import NodeSpec, robot
from obedience_ros.bringup.processes import Processes
from obedience_ros.ros.runtime import ros
from obedience_ros.ros.twists import TwistOutput

RATE, BAD, WINDOWS = 200, 0.02, 10
NODES = (*robot(**BODY), NodeSpec("supervisor"))
BAD_TASKS = ("", "{", "[" * 5000, '{"id": 1}', '{"id": 1, "order": "a", "options": {"a": {"time": NaN}}}')
GROWTH_MB, GROWTH_RATIO = 2.0, 1.5


class Soak:
    def __init__(self, station: Station) -> None:
        self.station, self.world, self.rng = station, World(station), random.Random(0)
        self._tasks = station.create_publisher(String, "orders", 100)
        self._relay, self._relayed = TwistOutput(station, "x", stamped=False), station.record(Twist, "y", motion)
        self._override: tuple[float, float] | None = (0.0, 0.0)  # Every start waits for neutral.
        self.orders = self.bad = 0
        station.repeat(RATE, self._step)
        station.repeat(10, self._task)

    @property
    def is_ready(self) -> bool:
        return bool(self._relay.listeners and first(self.station.statuses, 0, lambda status: status.input == "zero"))

    def window(self, seconds: float) -> tuple[float, float]:
        """The median latency of our two nodes, and of a bare relay, which shows how busy the machine was."""
        station, ours, bare, end = self.station, [], [], time.monotonic() + seconds
        while time.monotonic() < end:
            # In so dense a stream, only the first turn after a standstill can be matched with its order.
            self._override = (0.0, 0.0)
            station.pause(0.03)
            station.wait(lambda: is_zero(station.commands[-1].content), "a standstill")
            self._override, start = (0.0, self.rng.choice([-0.3, 0.3])), time.monotonic()
            station.stick.publish(*self._override)
            if answer := station.pause(0.2, lambda start=start: first(station.commands, start, any)):
                ours.append(answer.arrived - start)
            self._override = None
            station.pause(self.rng.uniform(0.1, 0.2))
            start = time.monotonic()
            self._relay.publish()
            bare.append(station.wait(lambda start=start: first(self._relayed, start), "the relay").arrived - start)
            station.pause(self.rng.uniform(0.1, 0.2))
        return median(ours), median(bare)

    def _step(self) -> None:
        if self.orders % 5 == 0:  # Simulating at the full rate would starve the nodes.
            self.world.advance()
            self._order = self.world.simulation.order()
        self.world.publish()
        self.station.stick.publish(*(self._override or self._order))
        self.orders += 1
        if not self._override and self.rng.random() < BAD:
            self.bad += 1
            self._misbehave(self.rng.choice([math.nan, math.inf, -math.inf, 1e30]))

    def _misbehave(self, number: float) -> None:
        kind = self.rng.randrange(4)
        if kind == 0:
            self.station.stick.publish(*self.rng.sample([number, 0.1, 0.0], 3))
        elif kind == 1:
            self.world.scans.publish(laser_scan([number] * self.rng.choice([0, 1, 359])))
        elif kind == 2:
            beams = self.rng.randrange(180, 4000)
            self.world.scans.publish(laser_scan([5.0] * beams, increment=self.rng.choice([0.0, number, 6.0 / beams])))
        else:
            odometry = Odometry()
            odometry.twist.twist.linear.x = number
            self.world.odometry.publish(odometry)

    def _task(self) -> None:
        self._tasks.publish(String(data=self.rng.choice(BAD_TASKS)) if self.rng.random() < 0.1 else task(self.rng))


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--quick", action="store_const", const=0.5, dest="minutes")
    seconds = 60 * parser.parse_args(argv).minutes
    memory, ratios = [], []
    with Processes(*NODES) as processes, ros([]):
        processes.run("relay", [sys.executable, "-c", RELAY, "x", "y"])
        soak = Soak(station := Station(processes.check))
        station.wait(lambda: soak.is_ready, "the nodes")
        start, soak.orders = time.monotonic(), 0
        for _ in range(WINDOWS):
            ours, bare = soak.window(seconds / WINDOWS)
            memory.append({node.name: megabytes(processes[node.name].pid) for node in NODES})
            ratios.append(ours / bare)
            sizes = ", ".join(f"{name} {size:.1f} MB" for name, size in memory[-1].items())
            times = f"{1000 * ours:.2f} ms (one bare relay {1000 * bare:.2f} ms)"
            print(f"{(time.monotonic() - start) / 60:4.1f} min: {times}; {sizes}", flush=True)
        print(f"{soak.orders / (time.monotonic() - start):.0f} orders and scans a second; {soak.bad} bad messages")
        station.destroy_node()
    # The first window is the warm-up.
    growth = max(memory[-1][name] - size for name, size in memory[1].items())
    slowing = median(ratios[-3:]) / median(ratios[1:4])
    print(f"the most that a node grew: {growth:.1f} MB (at most {GROWTH_MB})")
    print(f"latency against the relay's, late over early: {slowing:.2f} (at most {GROWTH_RATIO})")
    return int(growth > GROWTH_MB or slowing > GROWTH_RATIO)


if __name__ == "__main__":
    raise SystemExit(main())
