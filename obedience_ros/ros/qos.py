"""Topics that hold a state, which a late subscriber must hear too."""

from rclpy.qos import DurabilityPolicy, QoSProfile


def latched(depth: int) -> QoSProfile:
    return QoSProfile(depth=depth, durability=DurabilityPolicy.TRANSIENT_LOCAL)


LATCHED = latched(1)
