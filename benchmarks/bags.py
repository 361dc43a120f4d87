"""Write made-up drives as bags, for the replay's benchmark and its tests."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

FORMATS = ("ros1", "sqlite3", "mcap")
EPOCH = 1_700_000_000 * 10**9


class BagWriter:
    """Each method writes one message, at a time in seconds. A header's stamp is zero unless it is given."""

    def __init__(self, writer: Any, ros1: bool) -> None:
        self.writer, self._ros1 = writer, ros1
        self._store = get_typestore(Stores.ROS1_NOETIC if ros1 else Stores.ROS2_JAZZY)
        self._store.register(
            get_types_from_msg("geometry_msgs/TransformStamped[] transforms", "tf2_msgs/msg/TFMessage")
        )
        self.connections: dict[str, Any] = {}
        self.last: Any = None

    def order(
        self, time: float, speed: float, turn: float = 0.0, topic: str = "/cmd_vel", stamped: bool = False
    ) -> None:
        twist = self._twist(speed, turn)
        self._write(time, topic, self._make("TwistStamped", self._header(""), twist) if stamped else twist)

    def scan(
        self,
        time: float,
        ranges: Sequence[float],
        frame: str = "base_link",
        topic: str = "/scan",
        stamp: float | None = None,
    ) -> None:
        fields = (
            -math.pi,
            math.pi,
            2 * math.pi / len(ranges),
            0.0,
            0.1,
            0.12,
            12.0,
            np.float32(ranges),
            np.float32([]),
        )
        self._write(time, topic, self._make("LaserScan", self._header(frame, stamp), *fields, package="sensor_msgs"))

    def cloud(self, time: float, points: np.ndarray, topic: str = "/points") -> None:
        """Rows of x, y, z in the frame `camera`."""
        rows = np.ascontiguousarray(points, np.float32)
        fields = [self._make("PointField", name, 4 * at, 7, 1, package="sensor_msgs") for at, name in enumerate("xyz")]
        layout = (1, len(rows), fields, False, 12, rows.nbytes, rows.view(np.uint8).ravel(), True)
        self._write(time, topic, self._make("PointCloud2", self._header("camera"), *layout, package="sensor_msgs"))

    def depth(self, time: float, metres: np.ndarray, focal: float) -> None:
        """A depth image in the frame `camera`, and its `camera_info`. The focal length is in pixels."""
        (height, width), header, package = metres.shape, self._header("camera"), {"package": "sensor_msgs"}
        matrix = np.array([focal, 0, (width - 1) / 2, 0, focal, (height - 1) / 2, 0, 0, 1])
        whole = self._make("RegionOfInterest", 0, 0, 0, 0, False, **package)
        info = (header, height, width, "plumb_bob", np.zeros(5), matrix, np.zeros(9), np.zeros(12), 0, 0, whole)
        self._write(time, "/camera/camera_info", self._make("CameraInfo", *info, **package))
        pixels = np.round(1000 * metres).clip(0, 65535).astype("<u2").view(np.uint8).ravel()
        image = self._make("Image", header, height, width, "16UC1", 0, 2 * width, pixels, **package)
        self._write(time, "/camera/depth", image)

    def range(self, time: float, distance: float, topic: str) -> None:
        """With the `variance` that `Range` has had since Iron, in ROS 2."""
        fields = (self._header("ranger"), 1, 0.1, 0.02, 3.0, distance, *[0.0] * (not self._ros1))
        self._write(time, topic, self._make("Range", *fields, package="sensor_msgs"))

    def odometry(
        self,
        time: float,
        speed: float,
        turn: float = 0.0,
        pose: Sequence[float] = (0, 0, 0),
        stamp: float | None = None,
    ) -> None:
        place = self._make("Pose", self._make("Point", *pose[:2], 0.0), self._yaw(pose[2]))
        where = self._make("PoseWithCovariance", place, np.zeros(36))
        motion = self._make("TwistWithCovariance", self._twist(speed, turn), np.zeros(36))
        fields = (self._header("odom", stamp), "base_link", where, motion)
        self._write(time, "/odom", self._make("Odometry", *fields, package="nav_msgs"))

    def transforms(self, time: float, links: Iterable[tuple[str, str, float]], topic: str = "/tf_static") -> None:
        """Each link is a parent, a child and a yaw."""
        here = self._make("Vector3", 0.0, 0.0, 0.0)
        stamped = [
            self._make("TransformStamped", self._header(parent), child, self._make("Transform", here, self._yaw(yaw)))
            for parent, child, yaw in links
        ]
        self._write(time, topic, self._make("TFMessage", stamped, package="tf2_msgs"))

    def text(self, time: float, topic: str, text: str) -> None:
        self._write(time, topic, self._make("String", text, package="std_msgs"))

    def insist(self, time: float) -> None:
        self._write(time, "/insist", self._make("Bool", True, package="std_msgs"))

    def _make(self, name: str, *fields: Any, package: str = "geometry_msgs") -> Any:
        return self._store.types[f"{package}/msg/{name}"](*fields)

    def _header(self, frame: str, time: float | None = None) -> Any:
        stamp = self._make(
            "Time", *divmod(0 if time is None else EPOCH + round(time * 1e9), 10**9), package="builtin_interfaces"
        )
        return self._make("Header", *[0] * self._ros1, stamp, frame, package="std_msgs")

    def _twist(self, speed: float, turn: float) -> Any:
        return self._make("Twist", self._make("Vector3", speed, 0.0, 0.0), self._make("Vector3", 0.0, 0.0, turn))

    def _yaw(self, angle: float) -> Any:
        return self._make("Quaternion", 0.0, 0.0, math.sin(angle / 2), math.cos(angle / 2))

    def _write(self, time: float, topic: str, message: Any) -> None:
        kind = message.__msgtype__
        if topic not in self.connections:
            self.connections[topic] = self.writer.add_connection(topic, kind, typestore=self._store)
        encode = self._store.serialize_ros1 if self._ros1 else self._store.serialize_cdr
        self.last = message
        self.writer.write(self.connections[topic], EPOCH + round(time * 1e9), encode(message, kind))


@contextmanager
def recording(path: Path, storage: str = "mcap", compression: str = "none") -> Iterator[BagWriter]:
    """`storage` is one of `FORMATS`, and `compression` is none, file or message. A ROS 1 bag ends in .bag."""
    if storage == "ros1":
        writer: Any = rosbag1.Writer(path)
    else:
        writer = rosbag2.Writer(path, version=9, storage_plugin=rosbag2.StoragePlugin[storage.upper()])
        writer.set_compression(rosbag2.CompressionMode[compression.upper()], rosbag2.CompressionFormat.ZSTD)
    with writer:
        yield BagWriter(writer, storage == "ros1")
