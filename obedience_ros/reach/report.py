"""What the reacher did with an order and why, and what it has learnt."""

from dataclasses import dataclass

import numpy as np

from obedience_ros.control.outcome import BaseStep


@dataclass(frozen=True)
class ReachStep(BaseStep[tuple[float, ...]]):
    """What the reacher made of one order."""

    goal: int | None = None
    """The index of the goal that help is heading for."""
    belief: tuple[float, ...] = ()
    """For each goal, the probability that it is the one wanted. While something is held, it is for each place."""
    unlisted: float = 1.0
    """The probability that the wanted pose is none of them."""
    objects: tuple[int, ...] = ()
    """For each goal, the number of the object that it is a grasp of. Objects are numbered from 0."""

    @property
    def object_belief(self) -> tuple[float, ...]:
        """For each object, the probability that one of its grasps is wanted."""
        return tuple(np.bincount(np.array(self.objects, int), self.belief).tolist())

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
