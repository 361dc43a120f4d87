"""The prior over the turn that an operator wants: people want paths that are clear."""

import math
from functools import cached_property

import numpy as np

from obedience_ros.teleop.base.kinematics import TOLERANCE, Motion, Pose
from obedience_ros.teleop.sensing.people.track import WALKING
from obedience_ros.teleop.sensing.situation import Layer, Situation
from obedience_ros.teleop.settings import AssistantSettings
from obedience_ros.teleop.steering.order_history import TINY
from obedience_ros.teleop.steering.paths import FIRST, GAPS, SECOND, STRETCHES, Paths
from obedience_ros.teleop.steering.tuning import LAG, LENGTH, LOOKAHEAD
from obedience_ros.teleop.yielding import BODY

TURNS = np.linspace(-1, 1, 81)
"""The turns on which every distribution is kept, as shares of the limit."""
_SECOND_PRIOR = np.exp(-((SECOND / SECOND[-1]) ** 2))
_BODY = BODY * np.exp(1j * np.arange(0, math.tau, 0.5))


class Outlook:
    """What lies along the paths at one moment. The geometry is worked out only if it is asked for, and then once.

    Args:
        settings: The robot's limits.
        paths: The tables for the whole outline, and for the outline that overhangs must miss.
        situation: The robot's velocity and surroundings.
        order: The order, as shares of the limits. Its speed and direction choose the paths.
    """

    def __init__(
        self, settings: AssistantSettings, paths: tuple[Paths, Paths], situation: Situation, order: Motion
    ) -> None:
        self._settings, (self._paths, self._upper_paths), self.situation = settings, paths, situation
        self.travel = complex(order.speed, order.sideways * settings.holonomic) * settings.max_speed
        """In m/s, forwards + i·to the left."""
        self.moving = abs(self.travel) > TOLERANCE * settings.max_speed

    @cached_property
    def fixtures(self) -> Layer:
        """The obstacles, less the legs of walkers, who will have moved on."""
        obstacles = self.situation.obstacles
        for person in self.situation.people:
            if abs(person.velocity) > WALKING:
                obstacles = obstacles.where(np.abs(obstacles.points - person.position) > 2 * BODY)
        return obstacles

    @cached_property
    def closeness(self) -> np.ndarray:
        """`Paths.closeness` for obstacles, overhangs, drops and people, as they will lie when a command has acted."""
        situation = self.situation
        then = Pose().seen_from(Pose().after(situation.velocity, self._settings.reaction_time + LAG))
        bodies = [self._meeting_place(person.position, person.velocity) + _BODY for person in situation.people]
        points = np.concatenate((self.fixtures.points, situation.drops.points, *bodies))
        closeness = self._paths.closeness(then.place(points), self.travel)
        if len(situation.overhangs.points):
            return np.maximum(
                closeness, self._upper_paths.closeness(then.place(situation.overhangs.points), self.travel)
            )
        return closeness

    def log_prior(self, comfort: float, touch_cost: float, discount: float) -> np.ndarray:
        """For each of `TURNS`, the log of the chance that a path which starts so is wanted. It is 0 in open space.

        A path's cost is touch_cost · Σₖ discountᵏ · (1 − gapₖ / comfort)² over its stretches, and its prior is
        exp(−cost). That is averaged over the second turns, with most weight on none.

        Args:
            comfort: The gap, in body widths, beyond which a stretch costs nothing.
            touch_cost: The cost of a touch on the first stretch.
            discount: How much each later stretch counts, beside the one before.
        """
        paths, speed = self._paths, abs(self.travel)
        later = (LENGTH * paths.width + LOOKAHEAD * speed - paths.first_leg) / paths.stretch
        weights = [touch_cost * discount**k * min(max(later + 1 - k, 0.0), 1.0) for k in range(STRETCHES)]
        costs = (np.minimum(np.maximum(1 - GAPS / comfort, 0.0), 1.5) ** 2).take(self.closeness)
        priors = np.exp(-np.dot(weights, costs.reshape(STRETCHES, -1))).reshape(len(FIRST), -1)
        # A turn lasts until the first leg is driven, but at a crawl nobody means one to last for much over a second.
        angles = TURNS * (self._settings.max_turn / math.hypot(speed / paths.first_leg, 1.0))
        return np.interp(angles, FIRST, np.log(priors @ _SECOND_PRIOR / _SECOND_PRIOR.sum()))

    def is_watched(self, turn: float) -> bool:
        """Whether a sensor faces the space to which a turn of this sign would take the robot. Unknown is not free."""
        ahead = self.travel / abs(self.travel) * (self.situation.obstacles.outline.reach + self._paths.first_leg)
        return self.situation.watches(ahead * np.exp(1j * math.copysign(1.0, turn) * FIRST[FIRST > 0] / 2))

    def _meeting_place(self, position: complex, velocity: complex) -> complex:
        """Where a person will be when the robot draws level with them. That is far off if it is not gaining on them."""
        along = self.travel.conjugate()
        gaining = max(((self.travel - velocity) * along).real, TINY)
        return position + velocity * max((position * along).real, 0.0) / gaining
