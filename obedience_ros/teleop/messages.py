"""The assistant's JSON topics. Lengths are metres in the base frame, speeds m/s, and turns rad/s."""

from dataclasses import dataclass

from obedience_ros.control.modes import Cause, Mode
from obedience_ros.schema import NonNegative, Text
from obedience_ros.teleop.obstruction import side_of
from obedience_ros.teleop.report import Summary

Pair = tuple[float, float]


@dataclass(frozen=True, kw_only=True)
class SummaryMessage(Summary):
    """`assistant/summary`: what has been learnt, and all that a display needs to know of the robot."""

    operator: Text
    footprint: list[Pair]
    max_speed: NonNegative
    max_reverse: NonNegative
    max_turn: NonNegative
    holds_orders: bool
    """Whether an order outlives its sender, as `order_heartbeat` lets it."""
    shadow: bool
    blocked: Text
    """Why orders are held back, if they are."""


@dataclass(frozen=True, kw_only=True)
class Measured:
    """What the sensors say of the robot itself. Each is None where it is unknown."""

    pose: tuple[float, float, float] | None = None
    """The odometry's x, y and yaw."""
    velocity: tuple[float, float, float] | None = None
    """Speed, turn, and speed to the left."""
    gap: float | None = None
    """From the outline to the nearest obstacle."""


@dataclass(frozen=True, kw_only=True)
class DecisionMessage(Measured):
    """`assistant/decisions`: one `Step`. In `shadow` mode, the command is what would have been sent."""

    time: float
    """Seconds on the ROS clock."""
    order: Pair
    """Speed and turn."""
    command: Pair
    sideways: Pair
    """Of the order, and of the command."""
    mode: Mode
    obeyed: bool
    reason: Text
    cause: Cause | None = None
    bearing: float | None = None
    """The direction of what is in the way, in radians anticlockwise from straight ahead."""
    blocked: bool
    """Whether the order is held back by a stop, or until it has been neutral."""
    shadow: bool
    vetoed: bool

    @property
    def ordered(self) -> bool:
        """Whether the operator asked for any motion."""
        return any(self.order) or bool(self.sideways[0])

    @property
    def halted(self) -> bool:
        """Whether under a tenth is left of the order's speed or, if it is a spin, of its turn.

        A steadied command lags behind an order that has just begun, which is no halt.
        """
        axis = 0 if self.order[0] else 1
        return self.cause is not Cause.STEADYING and abs(self.command[axis]) < 0.1 * abs(self.order[axis])

    @property
    def side(self) -> str:
        """Where what is in the way lies: left, right, ahead or behind. Empty if nothing is."""
        return "" if self.bearing is None or self.obeyed else side_of(self.bearing)


@dataclass(frozen=True, kw_only=True)
class SurroundingsMessage(Measured):
    """`assistant/surroundings`: what the sensors see, or remember."""

    points: tuple[float, ...]
    """Obstacles, as x, y, x, y and so on."""
    people: tuple[tuple[float, float, float, float], ...]
    """The position of each, and then their velocity."""
    drops: tuple[Pair, ...]
    distrusted: dict[Text, Text]
    """Each topic that is not trusted, and why."""

    def __post_init__(self) -> None:
        if len(self.points) % 2:
            raise ValueError("points must come in pairs")
