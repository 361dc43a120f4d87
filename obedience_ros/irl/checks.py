"""Turn what callers pass into arrays that the maths can trust, or say what is wrong with it."""

from numbers import Integral
from typing import Annotated, Any

import numpy as np

from obedience_ros.errors import InputError

Array = np.ndarray
LARGEST = 1e100  # Squares and their sums stay finite.


def as_numbers(values: Any, name: str) -> Array:
    """An array of finite floats."""
    try:
        array = np.asarray(values, dtype=float)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name} must be numbers, in rows of equal length") from None
    if not np.vdot(array, array) <= LARGEST**2 and (faults := np.argwhere(~(np.abs(array) <= LARGEST)).tolist()):
        where = f" at {faults[0]}" if faults[0] else ""
        raise InputError(f"{name} must be finite and within ±{LARGEST:g}, not {array[tuple(faults[0])]}{where}")
    return array


Numbers = Annotated[Any, lambda values: as_numbers(values, "the values")]
"""A field that `schema.read` turns into an array of finite floats."""


def _not_negative(values: Array) -> Array:
    if (values < 0).any():
        raise ValueError("must not be negative")
    return values


Magnitudes = Annotated[Numbers, _not_negative]


def as_round(table: Any, order: Any, n_features: int | None = None) -> tuple[Array, int]:
    """A checked table and order. Raises `InputError` if they do not fit.

    Args:
        table: A row of features for each option.
        order: The index of the ordered row.
        n_features: The number of columns that the table must have, if that is known.
    """
    table = as_numbers(table, "features")
    if table.ndim != 2 or not table.size:
        raise InputError(f"a round needs a row of features for each option, not an array of shape {table.shape}")
    if n_features is not None and table.shape[1] != n_features:
        raise InputError(f"each option needs {n_features} features, not {table.shape[1]}")
    if isinstance(order, bool) or not isinstance(order, Integral) or not 0 <= int(order) < len(table):
        raise InputError(f"the order must be a row index from 0 to {len(table) - 1}, not {order!r:.40}")
    return table, int(order)


def as_gaussian(mean: Any, covariance: Any, size: int) -> tuple[Array, Array]:
    """A checked mean vector and covariance matrix. Raises `InputError` if they do not fit.

    Args:
        mean: One number for each feature, or one for all.
        covariance: A matrix, a variance for each feature, or one for all.
        size: The number of features.
    """
    mean, covariance = as_numbers(mean, "the mean"), as_numbers(covariance, "the covariance")
    if mean.shape not in {(), (size,)} or covariance.shape not in {(), (size,), (size, size)}:
        raise InputError(
            f"a mean of shape {mean.shape} and covariance of {covariance.shape} do not fit {size} features"
        )
    if covariance.ndim < 2:
        if covariance.min() <= 0:
            raise InputError("variances must be above 0")
        return mean + np.zeros(size), np.eye(size) * covariance
    try:
        np.linalg.cholesky(covariance)
    except np.linalg.LinAlgError:
        raise InputError("the covariance must be positive definite") from None
    spread = np.sqrt(covariance.diagonal())
    if (np.abs(covariance - covariance.T) > 1e-3 * np.outer(spread, spread)).any():
        raise InputError("the covariance must be symmetric")
    return mean + np.zeros(size), (covariance + covariance.T) / 2
