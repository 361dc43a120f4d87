"""The recorder's memory over an hour's messages, sent fast on a simulated clock, and its effect on latency.

python -m benchmarks.recorder [--minutes 60] [--seconds 20]
"""

import argparse
import json
import math
import sys
import time
from collections.abc import Sequence
from statistics import median

import numpy as np
from rcl_interfaces.srv import ListParameters
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import LaserScan
from std_msgs.msg import String

from benchmarks.latency import RELAY, Race
from benchmarks.records import SNAPSHOT, decision
from benchmarks.station import BODY, Station, cpu_seconds, megabytes, spread
from obedience_ros.bringup.graph import NodeSpec, robot
from obedience_ros.bringup.processes import Processes
from obedience_ros.ros.probe import Probe
from obedience_ros.ros.runtime import ros


def memory(minutes: float) -> list[float]:
    """Megabytes after each tenth of a drive, with scans and decisions at 20 Hz and a hard brake a minute."""
    recorder = NodeSpec("recorder", {"use_sim_time": True, "max_size": 20.0})
    page = String(data=json.dumps({"number": 0, "entries": [("snapshot", SNAPSHOT | {"topics": {"scan": "/scan"}})]}))
    with Processes(recorder) as processes, Probe(processes.check) as probe:
        probe.stream("assistant/journal", page, rate=2)
        scan, clock, ticks, used = LaserScan(ranges=[1.0] * 720), Clock(), round(minutes * 1200), []
        for tick in range(1, ticks + 1):
            clock.clock.sec, clock.clock.nanosec = divmod(tick * 5 * 10**7, 10**9)
            np.frombuffer(scan.ranges, np.float32)[:] = np.random.default_rng(tick).uniform(1, 8, 720)
            made = decision(tick / 20, min(0.8, 0.8 * abs(math.remainder(tick / 20 - 40, 60))))
            for topic, message in (("/clock", clock), ("scan", scan), ("assistant/decisions", json.dumps(made))):
                probe.publish(topic, String(data=message) if isinstance(message, str) else message)
            if tick % 10 == 0:  # Lets the recorder keep up.
                probe.call("recorder/list_parameters", kind=ListParameters)
            if tick % (ticks // 10) == 0:
                used.append(megabytes(processes["recorder"].pid))
        print(f"{len(list(processes.home.rglob('*.mcap')))} incidents are left within max_size")
    return used


def latency(seconds: float) -> dict[bool, list[float]]:
    """Seconds from an order to `cmd_vel`, with and without a recorder, in turns."""
    times: dict[bool, list[float]] = {False: [], True: []}
    with Processes(*robot(**BODY)) as processes, ros([]):
        for source, target in ("ab", "bc", "xy"):
            processes.run(source, [sys.executable, "-c", RELAY, source, target])
        race = Race(station := Station(processes.check), 360)
        station.wait(lambda: station.statuses and all(one.listeners for one in race.inputs.values()), "the nodes")
        race.drive(seconds)
        for recording in (False, True, True, False, False, True):
            recorder = processes.start(NodeSpec("recorder")) if recording else None
            while recorder and station.count_subscribers("/cmd_vel") < 2:
                race.drive(1)
            race.times["order"].clear()
            began, spent = time.monotonic(), cpu_seconds(recorder.pid) if recorder else 0.0
            race.drive(seconds)
            times[recording] += race.times["order"]
            if recorder:
                print(f"recorder: {(cpu_seconds(recorder.pid) - spent) / (time.monotonic() - began):.1%} of a core")
                recorder.stop()
        station.destroy_node()
    return times


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=60)
    parser.add_argument("--seconds", type=float, default=20, help="of each of six turns")
    parser.add_argument("--quick", action="store_true")
    arguments = parser.parse_args(argv)
    used = memory(10 if arguments.quick else arguments.minutes)
    print("MB after each tenth of the drive:", *(f"{size:.0f}" for size in used), flush=True)
    times = latency(3 if arguments.quick else arguments.seconds)
    for recording, found in times.items():
        print(f"order to cmd_vel, {'with' if recording else 'without'} a recorder: {spread(found)}")
    return int(max(used[5:]) > 1.05 * max(used[:5]) or median(times[True]) > 1.1 * median(times[False]))


if __name__ == "__main__":
    raise SystemExit(main())
