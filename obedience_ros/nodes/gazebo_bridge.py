"""Carries our topics between Gazebo and ROS, where ros_gz_bridge is not installed, and makes `Range` messages."""

from array import array
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from builtin_interfaces.msg import Time
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from rclpy.node import Node
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Image, LaserScan, PointCloud2, PointField, Range
from std_msgs.msg import Bool, Header

from obedience_ros.gazebo.topics import RANGERS, TOPICS
from obedience_ros.ros.diagnostics import ERROR, OK, Diagnostics, Health
from obedience_ros.ros.parameters import declare
from obedience_ros.ros.runtime import run
from obedience_ros.settings import Settings, setting


@dataclass(frozen=True, kw_only=True)
class BridgeSettings(Settings):
    relay: bool = setting(True, "If false, ros_gz_bridge carries the topics, and this only makes ranges.")


SETTINGS = (BridgeSettings,)


def _header(header: Any) -> Header:
    return Header(stamp=Time(sec=header.stamp.sec, nanosec=header.stamp.nsec), frame_id=_entry(header, "frame_id"))


def _entry(header: Any, key: str) -> str:
    return next((entry.value[0].replace("::", "/") for entry in header.data if entry.key == key and entry.value), "")


def _copy(source: Any, target: Any, axes: str = "xyz") -> None:
    for axis in axes:
        setattr(target, axis, getattr(source, axis))


def _copy_twist(source: Any, target: Any) -> None:
    _copy(source.linear, target.linear)
    _copy(source.angular, target.angular)


def _scan(scan: Any) -> LaserScan:
    return LaserScan(
        header=_header(scan.header),
        angle_min=scan.angle_min,
        angle_max=scan.angle_max,
        angle_increment=scan.angle_step,
        range_min=scan.range_min,
        range_max=scan.range_max,
        ranges=array("f", scan.ranges),
    )


def _range(scan: LaserScan) -> Range:
    limits = {"min_range": scan.range_min, "max_range": scan.range_max}
    return Range(header=scan.header, field_of_view=scan.angle_max - scan.angle_min, range=min(scan.ranges), **limits)


def _cloud(cloud: Any) -> PointCloud2:
    # Gazebo numbers the types from 0, and ROS from 1.
    fields = [PointField(name=one.name, offset=one.offset, datatype=one.datatype + 1, count=1) for one in cloud.field]
    layout = {name: getattr(cloud, name) for name in ("height", "width", "is_bigendian", "point_step", "row_step")}
    return PointCloud2(header=_header(cloud.header), fields=fields, data=array("B", cloud.data), **layout)


def _odometry(odometry: Any) -> Odometry:
    message = Odometry(header=_header(odometry.header), child_frame_id=_entry(odometry.header, "child_frame_id"))
    _copy(odometry.pose.position, message.pose.pose.position)
    _copy(odometry.pose.orientation, message.pose.pose.orientation, "xyzw")
    _copy_twist(odometry.twist, message.twist.twist)
    return message


def _image(image: Any) -> Image:
    size = {"width": image.width, "height": image.height, "step": image.step}
    return Image(header=_header(image.header), encoding="rgb8", data=array("B", image.data), **size)


_TO_ROS: dict[str, tuple[type, Callable[[Any], Any]]] = {
    "Clock": (Clock, lambda clock: Clock(clock=Time(sec=clock.sim.sec, nanosec=clock.sim.nsec))),
    "LaserScan": (LaserScan, _scan),
    "PointCloudPacked": (PointCloud2, _cloud),
    "Odometry": (Odometry, _odometry),
    "Boolean": (Bool, lambda truth: Bool(data=truth.data)),
    "Image": (Image, _image),
}
_TO_GAZEBO: dict[str, tuple[type, Callable[[Any, Any], None]]] = {
    "Twist": (Twist, _copy_twist),
    "Boolean": (Bool, lambda truth, target: setattr(target, "data", truth.data)),
}


class GazeboBridge(Node):
    def __init__(self) -> None:
        super().__init__("gazebo_bridge")
        (settings,) = declare(self, *SETTINGS)
        for name in RANGERS:
            self.create_subscription(LaserScan, f"{name}/scan", self._to_ros(name, Range, _range), 1)
        self._outputs: dict[str, Any] = {}
        if settings.relay:
            self._start_relay()

    def _start_relay(self) -> None:
        from obedience_ros.gazebo import transport  # Here, so that `run` can explain a missing Gazebo in one line.

        self._gazebo = transport.Node()
        for topic in TOPICS:
            kind = transport.message_type(topic.gazebo_type)
            if topic.to_gazebo:
                ros_kind, fill = _TO_GAZEBO[topic.gazebo_type]
                self._outputs[topic.name] = (self._gazebo.advertise(topic.name, kind), kind, fill)
                self.create_subscription(ros_kind, topic.name, partial(self._to_gazebo, topic.name), 1)
            else:
                self._gazebo.subscribe(kind, topic.name, self._to_ros(topic.name, *_TO_ROS[topic.gazebo_type]))
        Diagnostics(self, self._health)

    def _to_gazebo(self, name: str, message: Any) -> None:
        publisher, kind, fill = self._outputs[name]
        fill(message, target := kind())
        publisher.publish(target)

    def _to_ros(self, name: str, kind: Any, convert: Callable[[Any], Any]) -> Callable[[Any], None]:
        """A callback that converts a message, and publishes it on a ROS topic."""
        publisher = self.create_publisher(kind, name, 10)
        return lambda message: publisher.publish(convert(message))

    def _health(self) -> Health:
        if self._outputs["cmd_vel"][0].has_connections():
            return Health(OK, "bridging")
        return Health(ERROR, "no robot in Gazebo listens on cmd_vel: is Gazebo running, in the same GZ_PARTITION?")

    def on_shutdown(self) -> None:
        if not self._outputs:
            return
        self._to_gazebo("cmd_vel", Twist())  # The switch's own last zero may come after we have gone.
        for name in self._gazebo.subscribed_topics():  # A callback during the interpreter's exit would crash it.
            self._gazebo.unsubscribe(name)


def main() -> int:
    return run(GazeboBridge)


if __name__ == "__main__":
    raise SystemExit(main())
