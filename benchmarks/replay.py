"""Time and memory of `obedience replay` on a long bag and on a tenth of it, beside merely decoding them.

With --against, the same bags are also replayed by another checkout, such as a `git worktree` of release 0.1.0.

python -m benchmarks.replay [--minutes 60] [--beams 720] [--storage mcap] [--against CHECKOUT]
"""

import argparse
import math
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from benchmarks.bags import FORMATS, recording

HANDS = {"steady": 0.05, "shaky": 1.0}
DECODE = """
from pathlib import Path
from rosbags.highlevel import AnyReader
with AnyReader([Path(sys.argv[1])]) as bag:
    for connection, _, data in bag.messages():
        bag.deserialize(data, connection.msgtype)
"""
REPLAY = """
from obedience_ros.cli import main
assert main(["replay", sys.argv[1], "--params", "turtlebot4", "--json"]) == 0
"""
# A child's ru_maxrss starts at its parent's, so the peak is read from /proc.
COST = """
print(time.process_time(), int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) / 1024)
"""


def write_laps(path: Path, storage: str, minutes: float, beams: int, shake: float = 1.0) -> None:
    """A drive round a room with an uneven wall: orders and odometry at 20 Hz, and scans at 10 Hz."""
    rng, speed, radius = np.random.default_rng(0), 0.35, 1.5
    bearings = np.linspace(-math.pi, math.pi, beams, endpoint=False)
    with recording(path, storage) as bag:
        for tick in range(round(minutes * 60 * 20)):
            time = tick / 20
            lap = speed * time / radius
            bag.odometry(time, speed, speed / radius, (radius * math.sin(lap), -radius * math.cos(lap), lap))
            if tick % 2 == 0:
                wall, inwards = 1.9 + 0.2 * math.sin(3 * lap), radius * np.sin(bearings)
                bag.scan(time, inwards + np.sqrt(wall**2 - radius**2 + inwards**2))
            bag.order(time + 0.01, *(speed, speed / radius) + shake * rng.normal(0, (0.03, 0.4)))


def cost(script: str, path: Path, checkout: Path = Path(__file__).parents[1]) -> tuple[float, float]:
    """CPU seconds and peak megabytes of a fresh process."""
    command = [sys.executable, "-c", f"import sys, time{script}{COST}", str(path)]
    seconds, megabytes = subprocess.run(command, cwd=checkout, check=True, stdout=subprocess.PIPE).stdout.split()[-2:]
    return float(seconds), float(megabytes)


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=60)
    parser.add_argument("--beams", type=int, default=720)
    parser.add_argument("--storage", choices=FORMATS, default="mcap")
    parser.add_argument("--quick", action="store_true", help="a bag of two minutes")
    parser.add_argument("--against", type=Path, metavar="CHECKOUT", help="must take at least twice as long")
    arguments, missed = parser.parse_args(argv), False
    longest = 2 if arguments.quick else arguments.minutes
    for hand, minutes in (("steady", longest / 10), ("shaky", longest / 10), ("shaky", longest)):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "laps.bag" if arguments.storage == "ros1" else "laps")
            write_laps(path, arguments.storage, minutes, arguments.beams, HANDS[hand])
            costs = {"replay": cost(REPLAY, path), "decoding alone": cost(DECODE, path)}
            if arguments.against:
                costs["the other checkout"] = cost(REPLAY, path, arguments.against)
                missed |= costs["the other checkout"][0] < 2 * costs["replay"][0]
        figures = (f"{name} {seconds:.1f} CPU s, {memory:.0f} MB" for name, (seconds, memory) in costs.items())
        print(f"{minutes:g} minutes, {hand}: {'; '.join(figures)}", flush=True)
    return int(missed)


if __name__ == "__main__":
    raise SystemExit(main())
