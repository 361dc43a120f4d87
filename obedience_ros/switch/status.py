"""What the switch says of itself on `off_switch/status`, and what that means to a person."""

import time
from dataclasses import dataclass, field

from obedience_ros import schema
from obedience_ros.switch.gate import DEADBAND
from obedience_ros.switch.state import Stop

UNCONFIRMED = "THE STOP IS NOT CONFIRMED"
OVERTAKEN = "a stop, or a stall of the switch, came after this resume was sent: send it again"
UNQUOTED = "the value on resume_at was used before, or is not the exact clock of a recent status"
_INPUTS = {
    "silent": "no commands are reaching the switch",
    "zero": "the commands that reach the switch are zero",
    "unusable": "the commands that reach the switch are too old, or are not finite numbers",
}
_DOUBTS = {"moving": "shows the robot still moving", "unknown": "is silent"}


@dataclass(frozen=True)
class Status:
    """`blockers`, `problems` and `rivals` are sentences. The three times are seconds on the switch's steady clock."""

    engaged: bool
    stop: Stop | None
    blockers: list[str]
    waiting_for_neutral: bool
    input: str
    """One of moving, too fast, zero, silent and unusable."""
    problems: list[str]
    rivals: list[str] = field(default_factory=list)
    motion: str = "unmeasured"
    """One of moving, at rest, unknown (`motion_source` is silent) and unmeasured (it is absent, or no stop holds)."""
    output: str = ""
    deadband: float = DEADBAND
    clock: float = 0.0
    started: float = 0.0
    last_stop: float = 0.0
    motion_source: str = "odometry"
    """What `motion` was read from."""
    cancels: list[str] = field(default_factory=list)
    """The actions whose goals a stop cancels."""
    leaves: list[str] = field(default_factory=list)
    """The robot's other actions, such as a gripper's."""
    goals: list[str] = field(default_factory=list)
    """During a stop, those of `cancels` that still have an active goal."""

    def to_json(self) -> str:
        """The text of the message on `off_switch/status`."""
        return schema.dumps(vars(self) | {"confirmed": self.confirmed})

    @classmethod
    def from_json(cls, text: str | bytes) -> "Status":
        """Read a message, ignoring what a later release may add. Raises `InputError` for any other text."""
        return schema.loads(cls, text, "the off switch's status")

    @property
    def headline(self) -> str:
        """Whether the robot is stopped, by whom and since when."""
        if self.stop is None:
            return "released"
        return f"stopped by {self.stop.source} at {time.strftime('%Y-%m-%d %H:%M:%S', time.localtime(self.stop.time))}"

    @property
    def confirmed(self) -> bool:
        """Whether it is stopped, nothing else can drive the robot, and the robot is measured to be at rest."""
        return self.engaged and self.motion == "at rest" and not self.doubts()

    @property
    def confirmation(self) -> str:
        """Whether the stop is confirmed, and why, in one sentence."""
        if self.confirmed:
            return "the stop is confirmed: the robot is at rest"
        if self.engaged and not self.doubts():
            return f"zeros are sent, but with no {self.motion_source} the switch cannot tell if the robot is at rest"
        return f"{UNCONFIRMED}: {'; '.join(self.doubts()) or 'the switch is released'}"

    def doubts(self) -> list[str]:
        """The signs that a latched stop is not halting the robot. Having nothing to measure rest by is not one."""
        goals = [f"{action} has not ended its goal" for action in self.goals]
        motion = [f"{self.motion_source} {_DOUBTS[self.motion]}"] if self.motion in _DOUBTS else []
        return [*self.rivals, *goals, *motion] if self.engaged else []

    def refusals(self, sent: float) -> list[str]:
        """Why a resume that was `sent` at this time on the switch's clock is refused."""
        return self.blockers or ([OVERTAKEN] if self.engaged and sent <= self.last_stop else [])

    def reasons(self) -> list[str]:
        """Why the switch is not passing motion on."""
        if self.engaged:
            return [f"cannot resume: {blocker}" for blocker in self.blockers] or ["it stays stopped until resumed"]
        if self.blockers:
            return self.blockers
        if self.waiting_for_neutral:
            return ["waiting for neutral: centre the stick, or send a zero"]
        return [_INPUTS[self.input]] if self.input in _INPUTS else []
