"""The size and limits of a mobile base."""

from dataclasses import dataclass

from obedience_ros.errors import SettingError
from obedience_ros.settings import Settings, setting
from obedience_ros.teleop.base.outline import without_z


@dataclass(frozen=True, kw_only=True)
class BodySettings(Settings):
    """The robot's size and limits."""

    footprint: tuple[float, ...] | None = setting(
        None, "The body's corners in the base frame, as Nav2 writes them.", unit="m", low=-10, high=10
    )
    radius: float | None = setting(None, "A round body's radius, instead of a footprint.", unit="m", low=0.01, high=10)
    height: float = setting(1.8, "The top of the robot and rider, as z in the base frame.", unit="m", low=0.01, high=10)
    floor_height: float | None = setting(
        None, "The floor's z in the base frame. If unset, `base_footprint`'s, or 0.", unit="m", low=-10, high=10
    )
    max_speed: float = setting(0.5, "Top speed, forwards and sideways.", unit="m/s", low=0.01, high=10)
    max_reverse: float | None = setting(
        None, "Top speed in reverse. If unset, half of `max_speed` but at least 0.3.", unit="m/s", low=0, high=10
    )
    max_turn: float = setting(1.0, "Top turn rate.", unit="rad/s", low=0.01, high=20)
    max_accel: float = setting(0.5, "The braking that the base can always deliver.", unit="m/s²", low=0.01, high=100)
    max_turn_accel: float = setting(1.5, "The same for turning.", unit="rad/s²", low=0.01, high=200)
    min_turn_radius: float = setting(0.0, "A car-like base's tightest turn; 0 if it spins.", unit="m", low=0, high=50)
    holonomic: bool = setting(False, "Whether the base can move sideways.")

    def __post_init__(self) -> None:
        object.__setattr__(self, "footprint", without_z(self.footprint))
        super().__post_init__()
        if (not self.footprint) == (self.radius is None):
            raise SettingError("set either footprint or radius, not both or neither: the robot's size is never guessed")
        if self.holonomic and self.min_turn_radius:
            raise SettingError("set either holonomic or min_turn_radius, not both: a car cannot move sideways")

    @property
    def reverse_speed(self) -> float:
        """The limit in reverse, where people see least."""
        return min(self.max_speed, max(0.3, self.max_speed / 2) if self.max_reverse is None else self.max_reverse)
