"""Feeds `Sensors` from a node's sensor topics and from static TF."""

from collections.abc import Callable
from functools import partial
from typing import Any

from nav_msgs.msg import Odometry
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import LaserScan

from obedience_ros.errors import InputError
from obedience_ros.ros.diagnostics import ERROR, Health
from obedience_ros.ros.parameters import resolve
from obedience_ros.ros.qos import latched
from obedience_ros.teleop.sensing.lidars import Lidars
from obedience_ros.teleop.sensing.sensors import Sensors

try:
    from tf2_msgs.msg import TFMessage
except ModuleNotFoundError:  # Every ROS installation has it, but the wheels do not.
    TFMessage = None

NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
"""Hears reliable and best-effort publishers alike, and never a backlog."""


class ScanInput:
    """Calls `take(topic, scan)`, which should end in `lidars.scan`, and remembers why a scan was refused."""

    def __init__(self, node: Node, lidars: Lidars, take: Callable[[str, Any], object]) -> None:
        self._lidars, self._take = lidars, take
        self._names = {topic: resolve(node, topic) for topic in lidars.settings.scan_topics}
        self._refused: dict[str, str] = {}
        if TFMessage and not lidars.settings.lidar_pose:
            node.create_subscription(TFMessage, "/tf_static", lambda tf: lidars.place(tf.transforms), latched(100))
        for topic in lidars.settings.scan_topics:
            node.create_subscription(LaserScan, topic, partial(self._receive, topic), NEWEST)

    def problem(self, since: float) -> Health | None:
        """Why some lidar has shown nothing since this time, or why its scans are refused."""
        causes = dict.fromkeys(self._lidars.silent(since), "no scan with a usable reading is arriving")
        lines = [f"{self._names[topic]}: {why}" for topic, why in (causes | self._refused).items()]
        return Health(ERROR, "; ".join(lines)) if lines else None

    def _receive(self, topic: str, scan: Any) -> None:
        try:
            self._take(topic, scan)
        except InputError as error:
            deaf = TFMessage is None and "/tf_static" in str(error)
            self._refused[topic] = f"{error}{' (without tf2_msgs, /tf_static is not heard)' * deaf}"
        else:
            self._refused.pop(topic, None)


class SensorInput:
    """Subscribes to every sensor of the assistant, and calls `on_measurement` once one has been digested."""

    def __init__(
        self, node: Node, sensors: Sensors, now: Callable[[], float], on_measurement: Callable[[], object]
    ) -> None:
        self._sensors, self._now, self._on_measurement = sensors, now, on_measurement
        node.create_subscription(Odometry, "odom", lambda odometry: sensors.odometry(now(), odometry), NEWEST)
        self._scans = ScanInput(node, sensors.lidars, self._on_scan)

    def problem(self) -> Health | None:
        return self._scans.problem(since=self._now() - self._sensors.timeout)

    def _on_scan(self, topic: str, scan: Any) -> None:
        self._sensors.scan(self._now(), topic, scan)
        self._on_measurement()
