"""Compare ways of helping. Every operator drives every course under every policy, with the same slips."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from itertools import count, product
from typing import Any

import numpy as np

from obedience_ros.errors import SettingError
from obedience_ros.sim.courses import Course, make_course
from obedience_ros.sim.hands import HANDS
from obedience_ros.sim.operators import HandKind
from obedience_ros.sim.robot import Body
from obedience_ros.sim.runs import Helper, Order, RunResult, drive
from obedience_ros.sim.world import World
from obedience_ros.studies.braking import Braking
from obedience_ros.studies.intervals import Interval, event_interval, interval
from obedience_ros.studies.workers import workers
from obedience_ros.teleop import Assistant, AssistantSettings

EXAMPLE_ROBOT: dict[str, Any] = {
    "footprint": [[0.3, 0.22], [-0.25, 0.22], [-0.25, -0.22], [0.3, -0.22]],
    "max_speed": 1.0,
    "max_turn": 1.5,
    "max_accel": 1.5,
    "max_turn_accel": 4.0,
}
MAX_WORLDS = 10_000


class Assisting:
    """An `Assistant` as a helper."""

    def __init__(self, settings: AssistantSettings) -> None:
        self._assistant = Assistant(**asdict(settings))
        self.state, self.restore = self._assistant.state, self._assistant.restore

    def __call__(self, time: float, order: Order, velocity: Order, points: np.ndarray) -> Order:
        return self._assistant.step(time, order, velocity, points).command


Policy = Callable[[AssistantSettings], Helper | None]
"""Makes a helper. One that has `state()` and `restore(state)` starts each run with what it learnt in practice."""


def blind(settings: AssistantSettings) -> None:
    """No helper: the order is the command."""


POLICIES: dict[str, Policy] = {"blind": blind, "braking": Braking, "assistant": Assisting}


@dataclass(frozen=True, kw_only=True)
class Study:
    """`places` are layouts or worlds, used in turn. `practice` is in seconds, on courses that are not scored."""

    robot: AssistantSettings
    places: Sequence[str | World] = ("clutter", "rooms")
    worlds: int = 20
    operators: Mapping[str, HandKind] = field(default_factory=HANDS.copy)
    policies: Mapping[str, Policy] = field(default_factory=POLICIES.copy)
    practice: float = 60.0
    seed: int = 0

    def __post_init__(self) -> None:
        for name, low, high in (("worlds", 2, MAX_WORLDS), ("practice", 0, 3600), ("seed", 0, 2**31)):
            if not low <= getattr(self, name) <= high:
                raise SettingError(f"{name} must be from {low} to {high}, not {getattr(self, name)}")
        if not (self.places and self.operators and self.policies):
            raise SettingError("a study needs at least one place, one operator and one policy")

    def course(self, number: int) -> Course:
        """Numbers below zero are for practice."""
        return make_course(Body(self.robot), self.places[number % len(self.places)], self.seed_for(number))

    def seed_for(self, number: int) -> int:
        return (2 * self.seed + 1) * MAX_WORLDS + number


@dataclass(frozen=True)
class Score:
    """Means a run. `late` is the seconds beyond what the steady operator takes unaided."""

    contacts: Interval
    late: Interval
    finished: Interval
    obeyed: Interval
    jerk: Interval


@dataclass(frozen=True)
class Evaluation:
    """`runs[operator, policy]` holds one run for each world."""

    study: Study
    runs: dict[tuple[str, str], list[RunResult]]

    def figures(self, figure: str, operators: Sequence[str], policy: str) -> np.ndarray:
        """One attribute of the runs, as a table of worlds by operators."""
        return np.array([[getattr(run, figure) for run in self.runs[name, policy]] for name in operators], float).T

    def score(self, operators: Sequence[str], policy: str) -> Score:
        """Operators share worlds, so it is worlds that count as samples."""
        contacts, late, finished, obeyed, jerk = (
            self.figures(figure, operators, policy) for figure in ("bumps", "late", "finished", "obeyed", "jerk")
        )
        failed = event_interval(1 - finished, 1)
        return Score(
            contacts=event_interval(contacts),
            late=interval(late.mean(axis=1)),
            finished=Interval(1 - failed.mean, 1 - failed.high, 1 - failed.low),
            obeyed=interval(obeyed.mean(axis=1), 0, 1),
            jerk=interval(jerk.mean(axis=1), 0),
        )

    def seconds_saved(self, operators: Sequence[str], policy: str, against: str) -> Interval:
        """Paired by world, which is sharper than comparing two intervals."""
        return interval((self.figures("late", operators, against) - self.figures("late", operators, policy)).mean(1))


def evaluate(study: Study, jobs: int = 1, progress: Callable[[float], None] = lambda share: None) -> Evaluation:
    """The result does not depend on the number of `jobs`."""
    pairs = list(product(study.operators, study.policies))
    runs: dict[tuple[str, str], list[RunResult]] = {pair: [] for pair in pairs}
    with workers(jobs, study) as spread:
        learnt = {}
        for operator, states in zip(study.operators, spread(_practise, study.operators), strict=True):
            learnt[operator] = states
            progress(len(learnt) / len(study.operators) / (study.worlds + 1))
        trials = [(number, name, learnt[name]) for number, name in product(range(study.worlds), study.operators)]
        for done, ((_, operator, _), results) in enumerate(zip(trials, spread(_try, trials), strict=True), 1):
            for policy, run in results.items():
                runs[operator, policy].append(run)
            progress((done / len(study.operators) + 1) / (study.worlds + 1))
    return Evaluation(study, runs)


def _practise(study: Study, operator: str) -> dict[str, Any]:
    """What each policy that learns has learnt about this operator."""
    states = {}
    for name, policy in study.policies.items():
        helper: Any = policy(study.robot)
        numbers, seconds = count(-1, -1), 0.0
        while hasattr(helper, "state") and seconds < study.practice:
            number = next(numbers)
            seconds += drive(study.course(number), study.operators[operator], helper, study.seed_for(number)).seconds
            states[name] = helper.state()
            helper = _restored(policy(study.robot), states[name])
    return states


def _try(study: Study, trial: tuple[int, str, dict[str, Any]]) -> dict[str, RunResult]:
    number, operator, states = trial
    course, hand = study.course(number), study.operators[operator]
    return {
        name: drive(course, hand, _restored(policy(study.robot), states.get(name)), study.seed_for(number))
        for name, policy in study.policies.items()
    }


def _restored(helper: Any, state: Any) -> Helper | None:
    if state is not None:
        helper.restore(state)
    return helper
