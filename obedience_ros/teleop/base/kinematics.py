"""Velocities, the poses that they lead to, and what a base can do."""

import cmath
import math
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import accumulate
from typing import Any, NamedTuple, TypeVar

import numpy as np

from obedience_ros.errors import InputError
from obedience_ros.teleop.base.settings import BodySettings

N = TypeVar("N", float, complex)
TOLERANCE = 0.05
"""The share of the limits within which a command counts as the order, and an order as neutral."""


class Motion(NamedTuple):
    """An order, a command or a velocity: m/s forwards, rad/s to the left, and m/s to the left."""

    speed: float = 0.0
    turn: float = 0.0
    sideways: float = 0.0

    @classmethod
    def of(cls, name: str, pair: Sequence[float], sideways: float) -> "Motion":
        """From a caller's (speed, turn).

        Args:
            name: The argument's name, for an error.
            pair: The speed and the turn.
            sideways: The speed to the left.
        """
        try:
            speed, turn = pair.tolist() if isinstance(pair, np.ndarray) else pair
            return cls(float(speed), float(turn), float(sideways))
        except (TypeError, ValueError):
            raise InputError(f"{name} must be a pair of numbers, speed and turn, not {pair!r:.80}") from None

    def scaled(self, share: float) -> "Motion":
        return Motion(self.speed * share, self.turn * share, self.sideways * share)

    def times(self, gains: "Motion") -> "Motion":
        return Motion(self.speed * gains.speed, self.turn * gains.turn, self.sideways * gains.sideways)

    def faster(self, other: "Motion") -> "Motion":
        """On each axis, whichever of the two is larger in size."""
        return Motion(*map(partial(max, key=abs), self, other))

    def midway_to(self, other: "Motion") -> "Motion":
        return Motion(
            (self.speed + other.speed) / 2, (self.turn + other.turn) / 2, (self.sideways + other.sideways) / 2
        )

    def pace(self, reach: float) -> float:
        """No point within `reach` metres of the base moves faster than this."""
        return math.hypot(self.speed, self.sideways) + reach * abs(self.turn)


class Pose(NamedTuple):
    """Where one frame lies in another. Both numbers are complex, and `facing` has length one."""

    position: complex = 0j
    facing: complex = 1 + 0j

    def after(self, motion: Motion, seconds: float) -> "Pose":
        half_turn = cmath.exp(0.5j * motion.turn * seconds)
        travel = complex(motion.speed, motion.sideways) * seconds * half_turn
        return Pose(self.position + self.facing * travel, self.facing * (half_turn * half_turn))

    def then(self, step: "Pose") -> "Pose":
        return Pose(self.position + self.facing * step.position, self.facing * step.facing)

    def seen_from(self, viewer: "Pose") -> "Pose":
        return Pose((self.position - viewer.position) / viewer.facing, self.facing / viewer.facing)

    def place(self, points: np.ndarray) -> np.ndarray:
        """Points of this frame, in the outer one."""
        return points * self.facing + self.position


STILL = Motion()


def approach(value: N, goal: N, most: float) -> N:
    """A value after one limited step.

    Args:
        value: Where it is.
        goal: What it moves towards.
        most: The size of the largest step.
    """
    gap = abs(goal - value)
    return goal if gap <= most else value + (goal - value) / gap * most


def read_twist(message: Any) -> Motion:
    """From a `Twist`, or a message that wraps one."""
    twist = getattr(message, "twist", message)
    return Motion(twist.linear.x, twist.angular.z, twist.linear.y)


class Kinematics:
    """What a base can do, and where its commands take it. This one can spin; `bases.py` lists the others.

    It passes a sideways command on, but cannot be counted on to follow it unless `holonomic`.
    """

    keeps_arc = False
    """Whether the base may hold its wheels' angle while it brakes, and so go on turning until it is at rest."""

    def __init__(self, limits: BodySettings) -> None:
        self.limits, self.holonomic = limits, limits.holonomic
        self._unconstrained = type(self).constrain is Kinematics.constrain

    def constrain(self, travel: Any, turn: Any) -> tuple[Any, Any]:
        """The nearest motion that the wheels allow, never faster on any axis.

        `travel` is speed + i·sideways. Both may be numbers or arrays.
        """
        return travel, turn

    def feasible(self, motion: Motion) -> Motion:
        """`constrain`, for a `Motion`."""
        if self._unconstrained:
            return motion
        travel, turn = self.constrain(complex(motion.speed, motion.sideways), motion.turn)
        return Motion(travel.real, float(turn), travel.imag)

    def limit(self, order: Motion) -> Motion:
        """The order within the base's top speeds. All axes are scaled alike, so that the path is kept."""
        top, order = self.limits, self.feasible(order)
        if (travel := math.hypot(order.speed, order.sideways)) > top.max_speed:
            order = Motion(*(axis / travel * top.max_speed for axis in order))
        if abs(order.turn) > top.max_turn:
            order = Motion(*(axis / abs(order.turn) * top.max_turn for axis in order))
        if order.speed < 0 and -order.speed > top.reverse_speed:
            order = Motion(*(axis / -order.speed * top.reverse_speed for axis in order))
        return order

    def alike(self, one: Motion, other: Motion, tolerance: float = TOLERANCE) -> bool:
        """Whether two motions are nearly the same.

        Args:
            one: A motion.
            other: Another.
            tolerance: The share of the limits by which they may differ on each axis.
        """
        travel, turn = tolerance * self.limits.max_speed, tolerance * self.limits.max_turn
        return (
            abs(one.speed - other.speed) <= travel
            and abs(one.turn - other.turn) <= turn
            and abs(one.sideways - other.sideways) <= travel
        )

    def accelerate(self, velocity: Motion, command: Motion, seconds: float) -> Motion:
        """The velocity after following a command.

        Args:
            velocity: The velocity before.
            command: What the base is told.
            seconds: For how long.
        """
        (speed, turn, sideways), limits = velocity, self.limits
        travel = approach(speed + 1j * sideways, command.speed + 1j * command.sideways, limits.max_accel * seconds)
        turn = approach(turn, command.turn, limits.max_turn_accel * seconds)
        return self.feasible(Motion(travel.real, turn, travel.imag))

    def braking_time(self, velocity: Motion) -> float:
        """Seconds to come to rest."""
        travel = math.hypot(velocity.speed, velocity.sideways)
        return max(travel / self.limits.max_accel, abs(velocity.turn) / self.limits.max_turn_accel)

    def braking_paths(
        self,
        velocity: Motion,
        command: Motion,
        delay: np.ndarray,
        hold: np.ndarray,
        turn_factor: np.ndarray,
        tick: float,
        count: int,
    ) -> tuple[np.ndarray, np.ndarray]:
        """The complex positions and facings along paths that follow a command and then brake to rest.

        The three arrays are columns, with a row for each path.

        Args:
            velocity: The velocity at the start.
            command: What the base is told.
            delay: The seconds for which it keeps `velocity`.
            hold: The seconds for which it then follows `command`.
            turn_factor: The turn changes at this many times `max_turn_accel`.
            tick: The seconds between two poses.
            count: The number of poses on each path.
        """
        since = np.arange(0.5, count) * tick - delay
        braking = np.maximum(since - hold, 0.0)
        following = np.maximum(since, 0.0) - braking

        def ramp(start: complex, goal: complex, rate: Any) -> Any:
            gap = abs(goal - start)
            return start + (goal - start) / gap * np.minimum(rate * following, gap) if gap else start

        accel, turn_accel = self.limits.max_accel, turn_factor * self.limits.max_turn_accel
        travel = ramp(complex(velocity.speed, velocity.sideways), complex(command.speed, command.sideways), accel)
        turn = ramp(velocity.turn, command.turn, turn_accel)
        travel_left = np.maximum(1 - accel * braking / (abs(travel) + 1e-12), 0.0)
        turn_left = np.maximum(1 - turn_accel * braking / (abs(turn) + 1e-12), 0.0)
        if self.keeps_arc:
            turn_left = np.where(turn_factor > 1, turn_left, np.maximum(turn_left, travel_left))
        travel, turn = self.constrain(travel * travel_left, turn * turn_left)
        half_turns = np.exp(0.5j * tick * turn)
        facings = (half_turns * half_turns).cumprod(1)
        return (travel * tick * facings / half_turns).cumsum(1), facings

    def follow(self, commands: Iterable[Motion], seconds: float) -> list[Pose]:
        """The pose after each of these commands, for a base that takes each up at once and holds it for `seconds`."""
        return list(accumulate(map(self.feasible, commands), partial(Pose.after, seconds=seconds), initial=Pose()))[1:]
