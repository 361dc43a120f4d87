"""Steering: what becomes of an order, and what is learnt from it."""

import math
from collections.abc import Collection

from obedience_ros.control.modes import Cause
from obedience_ros.teleop.base.kinematics import STILL, Kinematics, Motion
from obedience_ros.teleop.candidates import Candidates
from obedience_ros.teleop.guard import Guard, Verdict
from obedience_ros.teleop.sensing.situation import Situation
from obedience_ros.teleop.settings import AssistantSettings
from obedience_ros.teleop.steering import tuning
from obedience_ros.teleop.steering.features import features, prior, steadied
from obedience_ros.teleop.steering.moment import Moment
from obedience_ros.teleop.steering.operator_model import OperatorModel
from obedience_ros.teleop.steering.options import nearest_option, paths_for
from obedience_ros.teleop.steering.order_history import OrderHistory, Period
from obedience_ros.teleop.steering.room import RoomSteering
from obedience_ros.teleop.steering.smoothing import Smoothing
from obedience_ros.teleop.steering.standoff import approach_speed
from obedience_ros.teleop.steering.veto import CounterSteering

PARTS = {
    "steadying": "Reading an order in the light of the recent ones",
    "room": "Steering clear of a collision",
    "standoff": "Braking early, to leave room to turn",
    "learning": "Each operator's own weights, in place of the prior",
    "game": "Weighing a swerve against what the robot cannot see",
    "veto": "Giving way to counter-steering",
    "detector": "Obeying while the model is in doubt",
}
"""What an ablation can leave out."""


class Steering:
    def __init__(self, settings: AssistantSettings, base: Kinematics, guard: Guard, without: Collection[str]) -> None:
        self._settings, self.base, self._guard, self._without = settings, base, guard, without
        self.paths, self._prior = paths_for(settings), prior()
        self.model, self.mode = OperatorModel(), settings.steering
        self._counter, self._stick = CounterSteering(), OrderHistory()
        self._round = Period(tuning.ROUND)
        self.release()

    @property
    def in_doubt(self) -> bool:
        return self.model.detector.tripped and "detector" not in self._without

    @property
    def may_steady(self) -> bool:
        return self._may(self.model.unsteady or self.model.misses.needs_help)

    @property
    def may_steer(self) -> bool:
        """For room."""
        return self._may(self.model.misses.needs_help) and "room" not in self._without

    def _may(self, earned: bool) -> bool:
        if self.mode == "never" or self.in_doubt:
            return False
        return self.mode == "always" or not self._settings.learn or (earned and not self.model.detector.burning_in)

    def release(self, let_go: bool = False) -> None:
        """Start afresh with the next order. Only a push that the operator `let_go` of is learnt from to its end."""
        self.model.end_push(self._stick if let_go else None)
        self._stick, self._sideways = OrderHistory(), OrderHistory()
        self._moment: Moment | None = None
        self.corrected = self.standing_off = False
        """Whether the last order was steadied or steered, and whether it was slowed to leave room to turn."""
        self._obey()

    def _obey(self) -> None:
        self.room = RoomSteering(self._counter, self._without)
        self._smoothing: list[Smoothing] = []
        """For speed and turn, and for sideways; empty unless the operator is being helped."""

    def steer(self, time: float, seconds: float, order: Motion, situation: Situation) -> Candidates:
        """The order itself, or the order steadied, steered clear, and slowed in good time."""
        limits, stick, self.corrected, self.standing_off = self._settings, self._stick, False, False
        stick.follow(time, seconds, self._share(order), situation.velocity.turn / limits.max_turn)
        if limits.holonomic:
            self._sideways.follow(time, seconds, order.sideways / limits.max_speed)
        moment = self._moment = Moment(seconds, order, situation, self.paths, limits.reaction_time)
        if self.may_steady:
            order = self._help(moment)
        elif self._smoothing:
            self._obey()
        wanted = self.base.limit(self._stand_off(order, moment))
        spin = self.base.feasible(Motion(0.0, wanted.turn))
        cause = Cause.OBSTACLE if self.standing_off or self.room.change else Cause.STEADYING
        alternatives = self._alternatives(wanted)
        return Candidates(
            wanted, spin if spin.turn == wanted.turn else STILL, alternatives, None if wanted == moment.order else cause
        )

    def follow(self, verdict: Verdict) -> None:
        """Ease back from what the guard allowed, and not from what it refused."""
        if verdict.cause in (Cause.OBSTACLE, Cause.DROP):
            self._resume_from(verdict.command)

    def _help(self, moment: Moment) -> Motion:
        limits, stick, seconds, order = self._settings, self._stick, moment.seconds, moment.order
        pushed = stick.order
        if not self._smoothing:
            self._smoothing = [Smoothing(self._share(moment.situation.velocity)), Smoothing(self._sideways.order)]
        # The first few rounds can throw the weights far out.
        unlearnt = self.model.detector.burning_in or "learning" in self._without
        belief, envelope = self._prior if unlearnt else self.model.belief, stick.envelope()
        reading = steadied(stick, belief) + (stick.clipped_speed() if self.model.tremor.shaky else 0.0)
        meant = pushed + self._steadying(stick) * (reading - pushed)
        if stick.held_for > tuning.HELD:
            meant = complex(meant.real, sorted((0.0, meant.imag, pushed.imag))[1])
        sideways = self._steady_sideways(seconds) if limits.holonomic else order.sideways
        if self.may_steer and order.speed > 0 and abs(sideways) < tuning.AHEAD * meant.real * limits.max_speed:
            self.room.correct(stick, envelope.clip(meant), moment, belief, envelope)
            if self.room.vetoed:
                self.count_veto(tuning.SLIP_VETO_CHECKS if self.room.likely_slip else tuning.VETO_CHECKS)
        else:
            self.room.fade(seconds)
        # The speed is clipped only after smoothing, or a slow hand that shakes through zero would drag it down.
        goal = meant + self.room.change
        steered = envelope.clip(self._smoothing[0].follow(seconds, complex(goal.real, envelope.clip(goal).imag)))
        if steered == pushed:
            return order._replace(sideways=sideways)
        self.corrected = True
        return Motion(steered.real * limits.max_speed, steered.imag * limits.max_turn, sideways)

    def _stand_off(self, command: Motion, moment: Moment) -> Motion:
        """Someone whose driving has given no cause for concern is braked only by the guard."""
        limits, model = self._settings, self.model
        concern = self._smoothing or model.uneven or model.misses.need > tuning.MISS
        if not concern or command.speed <= tuning.FINAL_APPROACH * limits.max_speed or "standoff" in self._without:
            return command
        speed = approach_speed(limits, self._guard.footprint, moment.fixtures(), moment.situation.hold)
        if speed >= command.speed:
            return command
        self.standing_off = True
        return self._resume_from(command._replace(speed=speed))

    def _resume_from(self, allowed: Motion) -> Motion:
        if self._smoothing:
            self._smoothing[0].resume_from(self._share(allowed))
        return allowed

    def _share(self, motion: Motion) -> complex:
        """As a stick position."""
        return complex(motion.speed / self._settings.max_speed, motion.turn / self._settings.max_turn)

    def _steadying(self, stick: OrderHistory) -> float:
        """The share of the steadying that applies: it fades once an order is held, and may then only ease its turn."""
        left = 1 - (stick.held_for - tuning.HELD) / tuning.FADE
        return 0.0 if "steadying" in self._without else min(max(left, 0.0), 1.0)

    def _steady_sideways(self, seconds: float) -> float:
        stick = self._sideways
        meant = stick.order + self._steadying(stick) * (stick.orders[0] - stick.order)
        return stick.envelope().clip(self._smoothing[1].follow(seconds, meant)).real * self._settings.max_speed

    def _alternatives(self, wanted: Motion) -> tuple[Motion, ...]:
        """The wanted command with one axis eased and, if the operator may be steered, with a swerve to either side."""
        limits, stick, turns = self._settings, self._stick, [0.0]
        if self.room.may_swerve:
            share = math.copysign(wanted.speed / limits.max_speed, wanted.turn)
            swerves = (stick.envelope().clip(1j * turn).imag for turn in (-share, share))
            turns += [turn * limits.max_turn for turn in swerves if not self._counter.forbids(stick.time, turn)]
        ways = [Motion(wanted.speed, turn, wanted.sideways) for turn in turns]
        if wanted.sideways:
            ways += wanted._replace(sideways=0.0), wanted._replace(speed=0.0)
        return tuple(dict.fromkeys(map(self.base.limit, ways)))

    def reflect(self) -> None:
        """Learn from the last order."""
        moment, self._moment, model, stick = self._moment, None, self.model, self._stick
        if moment is None or not self._settings.learn:
            return
        model.follow(moment.seconds, stick, self._sideways)
        if self._round.is_due(stick.time):
            missed, informative = self._is_near_miss(moment), moment.order.speed > 0 and not stick.stale
            if informative:
                model.open_round(stick, features(stick, moment.crowding()))
            if informative or missed:
                model.count_round(stick, missed)

    def _is_near_miss(self, moment: Moment) -> bool:
        """Driving up to something on purpose is none, and nor is pressing on it."""
        stick, situation = self._stick, moment.situation
        moving = min(situation.velocity.speed, moment.order.speed) > tuning.MOVING * self._settings.max_speed
        if not (moving and self.model.misses.counts(stick.time)):
            return False
        if moment.crowding()[:2, nearest_option(stick.order)].max() < tuning.ROOMY:
            return False
        hold = tuning.AIDED_COURSE if self.may_steady or self.model.uneven else tuning.UNAIDED_COURSE
        if self._guard.allows(moment.order, situation.static()._replace(hold=hold)):
            return False
        return not stick.deliberate or moment.overlap(stick.orders[0]).grazing

    def count_veto(self, checks: int = tuning.VETO_CHECKS) -> None:
        """A veto says that the model lacks a purpose of the operator's, so it fails some of the detector's checks."""
        for _ in range(checks * self._settings.learn):
            self.model.detector.observe(False)
