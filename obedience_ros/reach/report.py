"""What the reacher did with an order and why, and what it has learnt."""

from dataclasses import dataclass

from obedience_ros.control.outcome import BaseStep


@dataclass(frozen=True)
class ReachStep(BaseStep[tuple[float, ...]]):
    """What the reacher made of one order."""

    goal: int | None = None
    """The index of the goal that help is heading for."""
    belief: tuple[float, ...] = ()
    """For each goal, the probability that it is the one wanted."""
    unlisted: float = 1.0
    """The probability that the wanted pose is none of them."""

    @property
    def command(self) -> tuple[float, ...]:
        """Linear in m/s, then angular in rad/s, in the order's frame."""
        return self.motion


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
