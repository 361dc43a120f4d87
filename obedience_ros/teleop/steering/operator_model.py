"""What is learnt about one operator: what they mean, how much they need help, and whether that model holds."""

import math
from functools import reduce
from typing import Any

import numpy as np

from obedience_ros import schema
from obedience_ros.policy.detector import Detector
from obedience_ros.teleop.steering import tuning
from obedience_ros.teleop.steering.need import Need
from obedience_ros.teleop.steering.order_history import OrderHistory
from obedience_ros.teleop.steering.outlook import Outlook
from obedience_ros.teleop.steering.posterior import likelihood
from obedience_ros.teleop.steering.predictor import FEATURES, Predictor, pulls
from obedience_ros.teleop.steering.profile import MIGRATIONS, Profile
from obedience_ros.teleop.steering.tremor import Tremor


class OperatorModel:
    def __init__(self) -> None:
        self.predictor, self.need, self.tremor = Predictor(), Need(), Tremor()
        self.detector = Detector(tuning.BURN_IN, tuning.TOLERANCE, window=tuning.CHECKS_KEPT, recovery=tuning.RECOVERY)
        self.rounds = self._explained = 0
        self.preferences: dict[str, Any] = {}

    def follow(self, seconds: float, history: OrderHistory) -> None:
        """Take in an order, and learn from the rounds whose hindsight has come."""
        if not history.stale:
            self.tremor.observe(seconds, history)
        rough = min(math.sqrt(self.tremor.roughness) / tuning.ROUGH, 1.0)
        hindsight = tuning.LONG_HINDSIGHT + (tuning.SHORT_HINDSIGHT - tuning.LONG_HINDSIGHT) * rough
        while history.unlabelled and history.time - history.unlabelled[0][0] >= hindsight:
            self.predictor.learn(*history.unlabelled.popleft()[1:], history.recent_mean())

    def count_round(self, history: OrderHistory, outlook: Outlook, helped: bool) -> None:
        """Learn from the latest order, and check the model against it.

        Args:
            history: The orders so far.
            outlook: What lies along the paths.
            helped: Whether help is being given.
        """
        explained, settled = True, history.turns[1]
        if history.order.speed > 0:
            history.unlabelled.append((history.time, pulls(history), history.order, history.sustained_turn))
        if self.tremor.hertz:
            self.need.observe_tremor()
        if outlook.moving:
            log_prior = outlook.log_prior(tuning.LEARNING_COMFORT, tuning.LEARNING_COST, tuning.LEARNING_DISCOUNT)
            turn, direction = (history.order.turn + settled) / 2, math.copysign(1.0, history.brief.speed)
            self.need.observe(turn, history.noise_limit, log_prior, direction, helped)
            explained = likelihood(settled, tuning.NOISES[0], 0.0) @ np.exp(log_prior) > tuning.EXPLAINED
        self._check(bool(explained))

    def _check(self, explained: bool) -> None:
        """A check of the detector passes if, in most of its rounds, a clear path lay near the order.

        Every turn is undominated, so Eq. 3's own check would pass anyone. This one fails for random orders among
        obstacles, and for a purpose that the model lacks.
        """
        self.rounds, self._explained = self.rounds + 1, self._explained + explained
        if self.rounds % tuning.CHECK == 0:
            self.detector.observe(2 * self._explained > tuning.CHECK)
            self._explained = 0

    def state(self) -> dict[str, Any]:
        """What was learnt, ready for JSON."""
        return schema.plain(
            Profile(
                features=list(FEATURES),
                belief={"mean": self.predictor.mean, "covariance": self.predictor.covariance},
                log_odds=self.need.log_odds.tolist(),
                detector=self.detector.state(),
                rounds=self.rounds,
                explained=self._explained,
                tremor=self.tremor,
                preferences=self.preferences,
            )
        )

    def restore(self, state: Any) -> None:
        """Take up a `state()` of this release or an earlier one, or raise `InputError` and change nothing."""
        source, predictor = "the driving profile", Predictor()
        latest = reduce(lambda old, migrate: migrate(old), MIGRATIONS, schema.read(dict[str, Any], state, source))
        profile = schema.read(Profile, latest, source)
        predictor.adopt(profile.features, profile.belief)
        self.detector.restore(profile.detector)
        self.predictor, self.need, self.preferences = predictor, Need(np.array(profile.log_odds)), profile.preferences
        self.rounds, self._explained, self.tremor = profile.rounds, profile.explained, profile.tremor
