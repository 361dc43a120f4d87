"""What the operator may have meant, as steering hands it to the guard."""

from typing import NamedTuple

from obedience_ros.control.modes import Cause
from obedience_ros.teleop.base.kinematics import STILL, Motion


class Candidates(NamedTuple):
    """The guard sends `wanted` if that is safe. Otherwise it slows whichever candidate then gets farthest."""

    wanted: Motion
    slowest: Motion = STILL
    """What `wanted` is slowed towards, if that is safe. A spin keeps the turn; `STILL` keeps the path."""
    alternatives: tuple[Motion, ...] = ()
    cause: Cause | None = None
    """Why `wanted` is not the order itself."""
