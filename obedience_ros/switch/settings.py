"""The off switch's settings. None of them can be changed while it runs."""

from dataclasses import dataclass

from obedience_ros.errors import SettingError
from obedience_ros.settings import Settings, setting
from obedience_ros.switch.gate import DEADBAND

MAX_SOURCES = 64


@dataclass(frozen=True, kw_only=True)
class SwitchSettings(Settings):
    timeout: float = setting(0.25, "Silence on the input becomes a zero within this time.", unit="s", low=0.1, high=5)
    e_stops: tuple[str, ...] = setting(("e_stop",), "`Bool` topics on which true holds a stop.")
    stop_button: int = setting(-1, "The button on `joy` that holds a stop, or -1 for none.", low=-1, high=255)
    resume_button: int = setting(-1, "The button on `joy` that resumes, held for a second.", low=-1, high=255)
    heartbeats: tuple[str, ...] = setting((), "Topics, of any type, whose silence stops the robot.")
    heartbeat_timeout: float = setting(0.5, "A lost heartbeat stops within this time.", unit="s", low=0.1, high=60)
    cancel_actions: tuple[str, ...] = setting(
        ("*", "*/follow_joint_trajectory"),
        "Actions whose goals a stop cancels. `*` matches within one part of a name, and never a gripper's action.",
    )
    joints: tuple[str, ...] = setting((), "Joints that must rest to confirm a stop, even with odometry; `*` for all.")
    rival_topics: tuple[str, ...] = setting((), "The robot's other command topics. A publisher there bypasses a stop.")
    deadband: float = setting(DEADBAND, "A command this small is neutral.", unit="m/s, rad/s", low=0, high=0.2)
    max_speed: float = setting(2.0, "Faster commands are scaled down to this.", unit="m/s", low=0.01, high=100)
    max_turn: float = setting(4.0, "The same for turning.", unit="rad/s", low=0.01, high=100)
    stamped: bool | None = setting(None, "Whether to send `TwistStamped`; if unset, what the robot listens for.")
    base_frame: str = setting("base_link", "The frame of every zero, and of a command that names none.")
    hold_mux: bool = setting(False, "Send zeros while idle too, to keep a mux's top priority.")
    state_file: str = setting("off_switch.json", "The latch. A relative path starts in this robot's state folder.")

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("e_stops", "heartbeats", "cancel_actions", "joints", "rival_topics"):
            if len(getattr(self, name)) > MAX_SOURCES:
                raise SettingError(f"{name} must list at most {MAX_SOURCES} names")
        if self.resume_button == self.stop_button >= 0:
            raise SettingError(f"stop_button and resume_button must differ, but both are {self.stop_button}")
