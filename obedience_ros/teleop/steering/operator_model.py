"""What is learnt about one operator: what they mean, whether that model holds, and whether they need help."""

import math
from collections import deque
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from obedience_ros.errors import InputError, SettingError
from obedience_ros.policy.detector import Detector
from obedience_ros.teleop.settings import AssistantSettings
from obedience_ros.teleop.steering import tuning
from obedience_ros.teleop.steering.features import ORDER, belief_by_name, names, prior
from obedience_ros.teleop.steering.need import NearMisses, Overshoot, Tremor
from obedience_ros.teleop.steering.options import nearest_option
from obedience_ros.teleop.steering.order_history import OrderHistory


def from_version_1(state: Mapping[str, Any]) -> dict[str, Any]:
    """Add what release 0.1.0 did not keep."""
    return {"preferences": {}, "lead": 0.0, "foresight": 0.0, "overshoots": False, "tremor": Tremor().state(), **state}


MIGRATIONS = (from_version_1,)


class _OpenRound(NamedTuple):
    time: float
    table: np.ndarray
    sustained_turn: float


class OperatorModel:
    def __init__(self) -> None:
        self.belief = prior()
        self.detector = Detector(tuning.BURN_IN, tuning.TOLERANCE, window=tuning.CHECKS_KEPT, recovery=tuning.RECOVERY)
        self.tremor, self.overshoot, self.misses, self.rounds = Tremor(), Overshoot(), NearMisses(), 0
        self.roughness = 0.0
        """The mean square of the turn's departure from its shortest average."""
        self.preferences: dict[str, Any] = {}
        self._lead = 0.0
        self._open: deque[_OpenRound] = deque()

    @property
    def hindsight(self) -> float:
        """Seconds from a round to its label."""
        rough = min(math.sqrt(self.roughness) / tuning.ROUGH, 1.0)
        return tuning.LONG_HINDSIGHT + (tuning.SHORT_HINDSIGHT - tuning.LONG_HINDSIGHT) * rough

    @property
    def unsteady(self) -> bool:
        """Whether the orders alone have earned steadying."""
        return self.tremor.shaky or self.overshoot.marked

    @property
    def uneven(self) -> bool:
        """Whether some seconds of driving have shown a hand that is not smooth."""
        return self.roughness > tuning.UNEVEN**2 and not self.detector.burning_in

    def follow(self, seconds: float, stick: OrderHistory, sideways: OrderHistory) -> None:
        """Take in an order, and learn from the rounds whose hindsight has come."""
        if seconds and not (stick.stale and sideways.stale):
            shake = stick.order - stick.orders[0]
            self.tremor.observe(seconds, (shake.real, shake.imag, (sideways.order - sideways.orders[0]).real))
            self.roughness += (shake.imag**2 - self.roughness) * seconds / self.tremor.seconds
        while self._open and stick.time - self._open[0].time >= self.hindsight:
            self._close_round(stick)

    def end_push(self, stick: OrderHistory | None) -> None:
        """Label the oldest open round with the push's last orders, so that a tap teaches too, and drop the others."""
        if stick and self._open:
            self._close_round(stick)
        self._open.clear()

    def count_round(self, stick: OrderHistory, missed: bool) -> None:
        """The less fine the hand's control, the likelier that a near miss was a slip."""
        coarse = self.uneven or stick.unchanged_for >= tuning.ROUND
        weight = tuning.SHAKY_MISS if self.unsteady else tuning.UNEVEN_MISS if coarse else tuning.MISS
        skilled = not (self.unsteady or coarse or self.misses.needs_help)
        self.misses.observe(stick.time, missed, weight, tuning.SMOOTH_LEAK if skilled else tuning.LEAK)

    def open_round(self, stick: OrderHistory, table: np.ndarray) -> None:
        self._open.append(_OpenRound(stick.time, table, stick.sustained_turn))

    def _close_round(self, stick: OrderHistory) -> None:
        (_, table, sustained), mean = self._open.popleft(), stick.recent_mean()
        later = nearest_option(complex(mean.real, sustained + tuning.FADED * (mean.imag - sustained)))
        self.rounds += 1
        # Every option of a lattice is undominated, so Eq. 3's own check would pass any model. Instead, the model
        # must foresee the later orders as well as the guess that the order stays as it is.
        foreseen = self.belief.update(table, later, tuning.ROUND_WEIGHT, forget=1 / tuning.MEMORY)
        lead = foreseen - float(table[later, 0] - np.logaddexp.reduce(table[:, 0]))
        self.overshoot.observe(lead)
        self._lead += lead + tuning.CHECK_SLACK
        if self.rounds % tuning.CHECK == 0:
            self.detector.observe(self._lead >= 0)
            self._lead = 0.0

    def state(self) -> dict[str, Any]:
        return {
            "features": names(),
            "belief": self.belief.state(),
            "detector": self.detector.state(),
            "lead": self._lead,
            "foresight": self.overshoot.foresight,
            "overshoots": self.overshoot.marked,
            "rounds": self.rounds,
            "roughness": self.roughness,
            "need": self.misses.need,
            "needs_help": self.misses.needs_help,
            "tremor": self.tremor.state(),
            "preferences": dict(self.preferences),
        }

    def restore(self, state: Mapping[str, Any]) -> None:
        """Take up a `state()` of this release or an earlier one, or raise InputError and change nothing."""
        model, state = OperatorModel(), from_version_1(state)
        for name, fresh in model.state().items():
            if type(state.get(name)) is not type(fresh):
                raise InputError(f"not a driving profile: its {name} is missing or of the wrong kind")
        if ORDER.name not in state["features"]:
            raise InputError("the profile's features are not those of driving")
        if not (state["rounds"] >= 0 and 0 <= state["roughness"] <= 4 and 0 <= state["need"] <= 1):
            raise InputError("the profile's rounds, roughness or need is out of range")
        if not abs(state["foresight"]) <= tuning.MAX_SURPRISE:
            raise InputError("the profile's foresight is out of range")
        try:
            preferences = AssistantSettings.read_preferences(state["preferences"])
        except SettingError as error:
            raise InputError(f"the profile's preferences are damaged: {error}") from None
        belief = belief_by_name(state["features"], state["belief"])
        model.detector.restore(state["detector"])
        self.tremor.restore(state["tremor"])
        self.belief, self.detector, self.preferences = belief, model.detector, preferences
        self.rounds, self.roughness, self._lead = state["rounds"], state["roughness"], state["lead"]
        self.overshoot.foresight, self.overshoot.marked = state["foresight"], state["overshoots"]
        self.misses.need, self.misses.needs_help = state["need"], state["needs_help"]
