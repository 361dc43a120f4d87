"""What the supervisor keeps for one operator: a policy, the features that it knows, and what it has been granted."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from obedience_ros.policy import Decision, Policy, PolicySettings, make_policy
from obedience_ros.policy.wording import Wording
from obedience_ros.schema import Count, Length, read
from obedience_ros.supervisor.features import MAX_CATEGORIES, Columns, find_columns, tabulate
from obedience_ros.supervisor.messages import Order
from obedience_ros.supervisor.options import MAX_FEATURES

_EXPECTED_FOR = 20  # Orders for which a feature that has gone counts as unknown, and not as dropped from the task.


@dataclass(frozen=True)
class _Learnt:
    """One policy's own `state`, and the names of its columns."""

    features: Annotated[list[str], Length(1, MAX_FEATURES)]
    state: dict


@dataclass(frozen=True)
class _StoredOperator:
    """The stored form of an `OperatorPolicy`. `policies` has a `_Learnt` for each name, read only when it is used."""

    policies: dict[str, Any]
    absences: dict[str, Count]
    may_act_unasked: bool | None


def _features_by_policy(state: dict[str, Any]) -> dict[str, Any]:
    """Version 1 had one list of features for all policies, and no grant."""
    policies = {name: {"features": state["features"], "state": learnt} for name, learnt in state["policies"].items()}
    return {"policies": policies, "absences": dict.fromkeys(state["features"], 0), "may_act_unasked": None}


MIGRATIONS = (_features_by_policy,)


class OperatorPolicy:
    """One operator's policy, whose columns grow as orders bring new features.

    `policy` is None until an order has had a feature. The stored state of other policies is carried along, so that
    trying one policy erases nothing that another has learnt.

    Args:
        name: The policy to use.
        settings: Its settings.
        prior_weights: θ/β by feature, from other people, for a new profile to start from.
    """

    def __init__(self, name: str, settings: PolicySettings, prior_weights: Mapping[str, float] | None = None) -> None:
        self.name, self.settings, self.prior_weights = name, settings, prior_weights
        self.policy: Policy | None = None
        self.granted: bool | None = None
        """This operator's own choice of `may_act_unasked`, if they have made one."""
        self._stored: dict[str, Any] = {}
        self._absences: dict[str, int] = {}  # For each recent feature, how many orders have lacked it since.

    @property
    def may_act_unasked(self) -> bool:
        """The operator's choice, or else the setting."""
        return self.settings.may_act_unasked if self.granted is None else self.granted

    @property
    def features(self) -> Sequence[str]:
        """The columns that the policy knows."""
        return self.policy.names if self.policy else ()

    def grant(self, granted: bool) -> None:
        """Keep the operator's choice of `may_act_unasked`."""
        self.granted = granted
        if self.policy:
            self.policy.may_act_unasked = granted

    def decide(self, order: Order) -> Decision:
        """Put an order to the policy. One that is insisted on may be an exception, so it teaches nothing."""
        if order.insist:
            return Decision(order.index, order.index, "you insisted")
        self._admit(columns := find_columns(order.values))
        if not (policy := self.policy):
            return Decision(order.index, order.index, "the options have no features to compare")
        self._absences = {name: count + 1 for name, count in self._absences.items() if count < _EXPECTED_FOR}
        self._absences |= dict.fromkeys(order.values, 0)
        values = {name: order.values.get(name) or [None] * len(order.options) for name in sorted(self._absences)}
        policy.wording = Wording(order.options, values, order.labels, order.units)
        # An unknown value may be a hazard, so the person must be asked.
        policy.may_act_unasked = self.may_act_unasked and not any(None in cells for cells in values.values())
        try:
            return policy.decide(tabulate(values, columns, policy.names, len(order.options)), order.index)
        finally:
            policy.may_act_unasked = self.may_act_unasked

    def state(self) -> dict[str, Any]:
        """What was learnt and granted, ready for JSON."""
        learnt = {self.name: vars(_Learnt(list(self.features), self.policy.state()))} if self.policy else {}
        return vars(_StoredOperator(self._stored | learnt, {**self._absences}, self.granted))

    def restore(self, state: dict[str, Any]) -> None:
        """Take up a `state()`, or raise `InputError`."""
        profile = read(_StoredOperator, state, "the stored profile")
        self._stored, self._absences, self.granted = profile.policies, profile.absences, profile.may_act_unasked
        if self._stored.get(self.name):
            learnt = read(_Learnt, self._stored[self.name], f"what {self.name} has learnt")
            # A prior that is a list covers only the features of the first order.
            listed = max(len(self.settings.prior_mean), len(self.settings.prior_std or ()))
            policy = self._begin(learnt.features[:listed] if listed > 1 else learnt.features)
            if later := learnt.features[len(policy.names) :]:
                policy.add_features(later)
            policy.restore(learnt.state)

    def _begin(self, names: Sequence[str]) -> Policy:
        settings = {**vars(self.settings), "may_act_unasked": self.may_act_unasked}
        self.policy = make_policy(self.name, len(names), names=names, prior_weights=self.prior_weights, **settings)
        return self.policy

    def _admit(self, columns: Columns) -> None:
        """Give the policy the columns that are new to it, as far as there is room."""
        if not (fresh := columns.keys() - self.features):
            return
        counts, names = Counter(name.partition("=")[0] for name in self.features), list[str]()
        for name in columns:
            feature = name.partition("=")[0]
            if name in fresh and counts[feature] < MAX_CATEGORIES and len(self.features) + len(names) < MAX_FEATURES:
                counts[feature] += 1
                names.append(name)
        if not self.policy:
            self._begin(names)
        elif names:
            self.policy.add_features(names)
