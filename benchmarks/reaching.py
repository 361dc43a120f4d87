"""A `Reacher` step beside one of hindsight optimisation, on the same orders, from 1 to 1,000 goals.

Hindsight optimisation is timed twice: on SciPy's `Rotation`, as it is usually written, and on our own geometry.
"""

import argparse
import time
from collections.abc import Sequence

import numpy as np
from rich.console import Console
from rich.table import Table
from scipy.spatial.transform import Rotation

from obedience_ros.reach import Reacher
from obedience_ros.sim.arm_operators import ARM_HANDS
from obedience_ros.sim.arm_runs import ArmPolicy, simulate_task
from obedience_ros.sim.arm_tasks import table as table_task
from obedience_ros.sim.arm_world import CAMERA
from obedience_ros.studies.arms.policies import Hindsight

MOST_RATIO, MOST_MICROSECONDS = 2.0, 2000.0
"""The targets: against hindsight optimisation on SciPy with 10 goals, and for 1,000 goals."""


def scipy_twists(goals, tool):
    turns = Rotation.from_quat(goals[:, 3:]) * Rotation.from_quat(tool[3:]).inv()
    return np.hstack([goals[:, :3] - tool[:3], turns.as_rotvec()]).T


class Timed(ArmPolicy):
    """The reacher drives, and the others are given the same inputs in turn.

    The goals beside the wanted one are anywhere in the room, so that the reacher has the work of helping.
    """

    def __init__(self, count: int) -> None:
        self.rng, self.stamps = np.random.default_rng(count), []
        self.others = np.hstack([self.rng.uniform(-2, 2, (count, 3)), Rotation.random(count, self.rng).as_quat()])[1:]
        self.peers = Hindsight(scipy_twists), Hindsight()
        self.tracking, self.sighted, self.reacher = (Reacher(steering="always") for _ in range(3))

    def command(self, now, order, world):
        goals, tool, scene = np.vstack([world.target, self.others]), world.tool, {"holding": False}
        jittered = goals + self.rng.normal(0, 0.001, goals.shape)
        points, marks = None if len(self.stamps) % 4 else world.cloud(self.rng), [time.thread_time_ns()]
        for step in (
            *(lambda peer=peer: peer.assist(order, *peer.predict(now, order, tool, goals)) for peer in self.peers),
            lambda: self.tracking.step(now, order, tool, jittered, **scene),
            lambda: self.sighted.step(now, order, tool, goals, points=points, viewpoint=CAMERA, **scene),
            lambda: self.reacher.step(now, order, tool, goals, **scene),
        ):
            answer = step()
            marks.append(time.thread_time_ns())
        self.stamps.append(marks)
        return np.array(answer.command)


def time_steps(count: int, tasks: int) -> np.ndarray:
    """CPU microseconds for each order, in the order of `Timed.command`. Learning between reaches is included."""
    timed = Timed(count)
    for index in range(tasks):
        simulate_task(timed, ARM_HANDS["tremor"], table_task(timed.rng), index, began=1000.0 * index)
    return np.diff(timed.stamps) / 1e3


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="time 1 task for each, not 8")
    tasks, missed = 1 if parser.parse_args(argv).quick else 8, []
    peers = ("Hindsight, on SciPy", "Hindsight, on our geometry")
    table = Table(
        "Goals",
        *peers,
        "Reacher",
        "99th percentile",
        "Goals moving",
        "With a camera",
        "Ratios",
        title="Mean CPU µs a step",
    )
    for count in (1, 10, 100, 1000):
        times = time_steps(count, tasks)
        usual, quick, moving, sighted, ours = times.mean(0)
        cells = (f"{value:.0f}" for value in (usual, quick, ours, np.percentile(times[:, -1], 99), moving, sighted))
        table.add_row(str(count), *cells, f"{ours / usual:.1f}, {ours / quick:.1f}")
        if max(ours, moving) > MOST_MICROSECONDS or (count == 10 and ours > MOST_RATIO * usual):
            missed.append(count)
    verdict = f"Missed the target with {missed} goals." if missed else "Both targets hold."
    Console().print(table, f"{verdict} On our geometry, hindsight optimisation is {ours / quick:.1f} times as quick.")
    return bool(missed)


if __name__ == "__main__":
    raise SystemExit(main())
