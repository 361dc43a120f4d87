"""What the reacher must know about the arm."""

from dataclasses import dataclass

from obedience_ros.control.preferences import SteeringSettings
from obedience_ros.errors import SettingError
from obedience_ros.settings import setting


@dataclass(frozen=True, kw_only=True)
class ReacherSettings(SteeringSettings):
    max_speed: float = setting(0.2, "A full order along one axis.", unit="m/s", low=0.001, high=10)
    max_turn: float = setting(0.8, "A full order about one axis.", unit="rad/s", low=0.001, high=20)
    floor_height: float = setting(0.0, "The table top, in the base frame. Help stays above it.", unit="m")
    reaction_time: float = setting(0.2, "From a command until the tool's pose shows it.", unit="s", low=0.01, high=2)
    gripper_size: tuple[float, ...] = setting(
        (0.07, 0.2, 0.13),
        "The box about the gripper, in the tool's frame: its x, y and z sizes, if it ends at that frame and points"
        " along +z; or else its lowest and highest corners. The default is a Panda's hand.",
        unit="m",
        low=-1,
        high=1,
    )
    object_radius: float = setting(
        0.08,
        "Goals this near each other are grasps of one object. A held object is taken to lie this near the tool.",
        unit="m",
        low=0.001,
        high=0.5,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.gripper_size) not in (3, 6) or any(
            low >= high for low, high in zip(*self.gripper_box, strict=True)
        ):
            raise SettingError(
                f"gripper_size must be three sizes above 0, or a lowest and a highest corner, not {self.gripper_size}"
            )

    @property
    def gripper_box(self) -> tuple[tuple[float, ...], tuple[float, ...]]:
        """The lowest and the highest corner of the box about the gripper."""
        x, y, z, *highest = self.gripper_size
        return ((x, y, z), tuple(highest)) if highest else ((-x / 2, -y / 2, -z), (x / 2, y / 2, 0.0))
