"""The reacher's inputs other than orders: the tool's pose, TF, the goals and places, `holding`, and the points."""

import math
import struct
from functools import partial
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseArray, PoseStamped
from std_msgs.msg import Bool

from obedience_ros.control.transforms import read_stamp
from obedience_ros.errors import InputError
from obedience_ros.irl.checks import Array
from obedience_ros.reach.inputs import SceneReacher
from obedience_ros.ros.clock import ros_time
from obedience_ros.ros.listening import Listener, hear_static_transforms
from obedience_ros.ros.loop import every
from obedience_ros.ros.qos import LATCHED, NEWEST
from obedience_ros.ros.shared_control import SharedControlNode
from obedience_ros.teleop.sensing.kinds.cloud import sample

WATCH_PERIOD = 0.5  # s


class ArmSenses:
    """Keeps the reacher's scene up to date. Make it after the node's `serve`, so that orders are served first."""

    def __init__(self, node: SharedControlNode, reacher: SceneReacher) -> None:
        self._node, self._reacher, self.scene = node, reacher, reacher.scene
        node.create_subscription(PoseStamped, "tool_pose", self._on_tool, NEWEST)
        for qos in NEWEST, LATCHED:  # A detector streams its goals, and a fixed list is latched.
            node.create_subscription(Bool, "holding", lambda holding: self._set_holding(holding.data), qos)
            for topic in "goals", "places":
                node.create_subscription(PoseArray, topic, partial(self._on_poses, topic), qos, raw=True)
        hear_static_transforms(node, lambda tf: self.scene.hear_transforms(tf.transforms))
        self._clouds = Listener(node, self._on_cloud, depth=1)
        every(node, WATCH_PERIOD, self._watch)

    def _watch(self) -> None:
        self._clouds.look("points")
        # An empty gripper whose reporter has gone may have picked something up since.
        if self.scene.holding is False and not self._node.count_publishers(self._node.resolve_topic_name("holding")):
            self._set_holding(None)

    def _set_holding(self, holding: bool | None) -> None:
        if holding != self.scene.holding:
            self.scene.holding = holding
            self._reacher.look(self._node.now(), self._reacher.still)

    def _on_tool(self, pose: PoseStamped) -> None:
        self.scene.hear_tool(self._node.now(), pose, self._age(read_stamp(pose)))
        self._node.keep_up()

    def _on_poses(self, topic: str, data: bytes) -> None:
        stamp, frame, rows = read_pose_array(data)
        self.scene.hear_poses(topic, self._node.now() - self._age(stamp), rows, frame)

    def _on_cloud(self, _topic: str, kind: str, cloud: Any) -> None:
        with self.scene.reporting("points"):
            if not kind.endswith("PointCloud2"):
                raise InputError(f"it must be a PointCloud2, not {kind}")
            points, age = sample(cloud).reshape(3, -1).T, self._age(read_stamp(cloud))
            self._reacher.see(self.scene.place_cloud(self._node.now(), points, cloud.header.frame_id, age))

    def _age(self, stamp: float) -> float:
        return ros_time(self._node) - stamp if stamp else 0.0


def read_pose_array(data: bytes) -> tuple[float, str, Array]:
    """The stamp, the frame and the rows of a serialised `PoseArray`.

    rclpy would build three objects for each pose, which takes milliseconds for a thousand. In CDR, a four-byte header
    gives the byte order, and each number after it is aligned to its own size.
    """
    order, body = "<" if data[1] & 1 else ">", memoryview(data)[4:]
    seconds, nanoseconds, length = struct.unpack_from(f"{order}iII", body)
    frame = bytes(body[12 : 12 + length]).rstrip(b"\0").decode(errors="replace")
    offset = 4 * math.ceil((12 + length) / 4)
    (count,) = struct.unpack_from(f"{order}I", body, offset)
    rows = np.frombuffer(body[8 * math.ceil((offset + 4) / 8) :], f"{order}f8", 7 * count)
    return seconds + nanoseconds * 1e-9, frame, rows.reshape(count, 7)
