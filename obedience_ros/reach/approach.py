"""How people come at a goal: they back out or lift, cross at a safe height, line up, and then advance.

A goal's approach line ends at the goal, and runs along its +z.
"""

import math

import numpy as np

from obedience_ros.irl.checks import Array
from obedience_ros.reach.poses import moved, rotation

UPWARDS = math.sin(math.radians(10))
"""A goal whose +z rises more steeply has no approach line, since that would lie below it. A gentler one is levelled."""
MAX_STANDOFF, MAX_LIFT = 0.2, 0.25
"""Metres by which an operator's aim may lie back along the approach line, and above it."""
WITHDRAWAL = 0.7
"""The cosine within which an order is upwards or backwards."""


def approaches(goals: Array) -> Array:
    """The direction of each goal's approach, as three rows with a column for each. It is zero if there is none."""
    x, y, z, w = goals.T[3:]
    along = np.array([2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y)])
    exists = along[2] < UPWARDS
    along[2] = np.minimum(along[2], 0.0)
    return along * exists / (np.linalg.norm(along, axis=0) + 1e-12)


def withdraws(twist: Array, tool: Array) -> bool:
    """Whether a base-frame twist mostly lifts the tool, or moves it back along its own z."""
    (x, y, z), (a, b, c) = twist[:3].tolist(), rotation(tool)[:, 2].tolist()
    return bool(max(z, -(a * x + b * y + c * z)) > WITHDRAWAL * math.hypot(x, y, z) > 0)


def levelled(places: Array, tool: Array) -> Array:
    """Each place, with the orientation nearest to its own that the tool can reach by turning about the vertical."""
    x, y, z, w = tool[3:].tolist()
    # The z and w of q_place · q_tool⁻¹ are the sine and cosine of half that turn, up to a common factor.
    halves = np.arctan2(places[:, 3:] @ (-y, x, w, -z), places[:, 3:] @ tool[3:])[:, None]
    half_turned = moved(tool, np.array([0, 0, 0, 0, 0, math.pi]))
    return np.hstack([places[:, :3], np.cos(halves) * tool[3:] + np.sin(halves) * half_turned[3:]])


class Detours:
    """Where an operator may be aiming, other than at a goal: aim = goal − standoff · approach + lift · up.

    The lift is at most the horizontal distance left, since people come down as they arrive. Arrays have a row for each
    axis of the order and a column for each goal, and distances are seconds at full speed.

    Args:
        approach: From `approaches`.
        errors: From the tool to each goal.
        from_base: The matrix from a base-frame twist to the order's axes.
    """

    def __init__(self, approach: Array, errors: Array, from_base: Array) -> None:
        across = np.hypot(*(from_base[:3, :2].T @ errors[:3])) / (from_base[:3, 0] @ from_base[:3, 0])
        self._ways = (from_base[:, :3] @ approach, MAX_STANDOFF), (-from_base[:, 2:3], np.minimum(across, MAX_LIFT))

    def fit(self, misses: Array, axes: Array) -> tuple[Array, Array]:
        """The detours that best explain these misses, by least squares within the bounds.

        Args:
            misses: What is to be explained, on each axis and for each goal.
            axes: A mask of the axes that count.

        Returns:
            The way from each aim to its goal, and weights from 0 to 1. A weight is the share of that axis that still
            says where the goal is: along a detour that could have been longer or shorter, it is 0.
        """
        found, weights = np.zeros_like(misses), np.ones_like(misses)
        for way, longest in self._ways:
            shown = way * axes[:, None]
            norms = (squares := shown * shown).sum(0) + 1e-9
            lengths = ((misses - found) * shown).sum(0) / norms
            found += way * np.minimum(np.maximum(lengths, 0.0), longest)
            weights *= 1 - squares / norms * ((lengths > 0) & (lengths < longest))
        return found, weights
