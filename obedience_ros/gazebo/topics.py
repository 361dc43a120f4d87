"""What crosses between Gazebo and ROS, for our bridge and for ros_gz_bridge alike."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Topic:
    """A topic of one name on both sides. Only ROS puts it in a namespace."""

    name: str
    ros_type: str
    gazebo_type: str
    to_gazebo: bool = False

    def __str__(self) -> str:
        """As an argument of ros_gz_bridge's `parameter_bridge`."""
        return f"{self.name}@{self.ros_type}{']' if self.to_gazebo else '['}gz.msgs.{self.gazebo_type}"


RANGERS = ("sonar", "cliff")
"""Each crosses as `NAME/scan`, since not every ros_gz_bridge knows `Range`. Our bridge makes a `Range` of that."""
TOPICS = (
    Topic("cmd_vel", "geometry_msgs/msg/Twist", "Twist", to_gazebo=True),
    Topic("camera/trigger", "std_msgs/msg/Bool", "Boolean", to_gazebo=True),
    Topic("/clock", "rosgraph_msgs/msg/Clock", "Clock"),
    Topic("scan", "sensor_msgs/msg/LaserScan", "LaserScan"),
    Topic("depth/points", "sensor_msgs/msg/PointCloud2", "PointCloudPacked"),
    *(Topic(f"{name}/scan", "sensor_msgs/msg/LaserScan", "LaserScan") for name in RANGERS),
    Topic("odom", "nav_msgs/msg/Odometry", "Odometry"),
    Topic("ground_truth", "nav_msgs/msg/Odometry", "Odometry"),
    Topic("bumper", "std_msgs/msg/Bool", "Boolean"),
    Topic("camera/image", "sensor_msgs/msg/Image", "Image"),
)
