"""A car-like base, whose frame is at the middle of its fixed axle."""

from obedience_ros.teleop.base.kinematics import Kinematics, approach


class CarKinematics(Kinematics):
    """It turns no tighter than `min_turn_radius`, so it can neither spin nor move sideways."""

    def constrain(self, travel: complex, turn: float) -> tuple[complex, float]:
        return complex(travel.real), approach(0.0, turn, abs(travel.real) / self.limits.min_turn_radius)
