"""Whether odometry shows the robot at rest. Both its twist and its pose must, since either may be wrong."""

import math
from collections.abc import Sequence

SPEED, TURN = 0.02, 0.05  # m/s and rad/s that are noise.
WINDOW = 0.25  # s for which the robot must be still.
TIMEOUT = 1.5  # s after which odometry says nothing of the present.


class Standstill:
    """Every `now` is in seconds on a steady clock."""

    def __init__(self) -> None:
        self._position: Sequence[float] = (0.0,) * 3
        self._orientation: Sequence[float] = (0.0,) * 4
        self._moved = self._heard = -math.inf

    def hear(
        self, now: float, position: Sequence[float], orientation: Sequence[float], speed: float, turn: float
    ) -> None:
        """Take a position in m, a quaternion, and the sizes of the linear and angular velocity. NaN is motion."""
        flipped = [-part for part in orientation]  # The same rotation.
        angle = 2 * min(math.dist(orientation, self._orientation), math.dist(flipped, self._orientation))
        stayed = math.dist(position, self._position) <= SPEED * WINDOW and angle <= TURN * WINDOW
        if not (stayed and speed <= SPEED and turn <= TURN and now - self._heard <= TIMEOUT):
            self._moved, self._position, self._orientation = now, position, orientation
        self._heard = now

    def drive(self, now: float) -> None:
        """A command to move has been sent, which odometry may not show yet."""
        self._moved = now

    def motion(self, now: float, *, published: bool) -> str:
        """One of unmeasured, unknown, moving and at rest. `published` is whether the graph has odometry."""
        if now - self._heard > TIMEOUT:
            return "unknown" if published or self._heard > -math.inf else "unmeasured"
        return "at rest" if self._heard - self._moved >= WINDOW else "moving"
