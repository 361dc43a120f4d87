"""A reacher that takes the tool's pose and the goals from a scene, so that a node gives it only the order."""

from dataclasses import replace
from typing import Any

from obedience_ros.control.modes import Mode
from obedience_ros.irl.checks import Array
from obedience_ros.reach.limits import Axes
from obedience_ros.reach.reacher import Reacher
from obedience_ros.reach.report import ReachStep
from obedience_ros.reach.scene import ArmScene, Cloud
from obedience_ros.reach.stick import STILL


class SceneReacher(Reacher):
    """`decide` answers an order at once. Call `look` after the command is sent, and whenever `holding` changes.

    An order is six floats, linear then angular, in the frame named by `frame`.
    """

    still: Axes = STILL

    def __init__(self, scene: ArmScene, **settings: Any) -> None:
        super().__init__(**settings)
        self.scene, self.frame, self._planned_frame = scene, "", ""

    def decide(self, time: float, order: Axes, insist: bool, latched: bool) -> ReachStep:
        """The command, from the plan that the last `look` made.

        Args:
            time: Seconds on a steady clock.
            order: In m/s and rad/s.
            insist: Whether the operator insists.
            latched: Whether that is only by `insist_latch`, which makes no difference to an arm.
        """
        if self.frame != self._planned_frame:
            self._plan = None
        step = self._respond(time, order, insist)
        if step.mode is Mode.NO_GOALS and self.scene.problems:
            step = replace(step, reason=f"obeying. {self.problem}")
        return step

    def follow(self, output: Axes) -> None:
        """The tool's pose shows where the arm went, so what it was sent is not needed."""

    def look(self, time: float, order: Axes) -> None:
        """Weigh the order in hand against the scene, and plan the help for the next one."""
        scene, tool, frame, self._planned_frame = self.scene, None, None, self.frame
        scene.update(time)
        with scene.reporting("cmd_vel_teleop"):
            frame, tool = scene.frame_pose(time, self.frame), scene.tool(time)
        self._observe(time, order, tool, self.listed(), scene.holding, frame)

    def listed(self) -> Array | None:
        """The goals or, while something is held, the places."""
        return self.scene.poses.get("places" if self.scene.holding else "goals")

    def see(self, cloud: Cloud) -> None:
        """Take a cloud that the scene has placed."""
        gripper = self._planner.grippers[bool(self.scene.holding)]
        self._planner.space.see(cloud.time, cloud.points, cloud.viewpoint, gripper, cloud.tool)

    @property
    def problem(self) -> str:
        """Which inputs were refused, and why; empty if none."""
        return "; ".join(f"{topic}: {error}" for topic, error in self.scene.problems.items())
