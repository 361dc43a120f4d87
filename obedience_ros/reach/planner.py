"""Chooses the most help that there is room for, and hands it on as a plan that is quick to apply."""

import math
from typing import NamedTuple

import numpy as np

from obedience_ros.irl.checks import Array
from obedience_ros.reach.correction import Correction
from obedience_ros.reach.gripper import Gripper
from obedience_ros.reach.history import ROUND
from obedience_ros.reach.limits import Axes
from obedience_ros.reach.reach import Reach
from obedience_ros.reach.room import Room
from obedience_ros.reach.settings import ReacherSettings
from obedience_ros.reach.space import SeenSpace

PLAN_LIFE = 0.15
"""Seconds for which a plan may be applied."""
SAME_WAY = 0.8
"""The least cosine between an order and the one that a plan was made for."""
_LINEAR = np.arange(6) < 3


class Plan(NamedTuple):
    """The command for one order, in shares of the limits. It also serves the next order, if that is much the same."""

    time: float
    order: Axes
    command: Axes
    separable: bool
    """Whether the order's axes are the base's, so that a change to one axis keeps the promises about the others."""

    def apply(self, time: float, order: Axes, top: float) -> Axes:
        """The command for this order. It is the order itself wherever the plan does not hold.

        Args:
            time: Seconds.
            order: Shares of the limits.
            top: The fastest axis of any recent order.
        """
        if self.command == self.order:
            return order
        pairs = list(zip(order, self.order, strict=True))
        same_way = sum(new * old for new, old in pairs) > SAME_WAY * math.hypot(*order) * math.hypot(*self.order)
        if not (same_way and 0 <= time - self.time <= PLAN_LIFE and all(bool(new) == bool(old) for new, old in pairs)):
            return order
        planned = [
            new if abs(sent - old) < 1e-9 else sent for sent, (new, old) in zip(self.command, pairs, strict=True)
        ]
        command = [
            max(-top, min(sent, top)) if sent * new >= 0 else 0.0 for sent, new in zip(planned, order, strict=True)
        ]
        return tuple(command) if self.separable or math.dist(command, self.command) < 0.05 else order


class HelpPlanner:
    """Keeps what the camera has shown, and which axes there was room to steer at the last check."""

    def __init__(self, settings: ReacherSettings) -> None:
        self.space, self._floor_height = SeenSpace(), settings.floor_height
        self.grippers = {laden: Gripper(settings, laden) for laden in (False, True)}
        self._checked: tuple[float, object] = (-math.inf, None)
        self._steered = np.zeros(6, bool)

    def plan(self, time: float, order: Array, reach: Reach, may_add: bool) -> Plan:
        """The help for an order.

        Args:
            time: Seconds.
            order: Shares of the limits, not all zero.
            reach: Has observed this order.
            may_add: If false, help only slows the order.
        """
        self.space.advance(time)
        correction = Correction(order, reach, reach.history.top_share * may_add, self._floor_height, self.space.fresh)
        command = order if correction.withdraws else correction.paced()
        if may_add and not correction.withdraws and (self.space.fresh or correction.lineup.on_approach):
            steered = correction.steered(command)
            case = (reach, reach.goal, correction.lineup.on_approach, (order != 0).tolist())
            if case != self._checked[1] or not 0 <= time - self._checked[0] < 0.9 * ROUND:
                self._checked, self._steered = (time, case), self._find_room(correction, steered, command, reach)
            command = correction.bounded(np.where(self._steered, steered, command))
        separable = np.count_nonzero(reach.axes.to_base) == 6
        return Plan(time, tuple(order.tolist()), tuple(command.tolist()), separable)

    def _find_room(self, correction: Correction, steered: Array, paced: Array, reach: Reach) -> Array:
        """The axes that may be steered: all that would be, or else the linear ones, or else the angular ones."""
        on_approach, changed = correction.lineup.on_approach, steered != paced
        # On the approach, the operator's own axes are steered without a check, or the object itself would forbid it.
        own = (correction.order != 0) & on_approach
        room = Room(self.space, self.grippers[reach.holding is not False], reach.tool, correction.twist)
        for wanted in dict.fromkeys(tuple(changed & part & ~own) for part in (True, _LINEAR, ~_LINEAR)):
            if any(wanted):
                command = correction.bounded(np.where(wanted | own, steered, paced))
                if room.allows(reach.axes.to_base @ command, correction.route(command), on_approach):
                    return wanted | own
        return own
