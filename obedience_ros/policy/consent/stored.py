"""The stored form of the consent policy. Each section holds the attributes of one part of the `ConsentModel`."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Annotated, Any

import numpy as np

from obedience_ros.errors import InputError
from obedience_ros.irl.checks import Array, Numbers
from obedience_ros.irl.laplace import GaussianState
from obedience_ros.policy.consent.model import ConsentModel
from obedience_ros.schema import Count, NonNegative, plain, read


def _not_negative(values: Array) -> Array:
    if (values < 0).any():
        raise ValueError("must not be negative")
    return values


Magnitudes = Annotated[Numbers, _not_negative]


@dataclass(frozen=True)
class _Belief:
    rounds: Count
    spreads: Magnitudes
    units: Magnitudes
    variance: NonNegative
    prior_mean: Numbers = None
    prior_std: Magnitudes = None
    """A state that lacks these two was learnt without a prior, which zeros stand for."""


@dataclass(frozen=True)
class _Slips:
    slips: NonNegative
    orders: NonNegative


@dataclass(frozen=True)
class _Change:
    record: float
    alarm: NonNegative
    weights: Numbers
    surprises: Count = 0


@dataclass(frozen=True)
class _Trust:
    posterior: Magnitudes
    answers: Count
    owed: Count


@dataclass(frozen=True)
class _Attention:
    orders: Count
    unanswered: Count
    credit: float
    due: NonNegative
    vetoes: Count = 0


_SECTIONS = {"belief": _Belief, "slips": _Slips, "change": _Change, "trust": _Trust, "attention": _Attention}
_ATTRIBUTES = {"attention": "budget", "owed": "probation"}
"""The attribute that a section or a key holds, where that has another name."""


def dump(model: ConsentModel) -> dict[str, Any]:
    """The model's state, ready for JSON."""
    state = {"detector": model.detector.state()}
    for section, kind in _SECTIONS.items():
        part = _attribute(model, section)
        state[section] = {key.name: plain(_attribute(part, key.name)) for key in fields(kind)}
    state["belief"]["weights"] = model.belief.weights.state()
    return state


def fill(model: ConsentModel, state: Mapping[str, Any]) -> None:
    """Put a state into a fresh model. Raises `InputError` if it is damaged, or was learnt by another policy."""
    sections = read(dict[str, dict], state, "the stored state")
    model.detector.restore(sections.get("detector", {}))
    for section, kind in _SECTIONS.items():
        part = _attribute(model, section)
        for key, value in vars(read(kind, sections.get(section), f"the stored {section}")).items():
            blank = _attribute(part, key)
            if value is not None and np.shape(value) != np.shape(blank):
                raise InputError(f"the stored {key} is for another number of features")
            setattr(part, _ATTRIBUTES.get(key, key), np.zeros_like(blank) if value is None else value)
    if not (model.slips.slips < model.slips.orders and np.isclose(model.trust.posterior.sum(), 1.0)):
        raise InputError("the stored rate of slips or posterior is out of range")
    model.belief.believe(**vars(read(GaussianState, sections["belief"].get("weights"), "the stored weights")))


def _attribute(owner: object, key: str) -> Any:
    return getattr(owner, _ATTRIBUTES.get(key, key))
