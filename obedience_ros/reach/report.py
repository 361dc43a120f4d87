"""What the reacher did with an order and why, and what it has learnt."""

from dataclasses import dataclass
from enum import Enum


class ReachMode(str, Enum):
    IDLE = "idle"
    BURN_IN = "burn_in"
    OBEYING = "obeying"
    ASSISTING = "assisting"
    IN_DOUBT = "in_doubt"
    INSISTING = "insisting"
    NO_GOALS = "no_goals"
    BAD_ORDER = "bad_order"


@dataclass(frozen=True)
class ReachStep:
    command: tuple[float, ...]
    """Linear in m/s, then angular in rad/s, in the order's frame."""
    mode: ReachMode
    obeyed: bool
    """Whether the command is within 5% of the limits of the order."""
    reason: str
    goal: int | None = None
    """The index of the goal that help is heading for."""
    belief: tuple[float, ...] = ()
    """For each goal, the probability that it is the one wanted."""
    unlisted: float = 1.0
    """The probability that the wanted pose is none of them."""


@dataclass(frozen=True)
class ReachSummary:
    burn_in: float
    """The share of the burn-in that is done."""
    in_doubt: bool
    """Whether the detector has tripped: the goals explain too few of this operator's reaches."""
    steering: str
    """The `steering` setting in force."""
    reaches: int
    """The number that were learnt from."""
    noise: float
    """The spread of the operator's orders, as a share of their deflection."""
    delay: float
    """Seconds from a motion of the tool until their orders answer it."""
