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
from obedience_ros.sim.arm_operators import ARM_HANDS, simulate_reach
from obedience_ros.sim.arm_tasks import ArmTask, make_task
from obedience_ros.studies.arms.policies import Hindsight

MOST_RATIO, MOST_MICROSECONDS = 2.0, 2000.0
"""The targets: against hindsight optimisation on SciPy with 10 goals, and for 1,000 goals."""


def scipy_twists(goals, tool):
    turns = Rotation.from_quat(goals[:, 3:]) * Rotation.from_quat(tool[3:]).inv()
    return np.hstack([goals[:, :3] - tool[:3], turns.as_rotvec()]).T


def crowded_task(count: int, rng: np.random.Generator) -> ArmTask:
    """A listed reach. Its other goals are anywhere in the room, so that the reacher has the work of helping."""
    task = make_task("listed", rng)
    others = np.hstack([rng.uniform(-2, 2, (count, 3)), Rotation.random(count, rng).as_quat()])
    return ArmTask(task.start, np.vstack([task.wanted, others[1:]]), task.wanted, task.wanted)


def time_steps(count: int, reaches: int) -> np.ndarray:
    """CPU microseconds for each order: of both peers, of the reacher, and of one whose goals all move at every step.

    The reacher drives, and the others are given the same inputs in turn. Its learning between reaches is included.
    """
    rng, stamps = np.random.default_rng(count), []
    usual, quick = Hindsight(scipy_twists), Hindsight()
    reacher, tracking = Reacher(steering="always"), Reacher(steering="always")

    def policy(now, order, tool, goals):
        jittered, marks = goals + rng.normal(0, 0.001, goals.shape), [time.thread_time_ns()]
        for step, listed in (usual, goals), (quick, goals), (tracking.step, jittered), (reacher.step, goals):
            answer = step(now, order, tool, listed)
            marks.append(time.thread_time_ns())
        stamps.append(marks)
        return np.array(answer.command)

    for index in range(reaches):
        simulate_reach(policy, ARM_HANDS["tremor"], crowded_task(count, rng), index, began=100.0 * index)
    return np.diff(stamps) / 1e3


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="time 3 reaches for each, not 20")
    reaches, missed = 3 if parser.parse_args(argv).quick else 20, []
    peers = ("Hindsight, on SciPy", "Hindsight, on our geometry")
    table = Table("Goals", *peers, "Reacher", "99th percentile", "Goals moving", "Ratios", title="Mean CPU µs a step")
    for count in (1, 10, 100, 1000):
        times = time_steps(count, reaches)
        usual, quick, moving, ours = times.mean(0)
        cells = (f"{value:.0f}" for value in (usual, quick, ours, np.percentile(times[:, 3], 99), moving))
        table.add_row(str(count), *cells, f"{ours / usual:.1f}, {ours / quick:.1f}")
        if max(ours, moving) > MOST_MICROSECONDS or (count == 10 and ours > MOST_RATIO * usual):
            missed.append(count)
    verdict = f"Missed the target with {missed} goals." if missed else "Both targets hold."
    Console().print(table, f"{verdict} On our geometry, hindsight optimisation is {ours / quick:.1f} times as quick.")
    return bool(missed)


if __name__ == "__main__":
    raise SystemExit(main())
