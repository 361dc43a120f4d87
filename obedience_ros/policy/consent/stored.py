"""The stored form of the consent policy. Its keys are fixed here, so attributes can be renamed freely."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from obedience_ros.errors import InputError
from obedience_ros.irl.checks import as_numbers

_LAYOUT = {
    "belief": ("belief", {"rounds": "rounds", "spreads": "spreads", "units": "units", "variance": "variance"}),
    "slips": ("slips", {"slips": "slips", "orders": "orders"}),
    "change": ("change", {"record": "record", "alarm": "alarm", "weights": "weights"}),
    "trust": ("trust", {"posterior": "posterior", "answers": "answers", "owed": "probation"}),
    "attention": ("budget", {"orders": "orders", "unanswered": "unanswered", "credit": "credit", "due": "due"}),
}
"""For each stored section, the part of the policy that it holds, and the attribute under each key."""
_SIGNED = ("weights", "record")


def dump(policy: Any) -> dict[str, Any]:
    """The policy's state, ready for JSON."""
    state = {"detector": policy.detector.state()}
    for section, (part, keys) in _LAYOUT.items():
        state[section] = {key: np.asarray(getattr(getattr(policy, part), keys[key])).tolist() for key in keys}
    state["belief"]["weights"] = policy.belief.weights.state()
    return state


def fill(policy: Any, state: Mapping[str, Any]) -> None:
    """Put a state into a fresh policy. Raises InputError, KeyError or TypeError if it does not fit."""
    policy.detector.restore(state["detector"])
    for section, (part, keys) in _LAYOUT.items():
        for key, attribute in keys.items():
            value, blank = as_numbers(state[section][key], key), getattr(getattr(policy, part), attribute)
            if value.shape != np.shape(blank) or (key not in _SIGNED and (value < 0).any()):
                raise InputError(f"the stored {key} is out of range, or for another number of features")
            setattr(getattr(policy, part), attribute, value if value.ndim else type(blank)(value))
    if not (policy.slips.slips < policy.slips.orders and np.isclose(policy.trust.posterior.sum(), 1.0)):
        raise InputError("the stored rate of slips or posterior is out of range")
    policy.belief.reset()
    policy.belief.weights.restore(state["belief"]["weights"])
