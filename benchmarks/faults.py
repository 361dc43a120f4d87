"""Stops and kills of the real switch on a busy computer. Exits with 1 if a stop is missed, forgotten or undone.

python -m benchmarks.faults [--stops 2000] [--kills 200] [--load CORES] [--seed 0] [--quick]

Each stop is sent once, while the robot drives. A resume from before it then arrives late, and the stick is centred and
pushed, so that only the latch holds the robot. Half of the kills come at the stop's first zero, and half at random.
"""

import argparse
import os
import random
import signal
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import product
from threading import Thread

from sensor_msgs.msg import Joy
from std_msgs.msg import Bool

from benchmarks.station import Failures, Station, busy_cores, first, is_zero, spread, started_without_shared_memory
from obedience_ros.bringup.graph import NodeSpec
from obedience_ros.bringup.processes import Processes
from obedience_ros.errors import ObedienceError
from obedience_ros.switch.local import LocalSwitch
from obedience_ros.switch.status import Status

SWITCH = NodeSpec("off_switch", {"stop_button": 0}, remappings={"cmd_vel_assisted": "cmd_vel_teleop"})
SOURCES = ("service", "e-stop", "button", "socket")
DEADLINE = 2.0  # s after which a stop counts as missed.


class SwitchTrials:
    def __init__(self, processes: Processes, seed: int) -> None:
        self.processes, self.rng, self.station = processes, random.Random(seed), Station(processes.check)
        self.failures = Failures("missed stops", "forgotten stops", "undone stops", "unwanted motions", "hangs")
        self.times: dict[str, list[float]] = defaultdict(list)
        self._joy = self.station.create_publisher(Joy, "joy", 10)
        self.station.hold_stick()
        self._connect()

    def stop(self, source: str) -> None:
        station = self.station
        self._drive()
        earlier, start = station.statuses[-1].content.clock, time.monotonic()
        self._press(source, True)
        engaged = station.pause(DEADLINE, lambda: first(station.statuses, start, lambda status: status.engaged))
        if not (zero := station.pause(DEADLINE, lambda: first(station.commands, start, is_zero))) or not engaged:
            self.failures.add("missed stops", source)
            return self._connect()
        self.times[f"stop by {source}"].append(zero.arrived - start)
        self._press(source, False)
        self._tempt(earlier, engaged.sent, "undone stops", source)
        return self._resume(engaged.sent, source)

    def kill(self, source: str, at_first_zero: bool) -> None:
        station, switch = self.station, self.processes["off_switch"]
        self._drive()
        earlier, start = station.statuses[-1].content.clock, time.monotonic()
        self._press(source, True)
        if not at_first_zero:
            station.pause(self.rng.choice([0, self.rng.uniform(0, 0.005), self.rng.uniform(0, 0.1)]))
        elif not station.pause(DEADLINE, lambda: first(station.commands, start, is_zero)):
            self.failures.add("missed stops", source)
        switch.send(signal.SIGKILL)
        switch.kill()
        station.speed, respawned = 0.0, time.monotonic()
        self.processes.start(SWITCH)
        zero = station.wait(lambda: first(station.commands, respawned), "the new switch")
        self.times["respawn to the first zero"].append(zero.arrived - respawned)
        station.wait(lambda: first(station.statuses, respawned, lambda status: status.input == "zero"), "its status")
        if source == "e-stop":  # It is still down, and says nothing more.
            station.resume_at(station.statuses[-1].content.clock)
        self._tempt(earlier, respawned, "forgotten stops", f"{source}, and a kill")
        self._connect()

    def _tempt(self, earlier: float, since: float, failure: str, story: str) -> None:
        self.station.resume_at(earlier)
        self._order(0.0)
        self._order(0.5)
        if first(self.station.statuses, since, lambda status: not status.engaged):
            self.failures.add(failure, story)

    def _resume(self, stopped: float, story: str) -> None:
        """With the stick pushed, which must move nothing."""
        self.station.resume()
        self._order(0.5)
        if moved := first(self.station.commands, stopped, any):
            self.failures.add("unwanted motions", f"{story}: {moved.content} after {moved.sent - stopped:.3f} s")

    def _connect(self) -> None:
        """A stop that is sent only once needs its topic or service to have been discovered."""
        station = self.station
        station.wait(lambda: station.pause(0.5, station.ask("stop").done), "the service")
        for source, down in product(("e-stop", "button"), (True, False)):
            station.wait(partial(self._is_heard, source, down), f"the {source}")
        station.resume()

    def _is_heard(self, source: str, down: bool) -> bool:
        def shows(status: Status) -> bool:
            return any(line.startswith(source) and line.endswith("is held") for line in status.blockers) == down

        now = time.monotonic()
        self._press(source, down)
        return bool(self.station.pause(0.3, lambda: first(self.station.statuses, now, shows)))

    def _drive(self) -> None:
        self.station.wait(lambda: self._order(0.0) and any(self._order(0.5).content), "the robot to drive")

    def _order(self, speed: float):
        """Send an order, and return the next command."""
        self.station.speed, now = speed, time.monotonic()
        self.station.stick.publish(speed)
        return self.station.wait(lambda: first(self.station.commands, now), "a command")

    def _press(self, source: str, down: bool) -> None:
        if source == "e-stop":
            self.station.e_stop.publish(Bool(data=down))
        elif source == "button":
            self._joy.publish(Joy(buttons=[int(down)]))
        elif down and source == "service":
            self.station.ask("stop")
        elif down:
            Thread(target=_stop_by_socket, daemon=True).start()


def _stop_by_socket() -> None:
    with suppress(ObedienceError, ConnectionError):  # The switch may be killed before it answers.
        LocalSwitch("/", DEADLINE).stop()


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stops", type=int, default=2000)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--load", type=int, default=os.cpu_count(), help="busy processes to run beside the switch")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--quick", action="store_true")
    arguments = parser.parse_args(argv)
    stops, kills = (40, 4) if arguments.quick else (arguments.stops, arguments.kills)
    with started_without_shared_memory(SWITCH) as processes, busy_cores(processes, arguments.load):
        trials, start = SwitchTrials(processes, arguments.seed), time.monotonic()
        try:
            for number in range(stops):
                trials.stop(SOURCES[number % len(SOURCES)])
            print(f"{stops} stops in {time.monotonic() - start:.0f} s", flush=True)
            for number in range(kills):
                trials.kill(SOURCES[number // 2 % len(SOURCES)], at_first_zero=number % 2 == 0)
            print(f"{kills} kills, {time.monotonic() - start:.0f} s in all")
        except TimeoutError as error:
            trials.failures.add("hangs", f"at number {number}: {error}")
        trials.station.destroy_node()
    for name, times in trials.times.items():
        print(f"{name}: {spread(times)}")
    return trials.failures.report()


if __name__ == "__main__":
    raise SystemExit(main())
