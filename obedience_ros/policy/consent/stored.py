"""The stored form of the consent policy. Its keys are fixed here, so attributes can be renamed freely."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from obedience_ros.errors import InputError
from obedience_ros.irl.checks import as_numbers

_LAYOUT = {
    "belief": ("belief", ("rounds", "spreads", "units", "variance", "prior_mean", "prior_std")),
    "slips": ("slips", ("slips", "orders")),
    "change": ("change", ("record", "alarm", "weights", "surprises")),
    "trust": ("trust", ("posterior", "answers", "owed")),
    "attention": ("budget", ("orders", "unanswered", "credit", "due", "vetoes")),
}
"""For each stored section, the part of the policy that it holds, and its keys."""
_ATTRIBUTES = {"owed": "probation"}
"""The attribute under each key, where that has another name."""
_ADDED = ("prior_mean", "prior_std", "surprises", "vetoes")
"""Keys that the first release did not store. They start at zero."""
_SIGNED = ("weights", "record", "credit", "prior_mean")


def dump(policy: Any) -> dict[str, Any]:
    """The policy's state, ready for JSON."""
    state = {"detector": policy.detector.state()}
    for section, (part, keys) in _LAYOUT.items():
        values = (getattr(getattr(policy, part), _ATTRIBUTES.get(key, key)) for key in keys)
        state[section] = {key: np.asarray(value).tolist() for key, value in zip(keys, values, strict=True)}
    state["belief"]["weights"] = policy.belief.weights.state()
    return state


def fill(policy: Any, state: Mapping[str, Any]) -> None:
    """Put a state into a fresh policy. Raises InputError, KeyError or TypeError if it does not fit."""
    policy.detector.restore(state["detector"])
    for section, (part, keys) in _LAYOUT.items():
        for key in keys:
            blank = getattr(getattr(policy, part), attribute := _ATTRIBUTES.get(key, key))
            value = as_numbers(0 * blank if key in _ADDED and key not in state[section] else state[section][key], key)
            if value.shape != np.shape(blank) or (key not in _SIGNED and (value < 0).any()):
                raise InputError(f"the stored {key} is out of range, or for another number of features")
            setattr(getattr(policy, part), attribute, value if value.ndim else type(blank)(value))
    if not (policy.slips.slips < policy.slips.orders and np.isclose(policy.trust.posterior.sum(), 1.0)):
        raise InputError("the stored rate of slips or posterior is out of range")
    policy.belief.believe(state["belief"]["weights"]["mean"], state["belief"]["weights"]["covariance"])
