"""Steering for room, which needs a collision to avoid, and gives way to a veto."""

import math
from collections.abc import Collection

from obedience_ros.irl import Laplace
from obedience_ros.teleop.steering.correction import propose, worth_the_unseen
from obedience_ros.teleop.steering.moment import Moment
from obedience_ros.teleop.steering.options import nearest_option
from obedience_ros.teleop.steering.order_history import Envelope, OrderHistory, Period
from obedience_ros.teleop.steering.tuning import AVERAGES, GIVE_BACK, HIT, RENEWAL, TOUCH, WAITING
from obedience_ros.teleop.steering.veto import CounterSteering

NEGLIGIBLE = 0.01


class RoomSteering:
    """The correction of one push of the stick. `counter` outlasts it, so that letting go undoes no veto."""

    def __init__(self, counter: CounterSteering, without: Collection[str]) -> None:
        self._counter, self._without = counter, without
        self.change = 0j
        """What is added to the steadied order."""
        self.vetoed = False
        """Whether the last order completed a veto."""
        self.may_swerve = False
        """Whether the guard may be offered another turn, should it refuse this one."""
        self._enclosed = self._hits = False
        self._turn, self._waited, self._renewal = 0.0, 0.0, Period(RENEWAL)

    @property
    def likely_slip(self) -> bool:
        """Whether the order that is being corrected would soon hit something, or is between two obstacles."""
        return self._hits or self._enclosed

    def fade(self, seconds: float) -> None:
        """Let the correction die away, for an order that may not be corrected."""
        self.change *= math.exp(-seconds / GIVE_BACK) * (abs(self.change) > NEGLIGIBLE)
        self.vetoed = self.may_swerve = False

    def correct(self, stick: OrderHistory, meant: complex, moment: Moment, belief: Laplace, limits: Envelope) -> None:
        """Renew the correction if the path that is `meant` would touch something, and heed a veto."""
        steadied = stick.orders[1]
        self._turn += (meant.imag - self._turn) * -math.expm1(-moment.seconds / AVERAGES[0])
        self._waited += moment.seconds
        if self._renewal.is_due(stick.time):
            self.fade(self._waited)
            self._waited = 0.0
            # A slow path takes seconds to drive, so only its near stretch is yet a collision.
            stretches = 1 if stick.slow_and_straight else None
            crowding = moment.crowding()[:stretches, nearest_option(meant)].tolist()
            self._hits = max(crowding[:2]) > HIT
            if max(crowding) > TOUCH:
                self._renew(stick, meant, moment, belief, limits)
        if "veto" not in self._without:
            # A turn counts only as far as both readings agree, so a swing of either is no veto.
            turn = sorted((0.0, steadied.imag, self._turn))[1]
            self.vetoed = self._counter.follow(stick.time, turn, self.change.imag)
            if self._counter.forbids(stick.time, self.change.imag):
                self.change = complex(min(self.change.real, -WAITING * meant.real))

    def _renew(self, stick: OrderHistory, meant: complex, moment: Moment, belief: Laplace, limits: Envelope) -> None:
        grazing, enclosed = moment.overlap(stick.orders[1])
        if stick.deliberate and not grazing:
            return
        change, gain = propose(belief, meant, moment.crowding(), enclosed, limits)
        safe = grazing or enclosed or "game" in self._without
        if not (safe or worth_the_unseen(gain, change.imag, stick.orders[1].imag)):
            change = complex(min(change.real, 0.0), self.change.imag)
        self.change, self.may_swerve, self._enclosed = change, enclosed, enclosed
