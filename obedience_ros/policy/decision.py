"""What a policy is, and what it returns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import ArrayLike

from obedience_ros.errors import InputError, SettingError
from obedience_ros.policy.settings import PolicySettings


@dataclass(frozen=True)
class Decision:
    """The row to take, and why. A policy that would like to ask sets `proposal`; until answered, it takes the order."""

    order: int
    action: int
    reason: str
    proposal: int | None = None

    @property
    def obeyed(self) -> bool:
        """Whether the action is the order."""
        return self.action == self.order


class Policy:
    """A robot in the repeated game, with all that the supervisor calls. A subclass need only define `decide`.

    Args:
        n_features: The number of columns in each table.
        names: A name for each column, for use in reasons.
        settings: Any fields of `PolicySettings`. A bad one raises `SettingError`.
    """

    asks = False
    """Whether it makes proposals, and so needs somebody to hear them."""

    def __init__(self, n_features: int, *, names: Sequence[str] | None = None, **settings: Any) -> None:
        self.n_features, self.settings = n_features, PolicySettings.parse(settings)
        self.names = tuple(names or (f"feature {index}" for index in range(n_features)))
        if len(self.names) != n_features:
            raise SettingError(f"there are {len(self.names)} names for {n_features} features")
        self._restored: dict[str, Any] = {}

    @property
    def standing(self) -> str:
        """What the robot may do at present, in words."""
        return ""

    def decide(self, table: ArrayLike, order: int) -> Decision:
        """Learn from an order, and act on it. A bad round raises `InputError` and teaches nothing.

        Args:
            table: A row of features for each option, in any units.
            order: The index of the row that the person ordered.
        """
        raise NotImplementedError

    def answer(self, allow: bool | None) -> Decision:
        """Close the open proposal, or raise `InputError` if there is none. None means that no answer came."""
        raise InputError("there is no open proposal to answer")

    def veto(self) -> None:
        """Hear that the person objected to the last action."""

    def state(self) -> dict[str, Any]:
        """What was learnt, ready for JSON. A policy that learns nothing returns what it was given, to erase nothing."""
        return self._restored

    def restore(self, state: Mapping[str, Any]) -> None:
        """Take up a `state()`, or raise `InputError` and change nothing."""
        self._restored = dict(state)
