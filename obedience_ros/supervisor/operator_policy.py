"""A policy, and the names of the features that it learnt about."""

from collections.abc import Sequence
from typing import Any

from obedience_ros.errors import InputError
from obedience_ros.policy.registry import make_policy
from obedience_ros.policy.settings import PolicySettings
from obedience_ros.profiles import Profiles
from obedience_ros.supervisor.messages import MAX_FEATURES


class OperatorPolicy:
    """What the supervisor keeps for an operator. There is no `policy` until an order has named the `features`.

    What other policies learnt is carried along, so that trying one costs the others nothing.
    """

    def __init__(self, name: str, settings: PolicySettings) -> None:
        self._name, self._settings = name, settings
        self._states: dict[str, Any] = {}
        self.features: tuple[str, ...] = ()
        self.policy: Any = None
        self.stored = False
        self.orders = 0
        """How many orders have had these features since the profile was opened."""
        self.stranger: tuple[str, ...] = ()
        """The last order's features, if they were others."""

    def begin(self, features: Sequence[str]) -> None:
        """Start a fresh policy on these features."""
        self.policy = make_policy(self._name, len(features), names=features, **vars(self._settings))
        self.features, self.orders = tuple(features), 0

    def state(self) -> dict[str, Any]:
        """What was learnt, ready for JSON."""
        learnt = {self._name: self.policy.state()} if self.policy else {}
        return {"features": list(self.features), "policies": self._states | learnt}

    def restore(self, state: dict[str, Any]) -> None:
        """Take up a `state()`, or raise InputError."""
        features, states = state.get("features"), state.get("policies")
        if not (isinstance(features, list) and isinstance(states, dict) and 1 <= len(features) <= MAX_FEATURES):
            raise InputError("a supervisor's profile needs features and policies")
        if not all(isinstance(name, str) for name in features):
            raise InputError("the names of its features must be text")
        self.begin(features)
        if self._name in states:
            self.policy.restore(states[self._name])
        self._states, self.stored = states, True


def enrol(profiles: Profiles[OperatorPolicy], features: tuple[str, ...]) -> str | None:
    """Ready the operator's policy for an order's features, or say why it can only be obeyed, or raise InputError.

    One mistyped order must neither cost a profile nor fix the features. So it takes two in a row to change them, and
    once two orders have agreed with them they stay.
    """
    learner = profiles.learner
    repeated, learner.stranger = features == learner.stranger, ()
    if learner.features not in (features, ()):
        learner.stranger = features
        odd = min({*features} ^ {*learner.features}, default="")
        misfit = f"the features differ from those learnt: {odd!r} is {'new' if odd in features else 'missing'}"
        if learner.orders >= 2 or (learner.orders and not repeated):
            raise InputError(f"{misfit}; for a new task, switch operator or call forget")
        if not repeated:
            return misfit
        if learner.stored:
            profiles.set_aside(misfit)
    learner = profiles.learner
    if learner.features != features:
        learner.begin(features)
    learner.orders += 1
    return None
