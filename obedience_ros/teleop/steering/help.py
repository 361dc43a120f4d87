"""The help for one push of the stick: the order is steadied, then steered, and then smoothed."""

import math
from collections.abc import Collection

import numpy as np

from obedience_ros.teleop.base.kinematics import Motion, approach
from obedience_ros.teleop.steering.operator_model import OperatorModel
from obedience_ros.teleop.steering.order_history import OrderHistory, Period
from obedience_ros.teleop.steering.outlook import Outlook
from obedience_ros.teleop.steering.posterior import correction, likelihood
from obedience_ros.teleop.steering.predictor import Predictor, pulls
from obedience_ros.teleop.steering.smoothing import SETTLED, Smoothing
from obedience_ros.teleop.steering.tuning import (
    AVERAGES,
    COMFORT,
    DISCOUNT,
    FADE,
    HELD,
    PERSISTENCE,
    ROUND,
    STEADIED_NOISE,
    TOUCH_COST,
    TRIM,
)
from obedience_ros.teleop.steering.veto import CounterSteering


class Help:
    """Every motion here is in shares of the limits.

    Args:
        model: What has been learnt about the operator.
        velocity: The robot's, from which the smoothing starts.
        without: The parts that an ablation leaves out.

    Attributes:
        steered: What was added to the steadied turn to keep clear, positive to the left.
        refused: Whether the last order completed a veto of that. `vetoed` also covers a veto of the steadying.
    """

    def __init__(self, model: OperatorModel, velocity: Motion, without: Collection[str]) -> None:
        self._model, self._without, self._smoothing = model, without, Smoothing(velocity)
        self.steered, self.refused, self.vetoed = 0.0, False, False
        self._renewal, self._correction, self._crowded_at = Period(ROUND / 2), 0.0, -math.inf
        self._share, self._brief_meant, self._against_steadying, self._against_steering = (
            1.0,
            0.0,
            CounterSteering(),
            CounterSteering(),
        )

    def command(self, seconds: float, history: OrderHistory, outlook: Outlook) -> Motion:
        """The command for the latest order.

        Args:
            seconds: Since the order before.
            history: The orders so far.
            outlook: What lies along the paths.
        """
        time, renews = history.time, self._renewal.is_due(history.time)
        if renews and outlook.closeness.any():
            self._crowded_at = time
        in_the_open = time - self._crowded_at > FADE
        meant = self._steady(seconds, history, in_the_open)
        if renews:
            self._correction = self._correct(meant.turn, history, outlook) if self._crowded_at == time else 0.0
        self._heed_vetoes(seconds, history, meant.turn)
        self.steered = self._correction if self._correction * self._against_steering.side >= 0 else 0.0
        if self.steered * meant.turn < 0:  # The firmer a turn is beside this operator's noise, the less it is opposed.
            self.steered *= math.exp(-((meant.turn / self._model.need.noise / 2) ** 2))
        # The speed is clipped only after smoothing, or a slow hand that shakes through zero would drag it down.
        smooth = self._smoothing.follow(seconds, meant._replace(turn=min(max(meant.turn + self.steered, -1.0), 1.0)))
        return history.order if in_the_open and not self._model.tremor.hertz else history.permitted(smooth)

    def _steady(self, seconds: float, history: OrderHistory, in_the_open: bool) -> Motion:
        """What the operator means. In open space, or once steadying has faded, that is the order less any tremor."""
        order, shaky, side = history.order, self._model.tremor.hertz, self._against_steadying.side
        if "steadying" in self._without:
            return order
        fading = side or (history.held and history.age > HELD)
        self._share = max(self._share - seconds / FADE, 0.0) if fading else 1.0
        # The first few rounds can throw the weights far out.
        unlearnt = self._model.detector.burning_in or "learning" in self._without
        change, plain = (
            complex((Predictor() if unlearnt else self._model.predictor).mean @ pulls(history)),
            # A tremor is averaged over half of one swing, or over the shortest average if that is longer.
            float(np.interp(1 / (2 * shaky), AVERAGES, history.turns)) if shaky else order.turn,
        )
        # Under a veto the turn may still be eased while steadying fades, but it is never reversed.
        predicted = order.turn + change.imag if (order.turn + change.imag) * side >= 0 else 0.0
        turn = plain + (0.0 if in_the_open else self._share) * (predicted - plain)
        speed = order.speed + change.real + (history.clipped_speed if shaky else 0.0)
        return Motion(speed, min(max(turn, -1.0), 1.0), history.brief.sideways)

    def _correct(self, turn: float, history: OrderHistory, outlook: Outlook) -> float:
        """What the posterior adds to the steadied turn. A spin has no path, and is left alone."""
        if "room" in self._without or not outlook.moving:
            return 0.0
        need = self._model.need
        # A held turn is only ever made to glance off what is near, and is not steered round what lies farther on.
        bias, discount = (0.0, 0.0) if history.held else (need.bias * math.copysign(1, history.brief.speed), DISCOUNT)
        # An error, such as a misjudged gap, lasts for a while, so the estimate starts from what is left of the last.
        carried = PERSISTENCE * self._correction
        chances = likelihood(turn + carried, min(STEADIED_NOISE * need.noise, history.noise_limit), bias)
        change = approach(0.0, carried + correction(chances, outlook.log_prior(COMFORT, TOUCH_COST, discount)), TRIM)
        return change if abs(change) > SETTLED and outlook.is_watched(change) else 0.0

    def _heed_vetoes(self, seconds: float, history: OrderHistory, meant: float) -> None:
        self._brief_meant += (meant - self._brief_meant) * -math.expm1(-seconds / AVERAGES[0])
        if "veto" not in self._without:
            brief, settled, *_ = history.turns
            self.refused = self._against_steering.follow(seconds, (self._brief_meant, settled), self._correction)
            eased = self._brief_meant - min(brief, settled, key=abs)
            self.vetoed = self._against_steadying.follow(seconds, (brief, settled), eased) or self.refused
