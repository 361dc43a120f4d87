"""The parts of the other nodes' JSON messages that the console uses. Lengths are metres, and times seconds."""

from dataclasses import dataclass

Point = tuple[float, float]
Polygon = tuple[Point, ...]
Pose7 = tuple[float, float, float, float, float, float, float]


@dataclass(frozen=True)
class SummaryMessage:
    operator: str
    burn_in: float
    in_doubt: bool
    steering: bool
    shadow: bool
    max_reverse: float
    max_speed: float
    max_turn: float
    footprint: Polygon
    weights: dict[str, float]
    holds_orders: bool = False
    """Whether an order outlives its sender, as `order_heartbeat` lets it."""
    steering_mode: str = "auto"
    steadying: bool = False
    tremor_hz: float | None = None

    def __post_init__(self) -> None:
        if min(self.max_reverse, self.max_speed, self.max_turn) < 0:
            raise ValueError("a negative limit would reverse the stick")


@dataclass(frozen=True)
class DecisionMessage:
    order: Point
    """Speed and turn."""
    command: Point
    mode: str
    obeyed: bool
    reason: str
    sideways: Point = (0.0, 0.0)
    """Of the order, and of the command."""
    blocked: bool = False
    """Whether the order is held back by a stop, or until it has been neutral."""

    @property
    def ordered(self) -> bool:
        return any(self.order) or bool(self.sideways[0])

    @property
    def halted(self) -> bool:
        """Whether under a tenth is left of the order's speed or, if it is a spin, of its turn."""
        axis = 0 if self.order[0] else 1
        return abs(self.command[axis]) < 0.1 * abs(self.order[axis])

    @property
    def side(self) -> str:
        """The side of the order's arc on which the command's arc lies, if both its turn and its curvature say so."""
        (speed, turn), (new_speed, new_turn) = self.order, self.command
        if min(speed, new_speed) < 0 or abs(new_turn - turn) < 0.01:
            return ""
        if (new_turn - turn) * (new_turn * speed - turn * new_speed) < 0:
            return ""
        return "left" if new_turn > turn else "right"


@dataclass(frozen=True)
class SurroundingsMessage:
    points: tuple[float, ...]
    """x, y, x, y and so on, in the base frame."""
    people: tuple[tuple[float, float, float, float], ...]
    drops: tuple[Point, ...]
    distrusted: dict[str, str]

    def __post_init__(self) -> None:
        if len(self.points) % 2:
            raise ValueError("points must come in pairs")


@dataclass(frozen=True)
class ReacherMessage:
    steering: str
    shadow: bool
    goals: tuple[Pose7, ...]
    tool: Pose7 | None
    belief: tuple[float, ...]
    unlisted: float


@dataclass(frozen=True)
class ReachDecisionMessage:
    order: tuple[float, ...]
    mode: str
    obeyed: bool
    reason: str
    belief: tuple[float, ...]
    unlisted: float
