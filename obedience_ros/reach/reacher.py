"""The reacher: an order, the tool's pose and the goals go in, and a command comes out."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from obedience_ros.control.controller import Controller
from obedience_ros.control.modes import Cause, Mode
from obedience_ros.errors import InputError
from obedience_ros.reach.correction import correct
from obedience_ros.reach.limits import AxisLimits, read_order
from obedience_ros.reach.operator_model import ArmOperatorModel
from obedience_ros.reach.poses import OrderAxes, read_pose
from obedience_ros.reach.reach import Reach
from obedience_ros.reach.report import ReachStep, ReachSummary
from obedience_ros.reach.settings import ReacherSettings

NEUTRAL = 0.01
"""An order within this share of the limits on every axis is a stick at rest. It is passed on, and draws no help."""


class Reacher(Controller[ReacherSettings, ArmOperatorModel]):
    """Assisted reaching for one operator. The keywords are the fields of `ReacherSettings`.

    Raises:
        SettingError: For an unknown keyword, or a value out of range.
    """

    _reach: Reach

    def __init__(self, **settings: Any) -> None:
        super().__init__(ReacherSettings.parse(settings), ArmOperatorModel())
        self._limits = AxisLimits(self.settings.max_speed, self.settings.max_turn)
        self._base_axes = OrderAxes.of(self._limits.array)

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
        if not math.isfinite(time):
            raise InputError(f"time must be finite, not {time}")
        asked = read_order(order)
        if self._reach.is_over(time):
            self._reach.finish()
            self._reach = Reach(self.operator, self.settings.reaction_time)
        self._time, reach, limits = time, self._reach, self._limits
        if not all(map(math.isfinite, asked)):
            return ReachStep(
                (0.0,) * 6, Mode.BAD_ORDER, False, "stopping, because the order is not finite", Cause.BAD_ORDER
            )
        if insist:
            self.veto()
        sent = limits.limit(asked)
        cause = None if sent == tuple(asked) else Cause.LIMIT
        shares = command = np.array(sent) / limits.array
        moving = max(map(abs, shares.tolist())) > NEUTRAL
        reach.tracked &= not moving
        try:
            reach.observe(time, shares * moving, read_pose("tool's pose", tool), goals, self._axes(order_frame))
        except InputError as error:
            return ReachStep(sent, Mode.NO_GOALS, limits.alike(sent, asked), f"obeying, because {error}", cause)
        if not (standing := self._reason_to_obey(moving, insist)):
            command = correct(shares, reach, self.settings.floor_height, self.in_force.steering != "never")
        reach.history.record_command(command, reach.axes.to_base)
        (mode, reason), goal = standing or (Mode.OBEYING, "obeying"), None
        if command.tolist() != shares.tolist():
            sent = tuple(np.where(command == shares, sent, command * limits.array).tolist())
            self._corrected, mode, cause, goal = time, Mode.ASSISTING, Cause.GOAL, reach.goal()
            reason = f"helping towards goal {goal} ({min(reach.chances[goal], 0.99):.0%} sure)"
        return ReachStep(
            sent, mode, limits.alike(sent, asked), reason, cause, goal, reach.chances, reach.belief.unlisted
        )

    def summary(self) -> ReachSummary:
        """What has been learnt about this operator."""
        model, detector = self.operator, self.operator.detector
        burn_in = min(detector.seen / detector.burn_in, 1.0)
        steering = self.preference("steering")
        return ReachSummary(burn_in, detector.tripped, steering, int(model.reaches), model.noise, model.delay)

    def use(self, operator: ArmOperatorModel) -> None:
        """Serve this operator from now on, starting with a new reach."""
        super().use(operator)
        self._reach = Reach(operator, self.settings.reaction_time)

    def _count_veto(self) -> None:
        """The rest of this reach is obeyed."""
        self._reach.vetoed = True

    def _axes(self, frame: ArrayLike | None) -> OrderAxes:
        if frame is None:
            return self._base_axes
        return OrderAxes.of(self._limits.array, read_pose("order's frame", frame)[3:])

    def _reason_to_obey(self, moving: bool, insist: bool) -> tuple[Mode, str] | None:
        detector, checked = self.operator.detector, self.in_force.steering != "always"
        if not moving:
            return Mode.IDLE, "no order"
        if insist:
            return Mode.INSISTING, "obeying because you insist"
        if checked and detector.burning_in:
            return Mode.BURN_IN, "obeying while I learn how you reach"
        if checked and detector.tripped:
            return Mode.IN_DOUBT, "obeying, because the goals explain few of your reaches"
        if self._reach.vetoed:
            return Mode.IN_DOUBT, "obeying, because you refused my help on this reach"
        if self._reach.history.stalled:
            return Mode.IN_DOUBT, "obeying, because the tool's pose does not follow the commands"
        if self._reach.belief.unlisted > 0.5:
            return Mode.OBEYING, "obeying, because you seem to want none of the goals"
        return None
