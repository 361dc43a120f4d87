"""A reacher that takes the tool's pose and the goals from a scene, so that a node gives it only the order."""

from dataclasses import replace
from typing import Any

from obedience_ros.control.modes import Mode
from obedience_ros.errors import InputError
from obedience_ros.reach.reacher import Reacher
from obedience_ros.reach.report import ReachStep
from obedience_ros.reach.scene import ArmScene


class SceneReacher(Reacher):
    """An order is six floats, linear then angular, in the frame named by `frame`."""

    still: tuple[float, ...] = (0.0,) * 6

    def __init__(self, scene: ArmScene, **settings: Any) -> None:
        super().__init__(**settings)
        self.scene, self.frame = scene, ""

    def decide(self, time: float, order: tuple[float, ...], insist: bool, latched: bool) -> ReachStep:
        """`step`, with what the scene holds at this time."""
        scene, tool, frame = self.scene, self.scene.tool(time), None
        try:
            frame = scene.frame_pose(time, self.frame)
            scene.problems.pop("cmd_vel_teleop", None)
        except InputError as error:
            scene.problems["cmd_vel_teleop"], tool = str(error), None
        step = self.step(time, order, tool, scene.goals, insist, order_frame=frame)
        if step.mode is Mode.NO_GOALS and scene.problems:
            step = replace(step, reason=f"obeying. {self.problem}")
        return step

    def follow(self, output: tuple[float, ...]) -> None:
        """The tool's pose shows where the arm went, so what it was sent is not needed."""

    @property
    def problem(self) -> str:
        """Which inputs were refused, and why; empty if none."""
        return "; ".join(f"{topic}: {line}" for topic, line in self.scene.problems.items())
