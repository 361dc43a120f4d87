"""A 640 × 480 depth camera that streams a noisy floor on `points` at 15 Hz: python -m benchmarks.camera"""

import itertools
from array import array

import numpy as np
import rclpy
from sensor_msgs.msg import PointCloud2, PointField

WIDTH, HEIGHT, RATE, FOCAL = 640, 480, 15, 380
ELEVATION, PITCH = 0.8, 0.5
SETTINGS = {"cloud_topics": ["points"], "cloud_pose": [0.2, 0.0, ELEVATION, 0.0, PITCH, 0.0]}
"""What the assistant needs to be told."""


def floor(rng: np.random.Generator) -> PointCloud2:
    """With 16 bytes a point, as depth_image_proc sends them."""
    down, right = (np.mgrid[:HEIGHT, :WIDTH].reshape(2, -1) - [[HEIGHT / 2], [WIDTH / 2]]) / FOCAL
    fall = np.sin(PITCH) + down * np.cos(PITCH)
    depth = ELEVATION / np.where(fall > 0.1, fall, np.nan) * rng.normal(1, 0.003, len(fall))
    points = np.stack([depth, -right * depth, -down * depth, 0 * depth], axis=1).astype("<f4")
    fields = [PointField(name=axis, offset=4 * n, datatype=PointField.FLOAT32, count=1) for n, axis in enumerate("xyz")]
    data = array("B", points.tobytes())
    return PointCloud2(height=HEIGHT, width=WIDTH, fields=fields, point_step=16, row_step=16 * WIDTH, data=data)


def main() -> None:
    rclpy.init()
    node, rng = rclpy.create_node("camera"), np.random.default_rng(0)
    publisher, clouds = node.create_publisher(PointCloud2, "points", 1), itertools.cycle([floor(rng) for _ in range(4)])

    def send() -> None:
        cloud = next(clouds)
        cloud.header.stamp = node.get_clock().now().to_msg()
        publisher.publish(cloud)

    node.create_timer(1 / RATE, send)
    rclpy.spin(node)


if __name__ == "__main__":
    main()
