"""The reacher: an order, the tool's pose and the goals go in, and a command comes out."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from obedience_ros.errors import InputError
from obedience_ros.irl.checks import Array
from obedience_ros.reach.correction import correct
from obedience_ros.reach.operator_model import ArmOperatorModel
from obedience_ros.reach.poses import OrderAxes, read_pose
from obedience_ros.reach.reach import Reach
from obedience_ros.reach.report import ReachMode, ReachStep, ReachSummary
from obedience_ros.reach.settings import ReacherSettings
from obedience_ros.teleop.preferences import with_preferences

ALIKE = 0.05
"""A command within this share of the limits of its order has obeyed it."""
VETO_WINDOW = 1.0  # s


class Reacher:
    """Assisted reaching for one operator. The keywords are the fields of `ReacherSettings`.

    Raises:
        SettingError: For an unknown keyword, or a value out of range.
    """

    _reach: Reach
    _in_force: ReacherSettings

    def __init__(self, **settings: Any) -> None:
        self.settings = ReacherSettings.parse(settings)
        self._tops = [self.settings.max_speed] * 3 + [self.settings.max_turn] * 3
        self._limits = np.array(self._tops)
        self._base_axes, self._time = OrderAxes.of(self._limits), -math.inf
        self.use(ArmOperatorModel())

    def step(
        self,
        time: float,
        order: ArrayLike,
        tool: ArrayLike | None,
        goals: ArrayLike | None,
        insist: bool = False,
        *,
        order_frame: ArrayLike | None = None,
    ) -> ReachStep:
        """Choose the command for an order. With no usable `tool` or `goals`, it obeys, and the step's reason says why.

        Args:
            time: Seconds on a steady clock.
            order: Linear velocity in m/s, then angular velocity in rad/s, about the tool.
            tool: Its x, y, z in metres and a quaternion's x, y, z, w, in the base frame. None if unknown or stale.
            goals: Up to 1,000 such rows. They may differ from step to step.
            insist: Whether the operator is holding `insist`.
            order_frame: The pose of the frame that the order and the command are in, such as `tool`. None for the base.

        Raises:
            InputError: If the time is not finite, or the order is not six numbers.
        """
        asked = _read_order(time, order)
        if self._reach.is_over(time):
            self._reach.finish()
            self._reach = Reach(self._operator, self.settings.reaction_time)
        self._time, reach, numbers = time, self._reach, asked.tolist()
        if not all(map(math.isfinite, numbers)):
            return ReachStep((0.0,) * 6, ReachMode.BAD_ORDER, False, "stopping, because the order is not finite")
        if insist:
            self.veto()
        limited, moving = self._limit(numbers), any(numbers)
        shares = command = np.array(limited) / self._limits
        reach.tracked &= not moving
        try:
            pose, axes = read_pose("tool's pose", tool), self._base_axes
            if order_frame is not None:
                axes = OrderAxes.of(self._limits, read_pose("order's frame", order_frame)[3:])
            reach.observe(time, shares, pose, goals, axes)
        except InputError as error:
            return ReachStep(limited, ReachMode.NO_GOALS, self._alike(limited, numbers), f"obeying, because {error}")
        if not (standing := self._reason_to_obey(moving, insist)):
            command = correct(shares, reach, self.settings.floor_height, self._in_force.steering != "never")
        reach.history.record_command(command, axes.to_base)
        (mode, reason), goal = standing or (ReachMode.OBEYING, "obeying"), None
        if command.tolist() != shares.tolist():
            limited = tuple(np.where(command == shares, limited, command * self._limits).tolist())
            self._helped, mode, goal = time, ReachMode.ASSISTING, reach.goal()
            reason = f"helping towards goal {goal} ({min(reach.chances[goal], 0.99):.0%} sure)"
        obeyed = self._alike(limited, numbers)
        return ReachStep(limited, mode, obeyed, reason, goal, reach.chances, reach.belief.unlisted)

    def veto(self) -> None:
        """Count a stop or `insist` against help just given. The rest of that reach is obeyed."""
        if 0 <= self._time - self._helped <= VETO_WINDOW:
            self._reach.vetoed = True

    def summary(self) -> ReachSummary:
        """What has been learnt about this operator."""
        model, detector = self._operator, self._operator.detector
        burn_in = min(detector.seen / detector.burn_in, 1.0)
        steering = self.preference("steering")
        return ReachSummary(burn_in, detector.tripped, steering, int(model.reaches), model.noise, model.delay)

    def state(self) -> dict[str, Any]:
        """What was learnt, ready for JSON."""
        return self._operator.state()

    def restore(self, state: Mapping[str, Any]) -> None:
        """Take up a `state()`, or raise InputError and change nothing."""
        self._operator.restore(state)
        self.use(self._operator)

    def adjust(self, *, steering: str) -> None:
        """Set `steering` for this operator, which `state()` keeps. Raises SettingError for a bad value."""
        self._in_force = replace(self._in_force, steering=steering)
        self._operator.preferences["steering"] = self._in_force.steering

    def preference(self, name: str) -> Any:
        """The value in force of a setting that `adjust` takes."""
        return getattr(self._in_force, name)

    def use(self, operator: ArmOperatorModel) -> None:
        """Serve this operator from now on, starting with a new reach."""
        self._operator, self._in_force = operator, with_preferences(self.settings, operator.preferences)
        self._reach, self._helped = Reach(operator, self.settings.reaction_time), -math.inf

    def _limit(self, order: list[float]) -> tuple[float, ...]:
        """Scaled as a whole, so that its direction is kept."""
        scale = min(
            (top / abs(axis) for axis, top in zip(order, self._tops, strict=True) if abs(axis) > top), default=1
        )
        return tuple(axis * scale for axis in order)

    def _alike(self, command: Sequence[float], order: Sequence[float]) -> bool:
        return all(
            abs(sent - asked) <= ALIKE * top for sent, asked, top in zip(command, order, self._tops, strict=True)
        )

    def _reason_to_obey(self, moving: bool, insist: bool) -> tuple[ReachMode, str] | None:
        detector, checked = self._operator.detector, self._in_force.steering != "always"
        if not moving:
            return ReachMode.IDLE, "no order"
        if insist:
            return ReachMode.INSISTING, "obeying because you insist"
        if checked and detector.burning_in:
            return ReachMode.BURN_IN, "obeying while I learn how you reach"
        if checked and detector.tripped:
            return ReachMode.IN_DOUBT, "obeying, because the goals explain few of your reaches"
        if self._reach.vetoed:
            return ReachMode.IN_DOUBT, "obeying, because you refused my help on this reach"
        if self._reach.history.stalled:
            return ReachMode.IN_DOUBT, "obeying, because the tool's pose does not follow the commands"
        if self._reach.belief.unlisted > 0.5:
            return ReachMode.OBEYING, "obeying, because you seem to want none of the goals"
        return None


def _read_order(time: float, order: ArrayLike) -> Array:
    if not math.isfinite(time):
        raise InputError(f"time must be finite, not {time}")
    try:
        return np.array(order, dtype=float).reshape(6)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"an order must be six numbers, linear then angular, not {order!r:.60}") from None
