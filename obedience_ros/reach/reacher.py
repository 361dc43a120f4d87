"""The reacher: an order, the tool's pose and the goals go in, and a command comes out."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from obedience_ros.control.controller import Controller
from obedience_ros.control.modes import Cause, Mode
from obedience_ros.errors import InputError
from obedience_ros.reach.history import RecentOrders
from obedience_ros.reach.limits import Axes, AxisLimits, read_order
from obedience_ros.reach.needs import axis_needs
from obedience_ros.reach.objects import name_object
from obedience_ros.reach.operator_model import ArmOperatorModel
from obedience_ros.reach.planner import HelpPlanner, Plan
from obedience_ros.reach.poses import OrderAxes, read_pose
from obedience_ros.reach.reach import Reach
from obedience_ros.reach.report import ReachStep, ReachSummary
from obedience_ros.reach.settings import ReacherSettings
from obedience_ros.settings import takes_settings

NEUTRAL = 0.01
"""An order within this share of the limits on every axis is a stick at rest. It is passed on, and draws no help."""


@takes_settings(ReacherSettings)
class Reacher(Controller[ReacherSettings, ArmOperatorModel]):
    """Assisted reaching and carrying for one operator.

    `step` looks at the scene, plans, and then answers the order. The node does the same in the other order, answering
    each order from the last plan, so that no order waits for a camera or for a thousand goals.

    Raises:
        SettingError: For an unknown keyword, or a value out of range.
    """

    _reach: Reach

    def __init__(self, **settings: Any) -> None:
        super().__init__(ReacherSettings.parse(settings), ArmOperatorModel())
        self._limits = AxisLimits(self.settings.max_speed, self.settings.max_turn)
        self._base_axes = OrderAxes.of(self._limits.array)
        self._planner, self._recent = HelpPlanner(self.settings), RecentOrders()
        self._unusable = "the tool's pose is unknown"

    def step(
        self,
        time: float,
        order: ArrayLike,
        tool: ArrayLike | None,
        goals: ArrayLike | None,
        insist: bool = False,
        *,
        holding: bool | None = None,
        places: ArrayLike | None = None,
        points: ArrayLike | None = None,
        viewpoint: ArrayLike | None = None,
        order_frame: ArrayLike | None = None,
    ) -> ReachStep:
        """Choose the command for an order. If the scene is unusable, it obeys, and the step's reason says why.

        Args:
            time: Seconds on a steady clock.
            order: Linear velocity in m/s, then angular velocity in rad/s, about the tool.
            tool: Its x, y, z in metres and a quaternion's x, y, z, w, in the base frame. None if unknown or stale.
            goals: Up to 1,000 such rows, each with +z along its approach. They may differ from step to step.
            insist: Whether the operator is holding `insist`.
            holding: Whether the gripper holds something. None if that is unknown.
            places: Rows like `goals`, of where to put or bring what is held.
            points: A depth camera's newest cloud, as rows of x, y, z in the base frame. None if there is no new one.
            viewpoint: The camera's x, y, z when it took that cloud. Without it, no space counts as seen clear.
            order_frame: The pose of the frame that the order and the command are in, such as `tool`. None for the base.

        Raises:
            InputError: If the time is not finite, or the order is not six numbers.
        """
        if not math.isfinite(time):
            raise InputError(f"time must be finite, not {time}")
        asked, holding = read_order(order), None if holding is None else bool(holding)
        self._observe(time, asked, tool, places if holding else goals, holding, order_frame, points, viewpoint)
        return self._respond(time, asked, insist)

    def belief(self) -> tuple[tuple[float, ...], float, tuple[int, ...]]:
        """The `belief`, `unlisted` and `objects` of a `ReachStep`, as they are now."""
        reach = self._reach
        return ((), 1.0, ()) if self._unusable else (reach.chances, reach.belief.unlisted, reach.objects)

    def needs(self) -> Axes:
        """How much work each base-frame axis needs next, as of the last step. The mode button offers modes by this."""
        return tuple(axis_needs(self._reach).tolist())

    def summary(self) -> ReachSummary:
        """What has been learnt about this operator."""
        model, detector = self.operator, self.operator.detector
        burn_in = min(detector.seen / detector.burn_in, 1.0)
        steering = self.preference("steering")
        return ReachSummary(burn_in, detector.tripped, steering, int(model.reaches), model.noise, model.delay)

    def use(self, operator: ArmOperatorModel) -> None:
        """Serve this operator from now on, starting with a new reach."""
        super().use(operator)
        self._reach = Reach(operator, self.settings)
        self._plan: Plan | None = None

    def _count_veto(self) -> None:
        """The rest of this reach is obeyed."""
        self._reach.vetoed = True

    def _observe(
        self,
        time: float,
        order: Axes,
        tool: ArrayLike | None,
        goals: ArrayLike | None,
        holding: bool | None,
        order_frame: ArrayLike | None,
        points: ArrayLike | None = None,
        viewpoint: ArrayLike | None = None,
    ) -> None:
        """Weigh an order as evidence, and plan the help for it. The arguments are those of `step`."""
        shares = np.array(self._limits.shares(order) if all(map(math.isfinite, order)) else (0.0,) * 6)
        moving = max(map(abs, shares.tolist())) > NEUTRAL
        self._plan, self._unusable = None, ""
        try:
            pose, axes = read_pose("tool's pose", tool), self._axes(order_frame)
        except InputError as error:
            self._unusable = str(error)
            self._reach.tracked &= not moving
            return
        if bool(holding) != bool(self._reach.holding) or self._reach.is_over(time, pose):
            self._reach.finish()
            self._reach = Reach(self.operator, self.settings)
        self._reach.holding = holding
        try:
            if points is not None:
                self._planner.space.see(time, points, viewpoint, self._planner.grippers[bool(holding)], pose)
            self._reach.observe(time, shares * moving, pose, goals, axes)
        except InputError as error:
            self._unusable = str(error)
        if not self._reason_to_obey(moving, insist=False):
            self._plan = self._planner.plan(time, shares, self._reach, self.in_force.steering != "never")

    def _respond(self, time: float, asked: Axes, insist: bool) -> ReachStep:
        """Answer an order from the plan in hand. This is all that an order waits for, so it uses plain floats."""
        self._time, reach, limits = time, self._reach, self._limits
        if not all(map(math.isfinite, asked)):
            reason = "stopping, because the order is not finite"
            return ReachStep((0.0,) * 6, Mode.BAD_ORDER, False, reason, Cause.BAD_ORDER)
        if insist:
            self.veto()
        sent = limits.limit(asked)
        shares = command = limits.shares(asked)
        cause, goal, peak = None if sent == asked else Cause.LIMIT, None, max(map(abs, shares))
        top, standing = self._recent.add(time, peak), self._reason_to_obey(peak > NEUTRAL, insist)
        if self._plan and not standing:
            command = self._plan.apply(time, shares, top)
        reach.history.record_command(command, reach.axes.to_base)
        mode, reason = standing or (Mode.OBEYING, "obeying")
        if command != shares:
            sent = limits.speeds(command, sent)
            self._corrected, mode, cause, goal = time, Mode.ASSISTING, Cause.GOAL, reach.goal
            name = name_object(reach.objects[goal], reach.objects, reach.holding)
            reason = f"helping towards {name} ({min(reach.confidence, 0.99):.0%} sure)"
        return ReachStep(sent, mode, limits.alike(sent, asked), reason, cause, goal, *self.belief())

    def _axes(self, frame: ArrayLike | None) -> OrderAxes:
        if frame is None:
            return self._base_axes
        return OrderAxes.of(self._limits.array, read_pose("order's frame", frame))

    def _reason_to_obey(self, moving: bool, insist: bool) -> tuple[Mode, str] | None:
        detector, checked = self.operator.detector, self.in_force.steering != "always"
        if self._unusable:
            return Mode.NO_GOALS, f"obeying, because {self._unusable}"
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
