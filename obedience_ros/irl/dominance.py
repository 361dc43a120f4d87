"""Whether any weights would make an order strictly the best."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from obedience_ros.irl.checks import Array, as_round

_ROUNDING = 1e-14  # Features this close, for their size, are equal.
_MARGIN = 1e-7  # An order this close to the hull of the other options is on it.
_GUESSES = 6


def is_undominated(table: ArrayLike, order: int) -> bool:
    """Whether some weights would make the order the best option.

    That is so if its features are a vertex of the options' convex hull. Equal options count as one. Raises `InputError`
    if the table and the order do not fit.

    Args:
        table: A row of features for each option.
        order: The index of the ordered row.
    """
    table, order = as_round(table, order)
    return bool(are_undominated(table[None], np.array([order]))[0])


def are_undominated(tables: Array, orders: Array) -> Array:
    """`is_undominated` for checked rounds of equal size. Most are settled by guessing weights that favour the order."""
    ordered = tables[np.arange(len(tables)), orders, None]
    rivals = np.subtract(tables, ordered, dtype=float)
    rivals[np.abs(rivals) <= _ROUNDING * np.abs(ordered)] = 0.0
    rivals /= _typical(np.abs(rivals))
    lengths = np.sqrt(np.einsum("rof,rof->ro", rivals, rivals))[..., None]
    rivals /= np.maximum(lengths, 1e-300)
    verdicts, unsettled = np.ones(len(tables), bool), np.arange(len(tables))
    distinct = lengths > 0
    mix = distinct.astype(float)
    for _ in range(_GUESSES):
        shortfall = distinct * np.maximum(0.5 - rivals @ (rivals.swapaxes(1, 2) @ mix), 0.0)
        left = (shortfall > 0.499).any((1, 2))
        unsettled, rivals, distinct, mix = unsettled[left], rivals[left], distinct[left], (mix + shortfall)[left]
        if not len(unsettled):
            return verdicts
    verdicts[unsettled] = [_clear_of_hull(rows[real[:, 0]]) for rows, real in zip(rivals, distinct, strict=True)]
    return verdicts


def _typical(sizes: Array) -> Array:
    """Each feature's geometric mean, which removes its units and is little moved by one huge value."""
    absent = sizes == 0
    return np.exp(np.log(sizes + absent).sum(1, keepdims=True) / np.maximum((~absent).sum(1, keepdims=True), 1))


def _clear_of_hull(rivals: Array) -> bool:
    """Whether no mixture of the rivals equals the order, which is at the origin."""
    from scipy.optimize import nnls

    count, size = rivals.shape
    system, target = np.ones((size + 1, count)), np.zeros(size + 1)
    system[:size], target[size] = rivals.T, 1.0
    return bool(nnls(system, target, maxiter=30 * count)[1] > _MARGIN)
