"""Every simulated operator does the same reaches with every policy."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from obedience_ros.errors import SettingError
from obedience_ros.sim.arm_operators import ARM_HANDS, TIME_LIMIT, ArmRun, simulate_reach
from obedience_ros.sim.arm_tasks import KINDS, ArmTask, make_task
from obedience_ros.studies.arms.policies import ARM_POLICIES
from obedience_ros.studies.intervals import Interval, interval
from obedience_ros.studies.workers import workers

SET = ("listed", "listed", *KINDS)
"""The reaches of one set. In four of the seven, the goals are right."""
PRACTICE = 3
"""Reaches to listed goals that come first, and are not scored."""
MAX_SETS = 1000


@dataclass(frozen=True)
class ArmStudy:
    sets: int = 8
    seed: int = 0

    def __post_init__(self) -> None:
        if not 2 <= self.sets <= MAX_SETS:
            raise SettingError(f"worlds must be from 2 to {MAX_SETS}, not {self.sets}")
        if self.seed < 0:
            raise SettingError(f"seed must be at least 0, not {self.seed}")

    def tasks(self) -> list[tuple[str, ArmTask]]:
        """Each reach and its kind: the practice, and then the sets, each shuffled."""
        rng = np.random.default_rng(self.seed)
        kinds = ["listed"] * PRACTICE + [str(kind) for _ in range(self.sets) for kind in rng.permutation(SET)]
        return [(kind, make_task(kind, rng)) for kind in kinds]


@dataclass(frozen=True)
class ArmComparison:
    study: ArmStudy
    kinds: np.ndarray
    runs: dict[tuple[str, str], list[ArmRun]]
    """By operator and policy, in the order of `kinds`."""

    def seconds(self, operators: Sequence[str], policy: str, kind: str) -> Interval:
        """The mean time of a reach, in which one that was given up counts as `TIME_LIMIT`."""
        times = np.array([[run.seconds for run in self.runs[name, policy]] for name in operators])
        return interval(times.mean(0)[self.kinds == kind], 0, TIME_LIMIT)

    def finished(self, operators: Sequence[str], policy: str) -> float:
        """The share of reaches that arrived."""
        return float(np.mean([run.finished for name in operators for run in self.runs[name, policy]]))


def compare(study: ArmStudy, jobs: int = 1, show: Callable[[float], None] = lambda share: None) -> ArmComparison:
    """Run the study on that many processes. `show` is told the share done."""
    pairs, runs = list(product(ARM_HANDS, ARM_POLICIES)), {}
    with workers(jobs, study) as spread:
        for pair, session in zip(pairs, spread(_session, pairs), strict=True):
            runs[pair] = session
            show(len(runs) / len(pairs))
    return ArmComparison(study, np.array([kind for kind, _ in study.tasks()[PRACTICE:]]), runs)


def _session(study: ArmStudy, pair: tuple[str, str]) -> list[ArmRun]:
    hand, policy = ARM_HANDS[pair[0]], ARM_POLICIES[pair[1]]()
    return [
        simulate_reach(policy, hand, task, seed=MAX_SETS * len(SET) * study.seed + index, began=2 * TIME_LIMIT * index)
        for index, (_, task) in enumerate(study.tasks())
    ][PRACTICE:]
