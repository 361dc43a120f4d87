"""The recorder's memory over an hour of messages, and the time of `obedience report` on a month of records.

python -m benchmarks.records [--minutes 60] [--days 30]
"""

import argparse
import json
import math
import os
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import numpy as np

from obedience_ros.records.archive import Archive
from obedience_ros.records.days import add_to_day
from obedience_ros.records.folder import RecordFolder
from obedience_ros.records.incident import TEXT, RawMessage, write_incident
from obedience_ros.records.recording import RecorderSettings, Recording
from obedience_ros.records.scene import SceneHistory
from obedience_ros.studies.report.history import read_history
from obedience_ros.studies.report.page import render

SNAPSHOT = {"operator": "simulated", "changed": False, "settings": {"max_speed": 0.8, "max_accel": 0.8}}
SCAN = "sensor_msgs/msg/LaserScan"


def decision(time: float, speed: float = 0.8, order: float = 0.8, **changes: Any) -> dict[str, Any]:
    """As on `assistant/decisions`, for a robot that is braking if it is slower than the order."""
    mode, reason = ("braking", "slowing to stop clear of an obstacle") if speed < order else ("obeying", "obeying")
    motion = {"order": [order, 0], "command": [speed, 0], "sideways": [0, 0], "velocity": [speed, 0, 0]}
    state = {"blocked": False, "shadow": False, "vetoed": False, "pose": [0.8 * time, 0, 0], "gap": 0.2}
    return {"time": time, **motion, "mode": mode, "reason": reason, "obeyed": speed >= order, **state, **changes}


def write_records(folder: Path, days: int, incidents: int, operator: str = "simulated") -> None:
    """Made-up days, each with so many incidents of 35 s of scans."""
    rng, scene, place = np.random.default_rng(0), SceneHistory(), RecordFolder(folder).of(operator)
    scene.footprint = [(0.5, 0.3), (-0.2, 0.3), (-0.2, -0.3), (0.5, -0.3)]
    walls = [xy for along in np.linspace(-1.4, 1.4, 130) for xy in (0.7, along, along, 0.9, along, -1.1)]
    scene.surroundings = {"points": walls, "people": [(-0.6, -0.7, 0, 0)], "drops": [(0.2, 0.6), (0.3, 0.6)]}
    for tick in range(160):
        scene.add(decision(tick / 20, min(0.8, 0.04 * (168 - tick), 0.04 * tick), 0.8))
    scans = [RawMessage(tick * 10**8, "/scan", SCAN, rng.bytes(700) * 4) for tick in range(350)]
    for day in range(days):
        morning, seconds = datetime(2026, 3, 1, 9) + timedelta(day), rng.uniform(600, 3000)
        helped = {kind: seconds * rng.uniform(0, 0.1) for kind in ("obstacle", "person", "steadying")}
        totals = {"seconds": seconds, "metres": 0.6 * seconds, "hard_brake": incidents, "stop": day % 2, **helped}
        add_to_day(place / f"{morning:%Y-%m-%d}.json", operator, Counter(totals))
        for when in (morning + timedelta(minutes=17 * number) for number in range(incidents)):
            causes = [{"kind": "hard_brake", "detail": "", "after": 0}]
            description = {"operator": operator, "time": when.isoformat(), "causes": causes, **scene.describe(8.0)}
            write_incident(place / f"{when:%Y-%m-%dT%H-%M-%S}_hard_brake.mcap", description, scans)


def record(folder: Path, minutes: float) -> list[float]:
    """Megabytes in use after each tenth of a drive, with scans and decisions at 20 Hz and a hard brake a minute."""
    archive = Archive(RecordFolder(folder), 20e6)
    recording, ticks, used = Recording(RecorderSettings(), archive), round(minutes * 1200), []
    recording.snapshot(0.0, SNAPSHOT)
    for tick in range(1, ticks + 1):
        now = tick / 20
        made = decision(now, min(0.8, 0.8 * abs(math.remainder(now - 40, 60))))
        recording.keep(now, RawMessage(tick * 5 * 10**7, "/scan", SCAN, os.urandom(3000)))
        recording.keep(now, RawMessage(tick * 5 * 10**7, "/assistant/decisions", TEXT, json.dumps(made).encode()))
        recording.decision(now, made)
        recording.tick(now)
        if tick % 1200 == 0:
            archive.forget("nobody")  # Waits for the disk, which real time would have let keep up.
        if tick % (ticks // 10) == 0:
            used.append(int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6)
    archive.close()
    return used


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=60)
    parser.add_argument("--days", type=int, default=30)
    parser.add_argument("--quick", action="store_true", help="ten minutes, and one incident a day")
    arguments = parser.parse_args(argv)
    with tempfile.TemporaryDirectory() as folder:
        used = record(Path(folder, "drive"), 10 if arguments.quick else arguments.minutes)
        print("recorder, MB after each tenth of the drive:", *(f"{size:.1f}" for size in used))
        spent = []
        for days in (max(arguments.days // 10, 1), arguments.days):
            write_records(Path(folder, str(days)), days, 1 if arguments.quick else 20)
            began = time.process_time()
            history = read_history(Path(folder, str(days)))
            size = len(render(history)) / 1e6
            spent.append((time.process_time() - began) / days)
            print(f"{days} days, {len(history.incidents)} incidents: {spent[-1] * days:.2f} CPU s, {size:.1f} MB")
    return int(used[-1] > 1.05 * used[2] or spent[1] > 1.2 * spent[0])


if __name__ == "__main__":
    raise SystemExit(main())
