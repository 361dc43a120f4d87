"""The assistant: an order and a scan go in, and a command comes out."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from numpy.typing import ArrayLike

from obedience_ros.errors import InputError, UnknownNameError
from obedience_ros.teleop.base.bases import kinematics_for
from obedience_ros.teleop.base.footprint import Footprint
from obedience_ros.teleop.base.kinematics import STILL, Motion
from obedience_ros.teleop.guard import OBSTACLE, Guard, Verdict
from obedience_ros.teleop.preferences import check_changes, with_preferences
from obedience_ros.teleop.report import Mode, Step, Summary, explain, summarise
from obedience_ros.teleop.sensing.memory import Sees
from obedience_ros.teleop.sensing.perception import PAUSE, Perception
from obedience_ros.teleop.settings import AssistantSettings
from obedience_ros.teleop.steering.operator_model import OperatorModel
from obedience_ros.teleop.steering.steering import PARTS, Steering

ABSURD = 100.0
"""An order of this many times the limit is a fault: it is limited and guarded, but teaches nothing."""
OBEDIENCE_MEMORY = 30.0
FIRST_PERIOD = 0.2
"""Seconds for which a command is taken to stand, until the rate of orders is known."""


class Assistant:
    """Assisted driving for one operator.

    Args:
        without: Names in `PARTS` to leave out, for an ablation.
        settings: The fields of `AssistantSettings`. Either `footprint` or `radius` is required.

    Raises:
        SettingError: For an unknown name, or a value out of range.
    """

    def __init__(self, *, without: Collection[str] = (), **settings: Any) -> None:
        for part in without:
            if part not in PARTS:
                raise UnknownNameError("part", part, PARTS)
        self.settings = limits = AssistantSettings.parse(settings)
        self.footprint = Footprint(limits)
        self.kinematics = kinematics_for(limits)
        self._guard = Guard(limits, self.footprint, self.kinematics)
        self._steering = Steering(limits, self.kinematics, self._guard, without)
        self.perception = Perception(limits, self.footprint, self.kinematics, self._steering.paths.range)
        self._time, self._period = -math.inf, FIRST_PERIOD
        self.use(OperatorModel())

    def step(self, *args: Any, **keywords: Any) -> Step:
        """`respond`, then `reflect`."""
        step = self.respond(*args, **keywords)
        self.reflect()
        return step

    def respond(
        self,
        time: float,
        order: Sequence[float],
        velocity: Sequence[float] | None,
        points: ArrayLike | None,
        insist: bool = False,
        *,
        scan_age: float = 0.0,
        pose: Sequence[float] | None = None,
        sideways: float = 0.0,
        sideways_velocity: float = 0.0,
        sees: Sees | None = None,
    ) -> Step:
        """Choose the command for an order.

        Args:
            time: Seconds on a steady clock.
            order: Speed in m/s and turn in rad/s; `sideways` adds m/s to the left.
            velocity: The same as measured, with `sideways_velocity`. If None, the robot moves as commanded.
            points: Rows of x, y in the base frame as it was `scan_age` seconds ago. None if there is no scan.
            insist: Whether the operator is holding `insist`.
            pose: The odometry's x, y and yaw. If None, the velocity is integrated.
            sees: The lidars' field of view. If None, it is inferred from the points.

        Raises:
            InputError: If the time is not finite, or an argument has the wrong shape.
        """
        if not math.isfinite(time):
            raise InputError(f"time must be finite, not {time}")
        asked = Motion.of("order", order, sideways)
        measured = None if velocity is None else Motion.of("velocity", velocity, sideways_velocity)
        self.perception.update(float(time), measured, pose, points, scan_age, sees)
        return self.decide(float(time), asked, insist)

    def decide(self, time: float, asked: Motion, insist: bool, latched: bool = False) -> Step:
        """`respond`, for a caller that has brought `perception` up to this time. A `latched` insist is not held."""
        seconds, self._time = time - self._time, time
        if not 0 <= seconds < PAUSE:
            seconds, self._period = 0.0, max(self._period, FIRST_PERIOD)
            self._steering.release()
        self._period = max(seconds, self._period * math.exp(-seconds))
        vetoed = insist and self._steering.veto(time)
        (command, reason), mode = self._choose(seconds, asked, insist, latched)
        self.perception.command, obeyed = command, self.kinematics.alike(command, asked)
        if any(asked):
            self._obedience += (obeyed - self._obedience) * seconds / OBEDIENCE_MEMORY
        reason = reason or explain(mode, command, self._steering.room.change)
        return Step(command[:2], command.sideways, mode, obeyed, reason, vetoed or self._steering.room.vetoed)

    def reflect(self) -> None:
        """Learn from the last order. It is apart from `respond` so that the command need not wait for it."""
        self._steering.reflect()

    def veto(self) -> None:
        """Count a stop against a correction just made."""
        self._steering.veto(self._time)

    def summary(self) -> Summary:
        return summarise(self._steering, self._obedience, self.in_force)

    def state(self) -> dict[str, Any]:
        """What was learnt, ready for JSON."""
        return self._steering.model.state()

    def restore(self, state: Mapping[str, Any], keep_recent: bool = False) -> None:
        """Take up a `state()`, or raise InputError and change nothing. `keep_recent` carries on with the same push."""
        self._steering.model.restore(state)
        if not keep_recent:
            self.use(self._steering.model)

    def adjust(self, **preferences: Any) -> None:
        """Set `steering`, or lower `max_speed`, `max_reverse` or `max_turn`, for this operator. `state()` keeps them.

        Raises:
            SettingError: For any other name, a bad value, or a limit above the one that the assistant started with.
        """
        changes = check_changes(self.settings, preferences)
        self._steering.model.preferences.update(changes)
        self._enforce(replace(self.in_force, **changes))

    def preference(self, name: str) -> Any:
        """The value in force of a setting that `adjust` takes."""
        return getattr(self.in_force, "reverse_speed" if name == "max_reverse" else name)

    def use(self, operator: OperatorModel) -> None:
        """Serve this operator from now on. What is known of the world stays."""
        self._steering.release()
        self._steering.model, self._obedience = operator, 1.0
        self._enforce(with_preferences(self.settings, operator.preferences))

    def _enforce(self, settings: AssistantSettings) -> None:
        self.in_force, self._permitted = settings, kinematics_for(settings)
        self._steering.mode, self._steering.base = settings.steering, self._permitted
        self._steering.release()

    def _choose(self, seconds: float, asked: Motion, insist: bool, latched: bool) -> tuple[Verdict, Mode]:
        limits, steering, guard = self.settings, self._steering, self._guard
        if not all(map(math.isfinite, asked)):
            steering.release()
            return Verdict(STILL), Mode.BAD_ORDER
        order, situation = self._permitted.limit(asked), self.perception.situation(self._period)
        absurd = abs(asked.speed) / limits.max_speed + abs(asked.turn) / limits.max_turn > ABSURD
        if insist or absurd or order == STILL or situation.blind:
            steering.release(let_go=order == STILL and not insist)
            verdict = guard.enforce(order, situation, insist, guard.slow, latched)
        else:
            steered = self._permitted.limit(steering.steer(self._time, seconds, order, situation))
            verdict = guard.enforce(steered, situation, insist, steering.evade)
            if steering.standing_off and not verdict.reason:
                verdict = verdict._replace(reason=OBSTACLE[0])
        if situation.blind:
            return verdict, Mode.NO_SCAN
        if order == STILL or insist:
            return verdict, Mode.IDLE if order == STILL else Mode.INSISTING
        if verdict.reason:
            return verdict, Mode.BRAKING
        return verdict, self._standing() if verdict.command == order else Mode.ASSISTING

    def _standing(self) -> Mode:
        """Why an order is being obeyed."""
        if self._steering.model.detector.burning_in and not self._steering.may_steady and self._steering.mode == "auto":
            return Mode.BURN_IN
        return Mode.IN_DOUBT if self._steering.in_doubt else Mode.OBEYING
