"""What is learnt about one operator: what they mean, whether that model holds, and whether they need help."""

import math
from collections import deque
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from obedience_ros.errors import InputError, SettingError
from obedience_ros.policy.detector import Detector
from obedience_ros.teleop.preferences import read_preferences
from obedience_ros.teleop.steering.features import belief_by_name, names, prior
from obedience_ros.teleop.steering.options import nearest_option
from obedience_ros.teleop.steering.order_history import OrderHistory

ROUND = 0.2
"""Seconds between rounds, whatever the rate of messages."""
LONG_HINDSIGHT, SHORT_HINDSIGHT, ROUGH = 1.05, 0.55, 0.33
"""A round is labelled with the mean order of the half second that ends this much later. A smooth hand's errors,
such as a slow link's, take long to show. Those of a hand that shakes by `ROUGH` of the limit pass at once."""
ROUGHNESS_MEMORY = 100
FADED = 1.4
"""By then the robot has begun a turn and the operator has eased off it, so the label's turn is scaled back up."""
STALE = 1.5
"""An order that has not changed for this long is no new evidence."""
ROUND_WEIGHT = 0.5
"""Rounds this close together share their noise."""
MEMORY = 3000
"""Rounds after which the weights have forgotten: ten minutes of driving."""

CHECK = 5
"""Rounds in one check of the detector."""
CHECK_SLACK = 0.3
"""The log-probability by which the model may trail on a round, since a tie is no sign of a missing feature."""
BURN_IN, CHECKS_KEPT, VETO_CHECKS = 8, 30, 11
"""In checks. Two vetoes within the window trip the detector by themselves."""
TOLERANCE, RECOVERY = 0.7, 0.5

# Need is Page's cumulative sum: it rises with each round on a collision course, and leaks away with every round.
SLIP = 0.1
TOLERATED = 0.008
"""The share of rounds on a collision course at which need neither grows nor fades."""
STEER_ABOVE, OBEY_BELOW = 0.5, 0.38
_EARLY = 1e-3


def from_version_1(state: Mapping[str, Any]) -> dict[str, Any]:
    """Add what release 0.1.0 did not keep."""
    return {"preferences": {}, **state}


MIGRATIONS = (from_version_1,)


class _Round(NamedTuple):
    time: float
    table: np.ndarray
    sustained_turn: float
    on_collision_course: bool


class OperatorModel:
    def __init__(self) -> None:
        self.belief = prior()
        self.detector = Detector(BURN_IN, TOLERANCE, window=CHECKS_KEPT, recovery=RECOVERY)
        self.rounds = 0
        self.need, self.needs_help = 0.0, False
        self.roughness = 0.0
        """The mean square of the turn's departure from its shortest average."""
        self.preferences: dict[str, Any] = {}
        self._lead = 0.0
        self._open: deque[_Round] = deque()
        self._opened = -math.inf

    @property
    def may_steer(self) -> bool:
        return self.needs_help and self.detector.trusted

    @property
    def hindsight(self) -> float:
        return LONG_HINDSIGHT + (SHORT_HINDSIGHT - LONG_HINDSIGHT) * min(math.sqrt(self.roughness) / ROUGH, 1.0)

    def interrupt(self) -> None:
        """Drop the rounds that wait for hindsight. So one who lets go or insists near an obstacle shows no need."""
        self._open.clear()
        self._opened = -math.inf

    def wants_round(self, time: float, stick: OrderHistory) -> bool:
        return time - self._opened >= ROUND - _EARLY and time - stick.changed < STALE

    def open_round(self, time: float, stick: OrderHistory, table: np.ndarray, on_collision_course: bool) -> None:
        self._opened = time
        self._open.append(_Round(time, table, stick.sustained_turn, on_collision_course))
        shake = (stick.order - stick.orders[0]).imag
        self.roughness += (shake**2 - self.roughness) / min(self.rounds + 1, ROUGHNESS_MEMORY)

    def close_rounds(self, time: float, stick: OrderHistory) -> None:
        """Learn from the rounds whose hindsight has come."""
        while self._open and time - self._open[0].time >= self.hindsight:
            _, table, sustained, on_collision_course = self._open.popleft()
            later = stick.recent_mean()
            self.rounds += 1
            self._learn(table, nearest_option(complex(later.real, sustained + FADED * (later.imag - sustained))))
            self._weigh_need(on_collision_course)

    def _weigh_need(self, on_collision_course: bool) -> None:
        """Help hides the slips that earned it. So it is granted in full, and runs out unless some still show."""
        self.need = min(max(self.need + SLIP * (on_collision_course - TOLERATED), 0.0), 1.0)
        if self.needs_help:
            self.needs_help = self.need > OBEY_BELOW
        elif self.need > STEER_ABOVE:
            self.need, self.needs_help = 1.0, True

    def _learn(self, table: np.ndarray, later: int) -> None:
        # Every option of a lattice is undominated, so Eq. 3's own check would pass any model. Instead, the model
        # must foresee the later orders as well as the guess that the order stays as it is.
        foreseen = self.belief.update(table, later, ROUND_WEIGHT, forget=1 / MEMORY)
        stays = table[later, 0] - np.logaddexp.reduce(table[:, 0])
        self._lead += foreseen - stays + CHECK_SLACK
        if self.rounds % CHECK == 0:
            self.detector.observe(self._lead >= 0)
            self._lead = 0.0

    def veto(self, contrast: np.ndarray) -> None:
        """The operator has refused a correction whose features exceeded their order's by `contrast`."""
        self.belief.update(np.array([np.zeros_like(contrast), contrast]), 0)
        for _ in range(VETO_CHECKS):
            self.detector.observe(False)

    def state(self) -> dict[str, Any]:
        return {
            "features": names(),
            "belief": self.belief.state(),
            "detector": self.detector.state(),
            "rounds": self.rounds,
            "roughness": self.roughness,
            "need": self.need,
            "needs_help": self.needs_help,
            "preferences": dict(self.preferences),
        }

    def restore(self, state: Mapping[str, Any]) -> None:
        """Take up a `state()`, or raise InputError and change nothing."""
        model, state = OperatorModel(), from_version_1(state)
        for name, fresh in model.state().items():
            if type(state.get(name)) is not type(fresh):
                raise InputError(f"not a driving profile: its {name} is missing or of the wrong kind")
        if "order" not in state["features"]:
            raise InputError("the profile's features are not those of driving")
        if not (state["rounds"] >= 0 and 0 <= state["roughness"] <= 4 and 0 <= state["need"] <= 1):
            raise InputError("the profile's rounds, roughness or need is out of range")
        model.belief = belief_by_name(state["features"], state["belief"])
        model.detector.restore(state["detector"])
        model.rounds, model.roughness = state["rounds"], state["roughness"]
        model.need, model.needs_help = state["need"], state["needs_help"]
        try:
            model.preferences = read_preferences(state["preferences"])
        except SettingError as error:
            raise InputError(f"the profile's preferences are damaged: {error}") from None
        vars(self).update(vars(model))
