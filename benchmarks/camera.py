"""A 640 × 480 depth camera that streams a noisy floor at 15 Hz: python -m benchmarks.camera cloud|image"""

import itertools
import math
import sys
from array import array

import numpy as np
import rclpy
from sensor_msgs.msg import CameraInfo, Image, PointCloud2, PointField

WIDTH, HEIGHT, RATE, FOCAL = 640, 480, 15, 380
ELEVATION, PITCH = 0.8, 0.5
SETTINGS = {
    "cloud": {"cloud_topics": ["depth"], "cloud_pose": [0.2, 0.0, ELEVATION, 0.0, PITCH, 0.0]},
    "image": {"depth_topics": ["depth"], "depth_pose": [0.2, 0.0, ELEVATION, -math.pi / 2 - PITCH, 0.0, -math.pi / 2]},
}
"""What the assistant needs to be told."""
DOWN, RIGHT = (np.mgrid[:HEIGHT, :WIDTH].reshape(2, -1) - [[HEIGHT / 2], [WIDTH / 2]]) / FOCAL


def floor(rng: np.random.Generator) -> np.ndarray:
    """Each pixel's depth in metres."""
    fall = np.sin(PITCH) + DOWN * np.cos(PITCH)
    return ELEVATION / np.where(fall > 0.1, fall, np.nan) * rng.normal(1, 0.003, len(fall))


def cloud(depth: np.ndarray) -> PointCloud2:
    """With 16 bytes a point, as depth_image_proc sends them."""
    points = np.stack([depth, -RIGHT * depth, -DOWN * depth, 0 * depth], axis=1).astype("<f4")
    fields = [PointField(name=axis, offset=4 * n, datatype=PointField.FLOAT32, count=1) for n, axis in enumerate("xyz")]
    data = array("B", points.tobytes())
    return PointCloud2(height=HEIGHT, width=WIDTH, fields=fields, point_step=16, row_step=16 * WIDTH, data=data)


def image(depth: np.ndarray) -> Image:
    data = array("B", np.nan_to_num(1000 * depth).astype("<u2").tobytes())
    return Image(height=HEIGHT, width=WIDTH, encoding="16UC1", step=2 * WIDTH, data=data)


def main(kind: str) -> None:
    rclpy.init()
    node, rng = rclpy.create_node("camera"), np.random.default_rng(0)
    frames = [{"cloud": cloud, "image": image}[kind](floor(rng)) for _ in range(4)]
    publisher, messages = node.create_publisher(type(frames[0]), "depth", 1), itertools.cycle(frames)
    matrix = np.array([FOCAL, 0, WIDTH / 2, 0, FOCAL, HEIGHT / 2, 0, 0, 1], float)
    infos, info = node.create_publisher(CameraInfo, "camera_info", 1), CameraInfo(height=HEIGHT, width=WIDTH, k=matrix)

    def send() -> None:
        message = next(messages)
        message.header.stamp = info.header.stamp = node.get_clock().now().to_msg()
        infos.publish(info)
        publisher.publish(message)

    node.create_timer(1 / RATE, send)
    rclpy.spin(node)


if __name__ == "__main__":
    main(sys.argv[1])
