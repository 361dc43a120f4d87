"""Every simulated operator does the same tasks with every policy."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import cycle, islice, product

import numpy as np

from obedience_ros.errors import SettingError
from obedience_ros.sim.arm_operators import ARM_HANDS
from obedience_ros.sim.arm_runs import TIME_LIMIT, ArmRun, simulate_task
from obedience_ros.sim.arm_tasks import TASKS, ArmTask
from obedience_ros.studies.arms.policies import ARM_POLICIES
from obedience_ros.studies.intervals import Interval, interval
from obedience_ros.studies.workers import workers

PRACTICE = 2
"""Tasks at the table that come first, and are not scored."""
MAX_TASKS = 10_000


@dataclass(frozen=True)
class ArmStudy:
    """`worlds` tasks, of each of the `TASKS` in turn."""

    worlds: int = 12
    seed: int = 0
    operators: Sequence[str] = tuple(ARM_HANDS)
    policies: Sequence[str] = tuple(ARM_POLICIES)

    def __post_init__(self) -> None:
        if not 2 <= self.worlds <= MAX_TASKS:
            raise SettingError(f"worlds must be from 2 to {MAX_TASKS}, not {self.worlds}")
        if self.seed < 0:
            raise SettingError(f"seed must be at least 0, not {self.seed}")
        for kind, names, known in ("operators", self.operators, ARM_HANDS), ("policies", self.policies, ARM_POLICIES):
            if strange := [name for name in names if name not in known]:
                raise SettingError(f"with an arm, {kind} must be among {', '.join(known)}, unlike {strange[0]}")

    @property
    def kinds(self) -> list[str]:
        """The name of each scored task."""
        return list(islice(cycle(TASKS), self.worlds))

    def tasks(self) -> list[ArmTask]:
        """The practice, and then the scored tasks."""
        rng = np.random.default_rng(self.seed)
        return [TASKS[kind](rng) for kind in ["table"] * PRACTICE + self.kinds]


@dataclass(frozen=True)
class ArmScore:
    """Means a task. One that was given up counts as `TIME_LIMIT` seconds."""

    seconds: Interval
    switches: float
    touches: float
    spills: float
    finished: float
    seconds_by_task: dict[str, float]


@dataclass(frozen=True)
class ArmComparison:
    """The result of an `ArmStudy`."""

    study: ArmStudy
    runs: dict[tuple[str, str], list[ArmRun]]
    """By operator and policy, in the order of the study's `kinds`."""

    def score(self, operators: Sequence[str], policy: str) -> ArmScore:
        """The means over these operators together. They share their tasks, so each task counts as one sample."""
        runs = [self.runs[name, policy] for name in operators]
        seconds, switches, touches, spills, finished = (
            np.mean([[getattr(run, figure) for run in own] for own in runs], axis=0)
            for figure in ("seconds", "switches", "touches", "spills", "finished")
        )
        kinds = np.array(self.study.kinds)
        return ArmScore(
            seconds=interval(seconds, 0, TIME_LIMIT),
            switches=float(switches.mean()),
            touches=float(touches.mean()),
            spills=float(spills.mean()),
            finished=float(finished.mean()),
            seconds_by_task={kind: float(seconds[kinds == kind].mean()) for kind in dict.fromkeys(self.study.kinds)},
        )


def compare(study: ArmStudy, jobs: int = 1, progress: Callable[[float], None] = lambda share: None) -> ArmComparison:
    """Run a study.

    Args:
        study: The tasks, the operators and the policies.
        jobs: The number of processes.
        progress: Is told the share done.
    """
    pairs, runs = list(product(study.operators, study.policies)), {}
    with workers(jobs, study) as spread:
        for pair, session in zip(pairs, spread(_session, pairs), strict=True):
            runs[pair] = session
            progress(len(runs) / len(pairs))
    return ArmComparison(study, runs)


def _session(study: ArmStudy, pair: tuple[str, str]) -> list[ArmRun]:
    """The scored runs of one operator with one policy, which keeps what it learns from task to task."""
    hand, policy = ARM_HANDS[pair[0]], ARM_POLICIES[pair[1]]()
    return [
        simulate_task(policy, hand, task, seed=MAX_TASKS * study.seed + index, began=2 * TIME_LIMIT * index)
        for index, task in enumerate(study.tasks())
    ][PRACTICE:]
