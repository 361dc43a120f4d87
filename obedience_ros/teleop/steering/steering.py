"""Steering: what becomes of a forward order, and what is learnt from it."""

import math
from dataclasses import dataclass

import numpy as np

from obedience_ros.teleop.base.kinematics import STILL, Motion, Pose
from obedience_ros.teleop.guard import SLOWEST, Guard
from obedience_ros.teleop.sensing.perception import Situation
from obedience_ros.teleop.settings import AssistantSettings
from obedience_ros.teleop.steering.correction import Correction, correct
from obedience_ros.teleop.steering.features import features
from obedience_ros.teleop.steering.operator_model import OperatorModel
from obedience_ros.teleop.steering.options import paths_for
from obedience_ros.teleop.steering.order_history import OrderHistory
from obedience_ros.teleop.steering.smoothing import Smoothing

UNAIDED_COURSE, AIDED_COURSE = 0.23, 0.35
"""An order is on a collision course if the guard would not let it stand for this many seconds. The test looks
farther while the operator is helped, since help keeps them farther from everything."""
VETO_WINDOW = 1.0
PARTS: dict[str, str] = {}


@dataclass
class _Moment:
    """A forward order and its setting, kept until it has been learnt from."""

    time: float
    order: Motion
    situation: Situation
    table: np.ndarray | None = None


class Steering:
    def __init__(self, settings: AssistantSettings, guard: Guard) -> None:
        self._settings, self._guard = settings, guard
        self.paths = paths_for(settings)
        self.model, self.mode = OperatorModel(), settings.steering
        self.correction: Correction | None = None
        """The latest that was made."""
        self._corrected = -math.inf
        self.release()

    @property
    def may_steer(self) -> bool:
        return self.mode == "always" or (self.mode == "auto" and (self.model.may_steer or not self._settings.learn))

    def release(self) -> None:
        """Start afresh with the next order."""
        self._stick, self._smoothing = OrderHistory(), Smoothing()
        self._moment: _Moment | None = None
        self.model.interrupt()

    def steer(self, time: float, seconds: float, order: Motion, situation: Situation) -> Motion:
        """The order itself, or a correction of it. Only forward orders are corrected."""
        limits, stick = self._settings, self._stick
        pushed = complex(order.speed / limits.max_speed, order.turn / limits.max_turn)
        stick.follow(time, seconds, pushed, situation.velocity.turn / limits.max_turn)
        self._moment = _Moment(time, order, situation) if order.speed > 0 and not order.sideways else None
        if not (self._moment and self.may_steer):
            self._smoothing.obey(pushed)
            return order
        envelope = stick.envelope()
        correction = correct(self.model.belief, self._table(self._moment), pushed, envelope)
        if correction.worthwhile:
            self.correction, self._corrected = correction, time
        steered = self._smoothing.follow(seconds, pushed, correction, envelope)
        return order if steered == pushed else Motion(steered.real * limits.max_speed, steered.imag * limits.max_turn)

    def evade(self, command: Motion, situation: Situation) -> Motion:
        """Slow a command that the guard refuses. If even its turn is refused, take the way that gets farthest."""
        guard, top = self._guard, self._settings.max_turn
        if command.sideways or not self.may_steer:
            return guard.slow(command, situation)
        spin = Motion(0.0, command.turn)
        if guard.allows(spin, situation):
            return guard.slow(command, situation, towards=spin)
        envelope, swerve = self._stick.envelope(), math.copysign(command.speed / self._settings.max_speed, command.turn)
        turns = (command.turn, *(envelope.clip(1j * share).imag * top for share in (0.0, -swerve, swerve)))
        ways = (Motion(command.speed, turn) for turn in dict.fromkeys(turns))
        slowed = (guard.slow(way, situation) for way in ways if guard.allows(way.scaled(SLOWEST), situation))
        return max(slowed, key=lambda way: abs(way.speed), default=STILL)

    def reflect(self) -> None:
        """Learn from the last order."""
        moment, self._moment, model = self._moment, None, self.model
        if not self._settings.learn:
            return
        if moment is None:
            model.interrupt()
            return
        model.close_rounds(moment.time, self._stick)
        if model.wants_round(moment.time, self._stick):
            hold = AIDED_COURSE if self.may_steer else UNAIDED_COURSE
            clear = self._guard.allows(moment.order, moment.situation._replace(hold=hold))
            model.open_round(moment.time, self._stick, self._table(moment), on_collision_course=not clear)

    def veto(self, time: float) -> None:
        """Count a refusal, once, against a correction just made."""
        if self._settings.learn and self.correction and 0 <= time - self._corrected <= VETO_WINDOW:
            self.model.veto(self.correction.contrast)
        self._corrected = -math.inf

    def _table(self, moment: _Moment) -> np.ndarray:
        if moment.table is None:
            ahead = Pose().after(moment.situation.velocity, self._settings.reaction_time)
            points = Pose().seen_from(ahead).place(moment.situation.obstacles.points)
            moment.table = features(self._stick, self.paths.crowding(points))
        return moment.table
