"""Simulated people. A person is any function from the options' true values and a random generator to orders."""

from collections.abc import Callable

import numpy as np

from obedience_ros.errors import SettingError
from obedience_ros.irl.checks import Array

Person = Callable[[Array, np.random.Generator], Array]
"""Options are on the last axis of the values, and the orders have the shape of the other axes."""


def rational(values: Array, rng: np.random.Generator) -> Array:
    """Orders the best action."""
    return values.argmax(-1)


def noisy(beta: float) -> Person:
    """A person who orders by Eq. 1, which is to be rational about values with Gumbel noise of scale `beta`.

    `beta` is in the units of the values. Raises `SettingError` unless it is finite and at least 0.
    """
    if not 0 <= beta < np.inf:
        raise SettingError(f"beta must be a finite number of at least 0, not {beta}")
    return lambda values, rng: rational(values - beta * np.log(rng.standard_exponential(values.shape)), rng)
