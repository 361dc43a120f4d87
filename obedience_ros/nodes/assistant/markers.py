"""The assistant in RViz: the body, the ordered and the chosen arc, and the reason."""

from geometry_msgs.msg import Point
from rclpy.node import Node
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from obedience_ros.control.outcome import Outcome
from obedience_ros.teleop import Footprint
from obedience_ros.teleop.base.kinematics import Motion, Pose

ARC_SECONDS, ARC_SEGMENTS = 2.0, 20
PERIOD = 0.09
GREY, GREEN, AMBER = (0.75, 0.75, 0.75), (0.0, 0.7, 0.45), (1.0, 0.55, 0.0)


class Markers:
    """Publishes `assistant/markers`. It does no work unless somebody subscribes.

    Args:
        node: The assistant's.
        footprint: The outline to draw.
        frame: The base frame.
    """

    def __init__(self, node: Node, footprint: Footprint, frame: str) -> None:
        self._publisher = node.create_publisher(MarkerArray, "assistant/markers", 1)
        self._footprint, self._frame, self._drawn = footprint, frame, -PERIOD

    def show(self, time: float, decision: Outcome | None) -> None:
        """With no decision, draw only the body. Whatever is not drawn again fades."""
        if time - self._drawn < PERIOD or not self._publisher.get_subscription_count():
            return
        self._drawn = time
        outline = [complex(*corner) for corner in self._footprint.outline()]
        markers = [self._line("footprint", [*outline, outline[0]], GREY, 1)]
        if decision:
            step = decision.step
            colour = GREEN if step.obeyed else AMBER
            label = self._marker("reason", Marker.TEXT_VIEW_FACING, colour)
            label.text, label.scale.z = step.reason, self._footprint.reach / 3
            label.pose.position.x = -2 * self._footprint.reach
            order = decision.request.order if all(abs(axis) < 100 for axis in decision.request.order) else Motion()
            markers += [
                self._line("order", _arc(order), GREY, 3),
                self._line("command", _arc(step.motion), colour, 1.5, 0.01),
            ]
            markers.append(label)
        self._publisher.publish(MarkerArray(markers=markers))

    def _line(self, name: str, points: list[complex], colour: tuple, width: float, height: float = 0.0) -> Marker:
        marker = self._marker(name, Marker.LINE_STRIP, colour)
        marker.points = [Point(x=point.real, y=point.imag, z=height) for point in points]
        marker.scale.x = width * self._footprint.reach / 25
        return marker

    def _marker(self, name: str, kind: int, colour: tuple) -> Marker:
        """A marker with a zero stamp, for which RViz uses the latest transform."""
        red, green, blue = colour
        marker = Marker(ns=name, type=kind, frame_locked=True, color=ColorRGBA(r=red, g=green, b=blue, a=1.0))
        marker.header.frame_id, marker.lifetime.sec = self._frame, 2
        return marker


def _arc(motion: Motion) -> list[complex]:
    poses = [Pose()]
    for _ in range(ARC_SEGMENTS):
        poses.append(poses[-1].after(motion, ARC_SECONDS / ARC_SEGMENTS))
    return [pose.position for pose in poses]
