"""Which sensors a robot has. A new kind joins by one more base of `SensorSettings`."""

from dataclasses import dataclass

from obedience_ros.errors import SettingError, check_names
from obedience_ros.settings import setting
from obedience_ros.teleop.sensing.kinds import Kind, cliff, cloud, depth, lidar, ranger

MAX_SENSORS = 64


@dataclass(frozen=True, kw_only=True)
class SensorSettings(cliff.CliffTopics, ranger.RangeTopics, depth.DepthTopics, cloud.CloudTopics, lidar.ScanTopics):
    base_frame: str = setting("base_link", "The frame of the footprint and of the commands.")
    scan_latency: float | None = setting(
        None, "The sensors' least delay. If unset, 0.1 where their clock is off.", unit="s", low=0, high=2
    )
    nan_is_free: tuple[str, ...] = setting((), "The topics on which NaN or 0 means that nothing is in range.")

    def __post_init__(self) -> None:
        super().__post_init__()
        topics = [topic for kind in self.kinds() for topic in getattr(self, kind.topics)]
        if (
            not 1
            <= len({*topics} - {"odom", "tf", "tf_static", *map(depth.info_topic, self.depth_topics)})
            == len(topics)
            <= MAX_SENSORS
        ):
            names = ", ".join(kind.topics for kind in self.kinds())
            raise SettingError(f"{names} must together be 1 to {MAX_SENSORS} different topics")
        for kind in self.kinds():
            listed, poses = getattr(self, kind.topics), getattr(self, kind.poses)
            if poses and len(poses) != 6 * len(listed):
                raise SettingError(f"{kind.poses} must be x, y, z, roll, pitch, yaw for each of {', '.join(listed)}")
        check_names("topic in nan_is_free", self.nan_is_free, topics)

    @classmethod
    def kinds(cls) -> list[Kind]:
        return [vars(base)["kind"] for base in reversed(cls.__mro__) if "kind" in vars(base)]

    def message_types(self) -> dict[str, str]:
        """The ROS type of each sensor's topic, and of each depth camera's `camera_info`."""
        types = {topic: kind.message for topic, (kind, _) in self.wiring().items()}
        return types | dict.fromkeys(map(depth.info_topic, self.depth_topics), depth.CAMERA_INFO)

    def wiring(self) -> dict[str, tuple[Kind, tuple[float, ...] | None]]:
        """Each topic's kind, and its pose if the settings give one."""
        return {
            topic: (kind, (getattr(self, kind.poses) or ())[6 * index : 6 * index + 6] or None)
            for kind in self.kinds()
            for index, topic in enumerate(getattr(self, kind.topics))
        }
