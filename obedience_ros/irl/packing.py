"""Check a whole history of orders, and pack it into `Rounds` that each fit the processor's cache."""

from contextlib import suppress
from typing import Any

import numpy as np

from obedience_ros.errors import InputError
from obedience_ros.irl.checks import Array, as_numbers, as_round
from obedience_ros.irl.choice import Rounds

_CACHED = 2**17  # Numbers in a block.
_FEWEST = 16  # Rounds in a block.


def pack(features: Any, orders: Any) -> list[Rounds]:
    """Check and pack the `features` and `orders` of `fit`. Raises `InputError`, naming the first bad round."""
    try:
        stacked = np.ndim(features[:0]) == 3
    except TypeError:
        raise InputError("features must be an array of (rounds, options, features), or a list of tables") from None
    orders = np.asarray(orders, dtype=None if isinstance(orders, np.ndarray) else object)
    if orders.shape != (len(features),) or not len(features):
        raise InputError(f"need at least one round, and an order for each: got {len(features)} and {orders.size}")
    with suppress(TypeError, ValueError):
        sizes = np.full(len(features), features.shape[1]) if stacked else np.fromiter(map(len, features), int)
        rows = as_numbers(np.reshape(features, (sizes.sum(), -1)) if stacked else np.concatenate(features), "features")
        indices = np.array(orders.tolist()) if orders.dtype == object else orders
        if rows.ndim == 2 and rows.size and indices.dtype.kind in "iu" and ((indices >= 0) & (indices < sizes)).all():
            return pack_rows(rows, sizes, indices.astype(int))
    raise _first_fault(features, orders.tolist())


def pack_rows(rows: Array, sizes: Array, orders: Array) -> list[Rounds]:
    """Pack rounds that have been checked. Rounds of like size go together.

    Args:
        rows: The features of every option, one round after another.
        sizes: The number of options in each round.
        orders: The ordered option of each round.
    """
    starts, by_size, width = np.cumsum(sizes) - sizes, np.argsort(-sizes, kind="stable"), rows.shape[1]
    groups, done = [], 0
    while done < len(sizes):
        groups.append(by_size[done : done + max(_CACHED // (sizes[by_size[done]] * width), _FEWEST)])
        done += len(groups[-1])
    lengths = [len(chosen) * (sizes[chosen[0]] - 1) * width for chosen in groups]
    memory = np.empty(sum(lengths))  # One large array can get huge pages, and so fewer page faults.
    uniform, blocks = sizes[by_size[0]] == sizes[by_size[-1]], []
    for chosen, length in zip(groups, lengths, strict=True):
        size, first = sizes[chosen[0]], starts[chosen[0]]
        if uniform:
            tables, padding = rows[first : first + len(chosen) * size].reshape(len(chosen), size, width), 0
        else:
            options = np.where(np.arange(size) < sizes[chosen, None], np.arange(size), orders[chosen, None])
            tables, padding = rows[starts[chosen, None] + options], size - sizes[chosen]
        blocks.append(Rounds.of(tables[None], orders[None, chosen], padding, memory[:length]))
        memory = memory[length:]
    return blocks


def _first_fault(features: Any, orders: list[Any]) -> InputError:
    width = None
    for index, (table, order) in enumerate(zip(features, orders, strict=True)):
        try:
            width = as_round(table, order, width)[0].shape[1]
        except InputError as error:
            return InputError(f"round {index}: {error}")
    return InputError("features must be tables of numbers, and orders whole numbers")
