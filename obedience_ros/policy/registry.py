"""Policies by name: ours, and those that other packages offer through the entry point `obedience_ros.policies`."""

from numbers import Integral
from typing import Any

from obedience_ros.errors import SettingError, UnknownNameError
from obedience_ros.policy.consent import Consent
from obedience_ros.policy.decision import Policy
from obedience_ros.policy.robots import Blind, BurnIn, Irl, Mixed
from obedience_ros.policy.settings import PolicySettings
from obedience_ros.settings import takes_settings

POLICIES: dict[str, type[Policy]] = {"consent": Consent, "burn_in": BurnIn, "irl": Irl, "mixed": Mixed, "blind": Blind}
"""A program may add its own."""
MAX_FEATURES = 2000


def policy_names() -> tuple[str, ...]:
    """Every name that `make_policy` takes."""
    return tuple({**POLICIES, **_plugins()})


def find_policy(name: str) -> type[Policy]:
    """The class of that name. Raises `SettingError` if there is none, or if its package cannot be imported."""
    if name not in POLICIES and name not in _plugins():
        raise UnknownNameError("policy", name, policy_names())
    try:
        return POLICIES.get(name) or _plugins()[name].load()
    except (ImportError, AttributeError) as error:
        raise SettingError(f"cannot load the policy {name!r}: {error}") from error


@takes_settings(PolicySettings)
def make_policy(name: str, n_features: int, **settings: Any) -> Policy:
    """A fresh `Policy`. Raises `SettingError` for a bad argument.

    Args:
        name: `consent`, `burn_in`, `irl`, `mixed`, `blind`, or one that was added.
        n_features: The number of columns in each table, from 1 to 2,000.
        settings: The keywords below, and the other arguments of `Policy`.
    """
    if not isinstance(n_features, Integral) or not 1 <= int(n_features) <= MAX_FEATURES:
        raise SettingError(f"n_features must be a whole number from 1 to {MAX_FEATURES}, not {n_features!r:.40}")
    return find_policy(name)(int(n_features), **settings)


def _plugins() -> dict[str, Any]:
    from importlib.metadata import entry_points  # Slow, and the assistant has no use for it.

    return {point.name: point for point in entry_points(group="obedience_ros.policies")}
