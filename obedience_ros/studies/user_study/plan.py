"""A study's plan: the conditions to compare, the tasks to do in each, and the questions to ask afterwards."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal

import yaml

from obedience_ros.errors import InputError, check_names
from obedience_ros.policy.registry import policy_names
from obedience_ros.schema import Chance, Length, Within, read
from obedience_ros.studies.user_study.questions import RAW_TLX, TLX, StudyQuestion
from obedience_ros.studies.user_study.tables import MEASURES

SHIPPED = {path.stem: path for path in sorted((Path(__file__).parent / "plans").glob("*.yaml"))}
MAX_BYTES = 2**17
_HELP = {"driving": ("none", "braking", "assistant"), "arm": ("none", "reacher")}
_KEYS_OF_ONE_KIND = {
    **dict.fromkeys(("map", "walkers", "preset"), ("driving",)),
    **dict.fromkeys(("world", "steering", "pace", "tremor", "delay"), ("driving", "arm")),
    **dict.fromkeys(("rounds", "options", "costs", "may_act_unasked", "burn_in", "answer_timeout"), ("supervisor",)),
}


def check_name(name: str) -> str:
    """Return a participant's code or a name in a plan, which is safe as a file's name. Raises `InputError`."""
    if not (isinstance(name, str) and re.fullmatch(r"[^\W_][\w-]{0,39}", name)):
        raise InputError(f"{name!r:.60} must be text of 1 to 40 letters, digits, - or _, such as P01 or no_help")
    return name


Name = Annotated[Any, check_name]
Instructions = Annotated[str, Length(0, 2000)]


@dataclass(frozen=True)
class StudyCondition:
    """One kind of help. The other fields are the parameters of the same name, of the node that gives it."""

    help: str
    steering: Literal["auto", "never", "always"] | None = None
    may_act_unasked: bool | None = None
    burn_in: Annotated[int, Within(0, 100_000)] | None = None
    answer_timeout: Annotated[float, Within(0.01, 3600)] | None = None

    def __post_init__(self) -> None:
        if self.steering and self.help in ("none", "braking"):
            raise ValueError(f"help: {self.help} never steers, so leave steering out")


@dataclass(frozen=True)
class StudyTask:
    """What a trial asks for. Beside a real robot only the `instructions` count, and the rest is for the simulator."""

    instructions: Instructions = ""
    world: str | None = None
    map: str | None = None
    seed: Annotated[int, Within(0, 2**31)] = 0
    walkers: int = 0
    rounds: Annotated[int, Within(1, 1000)] = 10
    options: Annotated[int, Within(2, 9)] = 4


@dataclass(frozen=True, kw_only=True)
class StudyPlan:
    """Each participant has one block for each condition: the `practice`, then all the `tasks`, `repeats` times over."""

    version: Literal[1]
    kind: Literal["driving", "arm", "supervisor"]
    instructions: Instructions = ""
    conditions: Annotated[dict[Name, StudyCondition], Length(2, 10)]
    practice: Annotated[dict[Name, StudyTask], Length(0, 100)] = field(default_factory=dict)
    tasks: Annotated[dict[Name, StudyTask], Length(1, 100)]
    repeats: Annotated[int, Within(1, 100)] = 1
    time_limit: Annotated[float, Within(1, 3600)] = 180.0
    questions: Annotated[dict[Name, StudyQuestion], Length(0, 100)] = field(default_factory=dict)
    share_learning: bool = False
    preset: str = ""
    pace: Annotated[float, Within(0.1, 1)] = 0.7
    tremor: Chance = 0.0
    delay: Annotated[float, Within(0, 1)] = 0.0
    costs: Annotated[dict[Name, float], Length(1, 10)] | None = None

    def __post_init__(self) -> None:
        helps = [condition.help for condition in self.conditions.values()]
        check_names(f"help for a plan of kind {self.kind}:", helps, _HELP.get(self.kind) or policy_names())
        for part in (self, *self.conditions.values(), *self.practice.values(), *self.tasks.values()):
            for key, value in vars(part).items():
                if self.kind not in _KEYS_OF_ONE_KIND.get(key, [self.kind]) and value != getattr(type(part), key):
                    raise ValueError(f"{key} has no meaning in a plan of kind {self.kind}")
        if taken := self.questions.keys() & {RAW_TLX, *TLX, *MEASURES}:
            raise ValueError(f"questions: {min(taken)} is the name of a built-in measure, so choose another")

    @property
    def all_questions(self) -> dict[str, StudyQuestion]:
        """What is asked after each block, in order."""
        return TLX | self.questions


def find_plan(name: str) -> Path:
    """The file of that name, or else the shipped plan."""
    if (path := Path(name).expanduser()).is_file():
        return path.absolute()
    if name not in SHIPPED:
        raise InputError(f"{name} is neither a file nor a shipped plan: {', '.join(SHIPPED)}")
    return SHIPPED[name]


def read_plan(path: Path) -> StudyPlan:
    """Read a YAML file. Raises `InputError`, which names the key that is wrong."""
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES:,} bytes, so it is no plan")
    try:
        content = yaml.load(path.read_bytes(), _PlanLoader)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise InputError(f"cannot use {path}: {' '.join(str(error).split())}") from None
    return read(StudyPlan, content, str(path), closed=True)


class _PlanLoader(yaml.SafeLoader):
    """Refuses a repeated key, which would silently drop a condition, and aliases, which can expand without end."""

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):
            raise ValueError(f"line {self.line + 1}: write the value out, since a plan cannot have aliases")
        if isinstance(index, yaml.ScalarNode) and any(key.value == index.value for key, _ in parent.value):
            raise ValueError(f"line {index.start_mark.line + 1}: {index.value:.60} appears twice")
        return super().compose_node(parent, index)
