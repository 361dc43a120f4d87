"""The time of `obedience report` on a month of made-up records, and on a tenth of it.

python -m benchmarks.records [--days 30] [--incidents 20]
"""

import argparse
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import numpy as np

from obedience_ros.records.days import add_to_day
from obedience_ros.records.decisions import HeardDecision
from obedience_ros.records.description import Description, IncidentCause
from obedience_ros.records.folder import RecordFolder
from obedience_ros.records.incident import RawMessage, write_incident
from obedience_ros.records.report.history import read_history
from obedience_ros.records.report.page import render
from obedience_ros.records.scene import SceneHistory
from obedience_ros.schema import read
from obedience_ros.teleop.messages import DecisionMessage, SurroundingsMessage

SNAPSHOT = {"operator": "simulated", "changed": False, "settings": {"max_speed": 0.8, "max_accel": 0.8}}
SCAN = "sensor_msgs/msg/LaserScan"


def decision(time: float, speed: float = 0.8, order: float = 0.8, **changes: Any) -> dict[str, Any]:
    """As on `assistant/decisions`, for a robot that is braking if it is slower than the order."""
    mode, reason = ("braking", "slowing to stop clear of an obstacle") if speed < order else ("obeying", "obeying")
    motion = {"order": [order, 0], "command": [speed, 0], "sideways": [0, 0], "velocity": [speed, 0, 0]}
    state = {"blocked": False, "shadow": False, "vetoed": False, "pose": [0.8 * time, 0, 0], "gap": 0.2}
    state["cause"] = "obstacle" if speed < order else None
    return {"time": time, **motion, "mode": mode, "reason": reason, "obeyed": speed >= order, **state, **changes}


def heard(time: float, speed: float, **changes: Any) -> HeardDecision:
    """A `decision`, as the recorder holds it."""
    return HeardDecision.of(read(DecisionMessage, decision(time, speed, **changes), "a decision"))


def write_records(folder: Path, days: int, incidents: int, operator: str = "simulated") -> None:
    """Made-up days, each with so many incidents of 35 s of scans."""
    rng, scene, place = np.random.default_rng(0), SceneHistory(), RecordFolder(folder).of(operator)
    scene.footprint = [(0.5, 0.3), (-0.2, 0.3), (-0.2, -0.3), (0.5, -0.3)]
    walls = [xy for along in np.linspace(-1.4, 1.4, 130) for xy in (0.7, along, along, 0.9, along, -1.1)]
    people, drops = ((-0.6, -0.7, 0, 0),), ((0.2, 0.6), (0.3, 0.6))
    scene.see(0, SurroundingsMessage(points=tuple(walls), people=people, drops=drops, distrusted={}))
    for tick in range(260):
        scene.add(heard(tick / 20, max(min(0.8, 0.04 * (168 - tick), 0.04 * tick), 0)))
    scans = [RawMessage(tick * 10**8, "/scan", SCAN, rng.bytes(700) * 4) for tick in range(350)]
    for day in range(days):
        morning, seconds = datetime(2026, 3, 1, 9) + timedelta(day), rng.uniform(600, 3000)
        helped = {kind: seconds * rng.uniform(0, 0.1) for kind in ("obstacle", "person", "steadying")}
        totals = {"seconds": seconds, "metres": 0.6 * seconds, "hard_brake": incidents, "stop": day % 2, **helped}
        add_to_day(place / f"{morning:%Y-%m-%d}.json", operator, Counter(totals))
        for when in (morning + timedelta(minutes=17 * number) for number in range(incidents)):
            causes = (IncidentCause("hard_brake", "", 0.0),)
            description = Description(
                **vars(scene.describe(8.0)), operator=operator, time=when.isoformat(), causes=causes
            )
            write_incident(place / f"{when:%Y-%m-%dT%H-%M-%S}_hard_brake.mcap", description, scans)


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, default=30)
    parser.add_argument("--incidents", type=int, default=20, help="a day")
    parser.add_argument("--quick", action="store_const", const=2, dest="incidents")
    arguments, spent = parser.parse_args(argv), []
    with tempfile.TemporaryDirectory() as folder:
        for days in (max(arguments.days // 10, 1), arguments.days):
            write_records(Path(folder, str(days)), days, arguments.incidents)
            began = time.process_time()
            history = read_history(Path(folder, str(days)))
            size, seconds = len(render(history)) / 1e6, time.process_time() - began
            spent.append(seconds / days)
            print(f"{days} days, {len(history.incidents)} incidents: {seconds:.2f} CPU s, a page of {size:.1f} MB")
    return int(spent[1] > 1.2 * spent[0])


if __name__ == "__main__":
    raise SystemExit(main())
