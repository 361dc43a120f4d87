"""Kills, freezes and restarts of the switch, the assistant and the supervisor together. Exits with 1 on any failure.

python -m benchmarks.chain [--faults 50] [--load CORES] [--seed 0] [--quick]
"""

import argparse
import json
import os
import random
import signal
import time
from collections.abc import Sequence

from sensor_msgs.msg import Joy, LaserScan
from std_msgs.msg import Bool, String

from benchmarks.station import (
    BODY,
    Failures,
    Station,
    busy_cores,
    first,
    is_zero,
    laser_scan,
    started_without_shared_memory,
    task,
)
from obedience_ros import profiles
from obedience_ros.bringup.graph import NodeSpec
from obedience_ros.bringup.processes import Processes
from obedience_ros.errors import StorageError
from obedience_ros.supervisor import operator_policy
from obedience_ros.teleop.steering import operator_model

# Profiles are saved far more often than usual, so that kills land in the middle of a write.
NODES = {
    "off_switch": NodeSpec("off_switch", {"stop_button": 0}),
    "assistant": NodeSpec("assistant", {**BODY, "save_period": 0.05}),
    "supervisor": NodeSpec("supervisor", {"save_period": 0.05}),
}
MIGRATIONS = {"assistant": operator_model.MIGRATIONS, "supervisor": operator_policy.MIGRATIONS}
SOURCES = ("service", "e-stop", "button")
STALE = 0.75  # s: the assistant's order_timeout, and then the switch's timeout.
NEWS = 0.25  # s that the supervisor may take to hear of a stop.


class ChainTrials:
    def __init__(self, processes: Processes, seed: int) -> None:
        self.processes, self.rng, self.station = processes, random.Random(seed), Station(processes.check)
        self.failures = Failures("unwanted motions", "unwanted actions", "lost latches", "damaged profiles", "hangs")
        self._stick, self._ailing = "centred", set()
        station, scan = self.station, laser_scan([4.0] * 360)
        scans, self._joy = station.create_publisher(LaserScan, "scan", 5), station.create_publisher(Joy, "joy", 10)
        orders = station.create_publisher(String, "orders", 100)
        self._actions = station.record(String, "actions", lambda text: json.loads(text.data))
        self._decisions = station.record(String, "assistant/decisions", lambda text: text.data)
        station.repeat(40, self._push)
        station.repeat(10, lambda: scans.publish(scan))
        station.repeat(10, lambda: orders.publish(task(self.rng)))

    def fault(self, victims: Sequence[str]) -> None:
        """Faults strike at about the time when the operator stops the robot, or lets go."""
        story = ", ".join(self._strike(name) for name in victims)
        self.station.pause(self.rng.uniform(0, 0.4))
        try:
            if self.rng.random() < 0.7:
                self._stop_and_hold(victims, story)
            else:
                self._let_go(story)
            self.drive()
        except TimeoutError as error:
            self.failures.add("hangs", f"{story}: {error}")
            self._restart_all()
        self._inspect_profiles(story)

    def _restart_all(self) -> None:
        for name, node in NODES.items():
            self.processes[name].stop()
            self.processes.start(node)
        self.recover()
        self.drive()

    def _stop_and_hold(self, victims: Sequence[str], story: str) -> None:
        station, source, start = self.station, self.rng.choice(SOURCES), time.monotonic()

        def confirmed():
            self._press(source, True)
            return station.pause(0.2, lambda: first(station.statuses, start, lambda status: status.engaged))

        stopped = station.wait(confirmed, "a stop").sent
        if "off_switch" in victims or self.rng.random() < 0.5:
            self._press(source, False)  # From here on only the latch holds the robot.
            self.recover()
        station.pause(self.rng.uniform(0, 0.5))
        if first(station.statuses, stopped, lambda status: not status.engaged):
            self.failures.add("lost latches", story)
        resumed = time.monotonic()
        self._release()
        self.recover()
        station.pause(0.2)
        self._forbid_motion(stopped, f"{story}, with the stick held through a stop by {source}")
        if first(self._actions, stopped, lambda it: it["action"] and stopped + NEWS < it["id"] / 1e6 < resumed):
            self.failures.add("unwanted actions", story)

    def _let_go(self, story: str) -> None:
        self._stick, released = self.rng.choice(["centred", "silent"]), time.monotonic()
        self.station.pause(STALE + 0.2)
        self._stick = "centred"
        self.recover()
        self.station.wait(lambda: is_zero(self.station.commands[-1].content), "a standstill")
        self._forbid_motion(released + STALE, f"{story}, with the stick let go")

    def _strike(self, name: str) -> str:
        kind, process = self.rng.choice(["killed", "frozen", "restarted"]), self.processes[name]
        delay, length = self.rng.uniform(0, 0.4), self.rng.uniform(0.05, 1.6) if kind == "frozen" else 0

        def begin() -> None:
            process.dismissed = kind != "frozen"
            process.send({"killed": signal.SIGKILL, "frozen": signal.SIGSTOP, "restarted": signal.SIGTERM}[kind])
            self.station.later(length, end)

        def end() -> None:
            if kind == "frozen":
                process.send(signal.SIGCONT)
            elif process.exit_code is None:
                return self.station.later(0.01, end)
            else:
                process.kill()
                self.processes.start(NODES[name])
            return self._ailing.remove(name)

        self._ailing.add(name)
        self.station.later(delay, begin)
        return f"{name} {kind}" + (f" for {length:.2f} s" if length else "")

    def recover(self) -> None:
        """Wait until every node has been heard from since its fault."""
        station = self.station
        station.wait(lambda: not self._ailing, "the faults to end")
        now = time.monotonic()
        for name, heard in zip(NODES, (station.statuses, self._decisions, self._actions), strict=True):
            station.wait(lambda heard=heard: first(heard, now), name)

    def drive(self) -> None:
        station = self.station

        def moves():
            self._release()  # A switch that was killed is stopped.
            self._stick = "centred"
            station.pause(0.08)
            self._stick, now = "pushed", time.monotonic()
            return station.pause(0.5, lambda: first(station.commands, now, any))

        station.wait(moves, "the robot to drive")

    def _press(self, source: str, down: bool) -> None:
        if source == "e-stop":
            self.station.e_stop.publish(Bool(data=down))
        elif source == "button":
            self._joy.publish(Joy(buttons=[int(down)]))
        elif down:
            self.station.ask("stop")

    def _release(self) -> None:
        def is_free():
            now = time.monotonic()
            for source in SOURCES:
                self._press(source, False)
            return self.station.pause(0.3, lambda: first(self.station.statuses, now, lambda it: not it.blockers))

        self.station.wait(is_free, "the buttons' release")
        self.station.resume()

    def _push(self) -> None:
        if self._stick == "pushed":
            self.station.stick.publish(self.rng.uniform(0.2, 0.4), self.rng.uniform(-0.2, 0.2))
        elif self._stick == "centred":
            self.station.stick.publish()

    def _forbid_motion(self, since: float, story: str) -> None:
        if moved := first(self.station.commands, since, any):
            self.failures.add("unwanted motions", f"{story}: {moved.content} after {moved.sent - since:.3f} s")

    def _inspect_profiles(self, story: str) -> None:
        for path in self.processes.home.rglob("profiles/*/*.aside-*"):
            self.failures.add("damaged profiles", f"{story}: {path.name}")
            path.unlink()
        for path in self.processes.home.rglob("profiles/*/*.json"):
            try:
                profiles.read_state(path, MIGRATIONS[path.parent.name])
            except StorageError as error:
                self.failures.add("damaged profiles", f"{story}: {error}")


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=50, help="for each node")
    parser.add_argument("--load", type=int, default=os.cpu_count(), help="busy processes to run beside the nodes")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--quick", action="store_const", const=3, dest="faults")
    arguments = parser.parse_args(argv)
    with started_without_shared_memory(*NODES.values()) as processes, busy_cores(processes, arguments.load):
        trials = ChainTrials(processes, arguments.seed)
        trials.recover()
        trials.drive()
        for _ in range(arguments.faults):
            trials.fault(["off_switch"])
            trials.fault(["assistant", "supervisor"])
        print(
            f"{arguments.faults} faults in each node; {len(list(processes.home.rglob('profiles/*/*.json')))} profiles"
        )
        trials.station.destroy_node()
    return trials.failures.report()


if __name__ == "__main__":
    raise SystemExit(main())
