"""The stored form of the consent policy. Its keys are fixed here, so attributes can be renamed freely."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from obedience_ros.errors import InputError
from obedience_ros.irl.checks import as_numbers
from obedience_ros.policy.consent.model import ConsentModel

_LAYOUT = {
    "belief": ("belief", ("rounds", "spreads", "units", "variance", "prior_mean", "prior_std")),
    "slips": ("slips", ("slips", "orders")),
    "change": ("change", ("record", "alarm", "weights", "surprises")),
    "trust": ("trust", ("posterior", "answers", "owed")),
    "attention": ("budget", ("orders", "unanswered", "credit", "due", "vetoes")),
}
"""For each stored section, the part of the model that it holds, and its keys."""
_ATTRIBUTES = {"owed": "probation"}
"""The attribute under each key, where that has another name."""
_ADDED = ("prior_mean", "prior_std", "surprises", "vetoes")
"""Keys that the first release did not store. They start at zero."""
_SIGNED = ("weights", "record", "credit", "prior_mean")


def dump(model: ConsentModel) -> dict[str, Any]:
    """The model's state, ready for JSON."""
    state = {"detector": model.detector.state()}
    for section, (part, keys) in _LAYOUT.items():
        values = (getattr(getattr(model, part), _ATTRIBUTES.get(key, key)) for key in keys)
        state[section] = {key: np.asarray(value).tolist() for key, value in zip(keys, values, strict=True)}
    state["belief"]["weights"] = model.belief.weights.state()
    return state


def fill(model: ConsentModel, state: Mapping[str, Any]) -> None:
    """Put a state into a fresh model. Raises InputError, KeyError or TypeError if it does not fit."""
    model.detector.restore(state["detector"])
    for section, (part, keys) in _LAYOUT.items():
        for key in keys:
            blank = getattr(getattr(model, part), attribute := _ATTRIBUTES.get(key, key))
            value = as_numbers(0 * blank if key in _ADDED and key not in state[section] else state[section][key], key)
            if value.shape != np.shape(blank) or (key not in _SIGNED and (value < 0).any()):
                raise InputError(f"the stored {key} is out of range, or for another number of features")
            setattr(getattr(model, part), attribute, value if value.ndim else type(blank)(value))
    if not (model.slips.slips < model.slips.orders and np.isclose(model.trust.posterior.sum(), 1.0)):
        raise InputError("the stored rate of slips or posterior is out of range")
    model.belief.believe(state["belief"]["weights"]["mean"], state["belief"]["weights"]["covariance"])
