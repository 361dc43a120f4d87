"""Whether there is room for help that leaves the path which the operator is ordering."""

import numpy as np

from obedience_ros.irl.checks import Array
from obedience_ros.reach.gripper import Gripper
from obedience_ros.reach.poses import moved
from obedience_ros.reach.space import SeenSpace

MARGIN, APPROACH_MARGIN = 0.03, 0.01
"""Metres that help keeps from seen points: anywhere, and on an approach line, which passes close to things."""
NOISE = 0.003
"""Metres by which it may close on points that are nearer than that already."""
LOOKAHEAD = 0.4
"""Seconds of the command for which the way must be seen clear: until the next check, and the arm's reaction."""


class Room:
    """The space about the tool at one moment.

    Args:
        space: What the camera has shown.
        gripper: What must fit.
        tool: Its pose.
        order: The operator's base-frame twist.
    """

    def __init__(self, space: SeenSpace, gripper: Gripper, tool: Array, order: Array) -> None:
        self._space, self._gripper, self._tool = space, gripper, tool
        self._unaided = [tool, *self._soon(order)]

    def allows(self, command: Array, route: list[Array], on_approach: bool) -> bool:
        """Whether help may give this command.

        Wherever it takes the gripper next, and the order alone would not, must have been seen clear. Neither that nor
        the rest of the route may come near seen points, or enter what they hide.

        Args:
            command: A base-frame twist.
            route: Twists from the tool to poses along the rest of the way.
            on_approach: Whether the tool is on a goal's approach line. Space that no ray has shown is then free.
        """
        gripper, soon = self._gripper, self._soon(command)
        if not (on_approach or (self._space.fresh and (self._seen_past(soon) > 0).all())):
            return False
        poses = [self._tool, *soon, *(moved(self._tool, twist) for twist in route)]
        points, origins = self._space.points(), np.array(poses)[:, :3]
        span = np.ptp(origins, axis=0) / 2 + gripper.reach + MARGIN
        points = points[(np.abs(points - (origins.min(0) + origins.max(0)) / 2) < span).all(1)]
        gaps = gripper.distances(points, poses).min(1, initial=np.inf)
        margin = min(APPROACH_MARGIN if on_approach else MARGIN, max(gaps[0] - NOISE, NOISE))
        return bool(gaps.min() >= margin and not (self._seen_past(poses) < 0).any())

    def _soon(self, twist: Array) -> list[Array]:
        return [moved(self._tool, twist * seconds) for seconds in (LOOKAHEAD / 2, LOOKAHEAD)]

    def _seen_past(self, poses: list[Array]) -> Array:
        """`SeenSpace.seen_past` for the gripper's surface at these poses, but for where it is or is being sent."""
        surface = np.vstack([self._gripper.surface(pose) for pose in poses])
        return self._space.seen_past(surface[self._gripper.distances(surface, self._unaided).min(0) > NOISE])
