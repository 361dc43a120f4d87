"""A car-like base, whose frame is at the middle of its fixed axle."""

from typing import Any

import numpy as np

from obedience_ros.teleop.base.kinematics import Kinematics


class CarKinematics(Kinematics):
    """It turns no tighter than `min_turn_radius`, so it can neither spin nor move sideways."""

    keeps_arc = True

    def constrain(self, travel: Any, turn: Any) -> tuple[Any, Any]:
        lock = abs(travel.real) / self.limits.min_turn_radius
        return travel.real + 0j, np.minimum(np.maximum(turn, -lock), lock)
