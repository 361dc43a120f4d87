"""Compare ways of helping. Every operator drives every course under every policy, with the same slips."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from itertools import count, product
from typing import Any

import numpy as np

from obedience_ros.errors import SettingError
from obedience_ros.sim.courses import Course, make_course
from obedience_ros.sim.hands import HANDS
from obedience_ros.sim.lidar import ScanSettings
from obedience_ros.sim.operators import HandKind
from obedience_ros.sim.purposes import PURPOSES, Purpose
from obedience_ros.sim.robot import Body
from obedience_ros.sim.runs import DriveResult, Helper, Order, drive
from obedience_ros.sim.walkers import MAX_WALKERS
from obedience_ros.sim.world import World
from obedience_ros.studies.braking import Braking, Filtering
from obedience_ros.studies.intervals import Interval, event_interval, interval
from obedience_ros.studies.workers import workers
from obedience_ros.teleop import PARTS, Assistant, AssistantSettings
from obedience_ros.teleop.base.kinematics import Motion
from obedience_ros.teleop.sensing.sensors import SensorSettings

EXAMPLE_ROBOT: dict[str, Any] = {
    "footprint": [[0.3, 0.22], [-0.25, 0.22], [-0.25, -0.22], [0.3, -0.22]],
    "max_speed": 1.0,
    "max_turn": 1.5,
    "max_accel": 1.5,
    "max_turn_accel": 4.0,
}
MAX_WORLDS = 10_000
_RANGES = {
    "worlds": (2, MAX_WORLDS),
    "practice": (0, 3600),
    "seed": (0, 2**31),
    "walkers": (0, MAX_WALKERS),
    "bystanders": (0, MAX_WALKERS),
}


class Assisting:
    """An `Assistant` as a helper. `changes` override its settings, and may name parts to go `without`."""

    def __init__(self, settings: AssistantSettings, **changes: Any) -> None:
        self._keywords = asdict(settings) | changes
        self.assistant, self._connected = Assistant(**self._keywords), False

    def state(self) -> dict[str, Any]:
        return self.assistant.state()

    def restore(self, state: dict[str, Any]) -> None:
        self.assistant.restore(state)

    def connect(self, sensors: SensorSettings) -> Assistant:
        """Start a run in which the assistant receives these sensors' messages, as the node's does."""
        operator = self.assistant.operator
        self.assistant, self._connected = Assistant(**self._keywords, **asdict(sensors)), True
        self.assistant.use(operator)
        return self.assistant

    def __call__(self, time: float, order: Order, velocity: Order, points: np.ndarray) -> Order:
        measured = Motion(*velocity)
        given: dict[str, Any] = (
            {} if self._connected else {"velocity": measured[:2], "sideways_velocity": measured[2], "points": points}
        )
        return self.assistant.step(time, order[:2], sideways=Motion(*order).sideways, **given).motion[: len(order)]


Policy = Callable[[AssistantSettings], Helper | None]
"""Makes a helper. One that has `state()` and `restore(state)` starts each run with what it learnt in practice."""


def blind(settings: AssistantSettings) -> None:
    """No helper: the order is the command."""


OPERATORS: dict[str, HandKind | Purpose] = {**HANDS, **PURPOSES}
POLICIES: dict[str, Policy] = {"blind": blind, "braking": Braking, "filtering": Filtering, "assistant": Assisting}
VARIANTS: dict[str, Policy] = {
    "never": partial(Assisting, steering="never"),
    **{f"without_{part}": partial(Assisting, without=(part,)) for part in PARTS},
}
"""The assistant with `steering: never`, and with each of its parts taken out."""
FAULTS: dict[str, dict[str, float]] = {
    "late": {"sensor_delay": 0.2},
    "noisy": {"range_noise": 0.015, "false_returns": 1.0},
    "patchy": {"dropout": 0.3},
}
"""Fields of `ScanSettings`."""
IMPERFECT = "imperfect"


def operator_groups(operators: Collection[str]) -> dict[str, list[str]]:
    """Each operator alone, and last, together, all whose hand is imperfect and who have no purpose of their own."""
    imperfect = [name for name in operators if name != "steady" and name not in PURPOSES]
    return {name: [name] for name in operators} | ({IMPERFECT: imperfect} if len(imperfect) > 1 else {})


@dataclass(frozen=True, kw_only=True)
class Study:
    """Who drives what, and where.

    Args:
        robot: Its size and limits, and the assistant's settings.
        places: Names of layouts, or worlds from `read_map`, used in turn.
        worlds: The number of courses.
        operators: Hands by name. A `Purpose` is a hand that is scored on courses of its own.
        policies: Ways of helping by name.
        practice: Seconds for which a policy first learns each operator, on courses that are not scored.
        seed: Chooses the courses and the slips.
        walkers: People who walk across each course, beside its own.
        bystanders: People who stand beside each route.
        companion: Whether someone walks along with the robot.
        sensors: Which sensors the robot has, and where.
        quality: The lidars' beams, and the faults of every sensor.

    Raises:
        SettingError: If a number is out of range, or there is no place, operator or policy.
    """

    robot: AssistantSettings
    places: Sequence[str | World] = ("clutter", "rooms")
    worlds: int = 20
    operators: Mapping[str, HandKind | Purpose] = field(default_factory=OPERATORS.copy)
    policies: Mapping[str, Policy] = field(default_factory=POLICIES.copy)
    practice: float = 60.0
    seed: int = 0
    walkers: int = 0
    bystanders: int = 0
    companion: bool = False
    sensors: SensorSettings = field(default_factory=SensorSettings)
    quality: ScanSettings = field(default_factory=ScanSettings)

    def __post_init__(self) -> None:
        for name, (low, high) in _RANGES.items():
            if not low <= getattr(self, name) <= high:
                raise SettingError(f"{name} must be from {low} to {high}, not {getattr(self, name)}")
        if not (self.places and self.operators and self.policies):
            raise SettingError("a study needs at least one place, one operator and one policy")

    def course(self, number: int, operator: str = "") -> Course:
        """The course of this number, for this operator if they have a purpose. Numbers below zero are for practice."""
        if isinstance(purpose := self.operators.get(operator), Purpose):
            return purpose.course(Body(self.robot), self.seed_for(number))
        place = self.places[number % len(self.places)]
        return make_course(
            Body(self.robot), place, self.seed_for(number), self.walkers, self.bystanders, self.companion
        )

    def drive(self, course: Course, number: int, operator: str, helper: Helper | None) -> DriveResult:
        """Run one operator on one course.

        Args:
            course: From `course`.
            number: The course's number, which seeds the slips.
            operator: A name in `operators`.
            helper: What a policy made, or None for no help.
        """
        kind = self.operators[operator]
        hand = kind.hand if isinstance(kind, Purpose) else kind
        return drive(course, hand, helper, self.seed_for(number), self.sensors, self.quality)

    def seed_for(self, number: int) -> int:
        """The seed of a course. No two studies with different seeds share one, even in practice."""
        return (2 * self.seed + 1) * MAX_WORLDS + number


@dataclass(frozen=True)
class Score:
    """Means a run. `late` is the seconds beyond what the steady operator takes unaided.

    `contacts` include the `falls`, and the `people` driven into. `stray` is the farthest from the route, in metres.
    """

    contacts: Interval
    falls: Interval
    people: Interval
    late: Interval
    finished: Interval
    obeyed: Interval
    jerk: Interval
    stray: Interval


@dataclass(frozen=True)
class Evaluation:
    """`runs[operator, policy]` holds one run for each world."""

    study: Study
    runs: dict[tuple[str, str], list[DriveResult]]

    def figures(self, figure: str, operators: Sequence[str], policy: str) -> np.ndarray:
        """One attribute of the runs, as a table of worlds by operators.

        Args:
            figure: A field or property of `DriveResult`, such as "late".
            operators: Their names.
            policy: Its name.
        """
        return np.array([[getattr(run, figure) for run in self.runs[name, policy]] for name in operators], float).T

    def score(self, operators: Sequence[str], policy: str) -> Score:
        """The means over these operators together. They share their worlds, so each world counts as one sample."""
        table = partial(self.figures, operators=operators, policy=policy)
        failed = event_interval(1 - table("finished"), 1)
        return Score(
            contacts=event_interval(table("bumps")),
            falls=event_interval(table("falls")),
            people=event_interval(table("people")),
            late=interval(table("late").mean(axis=1)),
            finished=Interval(1 - failed.mean, 1 - failed.high, 1 - failed.low),
            obeyed=interval(table("obeyed").mean(axis=1), 0, 1),
            jerk=interval(table("jerk").mean(axis=1), 0),
            stray=interval(table("stray").mean(axis=1), 0),
        )

    def seconds_saved(self, operators: Sequence[str], policy: str, against: str) -> Interval:
        """The seconds a run that one policy saves over another. It is paired by world, which narrows the interval.

        Args:
            operators: Their names.
            policy: The name of the one that is judged.
            against: The name of the other.
        """
        return interval((self.figures("late", operators, against) - self.figures("late", operators, policy)).mean(1))


def evaluate(study: Study, jobs: int = 1, progress: Callable[[float], None] = lambda share: None) -> Evaluation:
    """Run a study.

    Args:
        study: What to run.
        jobs: The number of processes. The result does not depend on it.
        progress: Called with the share that is done.

    Raises:
        InputError: If a place has no course that the robot can drive.
    """
    runs: dict[tuple[str, str], list[DriveResult]] = {pair: [] for pair in product(study.operators, study.policies)}
    with workers(jobs, study) as spread:
        learnt = dict(zip(study.operators, spread(_practise, study.operators), strict=True))
        trials = [(number, name, learnt[name]) for number, name in product(range(study.worlds), study.operators)]
        for done, results in enumerate(spread(_run_trial, trials), 1):
            for pair, run in results.items():
                runs[pair].append(run)
            progress(done / len(trials))
    return Evaluation(study, runs)


def _practise(study: Study, operator: str) -> dict[str, Any]:
    """What each policy that learns has learnt about this operator."""
    states = {}
    for name, policy in study.policies.items():
        helper: Any = policy(study.robot)
        numbers, seconds = count(-1, -1), 0.0
        while hasattr(helper, "state") and seconds < study.practice:
            number = next(numbers)
            seconds += study.drive(study.course(number), number, operator, helper).seconds
            states[name] = helper.state()
            helper = _restored(policy(study.robot), states[name])
    return states


def _run_trial(study: Study, trial: tuple[int, str, dict[str, Any]]) -> dict[tuple[str, str], DriveResult]:
    """One operator's runs on one course, by operator and policy. The trial has what each policy learnt in practice."""
    number, operator, states = trial
    course = study.course(number, operator)
    return {
        (operator, name): study.drive(course, number, operator, _restored(policy(study.robot), states.get(name)))
        for name, policy in study.policies.items()
    }


def _restored(helper: Any, state: Any) -> Helper | None:
    if state is not None:
        helper.restore(state)
    return helper
