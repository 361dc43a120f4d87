"""The size and limits of a mobile base."""

from dataclasses import dataclass, replace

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
    upper_footprint: tuple[float, ...] | None = setting(
        None, "The corners of what is above `upper_height`, such as a rider's trunk.", unit="m", low=-10, high=10
    )
    upper_height: float | None = setting(
        None, "The z in the base frame above which only `upper_footprint` counts.", unit="m", low=0.01, high=10
    )
    max_step: float = setting(0.035, "The highest step that the base can take, up or down.", unit="m", low=0.01, high=1)
    max_slope: float = setting(0.1, "The steepest slope that it can take, as rise over run.", low=0, high=1)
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
        object.__setattr__(self, "upper_footprint", without_z(self.upper_footprint))
        super().__post_init__()
        if (not self.footprint) == (self.radius is None):
            raise SettingError("set either footprint or radius, not both or neither: the robot's size is never guessed")
        if (not self.upper_footprint) != (self.upper_height is None):
            raise SettingError("set both upper_footprint and upper_height, or neither")
        if self.holonomic and self.min_turn_radius:
            raise SettingError("set either holonomic or min_turn_radius, not both: a car cannot move sideways")

    @property
    def upper_body(self) -> "BodySettings":
        """The same robot, with the outline of what is above `upper_height`."""
        return replace(self, footprint=self.upper_footprint, radius=None) if self.upper_footprint else self

    @property
    def reverse_speed(self) -> float:
        """The limit in reverse, where people see least."""
        return min(self.max_speed, max(0.3, self.max_speed / 2) if self.max_reverse is None else self.max_reverse)
