"""Steering: what becomes of an order, and what is learnt from it."""

import math
from collections.abc import Collection
from dataclasses import fields

from obedience_ros.control.modes import Cause
from obedience_ros.teleop.base.kinematics import TOLERANCE, Kinematics, Motion, approach
from obedience_ros.teleop.base.settings import BodySettings
from obedience_ros.teleop.candidates import Candidates
from obedience_ros.teleop.sensing.situation import Situation
from obedience_ros.teleop.settings import AssistantSettings
from obedience_ros.teleop.steering.help import Help
from obedience_ros.teleop.steering.operator_model import OperatorModel
from obedience_ros.teleop.steering.order_history import OrderHistory, Period
from obedience_ros.teleop.steering.outlook import Outlook
from obedience_ros.teleop.steering.paths import paths_for
from obedience_ros.teleop.steering.standoff import approach_speed
from obedience_ros.teleop.steering.tuning import COUNTER_CHECKS, ROUND, STOP_CHECKS

PARTS = {
    "steadying": "Reading an order in the light of the recent ones",
    "room": "Steering clear of a collision",
    "standoff": "Braking early, to leave room to turn",
    "learning": "Each operator's own weights for steadying, in place of the prior",
    "veto": "Giving way to counter-steering",
    "detector": "Obeying while the model is in doubt",
}
"""What an ablation can leave out."""


class Steering:
    """Turns each order into the candidates from which the guard picks.

    Args:
        settings: The robot's size and limits.
        base: What it may do, within this operator's own limits.
        without: Names in `PARTS` to leave out.

    Attributes:
        help: That of the present push, or None while the operator is not being helped.
        corrected: Whether the last order was steadied or steered.
        standing_off: Whether it was slowed to leave room to turn.
    """

    def __init__(self, settings: AssistantSettings, base: Kinematics, without: Collection[str]) -> None:
        self._settings, self.base, self._without = settings, base, without
        body = BodySettings(**{field.name: getattr(settings, field.name) for field in fields(BodySettings)})
        self.paths = paths_for(body, body), paths_for(body, body.upper_body)
        self.model, self.mode, self._round = OperatorModel(), settings.steering, Period(ROUND)
        self.release()

    @property
    def in_doubt(self) -> bool:
        return self.model.detector.tripped and "detector" not in self._without

    @property
    def may_help(self) -> bool:
        """Whether this operator's orders may be steadied and steered now."""
        earned = self.model.need.shown and not self.model.detector.burning_in
        return (
            self.mode != "never" and not self.in_doubt and (earned or self.mode == "always" or not self._settings.learn)
        )

    def release(self) -> None:
        """Start afresh with the next order."""
        self._history = OrderHistory()
        self._unlearnt: tuple[float, Outlook] | None = None
        self.help: Help | None = None
        self.corrected = self.standing_off = False

    def steer(self, time: float, seconds: float, order: Motion, situation: Situation) -> Candidates:
        """The order itself, or the order steadied, steered clear, and slowed in good time.

        Args:
            time: Seconds on a steady clock.
            seconds: Since the order before.
            order: Within the operator's limits, and not zero.
            situation: The robot's velocity and surroundings.
        """
        limits, history, velocity, wanted = self._settings, self._history, self._shares(situation.velocity), order
        history.follow(time, seconds, self._shares(order), velocity.turn)
        outlook = Outlook(limits, self.paths, situation, history.brief)
        self._unlearnt = seconds, outlook
        self.help = (self.help or Help(self.model, velocity, self._without)) if self.may_help else None
        if self.help and (helped := self.help.command(seconds, history, outlook)) != history.order:
            sideways = helped.sideways * limits.max_speed if limits.holonomic else order.sideways
            wanted = self.base.limit(Motion(helped.speed * limits.max_speed, helped.turn * limits.max_turn, sideways))
        if self.help and self.help.refused:
            self.count_veto(COUNTER_CHECKS)
        self.corrected, wanted = wanted != order, self._stand_off(wanted, outlook)
        for_room = self.standing_off or (self.help and abs(self.help.steered) > TOLERANCE)
        cause = Cause.OBSTACLE if for_room else Cause.STEADYING
        return self._candidates(wanted, None if wanted == order else cause)

    def reflect(self) -> None:
        """Learn from the last order."""
        if self._unlearnt and self._settings.learn:
            (seconds, outlook), self._unlearnt, history = self._unlearnt, None, self._history
            self.model.follow(seconds, history)
            if self._round.is_due(history.time) and seconds and not history.stale:
                self.model.count_round(history, outlook, helped=bool(self.help))

    def count_veto(self, checks: int = STOP_CHECKS) -> None:
        """A veto says that the model lacks a purpose of the operator's, so it fails some of the detector's checks."""
        for _ in range(checks * self._settings.learn):
            self.model.detector.observe(False)

    def _stand_off(self, command: Motion, outlook: Outlook) -> Motion:
        """It only takes away, so it needs no burn-in. Someone who has shown no need is braked only by the guard."""
        applies = (self.help or self.model.need.shown) and "standoff" not in self._without
        speed = (
            approach_speed(self._settings, command, outlook.fixtures, outlook.situation.hold) if applies else math.inf
        )
        self.standing_off = speed < command.speed
        return self.base.limit(command._replace(speed=speed)) if self.standing_off else command

    def _candidates(self, wanted: Motion, cause: Cause | None) -> Candidates:
        """If the guard refuses what is wanted, it may slow the travel and keep the turn, or else ease one axis."""
        # The slowest way to make a turn is a spin or, for a car, full lock.
        tightest = Motion(approach(0.0, wanted.speed, abs(wanted.turn) * self._settings.min_turn_radius), wanted.turn)
        eased = (
            Motion(wanted.speed, 0.0, wanted.sideways),
            Motion(wanted.speed, wanted.turn),
            Motion(0.0, wanted.turn, wanted.sideways),
        )
        return Candidates(wanted, self.base.feasible(tightest), tuple(map(self.base.feasible, eased)), cause)

    def _shares(self, motion: Motion) -> Motion:
        limits = self._settings
        return Motion(
            motion.speed / limits.max_speed, motion.turn / limits.max_turn, motion.sideways / limits.max_speed
        )
