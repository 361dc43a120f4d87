"""What a policy is, and what it returns."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from obedience_ros.errors import InputError, SettingError
from obedience_ros.irl.checks import Array
from obedience_ros.policy.settings import PolicySettings
from obedience_ros.policy.wording import Wording


@dataclass(frozen=True)
class Decision:
    """The row to take, and why. A policy that would like to ask sets `proposal`; until answered, it takes the order.

    `confidence` is the chance that the best other option is better than the order, if the policy has judged that.
    """

    order: int
    action: int
    reason: str
    proposal: int | None = None
    confidence: float | None = None

    @property
    def obeyed(self) -> bool:
        """Whether the action is the order."""
        return self.action == self.order


class Policy:
    """A robot in the repeated game, with all that the supervisor calls. A subclass need only define `decide`.

    Args:
        n_features: The number of columns in each table.
        names: A name for each column, for use in reasons.
        prior_weights: θ/β by name, as `obedience fit` finds for other people. They take the place of `prior_mean`.
        settings: Any fields of `PolicySettings`. A bad one raises `SettingError`.
    """

    asks = False
    """Whether it makes proposals, and so needs somebody to hear them."""
    wording = Wording()
    """The words for the next round. The supervisor sets this before each."""

    def __init__(
        self,
        n_features: int,
        *,
        names: Sequence[str] | None = None,
        prior_weights: Mapping[str, float] | None = None,
        **settings: Any,
    ) -> None:
        self.n_features, self.settings = n_features, PolicySettings.parse(settings)
        self.names = tuple(names or (f"feature {index}" for index in range(n_features)))
        if len(self.names) != n_features:
            raise SettingError(f"there are {len(self.names)} names for {n_features} features")
        self.may_act_unasked = self.settings.may_act_unasked
        """Whether a policy that asks may skip the question. It can be changed between rounds."""
        self._prior_weights, self._first_names = prior_weights or {}, self.names
        self._restored: dict[str, Any] = {}

    @property
    def earned(self) -> bool:
        """Whether it would act unasked, if it were allowed to."""
        return False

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

    def add_features(self, names: Sequence[str]) -> None:
        """Append columns to `names`, keeping what was learnt. By default it goes on without them."""

    def prior(self, names: Sequence[str]) -> tuple[Array, Array]:
        """The prior's mean and spread for these features' θ, with 0 for a spread that is unset."""
        settings, first = self.settings, self._first_names
        listed = dict(zip(first, np.transpose(settings.prior(len(first))), strict=True))
        later = [values[0] if len(values) == 1 else 0 for values in (settings.prior_mean, settings.prior_std or ())]
        means, stds = np.array([listed.get(name, later) for name in names], float).T
        for index, name in enumerate(names):
            if name in self._prior_weights:
                means[index] = self._prior_weights[name] * (settings.beta or 1.0)
        return means, stds

    def state(self) -> dict[str, Any]:
        """What was learnt, ready for JSON. A policy that learns nothing returns what it was given, to erase nothing."""
        return self._restored

    def restore(self, state: Mapping[str, Any]) -> None:
        """Take up a `state()`, or raise `InputError` and change nothing."""
        self._restored = dict(state)
