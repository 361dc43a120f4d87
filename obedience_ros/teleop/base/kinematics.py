"""Velocities, the poses that they lead to, and what a base can do."""

import cmath
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from obedience_ros.errors import InputError
from obedience_ros.teleop.base.settings import BodySettings

TOLERANCE = 0.05
"""The share of the limits within which a command counts as the order, and an order as neutral."""


class Motion(NamedTuple):
    """An order, a command or a velocity: m/s forwards, rad/s to the left, and m/s to the left."""

    speed: float = 0.0
    turn: float = 0.0
    sideways: float = 0.0

    @classmethod
    def of(cls, name: str, pair: Sequence[float], sideways: float) -> "Motion":
        """From a caller's (speed, turn)."""
        try:
            speed, turn = pair
            return cls(float(speed), float(turn), float(sideways))
        except (TypeError, ValueError):
            raise InputError(f"{name} must be a pair of numbers, speed and turn, not {pair!r:.80}") from None

    def scaled(self, share: float) -> "Motion":
        return Motion(self.speed * share, self.turn * share, self.sideways * share)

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


def approach(value: float, goal: float, most: float) -> float:
    """Move `value` towards `goal` by at most `most`."""
    return value + most if goal > value + most else value - most if goal < value - most else goal


def read_twist(message: Any) -> Motion:
    """From a `Twist`, or a message that wraps one."""
    twist = getattr(message, "twist", message)
    return Motion(twist.linear.x, twist.angular.z, twist.linear.y)


class Kinematics:
    """What a base can do, and where its commands take it."""

    def __init__(self, limits: BodySettings) -> None:
        self.limits = limits

    def limit(self, order: Motion) -> Motion:
        """The order within the base's top speeds."""
        top = self.limits
        speed = min(max(order.speed, -top.reverse_speed), top.max_speed)
        return Motion(speed, approach(0.0, order.turn, top.max_turn), approach(0.0, order.sideways, top.max_speed))

    def alike(self, one: Motion, other: Motion) -> bool:
        """Whether two motions differ by at most `TOLERANCE` of the limits on every axis."""
        travel, turn = TOLERANCE * self.limits.max_speed, TOLERANCE * self.limits.max_turn
        return all(abs(a - b) <= most for a, b, most in zip(one, other, (travel, turn, travel), strict=True))

    def accelerate(self, velocity: Motion, command: Motion, seconds: float, turn_factor: float = 1.0) -> Motion:
        """The velocity after following a command, with `turn_factor` times the rated turn acceleration."""
        travel, turn = self.limits.max_accel * seconds, turn_factor * self.limits.max_turn_accel * seconds
        return Motion(*map(approach, velocity, command, (travel, turn, travel)))

    def braking_time(self, velocity: Motion) -> float:
        """Seconds to come to rest."""
        travel = math.hypot(velocity.speed, velocity.sideways)
        return max(travel / self.limits.max_accel, abs(velocity.turn) / self.limits.max_turn_accel)

    def roll_out(
        self, velocity: Motion, plan: Sequence[tuple[Motion, float]], reach: float, spacing: float, turn_factor: float
    ) -> list[complex]:
        """Follow each command of the plan for its seconds, and then brake to rest.

        No part of a body within `reach` of the base moves more than `spacing` between two poses. Each pose is three
        numbers: its position, the conjugate of its facing, and how far any part of the body has moved.
        """
        pose, moved = Pose(), 0.0
        path: list[complex] = []
        for command, seconds in (*plan, (STILL, math.inf)):
            seconds = self.braking_time(velocity) if seconds == math.inf else seconds
            while seconds > 1e-9 and (pace := max(command.pace(reach), velocity.pace(reach))):
                tick = min(seconds, spacing / pace)
                seconds -= tick
                before, velocity = velocity, self.accelerate(velocity, command, tick, turn_factor)
                mean = before.midway_to(velocity)
                pose, moved = pose.after(mean, tick), moved + mean.pace(reach) * tick
                path += pose.position, pose.facing.conjugate(), moved
        return path
