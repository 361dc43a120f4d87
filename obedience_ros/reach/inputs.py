"""The order cache of an arm: timeouts, insist and shadow as in driving, in front of a `Reacher`."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from obedience_ros.errors import InputError
from obedience_ros.reach.reacher import Reacher
from obedience_ros.reach.report import ReachMode, ReachStep
from obedience_ros.reach.scene import ArmScene
from obedience_ros.teleop.inputs import InputSettings, OrderCache


class ArmInputCache(OrderCache):
    """An order is six floats, linear then angular, in the frame named by `frame`."""

    still = (0.0,) * 6
    assistant: Reacher

    def __init__(
        self, reacher: Reacher, scene: ArmScene, settings: InputSettings, block_reason: Callable[[Any], str]
    ) -> None:
        super().__init__(reacher, settings, block_reason)
        self.scene, self.frame = scene, ""

    def reflect(self) -> None:
        """Nothing is left to do: the reacher learns between reaches."""

    def _respond(self, time: float, order: Any, insist: bool, latched: bool) -> tuple[ReachStep, Any]:
        scene, tool, frame = self.scene, self.scene.tool(time), None
        try:
            frame = scene.frame_pose(time, self.frame)
            scene.problems.pop("cmd_vel_teleop", None)
        except InputError as error:
            scene.problems["cmd_vel_teleop"], tool = str(error), None
        step = self.assistant.step(time, order, tool, scene.goals, insist, order_frame=frame)
        if step.mode is ReachMode.NO_GOALS and scene.problems:
            step = replace(step, reason=f"obeying. {self.problem}")
        return step, step.command

    @property
    def problem(self) -> str:
        """Which inputs were refused, and why; empty if none."""
        return "; ".join(f"{topic}: {line}" for topic, line in self.scene.problems.items())
