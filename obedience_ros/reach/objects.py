"""Which goals are grasps of one object."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree

from obedience_ros.irl.checks import Array


def thinned(points: Array, cell: float) -> tuple[Array, Array]:
    """The index of the first point in each cube of this size, and for each point the number of its cube."""
    keys = np.floor(points / cell).astype(np.int64) @ (1, 2**21, 2**42)
    return np.unique(keys, return_index=True, return_inverse=True)[1:]


def group_objects(positions: Array, radius: float) -> Array:
    """For each position, the number of its object. A chain of steps no longer than `radius` joins an object's grasps.

    Objects are numbered from 0, in the order of their first grasps. Positions within `radius` / 8 count as one, so that
    a thousand grasps of one cup do not make half a million pairs.
    """
    firsts, cubes = thinned(positions, radius / 8)
    pairs = cKDTree(positions[firsts]).query_pairs(radius, output_type="ndarray")
    links = coo_matrix((np.ones(len(pairs), bool), tuple(pairs.T)), shape=(len(firsts),) * 2)
    labels = connected_components(links, directed=False)[1][cubes]
    return np.unique(labels, return_index=True)[1].argsort().argsort()[labels]


def name_object(number: int, objects: Sequence[int], holding: bool | None) -> str:
    """What a person is told, such as "object 2". Where no goals are pooled, each is named as the goal that it is.

    Args:
        number: The object's.
        objects: The object of each goal.
        holding: Whether the goals are places for something that is held.
    """
    if holding:
        return f"place {number}"
    return f"goal {number}" if objects[-1] == len(objects) - 1 else f"object {number}"
